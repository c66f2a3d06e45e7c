// Package web serves the pages: who may see each, and a handler for each. A
// handler reads top to bottom: parse, act, then render a view or redirect.
package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/insight/digest"
	"onceover/hooks/insight/story"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/operate/retention"
	"onceover/hooks/operate/settings"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/static"
)

// Site is the pages, and all that they read and act on.
type Site struct {
	Store     *store.Store
	Sources   *source.Set
	Stories   story.Finder
	Intake    *intake.Handler
	Summaries *summary.Service
	Forwarder *forward.Forwarder
	Digests   *digest.Service
	Monitor   *monitor.Service
	Backups   *backup.Service
	Relay     *relay.Service // nil without one
	// API is PocketBase's own routes, through which the login page signs people in.
	API http.Handler

	Version   string
	Retention *retention.Service
	Settings  *settings.Service
	PublicURL *url.URL
	// TokenFromEnvironment says that each start sets the default source's secret.
	TokenFromEnvironment bool

	attempts    attempts
	recentForms recentForms
	oncePages   oncePages
	unsent      unsentForms
}

// route is a page or an action, and the least role that may use it.
type route struct {
	method, path string
	role         role
	handle       func(*core.RequestEvent) error
}

const get, post = http.MethodGet, http.MethodPost

func (s *Site) routes() []route {
	return slices.Concat(s.peopleRoutes(), s.sourceRoutes(), s.destinationRoutes(), s.tokenRoutes(), s.summaryRoutes(), s.storyRoutes(), s.attentionRoutes(), []route{
		{get, "/{$}", viewer, s.feed},
		{get, "/events.csv", viewer, s.export},
		{get, "/events/{id}", viewer, s.event},
		{get, "/events/{id}/body", viewer, s.eventBody},

		{get, "/events/{id}/forward", admin, s.confirmForward},
		{post, "/events/{id}/forward", admin, s.forwardAgain},
		{get, "/events/{id}/erase", admin, s.confirmErase},
		{post, "/events/{id}/erase", admin, s.erase},
		{get, "/replay", admin, s.replayPage},
		{post, "/replay", admin, s.replay},

		{post, "/checklist/hide", admin, s.hideChecklist},
		{get, "/status", admin, s.status},
		{get, "/status/clock", admin, s.confirmClock},
		{post, "/status/clock", admin, s.acceptClock},
		{post, "/status/test-model", admin, s.testModel},
		{get, "/status/summarise/{state}", admin, s.confirmSummariseAll},
		{post, "/status/summarise/{state}", admin, s.summariseAll},
		{post, "/status/summarise/{state}/stop", admin, s.stopSummariseAll},
		{post, "/status/set-aside/retry", admin, s.retrySetAside},
		{get, "/status/set-aside/{id}", admin, s.setAsideMessage},
		{get, "/status/set-aside/{id}/delete", admin, s.confirmDeleteSetAside},
		{post, "/status/set-aside/{id}/delete", admin, s.deleteSetAside},

		{get, "/backups", admin, s.backups},
		{post, "/backups", admin, s.makeBackup},
		{post, "/backups/schedule", admin, s.scheduleBackups},
		{get, downloadBackupPath, admin, s.downloadBackup},
		{get, "/backups/{name}/restore", admin, s.confirmRestore},
		{post, "/backups/{name}/restore", admin, s.restoreBackup},
		{get, "/backups/{name}/delete", admin, s.confirmDeleteBackup},
		{post, "/backups/{name}/delete", admin, s.deleteBackup},
		{get, "/backups/replaced/{id}/restore", admin, s.confirmPutBack},
		{post, "/backups/replaced/{id}/restore", admin, s.putBack},
		{get, "/backups/replaced/{id}/discard", admin, s.confirmDiscard},
		{post, "/backups/replaced/{id}/discard", admin, s.discardReplaced},
	})
}

// Mount adds the pages to PocketBase's router, and limits its sign-in routes.
func (s *Site) Mount(r *router.Router[*core.RequestEvent]) error {
	crossSite := http.NewCrossOriginProtection()
	if s.PublicURL != nil {
		if err := crossSite.AddTrustedOrigin(s.PublicURL.Scheme + "://" + s.PublicURL.Host); err != nil {
			return err
		}
	}
	r.BindFunc(s.attempts.limit, freshDashboardScript).Bind(s.refuseEndedSessions())

	// PocketBase's activity log would keep invitation links for days. An Unbind
	// reaches only a group's own routes, and not those of a group made in it later.
	unlogged := func() *router.RouterGroup[*core.RequestEvent] {
		return r.Group("").Unbind(apis.DefaultActivityLoggerMiddlewareId).Bind(apis.Gzip())
	}
	unlogged().GET("/static/{path...}", apis.Static(static.Files, false)).Unbind(apis.DefaultCorsMiddlewareId).BindFunc(cacheForGood)

	pages := unlogged().Bind(s.errorPages(), s.loadSession())
	for _, route := range s.routes() {
		bound := pages.Route(route.method, route.path, route.handle).Unbind(apis.DefaultCorsMiddlewareId)
		if route.path == downloadBackupPath {
			bound.Unbind(apis.DefaultGzipMiddlewareId) // it is compressed, and resumed by ranges
		}
		if route.method == http.MethodPost {
			bound.Bind(apis.BodyLimit(formLimit(route.role))).BindFunc(readForm(crossSite))
		}
		if route.method == http.MethodPost && route.role != guest {
			bound.BindFunc(s.keepUnsent)
		}
		bound.BindFunc(require(route.role), s.showOncePage)
		// Signing in twice does no harm. Remembering such forms would let strangers crowd out the admins' ones.
		if route.method == http.MethodPost && !strings.HasPrefix(route.path, "/log") {
			bound.BindFunc(s.recentForms.once)
		}
	}
	pages.Any("/", s.unknownURL) // with CORS, since the API's preflight requests end here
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
