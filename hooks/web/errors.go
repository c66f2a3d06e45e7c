package web

import (
	"database/sql"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
	"onceover/views"
)

// errorPages is the middleware that sets the headers of every page, and turns a handler's error into a page.
func (s *Site) errorPages() *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{
		Priority: apis.DefaultLoadAuthTokenMiddlewarePriority - 1,
		Func: func(e *core.RequestEvent) error {
			header := e.Response.Header()
			header.Set("Content-Security-Policy", contentPolicy)
			header.Set("Referrer-Policy", "same-origin")
			header.Set("Cache-Control", "no-store")
			ctx, end := memory.Scope(e.Request.Context())
			defer end()
			e.Request = e.Request.WithContext(ctx)
			err := e.Next()
			onAPI := strings.HasPrefix(e.Request.URL.Path, "/api/")
			if err == nil || e.Written() || e.Request.Context().Err() != nil || onAPI {
				return err
			}
			return s.showError(e, err)
		},
	}
}

func (s *Site) showError(e *core.RequestEvent, err error) error {
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, sql.ErrNoRows) {
		err = NotFound(e)
	}
	if errors.Is(err, apis.ErrRequestEntityTooLarge) {
		err = e.Error(http.StatusRequestEntityTooLarge, "The form is too large: 1 MiB is the limit. Send a larger payload to /webhook with curl.", nil)
	}
	if known, ok := errors.AsType[*router.ApiError](err); ok && known.Status < http.StatusInternalServerError {
		return s.Render(e, known.Status, views.Problem(problemTitle(known.Status), known.Message))
	}
	slog.Error("a page failed", "route", e.Request.Pattern, "error", err)
	if problem := s.Problem(); problem != "" {
		return s.Render(e, http.StatusServiceUnavailable, views.Problem("Nothing can be saved just now", problem))
	}
	return s.Render(e, http.StatusInternalServerError, views.Problem("Something went wrong",
		"Try again in a moment. Stored events are not affected, and the cause is in Onceover's log."))
}

func problemTitle(status int) string {
	switch status {
	case http.StatusForbidden:
		return "You cannot do that here"
	case http.StatusNotFound:
		return "There is nothing here"
	case http.StatusGone:
		return "This is no longer here"
	}
	return "That did not work"
}

// unknownURL answers every URL that has no route. A POST that comes neither from a browser's form nor from
// a signed-in script is taken for a webhook to a mistyped URL, and is left to intake to refuse.
func (s *Site) unknownURL(e *core.RequestEvent) error {
	posted := e.Request.Method == http.MethodPost || e.Request.Method == http.MethodPut
	if !posted || e.Auth != nil || e.Request.Header.Get("Sec-Fetch-Mode") == "navigate" {
		return NotFound(e)
	}
	s.Misdirected(e.Response, e.Request)
	return nil
}

// NotFound is the error for what does not exist, or is outside the reader's scope.
func NotFound(e *core.RequestEvent) error {
	return e.NotFoundError("Nothing has this address. It may have been deleted, or the link may be incomplete.", nil)
}
