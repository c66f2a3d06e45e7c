package tests

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"

	"onceover/hooks/platform/chat/chattest"
	"onceover/tests/harness"
)

// provider is an OpenID Connect provider that signs in whoever it was last told to, and holds its client to PKCE.
type provider struct {
	mu     sync.Mutex
	claims map[string]any // nil: the person declines
	codes  map[string]url.Values
}

func startProvider(t *testing.T, in *harness.Inbox) *provider {
	p := &provider{codes: map[string]url.Values{}}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	in.API(http.MethodPatch, "/collections/users", fmt.Sprintf(`{"oauth2":{"enabled":true,"providers":[{"name":"oidc","displayName":"Acme ID",
		"clientId":"inbox","clientSecret":"client-5ecret","authURL":"%[1]s/authorize","tokenURL":"%[1]s/token","userInfoURL":"%[1]s/userinfo"}]}}`, server.URL)).Expect(http.StatusOK)
	return p
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/authorize":
		back := url.Values{"state": {r.FormValue("state")}, "error": {"access_denied"}}
		if code := rand.Text(); p.claims != nil {
			p.codes[code], back = r.URL.Query(), url.Values{"state": back["state"], "code": {code}}
		}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	case "/token":
		asked := p.codes[r.FormValue("code")]
		delete(p.codes, r.FormValue("code"))
		if _, secret, _ := r.BasicAuth(); secret != "client-5ecret" || asked.Get("redirect_uri") != r.FormValue("redirect_uri") ||
			asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, `{"access_token":"granted","token_type":"Bearer"}`)
	case "/userinfo":
		_ = json.NewEncoder(w).Encode(p.claims)
	}
}

func (p *provider) vouchFor(email string, verified bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.claims = nil
	if email != "" {
		p.claims = map[string]any{"sub": "id-of-" + email, "email": email, "email_verified": verified}
	}
}

func TestAProviderSignsInOnlyThoseWhoAreLetIn(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin, acme := in.Admin(), startProvider(t, in)
	shop := in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	in.Post(`{"event_id":"a","text":"only for the team"}`)
	as := func(email string) harness.Reply {
		acme.vouchFor(email, true)
		return in.Guest().Get("/login/with/oidc?next=" + url.QueryEscape("/?period=24h"))
	}
	in.Guest().Page("/login", "Continue with Acme ID")
	as("stranger@example.com").Expect(http.StatusForbidden, "no account for stranger@example.com")
	as("").Expect(http.StatusUnauthorized, "access_denied")
	in.Guest().Get("/login/return?code=a&state=").Expect(http.StatusBadRequest, "Start again")

	link := found(t, admin.Submit("/viewers", "email", "ada@partner.example", "role", "support", "sees", "some", "sources", shop), `(/invitations/\w+)`)
	in.Guest().Page(link, "Continue with Acme ID")
	acme.vouchFor("ada@partner.example", false)
	in.Guest().Get("/login/with/oidc").Expect(http.StatusForbidden, "no verified e-mail address")
	in.ExpectInt(0, `SELECT count(*) FROM users`)
	if to := as("Ada@Partner.example").Expect(http.StatusOK, "Signed in as ada@partner.example").Without("only for the team").Request.URL; to.RawQuery != "period=24h" {
		t.Errorf("the sign-in ended at %s", to)
	}
	in.ExpectInt(1, `SELECT role = 'support' FROM users`)
	in.Guest().Get(link).Expect(http.StatusGone)

	admin.Submit("/security/providers", "domains", "not a domain!").Expect(http.StatusBadRequest, "is not a domain")
	admin.Submit("/security/providers", "domains", " @Example.com,\r\nexample.org").Expect(http.StatusOK, "example.com, example.org")
	as("stranger@example.com").Expect(http.StatusOK, "only for the team")
	as("eve@notexample.com").Expect(http.StatusForbidden)
	as(harness.AdminEmail).Expect(http.StatusForbidden, "Admins sign in with a password")
	admin.Submit("/security/providers", "admins", "1")
	as(harness.AdminEmail).Expect(http.StatusOK, `href="/sources"`)
	in.ExpectInt(2, `SELECT count(*) FROM users`)

	// Someone who has a password keeps it.
	inviteViewer(t, in)
	as(viewerEmail).Expect(http.StatusOK, "Signed in as "+viewerEmail)
	in.SignIn(viewerEmail, viewerPassword)

	in.API(http.MethodPatch, "/collections/users", `{"mfa":{"enabled":true}}`).Expect(http.StatusOK)
	first, second := in.Guest(), in.Guest()
	first.Page("/login/with/oidc", "Confirm with the password").Without("Acme ID")
	first.Submit("/login/second-step", "password", viewerPassword).Expect(http.StatusOK, "Signed in as")
	second.Submit("/login", "email", viewerEmail, "password", viewerPassword).Expect(http.StatusOK, "Continue with Acme ID").Without("Signed in as")
	second.Page("/login/with/oidc?second=1", "Signed in as")
}

func TestASecondFactorIsACodeByMail(t *testing.T) {
	t.Parallel()
	in, smtp := harness.Start(t), chattest.NewSMTP(t)
	admin := in.Admin()
	admin.Submit("/security/second-factor", "_superusers", "1").Expect(http.StatusOK, "Set up a mail server first")
	in.API(http.MethodPatch, "/settings", fmt.Sprintf(`{"smtp":{"enabled":true,"host":%q,"port":%d}}`, smtp.Host, smtp.Port)).Expect(http.StatusOK)
	admin.Submit("/security/second-factor", "_superusers", "1", "users", "1").Expect(http.StatusOK, "Saved.")
	smtp.Next() // the test message
	digits := regexp.MustCompile(`\b\d{8}\b`)
	code := func() string { return digits.FindString(smtp.Next().Text) }

	browser := in.Guest()
	browser.Submit("/login/second-step", "code", "12345678").Expect(http.StatusUnauthorized, "Start again")
	browser.Submit("/login", "email", harness.AdminEmail, "password", harness.AdminPassword, "next", "/status").Expect(http.StatusOK, "Confirm that it is you", `value="/status"`)
	old := code()
	browser.Page("/status", "Sign in").Without("Sign out")
	browser.Submit("/login/second-step", "password", harness.AdminPassword).Expect(http.StatusUnauthorized)
	browser.Submit("/login/new-code").Expect(http.StatusOK, "A new code")
	fresh := code()
	browser.Submit("/login/second-step", "code", old).Expect(http.StatusUnauthorized, "wrong or has expired")
	browser.Submit("/login/second-step", "code", " "+fresh[:4]+" "+fresh[4:], "next", "/sources").Expect(http.StatusOK, "Add a source")

	invited := in.Guest()
	invited.Submit(invitationPath(t, admin, viewerEmail), "password", viewerPassword).Expect(http.StatusOK, "Confirm that it is you")
	invited.Submit("/login/second-step", "code", code()).Expect(http.StatusOK, "Signed in as "+viewerEmail)

	// With the mail server down, the way in for an admin is the command.
	smtp.Refuse("down")
	browser = in.Guest()
	browser.Submit("/login", "email", harness.AdminEmail, "password", harness.AdminPassword)
	out, err := harness.Command(nil, "superuser", "otp", strings.ToUpper(harness.AdminEmail), "--dir", in.Dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	browser.Submit("/login/second-step", "code", digits.FindString(string(out))).Expect(http.StatusOK, "Sign out")
}

func TestSigningOutEndsThatSessionOnTheServer(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	signIn := func() string {
		cookie, _, _ := strings.Cut(postLogin(in, harness.AdminPassword, "").Header.Get("Set-Cookie"), ";")
		return cookie
	}
	copied, other := signIn(), signIn()
	token := found(t, in.Send("/dashboard-session", "", "Cookie", copied).Expect(http.StatusOK, harness.AdminEmail).Without("tokenKey"), `"token":"([^"]+)"`)
	in.Send("/dashboard-session", "", "Cookie", copied, "Sec-Fetch-Site", "same-site").Expect(http.StatusForbidden)
	in.Send("/api/collections/_superusers/auth-refresh", "", "Authorization", token).Expect(http.StatusOK, token)

	in.Send("/logout", "", "Cookie", copied).Expect(http.StatusSeeOther)
	in.Kill()
	in.Resume()
	in.Guest().Get("/sources", "Cookie", copied).Expect(http.StatusOK, "Sign in").Without("Add a source")
	in.Guest().Get("/api/settings", "Authorization", "Bearer "+token).Expect(http.StatusUnauthorized)
	in.Guest().Get("/sources", "Cookie", other).Expect(http.StatusOK, "Add a source")
}

func TestAFormOutlivesItsSession(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	admin.Submit("/viewers/" + in.Text(`SELECT id FROM _superusers`) + "/sign-out")
	admin.Get("/sources", "HX-Request", "true", "Onceover-Typed", "1").Expect(http.StatusUnauthorized)
	admin.Submit("/sources", "once", "1", "preset", "stripe", "slug", "pay", "secret", "whsec_typed").
		Expect(http.StatusOK, "Your session had ended", `value="/unsent"`).Without("whsec_typed")
	admin.Submit("/login", "email", harness.AdminEmail, "password", harness.AdminPassword, "next", "/unsent").
		Expect(http.StatusOK, "Send it now", `action="/sources"`).Without("whsec_typed")
	in.ExpectInt(1, `SELECT count(*) FROM sources`)
	in.Admin().Submit("/sources", "unsent", "1").Expect(http.StatusGone)
	admin.Submit("/sources", "unsent", "1").Expect(http.StatusOK, "The source is saved")
	in.ExpectInt(1, `SELECT count(*) FROM sources WHERE slug = 'pay' AND secret = 'whsec_typed'`)
}

func TestTheSetUpLinkWorksOnce(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_ADMIN_EMAIL=", "ONCEOVER_ADMIN_PASSWORD=")
	in.Guest().Page("/login", "superuser upsert EMAIL PASSWORD --dir "+in.Dir)
	harness.Eventually(t, "the set-up link is printed", func() bool { return strings.Contains(in.Output(), "/pbinstall/") })
	link := "/first-admin/" + regexp.MustCompile(`/pbinstall/(\S+)`).FindStringSubmatch(in.Output())[1]
	in.Guest().Get("/first-admin/guess").Expect(http.StatusGone, "expired")
	in.Guest().Submit(link, "email", "a@example.com", "password", "short").Expect(http.StatusBadRequest, "at least 8")
	made := in.Send(link, "email=a@example.com&password=long+enough", "Content-Type", formType).Expect(http.StatusSeeOther)
	if cookie := made.Header.Get("Set-Cookie"); !strings.HasPrefix(cookie, "onceover_session=") || !strings.Contains(cookie, "HttpOnly") {
		t.Errorf("the cookie is %s", cookie)
	}
	in.Guest().Get(link).Expect(http.StatusGone, "has been used").Without(`type="password"`)
	in.Guest().Submit(link, "email", "b@example.com", "password", "long enough").Expect(http.StatusGone)
}
