// Package v1 serves /api/v1. Every route takes a bearer token, keeps to its scope, and answers JSON, errors included.
package v1

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"
	"golang.org/x/sync/singleflight"

	"onceover/hooks/access/token"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story"
	"onceover/hooks/operate/erasure"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/platform/memory"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Prefix begins every route's path.
const Prefix = "/api/v1"

// API is what the routes read and call.
type API struct {
	Store     *store.Store
	Sources   *source.Set
	Stories   story.Finder
	CatchUp   *catchup.Service
	Holder    *intake.Holder
	Forwarder *forward.Forwarder
	Erasure   *erasure.Service
	Monitor   *monitor.Service
	PublicURL *url.URL
	Version   string

	acting singleflight.Group // by Idempotency-Key
}

// Mount adds the routes, each with the parameters that its URL may have.
func (a *API) Mount(parent *router.RouterGroup[*core.RequestEvent]) {
	read := parent.Group(Prefix).BindFunc(token.Require, answerErrors)
	read.GET("/events", a.events).BindFunc(takes(append(paging, search.FilterNames...)...))
	read.GET("/events/{id}", a.event).BindFunc(takes("source"))
	read.GET("/totals", a.totals).BindFunc(takes(search.FilterNames...))
	read.GET("/outages", a.outages).BindFunc(takes("since", "until"))
	read.GET("/status", a.status).BindFunc(takes())
	read.GET("/sources/{slug}/catch-up", a.catchUpStatus).BindFunc(takes())

	admin := read.Group("").BindFunc(requireAdmin)
	admin.GET("/destinations/{slug}/forwards", a.forwards).BindFunc(takes(append(paging, "state")...))
	admin.GET("/sources/{slug}/held", a.held).BindFunc(takes(paging...))

	plain := admin.Group("").BindFunc(takes())
	plain.POST("/resends", acts(a, a.resend))
	plain.GET("/resends/{id}", a.resendProgress)
	plain.DELETE("/resends/{id}", a.cancelResend)
	plain.POST("/retries", acts(a, a.retry))
	plain.POST("/skips", acts(a, a.skip))
	plain.POST("/erasures", acts(a, a.erase))
	plain.POST("/exports", a.export)
	plain.POST("/sources/{slug}/catch-up", acts(a, a.startCatchUp))
	plain.POST("/sources/{slug}/held/check", acts(a, a.checkHeld))
	plain.POST("/sources/{slug}/held/delete", acts(a, a.deleteHeld))
}

func (a *API) address(e *core.RequestEvent) string {
	address := inbound.BaseURL(a.PublicURL, e.Request)
	return address.String()
}

// answerErrors gives a handler's error its status. The cause of an unexpected one goes to the log alone.
func answerErrors(e *core.RequestEvent) error {
	e.Response.Header().Set("Cache-Control", "no-store")
	ctx, release := memory.Scope(e.Request.Context())
	defer release()
	e.Request = e.Request.WithContext(ctx)
	err := e.Next()
	answer, isAnswer := errors.AsType[*router.ApiError](err)
	refusal, isRefusal := errors.AsType[erasure.Refusal](err)
	switch {
	case isAnswer:
		return answer
	case err == nil, ctx.Err() != nil:
		return err
	case isRefusal:
		return e.BadRequestError(refusal.Error(), nil)
	case errors.Is(err, search.ErrConverting):
		return e.Error(http.StatusConflict, err.Error(), nil)
	case errors.Is(err, store.ErrNotFound):
		return e.NotFoundError("Nothing that this token may see has this address.", nil)
	}
	slog.Error("an API request failed", "route", e.Request.Pattern, "error", err)
	return e.InternalServerError("The inbox could not answer, and its log has the cause. Try again in a moment.", nil)
}

// requireAdmin is the middleware that refuses a token which may only read.
func requireAdmin(e *core.RequestEvent) error {
	if !token.Administers(e) {
		return e.ForbiddenError("This needs a token made with --scope admin.", nil)
	}
	return e.Next()
}

// sourceInPath returns the source that the route's {slug} names. One outside the token's scope does not exist.
func (a *API) sourceInPath(e *core.RequestEvent) (*source.Source, error) {
	slug := e.Request.PathValue("slug")
	named := a.Sources.BySlug(slug)
	if named == nil || !store.ScopeOf(e.Request.Context()).Allows(named.ID) {
		return nil, e.NotFoundError(fmt.Sprintf("There is no source named %q.", payload.Line(slug, 64)), nil)
	}
	return named, nil
}
