package hooks

import (
	"net/http"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/access/account"
	"onceover/hooks/access/audit"
	"onceover/hooks/access/token"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/web"
	"onceover/static"
)

// addRoutes adds every route except /webhook, which intake serves before a request reaches PocketBase's router.
func (in *inbox) addRoutes(e *core.ServeEvent) error {
	e.Router.Bind(&hook.Handler[*core.RequestEvent]{Priority: apis.DefaultPanicRecoverMiddlewarePriority - 1, Func: monitor.PrintFailure})

	e.Router.Bind(audit.Middleware(in.store))
	in.app.OnRecordAuthRequest().BindFunc(audit.SignIn)
	if err := in.addPrograms(e); err != nil {
		return err
	}

	metrics := monitor.NewMetrics()
	metrics.Register(in.monitor.Collector())
	in.intake.Observe = metrics.Observe
	// Machines poll these, so they are not logged or limited, and a token is not looked up as a login.
	probes := e.Router.Group("").Unbind(apis.DefaultActivityLoggerMiddlewareId, apis.DefaultRateLimitMiddlewareId, apis.DefaultLoadAuthTokenMiddlewareId, token.MiddlewareID)
	probes.GET("/metrics", apis.WrapStdHandler(metrics.Handler(in.config.MetricsToken)))
	probes.GET("/healthz", apis.WrapStdHandler(monitor.Health(in.monitor.Problem)))

	in.app.OnRecordAuthWithOAuth2Request(account.Viewers).BindFunc(account.Admit(in.store))
	e.UIExtensions = append(e.UIExtensions, core.UIExtension{Name: "onceover", FS: static.Dashboard()})
	site := &web.Site{
		Store: in.store, Sources: &in.sources, Intake: in.intake, Summaries: in.summaries, Forwarder: in.forwarder, Monitor: in.monitor, Relay: in.relay,
		Backups: in.backups, Retention: in.retention, Settings: in.settings, Stories: in.stories, Digests: in.digests,
		Version: in.version, PublicURL: in.config.PublicURL, TokenFromEnvironment: in.config.WebhookToken != "",
		API: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { in.routes.ServeHTTP(w, r) }),
	}
	return site.Mount(e.Router)
}
