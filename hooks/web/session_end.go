package web

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/security"
)

// A session is one of PocketBase's own tokens, so the pages and the dashboard share it.
// It cannot be traded for a fresh one, and signing out puts it on a list that every route checks.

// beginSession follows a sign-in that PocketBase has accepted.
func (s *Site) beginSession(e *core.RequestEvent, answer authAnswer, next string) error {
	account, err := e.App.FindAuthRecordByToken(answer.field("token"), core.TokenTypeAuth)
	if err != nil {
		return err
	}
	claims, err := security.ParseUnverifiedJWT(answer.field("token"))
	if err != nil {
		return err
	}
	// Without an id, two sign-ins in one second would have the same token, and end together.
	claims["jti"], claims[core.TokenClaimRefreshable] = rand.Text(), false
	config := account.Collection().AuthToken
	token, err := security.NewJWT(claims, account.TokenKey()+config.Secret, config.DurationTime())
	if err != nil {
		return err
	}
	s.setCookie(e, sessionCookie, token, int(config.Duration))
	return e.Redirect(http.StatusSeeOther, next)
}

// signedPart names a session. The signature is left out, since it has several spellings.
func signedPart(token string) string { return token[:max(0, strings.LastIndexByte(token, '.'))] }

// dropIfEnded makes the request a guest's if its account came from a session that was signed out.
func (s *Site) dropIfEnded(e *core.RequestEvent, token string) error {
	if e.Auth == nil || signedPart(token) == "" {
		return nil
	}
	ended, err := s.Store.SessionEnded(context.WithoutCancel(e.Request.Context()), signedPart(token))
	if ended || err != nil {
		e.Auth = nil
	}
	return err
}

// refuseEndedSessions covers a session that is given in a header, as the dashboard gives it.
func (s *Site) refuseEndedSessions() *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{Priority: apis.DefaultLoadAuthTokenMiddlewarePriority + 1, Func: func(e *core.RequestEvent) error {
		if words := strings.Fields(e.Request.Header.Get("Authorization")); len(words) > 0 {
			if err := s.dropIfEnded(e, words[len(words)-1]); err != nil {
				return err
			}
		}
		return e.Next()
	}}
}

func (s *Site) logout(e *core.RequestEvent) error {
	token := cookieOf(e, sessionCookie)
	if claims, err := security.ParseUnverifiedJWT(token); err == nil && e.Auth != nil {
		expires, err := claims.GetExpirationTime()
		if err == nil && expires != nil {
			err = s.Store.EndSession(signedPart(token), expires.Time)
		}
		if err != nil {
			return err
		}
	}
	s.setCookie(e, sessionCookie, "", -1)
	return e.Redirect(http.StatusSeeOther, "/login")
}

// dashboardSession gives the dashboard's script the session that the browser has already.
func (s *Site) dashboardSession(e *core.RequestEvent) error {
	return e.JSON(http.StatusOK, struct {
		Token  string       `json:"token"`
		Record *core.Record `json:"record"`
	}{cookieOf(e, sessionCookie), e.Auth.Fresh().IgnoreEmailVisibility(true)})
}

// freshDashboardScript keeps a browser from running an earlier release's script for PocketBase's usual two weeks.
func freshDashboardScript(e *core.RequestEvent) error {
	if e.Request.URL.Path == "/_/extensions.js" {
		e.Response.Header().Set("Cache-Control", "no-cache")
	}
	return e.Next()
}
