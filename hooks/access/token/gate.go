package token

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/access/account"
	"onceover/hooks/access/audit"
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
	// Variable is nil unless ONCEOVER_ADMIN_TOKEN is set.
	Variable *FromVariable

	used sync.Map // the ids of the tokens whose use the job has yet to record
}

// Of returns the token that a request came with, or false for a person or a guest.
func Of(e *core.RequestEvent) (store.Token, bool) {
	t, ok := e.Get(requestKey).(store.Token)
	return t, ok
}

// Middleware gives a request with a token its account, before PocketBase checks an admin's IP address.
func (g *Gate) Middleware() *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{
		Id:       MiddlewareID,
		Priority: apis.DefaultLoadAuthTokenMiddlewarePriority - 2,
		Func:     g.admit,
	}
}

func (g *Gate) admit(e *core.RequestEvent) error {
	if text := textOf(e); !strings.HasPrefix(text, store.TokenPrefix) && !g.Variable.matches(text) {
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
	collection := account.Viewers
	if t.Admin && (!t.Scope.Limited() || onRecordsAPI(e)) {
		collection = account.Admins
	}
	if e.Auth, err = standIn(e.App, t, collection); err != nil {
		return err
	}
	e.Set(requestKey, t)
	e.Request = e.Request.WithContext(audit.WithActor(e.Request.Context(), audit.Actor{Who: t.Name, Via: store.ViaToken}))
	return e.Next()
}

// SetScope is the middleware that gives every request its scope: its token's, its account's, or a guest's empty one.
// It runs once the request's account is known.
func SetScope() *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{
		Priority: apis.DefaultLoadAuthTokenMiddlewarePriority + 3,
		Func: func(e *core.RequestEvent) error {
			scope := account.AccessOf(e.Auth).Scope
			if t, isToken := Of(e); isToken {
				scope = t.Scope
			}
			e.Request = e.Request.WithContext(store.WithScope(e.Request.Context(), scope))
			return e.Next()
		},
	}
}

func textOf(e *core.RequestEvent) string {
	words := strings.Fields(e.Request.Header.Get("Authorization"))
	if len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	if len(words) != 1 {
		return ""
	}
	return words[0]
}

func (g *Gate) check(e *core.RequestEvent) (store.Token, error) {
	if g.Variable.matches(textOf(e)) {
		g.Variable.usedAt.Store(new(g.Store.Clock.Now()))
		return g.Variable.Token(), nil
	}
	// A query that is interrupted costs its connection, and this one is short.
	t, err := g.Store.Token(context.WithoutCancel(e.Request.Context()), textOf(e))
	now := g.Store.Clock.Now()
	switch {
	case errors.Is(err, store.ErrNotFound):
		return t, unauthorized(e, "This inbox does not know the token. Copy all of it again, or make a new one.")
	case err != nil:
		return t, e.Error(http.StatusServiceUnavailable, "The token cannot be checked just now.", err)
	case !t.RevokedAt.IsZero():
		day := t.RevokedAt.Format(time.DateOnly)
		return t, unauthorized(e, fmt.Sprintf("The token %q was revoked on %s.", t.Name, day))
	case t.Expired(now):
		return t, unauthorized(e, fmt.Sprintf("The token %q expired on %s.", t.Name, t.ExpiresAt.Format(time.DateOnly)))
	case now.Sub(t.UsedAt).Abs() >= useGap:
		g.used.Store(t.ID, true)
		g.Used()
	}
	return t, nil
}

// Recheck refuses a request whose token or session has ended while it waited, or whose account has changed.
func (g *Gate) Recheck(e *core.RequestEvent) error {
	if _, isToken := Of(e); isToken {
		_, err := g.check(e)
		return err
	}
	scope := store.ScopeOf(e.Request.Context())
	accounts := account.Directory{App: e.App, Store: g.Store}
	now, err := accounts.BySession(e.Request.Context(), account.SessionInHeader(e))
	switch {
	case err != nil:
		return err
	case now == nil:
		return unauthorized(e, "The session has ended. Sign in anew.")
	case now.GetString("updated") != e.Auth.GetString("updated"), !account.AccessOf(now).Scope.Covers(scope):
		return unauthorized(e, "The account has changed. Try again, or sign in anew.")
	}
	return nil
}

// Require refuses a guest. An account's own session passes as a token does.
func Require(e *core.RequestEvent) error {
	if account.AccessOf(e.Auth).Role != "" {
		return e.Next()
	}
	const advice = " An admin makes one at /tokens, or with onceover token create."
	given := strings.TrimSpace(e.Request.Header.Get("Authorization"))
	if given == "" || strings.EqualFold(given, "Bearer") {
		return unauthorized(e, "Give a token as Authorization: Bearer."+advice)
	}
	return unauthorized(e, "This is neither a session that is still open nor a token, which begins with "+store.TokenPrefix+"."+advice)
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
	closed := []string{" /tokens", " /logout", " /api/realtime", " /api/files/token",
		"/auth-refresh", "/impersonate/", "/request-email-change"}
	return slices.ContainsFunc(closed, func(part string) bool { return strings.Contains(pattern, part) })
}

// standIn returns an account for a token, which is never saved.
func standIn(app core.App, t store.Token, collection string) (*core.Record, error) {
	accounts, err := app.FindCachedCollectionByNameOrId(collection)
	if err != nil {
		return nil, err
	}
	record := core.NewRecord(accounts)
	record.Id = t.ID
	record.SetEmail("token " + t.Name)
	if collection == account.Viewers {
		record.Set("sources", t.Scope.SourceIDs())
	}
	return record, nil
}

// Job records the uses of tokens.
func (g *Gate) Job() worker.Job {
	return worker.Step("token use", worker.Yielding, func(context.Context) (_ time.Time, err error) {
		for id := range g.used.Range {
			g.used.Delete(id)
			err = errors.Join(err, g.Store.NoteTokenUse(id.(string)))
		}
		return time.Time{}, err
	})
}
