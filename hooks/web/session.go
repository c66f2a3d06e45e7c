package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/access/account"
	"onceover/hooks/event/inbound"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// SessionCookie holds a browser's session.
const SessionCookie = "onceover_session"

// Role ranks readers: each may do all that those before it may.
type Role int

// The roles.
const (
	Guest Role = iota
	Viewer
	Support
	Admin
)

// RoleOf returns the role of a request's reader.
func RoleOf(e *core.RequestEvent) Role {
	switch account.AccessOf(e.Auth).Role {
	case account.RoleAdmin:
		return Admin
	case account.RoleSupport:
		return Support
	case account.RoleViewer:
		return Viewer
	}
	return Guest
}

// loadSession reads the account behind the cookie on every request, so a change of
// role or sources holds at once. It runs before PocketBase checks an admin's IP address.
func (s *Site) loadSession() *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{
		Priority: apis.DefaultLoadAuthTokenMiddlewarePriority + 2,
		Func: func(e *core.RequestEvent) (err error) {
			if session := CookieOf(e, SessionCookie); session != "" && e.Auth == nil {
				e.Auth, err = s.Accounts(e).BySession(e.Request.Context(), session)
				if err != nil {
					return err
				}
			}
			return e.Next()
		},
	}
}

// require sends a guest to sign in, and refuses a viewer what is an admin's.
func require(least Role) func(*core.RequestEvent) error {
	return func(e *core.RequestEvent) error {
		switch who := RoleOf(e); {
		case who >= least:
			return e.Next()
		case who == Viewer:
			return e.ForbiddenError("Viewers can read and search events. Ask an admin for anything else.", nil)
		case who == Support:
			return e.ForbiddenError("Support can read events, write notes and mark events handled. Ask an admin for anything else.", nil)
		case IsRefresh(e) && e.Request.Header.Get("Onceover-Typed") != "":
			return e.NoContent(http.StatusUnauthorized) // a reload would lose what was typed
		case IsRefresh(e):
			e.Response.Header().Set("HX-Refresh", "true")
			return e.NoContent(http.StatusNoContent)
		case e.Request.Method == http.MethodGet && e.Request.URL.RequestURI() != "/":
			return e.Redirect(http.StatusSeeOther, "/login?next="+url.QueryEscape(e.Request.URL.RequestURI()))
		}
		return e.Redirect(http.StatusSeeOther, "/login")
	}
}

// SourcesFor returns the sources that the reader may see.
func (s *Site) SourcesFor(e *core.RequestEvent) []*source.Source {
	scope := store.ScopeOf(e.Request.Context())
	hidden := func(source *source.Source) bool { return !scope.Allows(source.ID) }
	return slices.DeleteFunc(slices.Clone(s.Sources.All()), hidden)
}

// IsRefresh tells a page's own request for news from a person's.
func IsRefresh(e *core.RequestEvent) bool { return e.Request.Header.Get("HX-Request") != "" }

// Address is the inbox's URL, as this reader should pass it on.
func (s *Site) Address(e *core.RequestEvent) *url.URL {
	return new(inbound.BaseURL(s.PublicURL, e.Request))
}

// SetCookie keeps a value for so many seconds, or with a negative number removes it.
func (s *Site) SetCookie(e *core.RequestEvent, name, value string, seconds int) {
	e.SetCookie(&http.Cookie{Name: name, Value: value, Path: cmp.Or(s.Address(e).Path, "/"), MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.Address(e).Scheme == "https"})
}

// CookieOf returns a cookie's value, or "" without one.
func CookieOf(e *core.RequestEvent, name string) string {
	if cookie, err := e.Request.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}
