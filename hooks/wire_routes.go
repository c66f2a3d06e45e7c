package hooks

import (
	"net/http"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/access/account"
	"onceover/hooks/access/audit"
	"onceover/hooks/access/limits"
	"onceover/hooks/access/token"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/web"
	"onceover/hooks/web/people"
	"onceover/static"
)

// addRoutes adds every route except /webhook, which intake serves before a request reaches PocketBase's router.
func (in *inbox) addRoutes(e *core.ServeEvent) error {
	e.Router.Bind(&hook.Handler[*core.RequestEvent]{
		Priority: apis.DefaultPanicRecoverMiddlewarePriority - 1,
		Func:     monitor.PrintFailure,
	})
	in.addAccess(e)
	if err := in.addPrograms(e); err != nil {
		return err
	}

	metrics := monitor.NewMetrics()
	metrics.Register(in.monitor.Collector())
	in.intake.Observe = metrics.Observe
	// Machines poll these, so they are not logged or limited, and a token is not looked up as a login.
	probes := e.Router.Group("").Unbind(apis.DefaultActivityLoggerMiddlewareId, apis.DefaultRateLimitMiddlewareId,
		apis.DefaultLoadAuthTokenMiddlewareId, token.MiddlewareID)
	probes.GET("/metrics", apis.WrapStdHandler(metrics.Handler(in.config.MetricsToken)))
	probes.GET("/healthz", apis.WrapStdHandler(monitor.Health(in.monitor.Problem)))

	e.UIExtensions = append(e.UIExtensions, core.UIExtension{Name: "onceover", FS: static.Dashboard()})
	return in.addPages(e)
}

// addAccess adds what finds out who a request is from and holds them to their limits, on every route.
func (in *inbox) addAccess(e *core.ServeEvent) {
	attempts := &account.Attempts{Clock: &in.store.Clock}
	e.Router.Bind(account.DropEndedSessions(in.store), token.SetScope(), audit.Middleware(in.store))
	e.Router.BindFunc(attempts.Limit)
	limits.Bind(in.app, e.Router, min(mostGuests, connectionLimit()/4))
	in.app.OnModelCreate(core.LogsTableName).BindFunc(monitor.LimitGuestsInLog(&in.store.Clock))
	account.BindRealtimeRules(in.app, in.store)
	in.app.OnRecordAuthRequest().BindFunc(audit.SignIns(in.store))
	in.app.OnRecordAuthWithOAuth2Request(account.Viewers).BindFunc(account.Admit(in.store))
}

func (in *inbox) addPages(e *core.ServeEvent) error {
	site := &web.Site{Store: in.store, Sources: &in.sources, Stories: in.stories, PublicURL: in.config.PublicURL,
		Problem: in.monitor.Problem, Misdirected: in.intake.Misdirected, Owned: in.owned}
	api := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { in.routes.ServeHTTP(w, r) })
	return site.Mount(e.Router,
		in.eventPages(site),
		in.sourcePages(site),
		in.destinationPages(site),
		in.summaryPages(site),
		&people.Pages{Site: site, API: api, AdminToken: in.adminToken},
		in.adminPages(site),
	)
}
