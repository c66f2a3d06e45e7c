package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"onceover/tests/harness"
)

// trail reads the audit trail a few entries at a time.
type trail struct {
	t    *testing.T
	in   *harness.Inbox
	seen string
}

// gained fails the test unless exactly these entries are new, each given by its start.
func (a *trail) gained(want ...string) {
	a.t.Helper()
	got := strings.FieldsFunc(a.in.Text(`SELECT coalesce(group_concat(concat_ws('|', who, via, kind, action, subject, detail), char(10) ORDER BY id), '')
		FROM audit WHERE id > ? AND kind != 'sign-in'`, a.seen), func(r rune) bool { return r == '\n' })
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		a.t.Errorf("the trail gained\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	a.seen = a.in.Text(`SELECT max(id) FROM audit`)
}

func TestTheAuditTrailHasWhatWasDoneByEveryWayAndNoSecret(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin, audit := in.Admin(), &trail{t: t, in: in}
	const page, api = harness.AdminEmail + "|page|", harness.AdminEmail + "|API|"
	in.Post(`{"event_id":"5ecret-id","text":"5ecret words"}`)
	id := in.RecordID("5ecret-id")
	event := id + " from default"

	source := found(t, admin.Submit("/sources", "preset", "stripe", "slug", "pay", "name", "=Pay", "secret", "whsec_5ecret"), `(/sources/\w+)/edit`)
	admin.Submit(source+"/secret", "secret", "whsec_5ecret2", "overlap", "24h")
	record := "/api/collections/sources/records/" + strings.TrimPrefix(source, "/sources/")
	session := in.Token("_superusers", harness.AdminEmail, harness.AdminPassword)
	call := func(method, path, body, credential string, header ...string) harness.Reply {
		return harness.Must(t, harness.Do(nil, method, in.URL()+path, body, append(header, "Authorization", credential, "Content-Type", "application/json")...))
	}
	call(http.MethodPatch, record, `{"name":"Payments"}`, session, "Referer", in.URL()+"/_/").Expect(http.StatusOK)
	audit.gained(page+"change|Added the source|=Pay|", page+"change|Changed the source|=Pay|secret · previous_secret",
		harness.AdminEmail+"|dashboard|change|Changed the source|Payments|name: =Pay → Payments")

	out, err := harness.Command(nil, "token", "create", "deploy", "--scope", "admin", "--dir", in.Dir).Output()
	noError(t, err)
	token := "Bearer " + strings.TrimSpace(string(out))
	call(http.MethodPost, "/api/collections/destinations/records", `{"name":"App","url":"http://127.0.0.1:1/5ecret","headers":{"X-Key":"5ecret"},"paused":true}`, token).Expect(http.StatusOK)
	call(http.MethodPatch, "/api/settings", `{"batch":{"enabled":true,"maxRequests":5},"smtp":{"password":"5ecret"}}`, token).Expect(http.StatusOK)
	audit.gained("|command|access|Made the token|deploy|scope: admin", "deploy|token|change|Added the destination|App|", "deploy|token|change|Changed PocketBase’s settings||smtp, batch")

	for _, dryRun := range []bool{true, false, false} {
		call(http.MethodPost, "/configuration", fmt.Sprintf(`{"yaml":"sources:\n  - {slug: shop, preset: generic}","dry_run":%t}`, dryRun), token).Expect(http.StatusOK)
	}
	call(http.MethodGet, "/configuration", "", token).Expect(http.StatusOK)
	audit.gained("deploy|token|change|Added the source|shop|", "deploy|token|export|Exported the configuration")

	// What is refused, undone or the same as before is no entry.
	batch := func(second string) harness.Reply {
		return call(http.MethodPost, "/api/batch", fmt.Sprintf(`{"requests":[{"method":"PATCH","url":%q,"body":{"archived":true}},{"method":"PATCH","url":%[1]q,"body":%s}]}`, record, second), session)
	}
	batch(`{"slug":"!"}`).Expect(http.StatusBadRequest)
	call(http.MethodPatch, record, `{"name":"Payments"}`, session).Expect(http.StatusOK)
	admin.Submit("/backups/none.zip/delete").Expect(http.StatusOK, "no longer there")
	admin.Submit("/viewers", "email", "nobody").Expect(http.StatusBadRequest)
	in.Guest().Submit("/events/" + id + "/erase")
	in.Guest().Get("/events.csv")
	audit.gained()
	batch(`{}`).Expect(http.StatusOK)
	audit.gained(api + "change|Changed the source|Payments|archived: false → true")

	for range 2 {
		admin.Submit("/settings/retention", "ONCEOVER_RETENTION_DAYS", "30")
	}
	admin.Submit("/settings/alerts", "ONCEOVER_ALERT_URL", "http://127.0.0.1:1/5ecret", "untested", "1")
	wording := in.Create("wordings", `{"source":"`+strings.TrimPrefix(source, "/sources/")+`","type":"charge.*","template":"A 5ecret charge"}`)
	admin.Submit("/wordings/" + wording + "/reject")
	audit.gained(page+"change|Changed retention||ONCEOVER_RETENTION_DAYS: empty → 30", page+"change|Changed the alert channel||ONCEOVER_ALERT_URL",
		api+"change|Added the wording|charge.* of Payments", page+"change|Changed the wording|charge.* of Payments|state: active → rejected")

	viewer := in.Guest()
	viewer.Submit(invitationPath(t, admin, viewerEmail), "password", "5ecret password")
	viewer.Submit("/events/" + id + "/erase").Expect(http.StatusForbidden)
	viewer.Page("/events.csv?q=5ecret&source=default")
	audit.gained(page+"access|Invited|"+viewerEmail+"|role: viewer", viewerEmail+"|page|access|Added the account|"+viewerEmail,
		viewerEmail+"|page|export|Exported events||source: default · a search")

	admin.Submit("/events/"+id+"/notes", "note", "a 5ecret remark")
	expectation := in.Create("expectations", `{"name":"Paid","types":["a"],"then_types":["b"],"within_minutes":60}`)
	admin.Submit("/expectations/" + expectation + "/delete")
	audit.gained(page+"change|Wrote a note on the event|"+event, api+"change|Added the expectation|Paid|name: Paid", page+"change|Deleted the expectation|Paid")

	in.API(http.MethodPost, "/backups", `{"name":"before.zip"}`).Expect(http.StatusNoContent)
	in.API(http.MethodPatch, "/collections/events/records/"+id, `{"summary":"5ecret line"}`).Expect(http.StatusOK)
	for range 2 { // a double click
		admin.Submit("/events/"+id+"/resend", "once", "1", "destination", in.Text(`SELECT id FROM destinations`)).Expect(http.StatusOK)
	}
	admin.Submit("/events/" + id + "/erase")
	audit.gained(api+"change|Made a backup", api+"change|Changed the event|"+event+"|summary", page+"forward|Resent the event|"+event+"|to App", page+"erase|Erased the event|"+event)

	// A restore takes the data back, and not the trail.
	admin.Submit("/backups/before.zip/restore")
	restoreAwait(t, in)
	audit.gained(page+"restore|Began to restore the backup|before.zip", "|server|restore|Restored|before.zip")
	admin.Page("/audit", "Erased the event", "The token deploy", "through the dashboard", "Signed in with a password").Without("5ecret")
	admin.Page("/audit?kind=+Erase&q="+strings.ToUpper(id), "Erased the event").Without("Resent the event", "Invited")
	admin.Page("/audit.csv", "Erased the event", ",'=Pay,").Without("5ecret", token[7:])
}
