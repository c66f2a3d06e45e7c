package tests

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"onceover/tests/harness"
)

// proxy says how to run a block of the manual on loopback. DIR is a scratch folder, and PORT a free port.
type proxy struct {
	program, block string
	// frame has BLOCK where the manual's text goes, once the pairs in local have been replaced in it.
	frame string
	local []string
	args  []string
}

var proxies = []proxy{{
	program: "caddy", block: "caddyfile",
	frame: "{\nadmin off\nauto_https off\nservers {\nprotocols h1 h2\n}\n}\nBLOCK",
	local: []string{"example.com {", "https://:PORT {\nbind 127.0.0.1\ntls DIR/example.com.crt DIR/example.com.key"},
	args:  []string{"run", "--adapter", "caddyfile", "--config", "DIR/config"},
}, {
	program: "nginx", block: "nginx",
	frame: "daemon off; master_process off; user root; pid DIR/pid; events {}\nhttp { access_log off; client_body_temp_path DIR/1; proxy_temp_path DIR/2;" +
		" fastcgi_temp_path DIR/3; uwsgi_temp_path DIR/4; scgi_temp_path DIR/5;\nBLOCK }",
	local: []string{"listen 443", "listen 127.0.0.1:PORT", "/etc/ssl", "DIR"},
	args:  []string{"-e", "stderr", "-p", "DIR", "-c", "DIR/config"},
}}

// start runs the proxy before an inbox, and returns the transport that trusts its certificate.
func (p proxy) start(t *testing.T, port string, in *harness.Inbox) *http.Transport {
	dir, borrowed := t.TempDir(), httptest.NewTLSServer(nil)
	borrowed.Close()
	key, err := x509.MarshalPKCS8PrivateKey(borrowed.TLS.Certificates[0].PrivateKey)
	noError(t, err)
	manual, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "guides", "deploy.md"))
	noError(t, err)
	block := regexp.MustCompile("(?s)```" + p.block + "\n(.*?)```").FindStringSubmatch(string(manual))[1]
	fill := strings.NewReplacer("DIR", dir, "PORT", port, "127.0.0.1:8090", strings.TrimPrefix(in.URL(), "http://")).Replace
	for name, content := range map[string][]byte{
		"config":          []byte(fill(strings.Replace(p.frame, "BLOCK", strings.NewReplacer(p.local...).Replace(block), 1))),
		"example.com.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: borrowed.Certificate().Raw}),
		"example.com.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	} {
		noError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	command := exec.CommandContext(t.Context(), p.program)
	for _, arg := range p.args {
		command.Args = append(command.Args, fill(arg))
	}
	command.Env, command.Stderr = []string{"HOME=" + dir}, t.Output()
	noError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // the end of the test kills it
	return borrowed.Client().Transport.(*http.Transport)
}

func TestTheManualsProxiesServeThePagesUnderAPrefix(t *testing.T) {
	t.Parallel()
	for _, p := range proxies {
		t.Run(p.program, func(t *testing.T) {
			t.Parallel()
			harness.NeedProgram(t, p.program)
			free, err := net.Listen("tcp", "127.0.0.1:0")
			noError(t, err)
			origin := "https://" + free.Addr().String()
			base := origin + "/inbox"
			in := harness.Start(t, "ONCEOVER_PUBLIC_URL="+base)
			openDefault(in)
			noError(t, free.Close())
			trusting := p.start(t, fmt.Sprint(free.Addr().(*net.TCPAddr).Port), in)
			// from is a browser with its own loopback address.
			from := func(address string) *http.Client {
				transport := trusting.Clone()
				transport.DialContext = (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(address)}}).DialContext
				jar, _ := cookiejar.New(nil) // fails only on options
				return &http.Client{Transport: transport, Jar: jar}
			}
			admin, guesser := from("127.0.0.2"), from("127.0.0.3")
			get := func(path string) harness.Reply {
				return harness.Must(t, harness.Do(admin, http.MethodGet, base+path, ""))
			}
			post := func(client *http.Client, path, body string, header ...string) harness.Reply {
				return harness.Must(t, harness.Do(client, http.MethodPost, base+path, body, append(header, "Content-Type", formType, "Origin", origin)...))
			}
			harness.Eventually(t, "the proxy listens", func() bool { return harness.Do(admin, http.MethodGet, base+"/healthz", "").Status == http.StatusOK })

			large := `{"event_id":"big","text":"a blue mug","pad":"` + strings.Repeat("x", 2<<20) + `"}`
			harness.Must(t, harness.Do(guesser, http.MethodPost, base+"/webhook", large, "X_Shop", "kept-header")).Exactly(answerNew)
			in.ExpectBody("big", large)

			get("").Expect(http.StatusOK, `action="/inbox/login"`)
			signIn := "email=" + harness.AdminEmail + "&password=" + url.QueryEscape(harness.AdminPassword)
			page := post(admin, "/login", signIn+"&next=/security").Expect(http.StatusOK, "your proxy’s address", base+"/login/return")
			if cookie := page.Request.Response.Cookies()[0]; !cookie.Secure || !cookie.HttpOnly || cookie.Path != "/inbox" {
				t.Errorf("the cookie is %+v", cookie)
			}
			event, source := "/events/"+in.RecordID("big"), "/sources/"+in.Text(`SELECT id FROM sources`)
			get(event).Expect(http.StatusOK, "kept-header")
			get(source).Expect(http.StatusOK, base+"/webhook")
			get("/events.csv").Expect(http.StatusOK, base+event)
			get("/_/").Expect(http.StatusOK, "PocketBase")
			get(strings.TrimPrefix(found(t, page, `rel="stylesheet" href="([^"]+)"`), "/inbox")).Expect(http.StatusOK)
			for _, path := range []string{"/", source, "/sources/new", "/destinations/new", "/status", "/viewers", "/audit"} {
				for _, link := range regexp.MustCompile(` ([\w-]+)="(/[^"]*)"`).FindAllStringSubmatch(get(path).Expect(http.StatusOK).Body, -1) {
					if link[1] != "value" && !strings.HasPrefix(link[2], "/inbox/") {
						t.Errorf("%s leaves the prefix: %s", path, link[0])
					}
				}
			}

			in.API(http.MethodPatch, "/settings", `{"trustedProxy":{"headers":["X-Forwarded-For"]}}`).Expect(http.StatusOK)
			get("/security").Expect(http.StatusOK, "127.0.0.2").Without("your proxy’s address")
			// The limit's minute may end once meanwhile. A header of the client's own must not begin a new count.
			for i := 0; post(guesser, "/login", "email=a@example.com&password=", "X-Forwarded-For", fmt.Sprint("127.0.1.", i)).Status != http.StatusTooManyRequests; i++ {
				if i > 20 {
					t.Fatal("guesses are not limited")
				}
			}
			post(admin, "/logout", "").Expect(http.StatusOK, `action="/inbox/login"`)
			post(admin, "/login", signIn+"&next=/audit").Expect(http.StatusOK, "Signed out", "127.0.0.2")
		})
	}
}
