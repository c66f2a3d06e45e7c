package web

import (
	"context"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
)

// A session is one of PocketBase's own tokens, so the pages and the dashboard share it.
// It cannot be traded for a fresh one, and signing out puts it on a list that every route checks.

// SignedPart names a session. The signature is left out, since it has several spellings.
func SignedPart(token string) string { return token[:max(0, strings.LastIndexByte(token, '.'))] }

// dropIfEnded makes the request a guest's if its account came from a session that was signed out.
func (s *Site) dropIfEnded(e *core.RequestEvent, token string) error {
	if e.Auth == nil || SignedPart(token) == "" {
		return nil
	}
	ended, err := s.Store.SessionEnded(context.WithoutCancel(e.Request.Context()), SignedPart(token))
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

// freshDashboardScript keeps a browser from running an earlier release's script for PocketBase's usual two weeks.
func freshDashboardScript(e *core.RequestEvent) error {
	if e.Request.URL.Path == "/_/extensions.js" {
		e.Response.Header().Set("Cache-Control", "no-cache")
	}
	return e.Next()
}
