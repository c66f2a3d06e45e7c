package tests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"onceover/hooks/platform/chat/chattest"
	"onceover/tests/harness"
)

func TestAnAddressThatTheProviderHasNotVerifiedSignsNobodyIn(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin, standIn := in.Admin(), startProvider(t, in)
	inviteViewer(t, in)
	admin.Submit("/security/providers", "domains", "example.com", "admins", "1")
	tenants := http.NewServeMux()
	tenants.HandleFunc("/{tenant}/{step}", func(w http.ResponseWriter, r *http.Request) {
		http.StripPrefix("/"+r.PathValue("tenant"), standIn).ServeHTTP(w, r)
	})
	server := httptest.NewServer(tenants)
	defer server.Close()
	use := func(name, tenant string) {
		in.API(http.MethodPatch, "/collections/users", fmt.Sprintf(`{"oauth2":{"providers":[{"name":%q,"clientId":"inbox","clientSecret":"client-5ecret","pkce":true,
			"authURL":"%[2]s/authorize","tokenURL":"%[2]s/token","userInfoURL":"%[2]s/userinfo"}]}}`, name, server.URL+"/"+tenant)).Expect(http.StatusOK)
	}
	as := func(name, id, email string) harness.Reply {
		standIn.mu.Lock()
		standIn.claims = map[string]any{"id": id, "mail": email, "default_email": email}
		standIn.mu.Unlock()
		return in.Guest().Get("/login/with/" + name)
	}

	for name, why := range map[string]string{"microsoft": "Any Microsoft tenant", "yandex": "does not say whether an address is verified"} {
		use(name, "common")
		admin.Page("/security", "signs nobody new in", why)
		for _, email := range []string{viewerEmail, harness.AdminEmail, "new@example.com"} {
			as(name, "stranger", email).Expect(http.StatusForbidden, why)
		}
	}
	in.ExpectInt(1, `SELECT (SELECT count(*) FROM users) + (SELECT count(*) FROM _externalAuths)`)

	use("microsoft", "aaaabbbb-0000-cccc-1111-dddd2222eeee")
	admin.Page("/security").Without("signs nobody new in")
	as("microsoft", "colleague", viewerEmail).Expect(http.StatusOK, "Signed in as "+viewerEmail)
	// From then on the provider's own id for them says who they are.
	use("microsoft", "common")
	as("microsoft", "colleague", "other@example.com").Expect(http.StatusOK, "Signed in as "+viewerEmail)
	as("microsoft", "stranger", viewerEmail).Expect(http.StatusForbidden)
}

func TestAnExpiredInvitationDoesNotGiveTheDomainsWiderAccess(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin, acme := in.Admin(), startProvider(t, in)
	shop := in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	admin.Submit("/security/providers", "domains", "example.com")
	admin.Submit("/viewers", "email", "less@example.com", "sees", "some", "sources", shop)
	admin.Submit("/viewers", "email", "more@example.com", "role", "support")
	_, err := in.DB().Exec(`UPDATE invitations SET expires_at = 1`)
	noError(t, err)
	as := func(email string) harness.Reply {
		acme.vouchFor(email, true)
		return in.Guest().Get("/login/with/oidc")
	}
	as("less@example.com").Expect(http.StatusForbidden, "has expired")
	as("more@example.com").Expect(http.StatusOK, "Signed in as")
	if got := in.Text(`SELECT group_concat(email || ' ' || role) FROM users`); got != "more@example.com viewer" {
		t.Errorf("the accounts are %s", got)
	}
}

func TestAnAllowedDomainAdmitsNobodyWhomAnAdminHasShutOut(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin, acme := in.Admin(), startProvider(t, in)
	admin.Submit("/security/providers", "domains", "example.com")
	as := func(email string) harness.Reply {
		acme.vouchFor(email, true)
		return in.Guest().Get("/login/with/oidc")
	}
	admin.Submit("/viewers", "email", "Withdrawn@example.com")
	admin.Submit("/viewers/withdraw", "email", "withdrawn@example.com").Expect(http.StatusOK, "is withdrawn")
	removedID, _ := restorePerson(in, "users", "Removed", "")
	admin.Submit("/viewers/" + removedID + "/remove")
	bossID, boss := restorePerson(in, "_superusers", "boss", "")
	boss.Submit("/viewers", "email", "friend@example.com")
	in.API(http.MethodDelete, "/collections/_superusers/records/"+bossID, "").Expect(http.StatusNoContent)

	for _, name := range []string{"withdrawn", "removed", "boss", "friend"} {
		as(name+"@example.com").Expect(http.StatusForbidden, "Ask an admin for an invitation")
	}
	as("colleague@example.com").Expect(http.StatusOK, "Signed in as")
	admin.Submit("/viewers", "email", "removed@example.com")
	as("removed@example.com").Expect(http.StatusOK, "Signed in as")
}

func TestAMailServerThatRefusesIsNamedBeforeAndAfterCodesAreTurnedOn(t *testing.T) {
	t.Parallel()
	in, smtp := harness.Start(t), chattest.NewSMTP(t)
	admin := in.Admin()
	in.API(http.MethodPatch, "/settings", fmt.Sprintf(`{"smtp":{"enabled":true,"host":%q,"port":%d}}`, smtp.Host, smtp.Port)).Expect(http.StatusOK)
	smtp.Refuse("over quota")
	admin.Submit("/security/second-factor", "_superusers", "1").Expect(http.StatusOK, "Nothing was changed", "over quota")
	in.SignIn(harness.AdminEmail, harness.AdminPassword).Page("/sources", "Add a source")

	smtp.Refuse("")
	admin.Submit("/security/second-factor", "_superusers", "1").Expect(http.StatusOK, "Saved.")
	if mail := smtp.Next(); !strings.Contains(mail.Text, "second factor") {
		t.Errorf("the test message is %+v", mail)
	}
	smtp.Refuse("over quota")
	browser := in.Guest()
	browser.Submit("/login", "email", harness.AdminEmail, "password", harness.AdminPassword).Expect(http.StatusOK, "No code was sent").Without("Look for it")
	browser.Page("/login/second-step", "No code is on its way", "superuser otp").Without("Look for it")
	browser.Submit("/login/new-code").Expect(http.StatusOK, "No code was sent")
	smtp.Refuse("")
	browser.Submit("/login/new-code").Expect(http.StatusOK, "A new code was sent", "Look for it").Without("No code")

	smtp.Refuse("over quota")
	admin.Submit("/security/second-factor").Expect(http.StatusOK, "Saved.") // turning it off needs no mail
}

func TestAPasswordIsResetByMailWithNoSession(t *testing.T) {
	t.Parallel()
	in, smtp := harness.Start(t), chattest.NewSMTP(t)
	in.API(http.MethodPatch, "/settings", fmt.Sprintf(`{"smtp":{"enabled":true,"host":%q,"port":%d}}`, smtp.Host, smtp.Port)).Expect(http.StatusOK)
	const auth = "/api/collections/_superusers/"
	in.Send(auth+"request-password-reset", "email="+harness.AdminEmail, "Content-Type", formType).Expect(http.StatusNoContent)
	token := found(t, harness.Must(t, harness.Reply{Body: smtp.Next().Text}), `confirm-password-reset/([\w.-]+)`)
	in.Send(auth+"confirm-password-reset", "password=access-new-one&passwordConfirm=access-new-one&token="+token, "Content-Type", formType).Expect(http.StatusNoContent)
	in.SignIn(harness.AdminEmail, "access-new-one").Page("/audit", "Changed the admin")
}
