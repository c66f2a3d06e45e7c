// Package v1 serves /api/v1. Every route takes a bearer token, keeps to its scope, and answers JSON, errors included.
package v1

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/access/token"
	"onceover/hooks/event/payload"
	"onceover/hooks/insight/story"
	"onceover/hooks/platform/memory"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Prefix begins every route's path.
const Prefix = "/api/v1"

const maxBody = 64 << 10

// API is what the routes read and call.
type API struct {
	Store   *store.Store
	Sources *source.Set
	Stories story.Finder
	CatchUp *catchup.Service
}

// Mount adds the routes. One that changes something also binds [RequireAdmin].
func (a *API) Mount(parent *router.RouterGroup[*core.RequestEvent]) {
	routes := parent.Group(Prefix).BindFunc(token.Require, answerErrors)
	routes.GET("/totals", a.totals)
	routes.GET("/sources/{slug}/catch-up", a.catchUpStatus)
	routes.POST("/sources/{slug}/catch-up", a.startCatchUp).BindFunc(RequireAdmin)
}

// answerErrors gives a handler's error its status. The cause of an unexpected one goes to the log alone.
func answerErrors(e *core.RequestEvent) error {
	e.Response.Header().Set("Cache-Control", "no-store")
	ctx, release := memory.Scope(e.Request.Context())
	defer release()
	e.Request = e.Request.WithContext(ctx)
	err := e.Next()
	_, isAnswer := errors.AsType[*router.ApiError](err)
	switch {
	case err == nil, isAnswer, ctx.Err() != nil:
		return err
	case errors.Is(err, store.ErrNotFound):
		return e.NotFoundError("Nothing that this token may see has this address.", nil)
	}
	slog.Error("an API request failed", "route", e.Request.Pattern, "error", err)
	return e.InternalServerError("The inbox could not answer, and its log has the cause. Try again in a moment.", nil)
}

// RequireAdmin is the middleware that refuses a token which may only read.
func RequireAdmin(e *core.RequestEvent) error {
	if !token.Administers(e) {
		return e.ForbiddenError("This needs a token made with --scope admin.", nil)
	}
	return e.Next()
}

// ReadJSON reads a request's body into a struct, whatever its content type, and leaves that as it is for an empty
// one. An unknown field is refused by name, so that a mistyped dry_run does nothing.
func ReadJSON[T any](e *core.RequestEvent, into *T) error {
	decoder := json.NewDecoder(http.MaxBytesReader(e.Response, e.Request.Body, maxBody))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil && decoder.More() {
		err = errors.New("there is more after its end")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return e.BadRequestError("The body must be one JSON object: "+payload.Line(err.Error(), 200), nil)
	}
	return nil
}

// SourceInPath returns the source that the route's {slug} names. One outside the token's scope does not exist.
func (a *API) SourceInPath(e *core.RequestEvent) (*source.Source, error) {
	slug := e.Request.PathValue("slug")
	named := a.Sources.BySlug(slug)
	if named == nil || !store.ScopeOf(e.Request.Context()).Allows(named.ID) {
		return nil, e.NotFoundError(fmt.Sprintf("There is no source named %q.", payload.Line(slug, 64)), nil)
	}
	return named, nil
}
