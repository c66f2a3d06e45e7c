package web

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"
	"time"
	_ "time/tzdata" // small hosts have no zone files

	"github.com/a-h/templ"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/payload"
	"onceover/hooks/platform/memory"
	"onceover/views"
)

const (
	flashCookie = "onceover_flash"
	zoneCookie  = "onceover_zone" // set by app.js

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// show answers with a page.
func (s *Site) show(e *core.RequestEvent, page templ.Component) error {
	return s.render(e, http.StatusOK, page)
}

// refuse answers with a page whose form says what was wrong.
func (s *Site) refuse(e *core.RequestEvent, page templ.Component) error {
	return s.render(e, http.StatusBadRequest, page)
}

func (s *Site) render(e *core.RequestEvent, status int, page templ.Component) error {
	reader := views.Reader{Admin: roleOf(e) == admin, Support: roleOf(e) >= support, Zone: zoneOf(e), Now: time.Now(), Path: e.Request.URL.Path,
		OnAttention: e.Request.URL.Path == "/" && e.Request.URL.Query().Get("attention") != "",
		Address:     s.address(e).String(), Flash: s.takeFlash(e)}
	if roleOf(e) != guest {
		reader.Email, reader.Reloadable = e.Auth.Email(), e.Request.Method == http.MethodGet
	}
	var html bytes.Buffer
	if err := page.Render(views.WithReader(e.Request.Context(), reader), &html); err != nil {
		return err
	}
	memory.Release(e.Request.Context()) // the reader may be slow
	return e.Blob(status, "text/html; charset=utf-8", underPrefix(s.address(e).Path, html.Bytes()))
}

// download answers with bytes that a browser saves, and never runs as a page.
func download(e *core.RequestEvent, name string, content []byte) error {
	spooled, err := memory.Spool(e.App.DataDir(), content)
	if err != nil {
		return err
	}
	defer spooled.Close()
	memory.Release(e.Request.Context())
	e.Response.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	return e.Stream(http.StatusOK, "application/octet-stream", spooled)
}

func zoneOf(e *core.RequestEvent) *time.Location {
	if cookie, err := e.Request.Cookie(zoneCookie); err == nil {
		if zone, err := time.LoadLocation(cookie.Value); err == nil {
			return zone
		}
	}
	return time.UTC
}

// done leads to a page that says once what an action did.
func (s *Site) done(e *core.RequestEvent, path string, tone views.Tone, text string) error {
	if tone != views.Good {
		audit.Nothing(e)
	}
	// Escaped, this many characters of any script still fit in a cookie.
	s.setCookie(e, flashCookie, string(tone)+":"+url.QueryEscape(payload.Line(text, 330)), 60)
	return e.Redirect(http.StatusSeeOther, path)
}

func (s *Site) takeFlash(e *core.RequestEvent) views.Flash {
	cookie, err := e.Request.Cookie(flashCookie)
	if err != nil || isRefresh(e) {
		return views.Flash{}
	}
	s.setCookie(e, flashCookie, "", -1)
	tone, escaped, _ := strings.Cut(cookie.Value, ":")
	text, _ := url.QueryUnescape(escaped) // a damaged one shows nothing
	return views.Flash{Tone: views.Tone(tone), Text: text}
}
