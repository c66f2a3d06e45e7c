package tests

import (
	"net/http"
	"strings"
	"testing"

	"onceover/tests/harness"
)

func TestAnAdminChoosesWhatAColleagueSees(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin, viewer := in.Admin(), in.Guest()
	shop, unused := in.Create("sources", `{"slug":"shop","preset":"generic"}`), in.Create("sources", `{"slug":"unused","preset":"generic"}`)
	in.Post(`{"event_id":"a","text":"only for the team"}`)
	in.Send("/webhook/shop", `{"event_id":"b","text":"a blue mug"}`)
	invite := func(email, source string) string {
		return found(t, admin.Submit("/viewers", "email", email, "sees", "some", "sources", source), `(/invitations/\w+)`)
	}
	admin.Submit("/viewers", "email", viewerEmail, "sees", "some").Expect(http.StatusBadRequest, "Tick at least one source")
	viewer.Submit(invite(viewerEmail, shop), "password", viewerPassword).Expect(http.StatusOK, "a blue mug").Without("only for the team")
	admin.Submit("/viewers/withdraw", "email", viewerEmail).Expect(http.StatusOK, "Too late", "has access", "Remove").Without("is withdrawn")

	// Neither a link for a new password nor a deleted source widens anything.
	viewer.Submit(invitationPath(t, admin, viewerEmail), "password", viewerPassword).Expect(http.StatusOK, "a blue mug").Without("only for the team")
	orphan := invite("late@example.com", unused)
	admin.Submit("/sources/"+unused+"/delete").Expect(http.StatusOK, "is deleted")
	in.Guest().Submit(orphan, "password", viewerPassword).Expect(http.StatusGone)

	person := "/viewers/" + in.Text(`SELECT id FROM users`)
	version := found(t, admin.Page(person), `name="version" value="([^"]+)"`)
	admin.Submit(person, "role", "admin").Expect(http.StatusBadRequest, "must be one of")
	admin.Submit(person, "version", version, "role", "support", "sees", "all", "sources", shop).Expect(http.StatusOK, "is saved", "Support")
	admin.Submit(person, "version", version, "role", "viewer").Expect(http.StatusConflict, "Nothing was saved")
	viewer.Page("/", "only for the team")
	admin.Submit(person+"/sign-out").Expect(http.StatusOK, "has ended")
	viewer.Page("/", "Sign in")
}

func TestAdminsAreInvitedRemovedAndHelpedWithAPassword(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_ADMIN_EMAIL=Admin@Example.com")
	const newPassword = "a new password"
	if out, err := harness.Command(nil, "superuser", "upsert", "admin@example.com", newPassword, "--dir", in.Dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	in.ExpectInt(1, `SELECT count(*) FROM _superusers`)
	first, second := in.SignIn("admin@example.com", newPassword), in.Guest()
	in.Send("/api/collections/_superusers/records", `{"email":"ADMIN@example.com","password":"long enough","passwordConfirm":"long enough"}`,
		"Content-Type", "application/json", "Authorization", in.Token("_superusers", "Admin@Example.com", newPassword)).Expect(http.StatusBadRequest, "has an account already")
	link := func(reply harness.Reply) string { return found(t, reply, `(/invitations/\w+)`) }

	second.Submit(invitationPath(t, first, viewerEmail), "password", viewerPassword)
	promotion := link(first.Submit("/viewers", "email", viewerEmail, "role", "admin"))
	// An invitation is no guess, so it also works from an address that has used up its attempts.
	harness.Eventually(t, "the address is limited", func() bool { return postLogin(in, "guess", "").Status == http.StatusTooManyRequests })
	second.Submit(promotion, "password", viewerPassword).Expect(http.StatusOK, "Signed in as "+viewerEmail)
	in.ExpectInt(0, `SELECT count(*) FROM users`)

	pathOf := func(email string) string {
		return "/viewers/" + in.Text(`SELECT id FROM _superusers WHERE lower(email) = ?`, strings.ToLower(email))
	}
	first.Submit(link(second.Submit(pathOf(harness.AdminEmail)+"/password")), "password", "a third password").Expect(http.StatusOK, "Signed in as Admin@Example.com")
	backDoor := link(second.Submit("/viewers", "email", "friend@example.com", "role", "admin"))
	first.Submit(pathOf(harness.AdminEmail)+"/remove").Expect(http.StatusOK, "cannot remove yourself")
	first.Submit(pathOf(viewerEmail)+"/remove").Expect(http.StatusOK, "access has ended")
	second.Page("/sources", "Sign in")
	second.Get(backDoor).Expect(http.StatusGone)
}

func TestAViewerWhomTheCommandMakesAnAdminIsNotHalfRemoved(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	inviteViewer(t, in)
	asViewer := "/viewers/" + in.Text(`SELECT id FROM users`)
	newPassword := found(t, admin.Submit(asViewer+"/password"), `(/invitations/\w+)`)
	noError(t, harness.Command(nil, "superuser", "upsert", strings.ToUpper(viewerEmail), "an admin's password", "--dir", in.Dir).Run())
	in.Guest().Get(newPassword).Expect(http.StatusGone)

	asAdmin := "/viewers/" + in.Text(`SELECT id FROM _superusers WHERE email != ?`, harness.AdminEmail)
	admin.Submit(asAdmin+"/remove").Expect(http.StatusOK, "has this one too", asViewer+"/remove").Without("access has ended")
	admin.Submit(asViewer+"/remove").Expect(http.StatusOK, "access has ended")
}
