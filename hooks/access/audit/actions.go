package audit

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
)

// action is what a route does when it succeeds.
type action struct {
	kind store.AuditKind
	text string
}

// These routes have no entry of their own.
var (
	savesRecords   = action{} // whose changes are the entries
	changesNothing = action{}
	ownBusiness    = action{} // only changes how a page looks to its readers
)

// actions has every route of ours that is not a GET, and the downloads.
var actions = map[string]action{
	"POST /login":                  savesRecords,
	"POST /login/second-step":      savesRecords,
	"GET /login/return":            savesRecords,
	"POST /login/new-code":         changesNothing,
	"POST /dashboard-session":      changesNothing,
	"POST /logout":                 savesRecords,
	"POST /first-admin/{token}":    savesRecords,
	"POST /invitations/{token}":    savesRecords,
	"POST /viewers":                savesRecords,
	"POST /viewers/withdraw":       savesRecords,
	"POST /viewers/{id}":           savesRecords,
	"POST /viewers/{id}/password":  savesRecords,
	"POST /viewers/{id}/sign-out":  savesRecords,
	"POST /viewers/{id}/remove":    savesRecords,
	"POST /security/providers":     savesRecords,
	"POST /security/second-factor": savesRecords,
	"POST /tokens":                 savesRecords,
	"POST /tokens/{id}/revoke":     savesRecords,
	"GET /audit.csv":               savesRecords,

	"GET /events.csv":             {store.AuditExport, "Exported events"},
	"GET /events/{id}/body":       {store.AuditExport, "Downloaded the body of the event"},
	"POST /events/{id}/erase":     {store.AuditErase, "Erased the event"},
	"POST /events/{id}/forward":   {store.AuditForward, "Forwarded the event"},
	"POST /events/{id}/summarise": {store.AuditChange, "Asked the model again about the event"},
	"POST /replay":                {store.AuditForward, "Replayed"},

	"POST /sources":                         savesRecords,
	"POST /sources/{id}":                    savesRecords,
	"POST /sources/{id}/secret":             savesRecords,
	"POST /sources/{id}/retire":             savesRecords,
	"POST /sources/{id}/archive":            savesRecords,
	"POST /sources/{id}/restore":            savesRecords,
	"POST /sources/{id}/delete":             savesRecords,
	"POST /sources/{id}/setup":              savesRecords,
	"POST /sources/{id}/setup/paste":        changesNothing,
	"POST /sources/{id}/setup/forget":       changesNothing,
	"POST /sources/{id}/held/check":         {store.AuditChange, "Checked the held requests of"},
	"POST /sources/{id}/held/{held}/check":  {store.AuditChange, "Checked a held request of"},
	"POST /sources/{id}/held/delete":        {store.AuditErase, "Deleted the held requests of"},
	"POST /sources/{id}/held/{held}/delete": {store.AuditErase, "Deleted a held request of"},

	"POST /destinations":                               savesRecords,
	"POST /destinations/{id}":                          savesRecords,
	"POST /destinations/{id}/pause":                    savesRecords,
	"POST /destinations/{id}/resume":                   savesRecords,
	"POST /destinations/{id}/delete":                   savesRecords,
	"POST /destinations/preview":                       changesNothing,
	"POST /destinations/{id}/test":                     {store.AuditForward, "Sent a test to"},
	"POST /destinations/{id}/retry":                    {store.AuditForward, "Retried the forwards to"},
	"POST /destinations/{id}/forwards/{key}/skip":      {store.AuditForward, "Skipped a forward to"},
	"POST /destinations/{id}/backfills/{again}/cancel": {store.AuditForward, "Cancelled a backfill to"},
	"POST /backfill":                                   {store.AuditForward, "Began a backfill to"},

	"POST /wordings":                 savesRecords,
	"POST /wordings/{id}":            savesRecords,
	"POST /wordings/{id}/approve":    savesRecords,
	"POST /wordings/{id}/reject":     savesRecords,
	"POST /wordings/preview":         changesNothing,
	"POST /wordings/ask":             {store.AuditChange, "Asked the model for a wording"},
	"POST /events/{id}/summary":      savesRecords,
	"POST /events/{id}/summary/undo": {store.AuditChange, "Undid the correction of the event"},
	"POST /settings/model":           {store.AuditChange, "Changed the model’s settings"},
	"POST /settings/retention":       {store.AuditChange, "Changed retention"},
	"POST /settings/alerts":          {store.AuditChange, "Changed the alert channel"},
	"POST /settings/model/test":      changesNothing,
	"POST /settings/alerts/test":     changesNothing,

	"POST /events/{id}/notes":               {store.AuditChange, "Wrote a note on the event"},
	"POST /events/{id}/notes/{note}/delete": {store.AuditErase, "Deleted a note on the event"},
	"POST /events/{id}/handle":              {store.AuditChange, "Marked as handled the event"},
	"POST /events/{id}/reopen":              {store.AuditChange, "Reopened the event"},
	"POST /attention/handle":                {store.AuditChange, "Marked events as handled"},
	"POST /expectations":                    savesRecords,
	"POST /expectations/{id}":               savesRecords,
	"POST /expectations/{id}/delete":        savesRecords,
	"POST /problems/{id}":                   savesRecords,
	"POST /digest":                          {store.AuditChange, "Changed the daily digest"},
	"POST /digest/send":                     {store.AuditForward, "Sent the digest"},

	"GET /configuration":         savesRecords,
	"POST /configuration":        savesRecords,
	"POST /mcp":                  changesNothing,
	"POST /mcp/{$}":              changesNothing,
	"POST /searches":             ownBusiness,
	"POST /searches/{id}/delete": ownBusiness,
	"POST /checklist/hide":       ownBusiness,

	"POST /status/clock":                  {store.AuditChange, "Let retention go by the server’s date"},
	"POST /status/test-model":             changesNothing,
	"POST /status/summarise/{state}":      {store.AuditChange, "Began to summarise events again"},
	"POST /status/summarise/{state}/stop": {store.AuditChange, "Stopped summarising events again"},
	"POST /status/set-aside/retry":        {store.AuditChange, "Retried the messages that were set aside"},
	"GET /status/set-aside/{id}":          {store.AuditExport, "Downloaded a message that was set aside"},
	"POST /status/set-aside/{id}/delete":  {store.AuditErase, "Deleted a message that was set aside"},

	"POST /backups":                       {store.AuditChange, "Began a backup"},
	"POST /backups/schedule":              savesRecords,
	"GET /backups/{name}/download":        {store.AuditExport, "Downloaded the backup"},
	"POST /backups/{name}/restore":        {store.AuditRestore, "Began to restore the backup"},
	"POST /backups/{name}/delete":         {store.AuditErase, "Deleted the backup"},
	"POST /backups/replaced/{id}/restore": {store.AuditRestore, "Began to put back a replaced database"},
	"POST /backups/replaced/{id}/discard": {store.AuditErase, "Discarded a replaced database"},
}

// Covers reports whether it has been decided what a route adds to the trail. A test asks this of every route that can change anything.
func Covers(pattern string) bool {
	_, listed := actions[pattern]
	return listed
}

// subjectOf names what a request's path names.
func subjectOf(app core.App, r *http.Request) (subject, link string) {
	_, path, _ := strings.Cut(r.Pattern, " /")
	first, _, _ := strings.Cut(path, "/")
	names := []string{cmp.Or(r.PathValue("collection"), first)}
	if first == "viewers" {
		names = []string{"users", core.CollectionNameSuperusers}
	}
	for _, name := range names {
		if record, err := app.FindRecordById(name, r.PathValue("id")); err == nil {
			return nameOf(app, record), linkTo(record)
		}
	}
	return cmp.Or(r.PathValue("id"), r.PathValue("name"), r.PathValue("key"), r.PathValue("collection")), ""
}

// visit is what a handler has said of its request's line in the table.
type visit struct {
	subject, detail string
	idle, recorded  bool
}

type visitKey struct{}

func visitOf(ctx context.Context) *visit {
	if v, ok := ctx.Value(visitKey{}).(*visit); ok {
		return v
	}
	return &visit{}
}

// About names what the request's action was done to, where its path does not.
func About(e *core.RequestEvent, subject string) { visitOf(e.Request.Context()).subject = subject }

// Detail adds to the entry of the request's action.
func Detail(e *core.RequestEvent, text string) { visitOf(e.Request.Context()).detail = text }

// Nothing records that the request's action did not happen. It has no effect on a request that was given a Detail.
func Nothing(e *core.RequestEvent) { visitOf(e.Request.Context()).idle = true }

// nextByTable runs a request, and writes its line of the table unless its action recorded an entry.
func nextByTable(e *core.RequestEvent, s *store.Store) (err error) {
	act := actions[e.Request.Pattern]
	if act.text == "" {
		return e.Next()
	}
	v := &visit{}
	ctx := context.WithValue(e.Request.Context(), visitKey{}, v)
	e.Request = e.Request.WithContext(ctx)
	response := e.Response
	// Deferred, since an export that is cut short panics, and has still given events out.
	defer func() {
		e.Response = response
		failed := err != nil || e.Status() >= http.StatusBadRequest
		if e.Auth == nil || v.recorded || failed || v.idle && v.detail == "" {
			return
		}
		subject, link := subjectOf(e.App, e.Request)
		write(ctx, s, store.AuditEntry{Kind: act.kind, Action: act.text,
			Subject: cmp.Or(v.subject, subject), Link: link, Detail: v.detail})
	}()
	return e.Next()
}
