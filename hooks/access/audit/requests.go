package audit

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/store"
)

const downloadBackup = "GET /api/backups/{key}"

// builtIn lists PocketBase's routes that do more than save records. Most have no hook that knows the request,
// and its router cannot add a middleware to a route that exists.
var builtIn = map[string]store.AuditEntry{
	"POST /api/backups":               {Kind: store.AuditChange, Action: "Made a backup"},
	"POST /api/backups/upload":        {Kind: store.AuditChange, Action: "Uploaded a backup"},
	downloadBackup:                    {Kind: store.AuditExport, Action: "Downloaded the backup"},
	"POST /api/backups/{key}/restore": {Kind: store.AuditRestore, Action: "Began to restore the backup"},
	"DELETE /api/backups/{key}":       {Kind: store.AuditErase, Action: "Deleted the backup"},
	"PUT /api/collections/import":     {Kind: store.AuditChange, Action: "Imported collections"},
	"POST /api/sql":                   {Kind: store.AuditChange, Action: "Ran SQL"},
	"POST /api/crons/{id}":            {Kind: store.AuditChange, Action: "Ran a scheduled job"},
	"DELETE /api/logs":                {Kind: store.AuditErase, Action: "Emptied PocketBase’s activity log"},

	"DELETE /api/collections/{collection}/truncate":       {Kind: store.AuditErase, Action: "Emptied the collection"},
	"POST /api/collections/{collection}/impersonate/{id}": {Kind: store.AuditAccess, Action: "Made a session as"},
}

// Middleware gives every request its actor and a watched app. It runs once the request's account is known.
func Middleware(s *store.Store) *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{
		Priority: apis.DefaultLoadAuthTokenMiddlewarePriority + 4,
		Func: func(e *core.RequestEvent) error {
			ctx := WithActor(e.Request.Context(), actorOfRequest(e))
			e.Request = e.Request.WithContext(ctx)
			e.App = Watch(ctx, e.App, s)
			if err := e.Next(); err != nil {
				return err
			}
			if entry, listed := builtIn[e.Request.Pattern]; listed && e.Status() < http.StatusBadRequest {
				entry.Subject, entry.Link = namedByPath(e)
				Record(ctx, s, entry)
			}
			return nil
		},
	}
}

func actorOfRequest(e *core.RequestEvent) Actor {
	// A token has set one already. So has a page that signs in by a request of its own to the API.
	actor, ok := e.Request.Context().Value(actorKey{}).(Actor)
	if !ok {
		actor = Actor{Who: who(e), Via: via(e)}
	}
	actor.Address = e.RealIP()
	actor.headOnly = e.Request.Method == http.MethodHead
	return actor
}

func who(e *core.RequestEvent) string {
	account := e.Auth
	if e.Request.Pattern == downloadBackup { // a link, which cannot carry a header
		account, _ = e.App.FindAuthRecordByToken(e.Request.URL.Query().Get("token"), core.TokenTypeFile)
	}
	if account == nil {
		return ""
	}
	return cmp.Or(account.Email(), account.Id)
}

// via tells the dashboard from other users of the API only by what the browser says.
func via(e *core.RequestEvent) string {
	onAPI := strings.Contains(e.Request.Pattern, " /api/")
	switch {
	case onAPI && strings.HasSuffix(e.Request.Referer(), "/_/"):
		return store.ViaDashboard
	case onAPI, e.Auth != nil && e.Request.Header.Get("Cookie") == "":
		return store.ViaAPI
	}
	return store.ViaPage
}

func namedByPath(e *core.RequestEvent) (subject, link string) {
	id := e.Request.PathValue("id")
	collection := e.Request.PathValue("collection")
	if record, err := e.App.FindRecordById(collection, id); err == nil {
		return nameOf(e.App, record), linkTo(record)
	}
	return cmp.Or(id, e.Request.PathValue("key"), collection), ""
}

var signInMethods = map[string]string{
	core.MFAMethodPassword: "a password",
	core.MFAMethodOAuth2:   "a provider",
	core.MFAMethodOTP:      "a code",
}

// SignIns returns the OnRecordAuthRequest hook. Failed tries are left out, since anyone could fill the trail with them.
func SignIns(s *store.Store) func(*core.RecordAuthRequestEvent) error {
	return func(e *core.RecordAuthRequestEvent) error {
		if err := e.Next(); err != nil || e.AuthMethod == "" { // a refresh has no method
			return err
		}
		Record(e.Request.Context(), s, store.AuditEntry{
			Who:    cmp.Or(e.Record.Email(), e.Record.Id),
			Kind:   store.AuditSignIn,
			Action: "Signed in with " + cmp.Or(signInMethods[e.AuthMethod], e.AuthMethod),
		})
		return nil
	}
}
