package tests

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"onceover/tests/harness"
)

const (
	viewerEmail    = "support@example.com"
	viewerPassword = "a viewer's password"
	formType       = "application/x-www-form-urlencoded"
)

func invitationPath(t *testing.T, admin *harness.Session, email string) string {
	t.Helper()
	return found(t, admin.Submit("/viewers", "email", email).Expect(http.StatusOK), `(/invitations/\w+)`)
}

// inviteViewer makes a viewer as an admin would, and returns their session.
func inviteViewer(t *testing.T, in *harness.Inbox) *harness.Session {
	t.Helper()
	viewer := in.Guest()
	viewer.Submit(invitationPath(t, in.Admin(), viewerEmail), "password", viewerPassword).Expect(http.StatusOK, "Signed in as "+viewerEmail)
	return viewer
}

func postLogin(in *harness.Inbox, password, next string, header ...string) harness.Reply {
	form := url.Values{"email": {harness.AdminEmail}, "password": {password}, "next": {next}}
	return in.Send("/login", form.Encode(), append(header, "Content-Type", formType)...)
}

func TestWithNoAdminTheFirstPageSaysHowToMakeOne(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_ADMIN_EMAIL=", "ONCEOVER_ADMIN_PASSWORD=")
	in.Guest().Page("/", "Make the first admin", "superuser upsert")
	harness.Eventually(t, "the set-up link is printed", func() bool { return strings.Contains(in.Output(), "/_/#/pbinstall/") })
	if out, err := harness.Command(nil, "superuser", "upsert", "First@Example.com", harness.AdminPassword, "--dir", in.Dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	in.SignIn(" first@example.com ", harness.AdminPassword)
}

func TestSigningInAndOut(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	session := in.Guest()
	session.Page("/?q=1234", "Sign in", `name="next" value="/?q=1234"`)
	session.Submit("/login", "email", harness.AdminEmail, "password", "not-the-one").Expect(http.StatusUnauthorized, "is wrong").Without("not-the-one")
	session.Submit("/login", "email", harness.AdminEmail, "password", harness.AdminPassword, "next", "/?q=1234").Expect(http.StatusOK, "Nothing found")
	session.Submit("/logout").Expect(http.StatusOK, "Sign in")
	session.Page("/status", "Sign in")

	for _, next := range []string{"//elsewhere.example", "https://elsewhere.example", `/\elsewhere.example`, "/\t/elsewhere.example", `/a/../\elsewhere.example`} {
		if got := postLogin(in, harness.AdminPassword, next).Header.Get("Location"); got != "/" {
			t.Errorf("next=%q leads to %q", next, got)
		}
	}
}

func TestTheCookieIsSecureBehindAProxy(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	cookie := func(header ...string) string {
		return postLogin(in, harness.AdminPassword, "", header...).Header.Get("Set-Cookie")
	}
	if plain := cookie(); !strings.Contains(plain, "HttpOnly") || !strings.Contains(plain, "SameSite=Lax") || strings.Contains(plain, "Secure") {
		t.Errorf("over http: %s", plain)
	}
	if proxied := cookie("X-Forwarded-Proto", "https"); !strings.Contains(proxied, "; Secure") {
		t.Errorf("behind a proxy: %s", proxied)
	}
	in.Stop()
	in.Env = append(in.Env, "ONCEOVER_PUBLIC_URL=https://inbox.example.com/")
	in.Resume()
	public := cookie("Origin", "https://inbox.example.com")
	if !strings.Contains(public, "; Secure") {
		t.Errorf("with a public URL: %s", public)
	}
	session, _, _ := strings.Cut(public, ";")
	in.Guest().Get("/", "Cookie", session).Expect(http.StatusOK, "curl https://inbox.example.com/webhook")
}

func TestAFormFromAnotherSiteIsRefused(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	session, _, _ := strings.Cut(postLogin(in, harness.AdminPassword, "").Header.Get("Set-Cookie"), ";")
	for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://elsewhere.example"}} {
		in.Send("/replay", `payload={"event_id":"a"}`, append(header, "Cookie", session, "Content-Type", formType)...).Expect(http.StatusForbidden, "another site")
		postLogin(in, harness.AdminPassword, "", header...).Expect(http.StatusForbidden)
	}
	in.ExpectInt(0, `SELECT count(*) FROM events`)
	// The API takes no cookie, so no other site can borrow the session there.
	in.Guest().Get("/api/collections/sources/records", "Cookie", session).Expect(http.StatusForbidden)
}

func TestGuessesAreLimitedOnThePageAndTheAPIAlike(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	guessAtAPI := func(collection string) harness.Reply {
		return in.Send("/api/collections/"+collection+"/auth-with-password", `identity=`+harness.AdminEmail+`&password=guess`, "Content-Type", formType)
	}
	// The allowance is renewed each minute, which may fall among the guesses.
	guesses := 0
	for ; postLogin(in, "guess", "").Status != http.StatusTooManyRequests && guessAtAPI("_superusers").Status != http.StatusTooManyRequests; guesses += 2 {
		if guesses > 20 {
			t.Fatal("guesses are not limited")
		}
	}
	if guesses < 10 {
		t.Errorf("limited after %d guesses", guesses)
	}
	guessAtAPI("users").Expect(http.StatusTooManyRequests)
	in.Send("/api/collections/users/request-password-reset", `email=a@example.com`, "Content-Type", formType).Expect(http.StatusTooManyRequests)
	postLogin(in, harness.AdminPassword, "").Expect(http.StatusTooManyRequests, "Too many attempts")
	admin.Page("/status")
	in.Post(`{"event_id":"a"}`).Exactly(answerNew)
}

func TestTheLoginPageObeysPocketBasesSettings(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	inviteViewer(t, in)
	signIn := func() harness.Reply {
		return in.Guest().Submit("/login", "email", viewerEmail, "password", viewerPassword)
	}

	in.API(http.MethodPatch, "/collections/users", `{"mfa":{"enabled":true},"otp":{"enabled":true}}`).Expect(http.StatusOK)
	signIn().Expect(http.StatusOK, "Confirm that it is you", "No mail server is set up").Without("Sign out")
	in.API(http.MethodPatch, "/collections/users", `{"mfa":{"enabled":false},"authRule":"verified = true"}`).Expect(http.StatusOK)
	signIn().Expect(http.StatusForbidden, "settings")

	in.API(http.MethodPatch, "/settings", `{"superuserIPs":["192.0.2.1"]}`).Expect(http.StatusOK)
	postLogin(in, harness.AdminPassword, "").Expect(http.StatusForbidden)
	admin.Get("/sources").Expect(http.StatusForbidden)
}

func TestAnInvitationWorksOnceUntilItExpires(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin, guest := in.Admin(), in.Guest()
	admin.Submit("/viewers", "email", "nonsense").Expect(http.StatusBadRequest, "e-mail address")
	admin.Submit("/viewers", "email", strings.ToUpper(harness.AdminEmail)).Expect(http.StatusBadRequest, "an admin's address")

	link := invitationPath(t, admin, " Support@Example.com ")
	admin.Page("/viewers", viewerEmail, "Withdraw").Without(link)
	in.ExpectInt(0, `SELECT count(*) FROM invitations WHERE instr(?, token_hash)`, link)
	guest.Submit(link, "password", "short").Expect(http.StatusBadRequest, "at least 8")
	guest.Submit(link, "password", viewerPassword).Expect(http.StatusOK, "Signed in as support@example.com")
	in.Guest().Submit(link, "password", "another password").Expect(http.StatusGone, "new link")

	// A second link is how a viewer gets a new password. That ends their old sessions.
	in.Guest().Submit(invitationPath(t, admin, viewerEmail), "password", "a new password").Expect(http.StatusOK, "Signed in")
	guest.Page("/", "Sign in")
	in.ExpectInt(1, `SELECT count(*) FROM users`)

	withdrawn, expired := invitationPath(t, admin, "a@example.com"), invitationPath(t, admin, "b@example.com")
	admin.Submit("/viewers/withdraw", "email", "a@example.com").Expect(http.StatusOK, "withdrawn")
	if _, err := in.DB().Exec(`UPDATE invitations SET expires_at = expires_at - 8 * 86400000`); err != nil {
		t.Fatal(err)
	}
	guest.Get(withdrawn).Expect(http.StatusGone)
	guest.Submit(expired, "password", viewerPassword).Expect(http.StatusGone)
}

func TestRemovingAViewerEndsTheirAccessAtOnce(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"a","text":"only for the team"}`)
	admin, viewer := in.Admin(), inviteViewer(t, in)
	token, link := in.Token("users", viewerEmail, viewerPassword), invitationPath(t, admin, viewerEmail)
	viewer.Page("/", "only for the team")

	admin.Submit("/viewers/"+in.Text(`SELECT id FROM users`)+"/remove").Expect(http.StatusOK, "access has ended")
	viewer.Page("/", "Sign in").Without("only for the team")
	viewer.Get("/api/collections/events/records", "Authorization", token).Without("only for the team")
	viewer.Get(link).Expect(http.StatusGone)
}
