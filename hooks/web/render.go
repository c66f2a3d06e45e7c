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

// Show answers with a page.
func (s *Site) Show(e *core.RequestEvent, page templ.Component) error {
	return s.Render(e, http.StatusOK, page)
}

// RefuseForm answers with a page whose form was refused for its values, or as [Stale].
func (s *Site) RefuseForm(e *core.RequestEvent, form views.Form, page templ.Component) error {
	if form.Stale {
		return s.Render(e, http.StatusConflict, page)
	}
	return s.Refuse(e, page)
}

// Refuse answers with a page whose form says what was wrong.
func (s *Site) Refuse(e *core.RequestEvent, page templ.Component) error {
	return s.Render(e, http.StatusBadRequest, page)
}

// Render answers with a page and a status.
func (s *Site) Render(e *core.RequestEvent, status int, page templ.Component) error {
	role := RoleOf(e)
	reader := views.Reader{
		Admin:       role == Admin,
		Support:     role >= Support,
		Zone:        ZoneOf(e),
		Now:         s.Store.Clock.Now(),
		Path:        e.Request.URL.Path,
		OnAttention: e.Request.URL.Path == "/" && e.Request.URL.Query().Get("attention") != "",
		Address:     s.Address(e).String(),
		Flash:       s.takeFlash(e),
	}
	if role != Guest {
		reader.Email = e.Auth.Email()
		reader.Reloadable = e.Request.Method == http.MethodGet
	}
	if role == Admin {
		reader.Seal = func(secret string) string { return seal(e, secret) }
		reader.ConfigFile = s.Owned.File
		reader.ListedInFile = s.isAboutListedRecord(e)
	}
	var html bytes.Buffer
	if err := page.Render(views.WithReader(e.Request.Context(), reader), &html); err != nil {
		return err
	}
	memory.Release(e.Request.Context()) // the reader may be slow
	return e.Blob(status, "text/html; charset=utf-8", underPrefix(s.Address(e).Path, html.Bytes()))
}

// isAboutListedRecord reports whether a page is about a record in the server's file, and not about its traffic.
func (s *Site) isAboutListedRecord(e *core.RequestEvent) bool {
	traffic := strings.Contains(e.Request.Pattern, "/held") || strings.Contains(e.Request.Pattern, "/forwards")
	return !traffic && s.Owned.Record(e.Request.PathValue("id"))
}

// Download answers with bytes that a browser saves, and never runs as a page.
func Download(e *core.RequestEvent, name string, content []byte) error {
	spooled, err := memory.Spool(e.App.DataDir(), content)
	if err != nil {
		return err
	}
	defer spooled.Close()
	memory.Release(e.Request.Context())
	e.Response.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	return e.Stream(http.StatusOK, "application/octet-stream", spooled)
}

// ZoneOf returns the reader's time zone, or UTC until their browser has told it.
func ZoneOf(e *core.RequestEvent) *time.Location {
	if cookie, err := e.Request.Cookie(zoneCookie); err == nil {
		if zone, err := time.LoadLocation(cookie.Value); err == nil {
			return zone
		}
	}
	return time.UTC
}

// Now returns the time in the reader's zone.
func (s *Site) Now(e *core.RequestEvent) time.Time { return s.Store.Clock.Now().In(ZoneOf(e)) }

// Done leads to a page that says once what an action did.
func (s *Site) Done(e *core.RequestEvent, path string, tone views.Tone, text string) error {
	// Escaped, this many characters of any script still fit in a cookie.
	s.SetCookie(e, flashCookie, string(tone)+":"+url.QueryEscape(payload.Line(text, 330)), 60)
	return e.Redirect(http.StatusSeeOther, path)
}

func (s *Site) takeFlash(e *core.RequestEvent) views.Flash {
	cookie, err := e.Request.Cookie(flashCookie)
	if err != nil || IsRefresh(e) {
		return views.Flash{}
	}
	s.SetCookie(e, flashCookie, "", -1)
	tone, escaped, _ := strings.Cut(cookie.Value, ":")
	text, _ := url.QueryUnescape(escaped) // a damaged one shows nothing
	return views.Flash{Tone: views.Tone(tone), Text: text}
}
