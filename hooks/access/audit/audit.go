// Package audit keeps the trail of who did what. One middleware stands before every
// route, so the pages, the dashboard, the API and tokens are recorded alike: a saved
// record by what changed in it, and any other action by its line in actions.go.
package audit

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/access/token"
	"onceover/hooks/event/payload"
	"onceover/hooks/store"
)

// visit gathers what one request does.
type visit struct {
	mu      sync.Mutex // PocketBase saves some records after it has answered
	entries []store.AuditEntry

	who             string // for a request that came with no account
	subject, detail string
	idle            bool
	recorded        bool
	event           *core.RequestEvent
}

type visitKey struct{}

// visitOf returns a throwaway for a request that is not recorded.
func visitOf(e *core.RequestEvent) *visit {
	if v, ok := e.Request.Context().Value(visitKey{}).(*visit); ok {
		return v
	}
	return &visit{}
}

func (v *visit) add(entries ...store.AuditEntry) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.entries = append(v.entries, entries...)
}

// About names what the request's action was done to, where its path does not.
func About(e *core.RequestEvent, subject string) { visitOf(e).subject = subject }

// Detail adds to the entry of the request's action. The text must hold no secret, and nothing from an event or a search.
func Detail(e *core.RequestEvent, text string) { visitOf(e).detail = text }

// Nothing records that the request's action did not happen, even though its status is a success. It has no
// effect on a request that was given a Detail.
func Nothing(e *core.RequestEvent) { visitOf(e).idle = true }

// Middleware writes a request's entries when its handler returns, which for all but a download is before the answer leaves.
func Middleware(s *store.Store) *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{Priority: apis.DefaultLoadAuthTokenMiddlewarePriority - 3, Func: func(e *core.RequestEvent) (err error) {
		act := actions[e.Request.Pattern]
		if e.Request.Method == http.MethodHead {
			return e.Next()
		}
		// A page signs in by a request of its own to the API, which belongs to the page's visit.
		if outer, ok := e.Request.Context().Value(visitKey{}).(*visit); ok {
			e.App = watched{e.App, outer}
			return e.Next()
		}
		v, app, response := &visit{event: e}, e.App, e.Response
		e.App, e.Request = watched{app, v}, e.Request.WithContext(context.WithValue(e.Request.Context(), visitKey{}, v))
		// Deferred, since an export that is cut short panics, and has still given events out.
		defer func() {
			e.Response = response
			if who := actor(e, v); who != "" && act.text != "" && !v.recorded && err == nil && e.Status() < http.StatusBadRequest && (!v.idle || v.detail != "") {
				subject, link := subjectOf(app, e.Request)
				v.add(store.AuditEntry{Kind: act.kind, Action: act.text, Subject: cmp.Or(v.subject, subject), Link: link, Detail: v.detail})
			}
			v.write(s, e)
		}()
		return e.Next()
	}}
}

func (v *visit) write(s *store.Store, e *core.RequestEvent) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.entries) == 0 {
		return
	}
	who := actor(e, v)
	for i := range v.entries {
		entry := &v.entries[i]
		// An invitation, a set-up link or a link in an e-mail is used by the person whom it is about.
		entry.Who = who
		if who == "" && entry.Kind == store.AuditAccess {
			entry.Who = entry.Subject
		}
		entry.Via, entry.Address = via(e), e.RealIP()
		entry.Subject, entry.Detail = payload.Line(entry.Subject, 300), payload.Line(entry.Detail, 1000)
	}
	Add(s, v.entries...)
	v.entries = nil
}

// Record adds an action to the trail, in the name of whoever's request ctx belongs to. Without one, it is the
// server's own. The entry must hold no secret, and nothing from an event or a search.
func Record(ctx context.Context, s *store.Store, entry store.AuditEntry) {
	v, ok := ctx.Value(visitKey{}).(*visit)
	if !ok {
		entry.Via = cmp.Or(entry.Via, store.ViaServer)
		Add(s, entry)
		return
	}
	v.add(entry)
	v.recorded = true
	v.write(s, v.event)
}

// Add writes entries. What they tell of has happened, so if they cannot be stored they go to the log.
func Add(s *store.Store, entries ...store.AuditEntry) {
	if err := s.AddAudit(entries...); err != nil {
		for _, a := range entries {
			slog.Error("could not add to the audit trail", "who", a.Who, "via", a.Via, "action", a.Action, "subject", a.Subject, "error", err)
		}
	}
}

func actor(e *core.RequestEvent, v *visit) string {
	if t, ok := token.Of(e); ok {
		return t.Name
	}
	if e.Request.Pattern == downloadBackup {
		if account, err := e.App.FindAuthRecordByToken(e.Request.URL.Query().Get("token"), core.TokenTypeFile); err == nil {
			return account.Email()
		}
	}
	if v.who != "" || e.Auth == nil {
		return v.who
	}
	return cmp.Or(e.Auth.Email(), e.Auth.Id)
}

// via tells the dashboard from other users of the API only by what the browser says.
func via(e *core.RequestEvent) string {
	_, isToken := token.Of(e)
	switch onAPI := strings.Contains(e.Request.Pattern, " /api/"); {
	case isToken:
		return store.ViaToken
	case onAPI && strings.HasSuffix(e.Request.Referer(), "/_/"):
		return store.ViaDashboard
	case onAPI || e.Request.Header.Get("Cookie") == "" && e.Auth != nil:
		return store.ViaAPI
	}
	return store.ViaPage
}

// SignIn is the OnRecordAuthRequest hook. Failed tries are left out, since anyone could fill the trail with them.
func SignIn(e *core.RecordAuthRequestEvent) error {
	if err := e.Next(); err != nil || e.AuthMethod == "" { // a refresh has no method
		return err
	}
	with := map[string]string{core.MFAMethodPassword: "a password", core.MFAMethodOAuth2: "a provider", core.MFAMethodOTP: "a code"}
	v := visitOf(e.RequestEvent)
	v.who = cmp.Or(e.Record.Email(), e.Record.Id)
	v.add(store.AuditEntry{Kind: store.AuditSignIn, Action: "Signed in with " + cmp.Or(with[e.AuthMethod], e.AuthMethod)})
	return nil
}
