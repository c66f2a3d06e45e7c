package tests

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"onceover/tests/harness"
)

// loopbackCertificate returns the files of a certificate for 127.0.0.1.
func loopbackCertificate(t *testing.T) (certificate, key string) {
	borrowed := httptest.NewTLSServer(nil)
	borrowed.Close()
	private, err := x509.MarshalPKCS8PrivateKey(borrowed.TLS.Certificates[0].PrivateKey)
	noError(t, err)
	return fileWith(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: borrowed.Certificate().Raw}))),
		fileWith(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
}

func TestSigningInThroughMockoidc(t *testing.T) {
	t.Parallel()
	provider, err := mockoidc.Run() // on loopback
	noError(t, err)
	t.Cleanup(func() { _ = provider.Shutdown() })
	in := harness.Start(t)
	in.Post(`{"event_id":"a","text":"only for the team"}`)
	// Its user info has no email_verified, so the claims come from the signed ID token.
	in.API(http.MethodPatch, "/collections/users", fmt.Sprintf(`{"oauth2":{"enabled":true,"providers":[{"name":"oidc","clientId":%q,
		"clientSecret":%q,"authURL":%q,"tokenURL":%q,"extra":{"jwksURL":%q,"issuers":[%q]}}]}}`, provider.ClientID, provider.ClientSecret,
		provider.AuthorizationEndpoint(), provider.TokenEndpoint(), provider.JWKSEndpoint(), provider.Issuer())).Expect(http.StatusOK)
	in.Admin().Submit("/security/providers", "domains", "example.com").Expect(http.StatusOK)
	as := func(email string, verified bool) harness.Reply {
		provider.QueueUser(&mockoidc.MockUser{Subject: "id-of-" + email, Email: email, EmailVerified: verified})
		return in.Guest().Get("/login/with/oidc")
	}
	as("ada@example.com", false).Expect(http.StatusForbidden, "no verified e-mail address")
	as("eve@example.org", true).Expect(http.StatusForbidden, "no account")
	as("ada@example.com", true).Expect(http.StatusOK, "Signed in as ada@example.com", "only for the team")
	in.ExpectInt(1, `SELECT count(*) FROM users`)
}

func TestMailGoesThroughMailpitWithTLSAndALogin(t *testing.T) {
	t.Parallel()
	harness.NeedProgram(t, "mailpit")
	certificate, key := loopbackCertificate(t)
	for _, way := range []struct{ require, settings string }{
		{"--smtp-require-starttls", `"tls":false,"authMethod":"PLAIN"`}, {"--smtp-require-tls", `"tls":true,"authMethod":"LOGIN"`},
	} {
		smtp, api := "127.0.0.1:"+freePort(t), "127.0.0.1:"+freePort(t)
		harness.Begin(t, exec.Command("mailpit", "--smtp", smtp, "--listen", api, "--disable-version-check", "--smtp-disable-rdns",
			"--database", t.TempDir()+"/mail.db", way.require, "--smtp-tls-cert", certificate, "--smtp-tls-key", key,
			"--smtp-auth-file", fileWith(t, "logins", "inbox:mail-5ecret\n")))
		latest := func() harness.Reply {
			return harness.Do(nil, http.MethodGet, "http://"+api+"/api/v1/message/latest", "")
		}
		harness.Eventually(t, "Mailpit listens", func() bool { return latest().Err == nil })

		in := harness.Start(t, "SSL_CERT_FILE="+certificate)
		_, port, _ := net.SplitHostPort(smtp)
		signInWith := func(password string) {
			in.API(http.MethodPatch, "/settings", fmt.Sprintf(`{"smtp":{"enabled":true,"host":"127.0.0.1","port":%s,"username":"inbox","password":%q,%s}}`,
				port, password, way.settings)).Expect(http.StatusOK)
		}
		signInWith("wrong-5ecret")
		destination := "/destinations/" + in.Create("destinations", `{"format":"email","url":"mailto:ops@example.com","source":"`+defaultSourceID(in)+`"}`)
		in.Post(`{"event_id":"a","text":"Crème brûlée for Zoë"}`)
		admin := in.Admin()
		admin.Await(destination, "535").Without("5ecret")
		signInWith("mail-5ecret")
		admin.Submit(destination + "/retry")
		in.AwaitInt(1, forwardsDelivered)
		harness.Must(t, latest()).Expect(http.StatusOK, `"Subject":"Crème brûlée for Zoë"`, `"Username":"inbox"`, "/events/"+in.RecordID("a"))
	}
}
