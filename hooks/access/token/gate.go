package token

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/access/account"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// MiddlewareID is for a route that has a token of its own, to unbind [Gate.Middleware].
const MiddlewareID = "onceoverToken"

const (
	requestKey = "token"
	// useGap is the least time between two records of a token's last use. A write for every request would slow
	// senders down.
	useGap = time.Minute
)

// Gate checks the tokens that come with requests. It reads the database each
// time, so one that a command has just made or revoked counts at once.
type Gate struct {
	Store *store.Store
	// Used is called when the job has a use to record.
	Used func()

	unnoted sync.Map // token ids
}

// Of returns the token that a request came with, or false for a person or a guest.
func Of(e *core.RequestEvent) (store.Token, bool) {
	t, ok := e.Get(requestKey).(store.Token)
	return t, ok
}

// Middleware gives a request with a token its account, before PocketBase checks an admin's IP address.
func (g *Gate) Middleware() *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{Id: MiddlewareID, Priority: apis.DefaultLoadAuthTokenMiddlewarePriority - 2, Func: func(e *core.RequestEvent) error {
		if textOf(e) == "" {
			return e.Next()
		}
		t, err := g.check(e)
		if err != nil {
			return err
		}
		if forPeople(e.Request.Pattern) {
			return e.ForbiddenError("A token cannot sign in, subscribe or manage tokens. Use an admin's own account for this.", nil)
		}
		// An admin token that is limited to sources is an admin only where [LimitRecords] holds it to them.
		if e.Auth, err = standIn(e.App, t, t.Admin && (len(t.Sources) == 0 || onRecordsAPI(e))); err != nil {
			return err
		}
		e.Set(requestKey, t)
		e.Request = e.Request.WithContext(store.WithScope(e.Request.Context(), store.Only(t.Sources...)))
		return e.Next()
	}}
}

func textOf(e *core.RequestEvent) string {
	words := strings.Fields(e.Request.Header.Get("Authorization"))
	if len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	if len(words) != 1 || !strings.HasPrefix(words[0], store.TokenPrefix) {
		return ""
	}
	return words[0]
}

func (g *Gate) check(e *core.RequestEvent) (store.Token, error) {
	// A query that is interrupted costs its connection, and this one is short.
	t, err := g.Store.Token(context.WithoutCancel(e.Request.Context()), textOf(e))
	now := g.Store.Clock.Now()
	switch {
	case errors.Is(err, store.ErrNotFound):
		return t, unauthorized(e, "This inbox does not know the token. Copy all of it again, or make a new one.")
	case err != nil:
		return t, e.Error(http.StatusServiceUnavailable, "The token cannot be checked just now.", err)
	case !t.RevokedAt.IsZero():
		return t, unauthorized(e, fmt.Sprintf("The token %q was revoked on %s.", t.Name, t.RevokedAt.Format(time.DateOnly)))
	case t.Expired(now):
		return t, unauthorized(e, fmt.Sprintf("The token %q expired on %s.", t.Name, t.ExpiresAt.Format(time.DateOnly)))
	case now.Sub(t.UsedAt).Abs() >= useGap:
		g.unnoted.Store(t.ID, true)
		g.Used()
	}
	return t, nil
}

// Recheck refuses a request whose token or session has ended while it waited.
func (g *Gate) Recheck(e *core.RequestEvent) error {
	if _, isToken := Of(e); isToken {
		_, err := g.check(e)
		return err
	}
	now, err := e.App.FindRecordById(e.Auth.Collection(), e.Auth.Id)
	if err != nil || now.TokenKey() != e.Auth.TokenKey() || now.GetString("updated") != e.Auth.GetString("updated") {
		return unauthorized(e, "The account has changed. Try again, or sign in anew.")
	}
	return nil
}

// Require refuses a guest. An account's own session passes as a token does.
func Require(e *core.RequestEvent) error {
	if e.Auth == nil || !e.HasSuperuserAuth() && e.Auth.Collection().Name != account.Viewers {
		if given := strings.TrimSpace(e.Request.Header.Get("Authorization")); given != "" && !strings.EqualFold(given, "Bearer") {
			return unauthorized(e, "This is neither a session that is still open nor a token, which begins with "+store.TokenPrefix+". An admin makes one at /tokens, or with onceover token create.")
		}
		return unauthorized(e, "Give a token as Authorization: Bearer. An admin makes one at /tokens, or with onceover token create.")
	}
	if _, isToken := Of(e); !isToken {
		e.Request = e.Request.WithContext(store.WithScope(e.Request.Context(), account.ScopeOf(e.Auth)))
	}
	return e.Next()
}

func unauthorized(e *core.RequestEvent, message string) error {
	e.Response.Header().Set("WWW-Authenticate", "Bearer")
	return e.UnauthorizedError(message, nil)
}

// WholeBodies reports whether a request may read payloads with their secrets.
func WholeBodies(e *core.RequestEvent) bool {
	t, _ := Of(e)
	return t.Bodies || e.HasSuperuserAuth()
}

// Administers reports whether a request may change the sources in its scope.
func Administers(e *core.RequestEvent) bool {
	t, _ := Of(e)
	return t.Admin || e.HasSuperuserAuth()
}

// forPeople reports whether a route is closed to tokens, because it would trade one for something that
// outlives it, such as a session.
func forPeople(pattern string) bool {
	for _, part := range []string{" /tokens", " /logout", " /api/realtime", " /api/files/token", "/auth-refresh", "/impersonate/", "/request-email-change"} {
		if strings.Contains(pattern, part) {
			return true
		}
	}
	return false
}

// standIn returns a record that is never saved.
func standIn(app core.App, t store.Token, admin bool) (*core.Record, error) {
	name := account.Viewers
	if admin {
		name = core.CollectionNameSuperusers
	}
	collection, err := app.FindCachedCollectionByNameOrId(name)
	if err != nil {
		return nil, err
	}
	record := core.NewRecord(collection)
	record.Id = t.ID
	record.SetEmail("token " + t.Name)
	if name == account.Viewers {
		record.Set("sources", t.Sources)
	}
	return record, nil
}

// Job records the uses of tokens.
func (g *Gate) Job() worker.Job {
	return worker.Step("token use", worker.Yielding, func(context.Context) (_ time.Time, err error) {
		for id := range g.unnoted.Range {
			g.unnoted.Delete(id)
			err = errors.Join(err, g.Store.NoteTokenUse(id.(string)))
		}
		return time.Time{}, err
	})
}
