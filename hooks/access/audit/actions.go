package audit

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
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

const downloadBackup = "GET /api/backups/{key}"

// actions has every route of ours that is not a GET, the downloads, and PocketBase's routes that do more than save records.
var actions = map[string]action{
	"POST /login":                  savesRecords,
	"POST /login/second-step":      savesRecords,
	"GET /login/return":            savesRecords,
	"POST /login/new-code":         changesNothing,
	"POST /dashboard-session":      changesNothing,
	"POST /logout":                 {store.AuditSignIn, "Signed out"},
	"POST /first-admin/{token}":    savesRecords,
	"POST /invitations/{token}":    savesRecords,
	"POST /viewers":                {store.AuditAccess, "Invited"},
	"POST /viewers/withdraw":       {store.AuditAccess, "Withdrew the link for"},
	"POST /viewers/{id}":           savesRecords,
	"POST /viewers/{id}/password":  {store.AuditAccess, "Made a password link for"},
	"POST /viewers/{id}/sign-out":  {store.AuditAccess, "Ended every session of"},
	"POST /viewers/{id}/remove":    savesRecords,
	"POST /security/providers":     {store.AuditAccess, "Changed whom a provider may sign in"},
	"POST /security/second-factor": {store.AuditAccess, "Set who is asked for a second factor"},
	"POST /tokens":                 {store.AuditAccess, "Made the token"},
	"POST /tokens/{id}/revoke":     {store.AuditAccess, "Revoked the token"},
	"GET /audit.csv":               {store.AuditExport, "Exported the audit trail"},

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

	"GET /configuration":         {store.AuditExport, "Exported the configuration"},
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

	"POST /api/backups":               {store.AuditChange, "Made a backup"},
	"POST /api/backups/upload":        {store.AuditChange, "Uploaded a backup"},
	downloadBackup:                    {store.AuditExport, "Downloaded the backup"},
	"POST /api/backups/{key}/restore": {store.AuditRestore, "Began to restore the backup"},
	"DELETE /api/backups/{key}":       {store.AuditErase, "Deleted the backup"},
	"PUT /api/collections/import":     {store.AuditChange, "Imported collections"},
	"POST /api/sql":                   {store.AuditChange, "Ran SQL"},
	"POST /api/crons/{id}":            {store.AuditChange, "Ran a scheduled job"},
	"DELETE /api/logs":                {store.AuditErase, "Emptied PocketBase’s activity log"},

	"DELETE /api/collections/{collection}/truncate":       {store.AuditErase, "Emptied the collection"},
	"POST /api/collections/{collection}/impersonate/{id}": {store.AuditAccess, "Made a session as"},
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
		names = []string{account.Viewers, core.CollectionNameSuperusers}
	}
	for _, name := range names {
		if record, err := app.FindRecordById(name, r.PathValue("id")); err == nil {
			return nameOf(app, record), linkTo(record)
		}
	}
	return cmp.Or(r.PathValue("id"), r.PathValue("name"), r.PathValue("key"), r.PathValue("collection")), ""
}
