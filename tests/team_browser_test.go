package tests

import (
	"net/http"
	"strings"
	"testing"

	"onceover/tests/browser"
	"onceover/tests/harness"
)

func TestOneSignInCoversThePagesAndTheDashboardUnderAPrefix(t *testing.T) {
	t.Parallel()
	tab := browser.Open(t, "UTC", browser.Desktop)
	// Only its path matters here: the browser goes straight to the inbox.
	in := harness.Start(t, "ONCEOVER_PUBLIC_URL=http://127.0.0.1/inbox")
	base := in.URL() + "/inbox"
	signIn := func() *browser.Tab {
		return tab.Await("lost your password").Type("email", harness.AdminEmail).Type("password", harness.AdminPassword).Enter()
	}
	run := func(script string) { browser.Eval[bool](tab, "setTimeout(() => "+script+"); true") }

	tab.Go(base + "/login")
	run(`location.assign("_/#/settings/mail")`)
	harness.Eventually(t, "the dashboard asks for the pages' sign-in", func() bool { return strings.Contains(tab.URL(), "next=") })
	signIn().Await("Sender address").Sees("PocketBase dashboard", "Back to Onceover")
	run(`app.pb.settings.update({meta: {senderName: "Ops"}})`)
	in.AwaitInt(1, `SELECT count(*) FROM audit WHERE via = 'dashboard' AND detail = 'meta'`)

	session := browser.Eval[string](tab, `app.pb.authStore.token`)
	run(`document.querySelector(".dropdown-item-logout").click()`)
	tab.Await("lost your password")
	in.Guest().Get("/api/settings", "Authorization", session).Expect(http.StatusUnauthorized)

	tab.Go(base + "/audit")
	signIn().Sees("through the dashboard", "Signed out").Audit()
	tab.Go(base+"/viewers").Type("email", viewerEmail)
	in.Admin().Submit("/inbox/viewers/" + in.Text(`SELECT id FROM _superusers`) + "/sign-out")
	tab.Enter().Sees("Your session had ended")
	signIn().Follow("Send it now").Sees("Send this link to " + viewerEmail)
}

func TestANewAdminsChecklistGoesAwayForGood(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	admin.Page("/", "Get started", "1 of 4 done") // the daily backup
	admin.Submit("/backups/schedule", "cron", "off")
	admin.Page("/", "0 of 4 done")
	inviteViewer(t, in).Page("/").Without("Get started", "Set-up", `href="/sources"`)
	in.Post(`{"event_id":"a"}`)
	addSource(in, admin, "github", "")
	admin.Page("/", "1 of 4 done")
	addSource(in, admin, "stripe", "whsec_a")
	destination := in.Create("destinations", `{"url":"http://127.0.0.1:1/hook","paused":true}`)
	admin.Page("/", "3 of 4 done")
	in.API(http.MethodPost, "/backups", `{}`).Expect(http.StatusNoContent)
	admin.Page("/").Without("Get started")
	admin.Submit("/destinations/"+destination+"/delete").Expect(http.StatusOK, "is deleted")
	admin.Page("/").Without("Get started")

	_, err := in.DB().Exec(`UPDATE checklist SET hidden = 0`)
	noError(t, err)
	admin.Page("/", "3 of 4 done")
	admin.Submit("/checklist/hide").Expect(http.StatusOK, "is hidden").Without("Get started")
}
