package account

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/security"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
)

// A session is one of PocketBase's own tokens, so the pages and the dashboard share it.
// It cannot be traded for a fresh one, and signing out puts it on a list that every route checks.

// BeginSession makes a session from the token that PocketBase gave for a sign-in.
func (d Directory) BeginSession(signedIn string) (session string, lasts time.Duration, err error) {
	account, err := d.App.FindAuthRecordByToken(signedIn, core.TokenTypeAuth)
	if err != nil {
		return "", 0, err
	}
	claims, err := security.ParseUnverifiedJWT(signedIn)
	if err != nil {
		return "", 0, err
	}
	claims["jti"] = rand.Text() // or two sign-ins in one second would have the same session, and end together
	claims[core.TokenClaimRefreshable] = false
	config := account.Collection().AuthToken
	session, err = security.NewJWT(claims, account.TokenKey()+config.Secret, config.DurationTime())
	return session, config.DurationTime(), err
}

// BySession returns a session's account, or nil if the session is not valid or has ended.
func (d Directory) BySession(ctx context.Context, session string) (*core.Record, error) {
	account, _ := d.App.FindAuthRecordByToken(session, core.TokenTypeAuth) // a stale session is a guest's
	if account == nil {
		return nil, nil
	}
	ended, err := sessionEnded(ctx, d.Store, session)
	if err != nil || ended {
		return nil, err
	}
	return account, nil
}

// SignOut ends a session. One that is not open is left alone.
func (d Directory) SignOut(ctx context.Context, session string) error {
	account, err := d.BySession(ctx, session)
	if account == nil {
		return err
	}
	claims, err := security.ParseUnverifiedJWT(session)
	if err != nil {
		return err
	}
	expires, err := claims.GetExpirationTime()
	if err != nil || expires == nil {
		return err
	}
	if err := d.Store.EndSession(signedPart(session), expires.Time); err != nil {
		return err
	}
	audit.Record(ctx, d.Store, store.AuditEntry{Kind: store.AuditSignIn, Action: "Signed out"})
	return nil
}

// signedPart names a session. The signature is left out, since it has several spellings.
func signedPart(session string) string { return session[:max(0, strings.LastIndexByte(session, '.'))] }

func sessionEnded(ctx context.Context, s *store.Store, session string) (bool, error) {
	// A query that is interrupted costs its connection, and this one is short.
	return s.SessionEnded(context.WithoutCancel(ctx), signedPart(session))
}

// SessionInHeader returns the session that a request gives as the dashboard and scripts do, or "".
func SessionInHeader(e *core.RequestEvent) string {
	words := strings.Fields(e.Request.Header.Get("Authorization"))
	if len(words) == 0 || strings.HasPrefix(words[len(words)-1], store.TokenPrefix) {
		return ""
	}
	return words[len(words)-1]
}

// DropEndedSessions is the middleware that makes a guest of one whom PocketBase let in on a session that has ended.
func DropEndedSessions(s *store.Store) *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{
		Priority: apis.DefaultLoadAuthTokenMiddlewarePriority + 1,
		Func: func(e *core.RequestEvent) error {
			session := SessionInHeader(e)
			if e.Auth == nil || session == "" {
				return e.Next()
			}
			ended, err := sessionEnded(e.Request.Context(), s, session)
			if err != nil {
				return err
			}
			if ended {
				e.Auth = nil
			}
			return e.Next()
		},
	}
}

// BindRealtimeRules closes a realtime connection whose session has ended, before it is sent anything more.
// PocketBase looks at the session only when it subscribes.
func BindRealtimeRules(app core.App, s *store.Store) {
	const sessionKey = "onceoverSession"
	app.OnRealtimeSubscribeRequest().BindFunc(func(e *core.RealtimeSubscribeRequestEvent) error {
		if e.Auth != nil {
			e.Client.Set(sessionKey, SessionInHeader(e.RequestEvent))
		}
		return e.Next()
	})
	app.OnRealtimeMessageSend().BindFunc(func(e *core.RealtimeMessageEvent) error {
		session, signedIn := e.Client.Get(sessionKey).(string)
		if !signedIn {
			return e.Next()
		}
		account, err := Directory{app, s}.BySession(e.Request.Context(), session)
		if account == nil {
			return errors.Join(errors.New("the session has ended"), err)
		}
		return e.Next()
	})
}
