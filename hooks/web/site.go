// Package web holds what the pages share: sessions, roles, forms and rendering. The handlers are in its
// folders, one for each area. A handler reads top to bottom: parse, call one action, then render or redirect.
package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/access/account"
	"onceover/hooks/access/limits"
	"onceover/hooks/insight/story"
	"onceover/hooks/operate/manifest"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/static"
)

// Site is what all the pages share.
type Site struct {
	Store     *store.Store
	Sources   *source.Set
	Stories   story.Finder
	PublicURL *url.URL
	// Owned is what the server's file decides.
	Owned manifest.Owned
	// Problem says why nothing can be saved just now, or returns "".
	Problem func() string
	// Misdirected answers a webhook that was sent to a page's URL.
	Misdirected http.HandlerFunc

	sentForms expiring[formKey, *sentForm]
	oncePages expiring[string, oncePage]   // by cookie
	unsent    expiring[string, unsentForm] // by cookie
}

// Accounts returns the actions on people, in the name of a request.
func (s *Site) Accounts(e *core.RequestEvent) account.Directory {
	return account.Directory{App: e.App, Store: s.Store}
}

// Mount adds the pages to PocketBase's router.
func (s *Site) Mount(r *router.Router[*core.RequestEvent], areas ...Area) error {
	s.sentForms = newExpiring[formKey, *sentForm](rememberedForms, rememberedFor)
	s.oncePages = newExpiring[string, oncePage](rememberedForms, rememberedFor)
	s.unsent = newExpiring[string, unsentForm](mostUnsent, unsentFor)
	crossSite := http.NewCrossOriginProtection()
	if s.PublicURL != nil {
		if err := crossSite.AddTrustedOrigin(s.PublicURL.Scheme + "://" + s.PublicURL.Host); err != nil {
			return err
		}
	}
	r.BindFunc(freshDashboardScript)

	// PocketBase's activity log would keep invitation links for days. An Unbind
	// reaches only a group's own routes, and not those of a group made in it later.
	unlogged := func() *router.RouterGroup[*core.RequestEvent] {
		return r.Group("").Unbind(apis.DefaultActivityLoggerMiddlewareId).Bind(apis.Gzip())
	}
	unlogged().GET("/static/{path...}", apis.Static(static.Files, false)).
		Unbind(apis.DefaultCorsMiddlewareId).BindFunc(cacheForGood)

	limitGuestsForms := fewLargeFormsOfGuests()
	pages := unlogged().Bind(s.errorPages(), s.loadSession())
	for _, route := range routesOf(areas) {
		bound := pages.Route(route.method, route.path, route.handle).Unbind(apis.DefaultCorsMiddlewareId)
		if route.uncompressed {
			bound.Unbind(apis.DefaultGzipMiddlewareId)
		}
		if route.method == http.MethodPost {
			bound.Unbind(limits.BodyID).Bind(apis.BodyLimit(formLimit(route.role)))
			bound.BindFunc(limitGuestsForms, readForm(crossSite))
		}
		if route.method == http.MethodPost && route.role != Guest {
			bound.BindFunc(s.keepUnsent)
		}
		bound.BindFunc(require(route.role), s.showOncePage)
		if route.method == http.MethodPost && route.role == Admin {
			bound.BindFunc(unseal)
		}
		// Signing in twice does no harm. Remembering such forms would let strangers crowd out the admins' ones.
		if route.method == http.MethodPost && !strings.HasPrefix(route.path, "/log") {
			bound.BindFunc(s.actOnce)
		}
	}
	// With CORS, since the API's preflight requests end here. It reads no body, and a webhook's may be of any size.
	pages.Any("/", s.unknownURL).Unbind(limits.BodyID)
	return nil
}

func cacheForGood(e *core.RequestEvent) error {
	e.Response.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	err := e.Next()
	if err != nil {
		e.Response.Header().Del("Cache-Control")
	}
	return err
}

// freshDashboardScript keeps a browser from running an earlier release's script for PocketBase's usual two weeks.
func freshDashboardScript(e *core.RequestEvent) error {
	if e.Request.URL.Path == "/_/extensions.js" {
		e.Response.Header().Set("Cache-Control", "no-cache")
	}
	return e.Next()
}
