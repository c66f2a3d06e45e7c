package tests

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	stripewebhook "github.com/stripe/stripe-go/v85/webhook"
	"github.com/tidwall/gjson"

	"onceover/hooks/cli/listen"
	"onceover/hooks/cli/send"
	"onceover/hooks/event/preset"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

// stripeApp knows only Stripe's library, and keeps the ids that it has accepted.
type stripeApp struct {
	URL    string
	secret atomic.Pointer[string]
	down   atomic.Bool

	mu  sync.Mutex
	ids []string
}

func newStripeApp(t *testing.T) *stripeApp {
	app := &stripeApp{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if app.down.Load() {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(r.Body)
		if err := stripewebhook.ValidatePayload(body, r.Header.Get("Stripe-Signature"), *app.secret.Load()); err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		id := gjson.GetBytes(body, "id").Str
		if strings.Contains(string(body), "_secret_abc") {
			id = "leak"
		}
		app.mu.Lock()
		defer app.mu.Unlock()
		app.ids = append(app.ids, id)
		if id == "evt_bug" {
			http.Error(w, "TypeError: \x1b[2Jtotal is undefined", http.StatusInternalServerError)
		}
	}))
	t.Cleanup(server.Close)
	app.URL = server.URL + "/stripe"
	return app
}

func (a *stripeApp) await(t *testing.T, want string) {
	t.Helper()
	harness.Eventually(t, "the app has "+want, func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		got := strings.ReplaceAll(strings.Join(a.ids, " "), "evt_", "")
		if !strings.HasPrefix(want, got) {
			t.Fatalf("the app got %q, want %q", got, want)
		}
		return got == want
	})
}

func TestListenCatchesUpReconnectsAndWaitsForTheApp(t *testing.T) {
	t.Parallel()
	in, app := harness.Start(t), newStripeApp(t)
	in.Create("sources", `{"slug":"stripe","preset":"stripe","secret":"`+senders.Secret+`"}`)
	post := func(id, more string) {
		body := `{"id":"evt_` + id + `","type":"invoice.paid","data":{"object":{"number":"A-` + id + `","amount_paid":4900,"currency":"usd"` + more + `}}}`
		harness.Must(t, senders.Request{Preset: "stripe", Body: body}.Send(in.URL(), senders.Secret)).Expect(http.StatusOK)
	}
	// The proxy gives the inbox a path, and an address that outlives a restart.
	proxy := httptest.NewServer(http.StripPrefix("/inbox", &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { to, _ := url.Parse(in.URL()); r.SetURL(to) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}))
	t.Cleanup(proxy.Close)
	home := t.TempDir()
	env := []string{"ONCEOVER_TOKEN=" + in.NewToken("laptop", "read", "--source", "stripe"), "HOME=" + home, "XDG_CONFIG_HOME=" + home}
	args := []string{proxy.URL + "/inbox/", "--to", app.URL}

	post("old", "")
	listener, keys := harness.Listen(t, env, args...)
	app.secret.Store(&regexp.MustCompile(`Secret: +(\S+)`).FindStringSubmatch(listener.Output())[1])
	post("1", "")
	post("secret", `,"client_secret":"pi_1_secret_abcdefgh12345678"`)
	post("bug", "")
	listener.Await("TypeError: total is undefined")
	fmt.Fprintln(keys)
	app.await(t, "1 secret bug bug")
	if out := listener.Output(); !regexp.MustCompile(`200 +\d+ ms  invoice.paid \[evt_1\]  Invoice A-1 paid: \$49.00`).MatchString(out) ||
		!regexp.MustCompile(`200 .*evt_secret.*\n.*secrets hidden.*--bodies`).MatchString(out) || strings.Contains(out, senders.Secret) {
		t.Fatal("the lines are wrong")
	}

	in.Kill()
	listener.Await("until the inbox is back")
	in.Resume()
	app.down.Store(true)
	post("poison", "")
	post("2", "")
	listener.Await("skip invoice.paid [evt_poison]")
	fmt.Fprintln(keys, "s")
	listener.Await("skip invoice.paid [evt_2]")
	listener.Kill()

	app.down.Store(false)
	post("3", "")
	listener, _ = harness.Listen(t, env, args...)
	app.await(t, "1 secret bug bug 2 3")
	listener.Await("[evt_3]")
	listener.Stop()

	// A new --since goes back, and the same one again goes on.
	const all = "1 secret bug bug 2 3 old 1 secret bug poison 2 3"
	listener, _ = harness.Listen(t, env, append(args, "--since", "1d")...)
	listener.Await("[evt_3]")
	listener.Stop()
	post("4", "")
	listener, _ = harness.Listen(t, env, append(args, "--since", "1d")...)
	app.await(t, all+" 4")

	commandExpect(t, nil, []string{"token", "revoke", "laptop", "--dir", in.Dir}, 0)
	post("5", "")
	listener.Await("was revoked")
	if listener.ExitCode() != 1 {
		t.Error("a revoked token must end it with an error")
	}
	app.await(t, all+" 4")

	// The app takes send's examples too.
	commandExpect(t, nil, []string{"send", "Stripe", "Charge.Refunded", "--to", app.URL, "--secret", *app.secret.Load(), "--number", "7", "--times", "2"}, 0)
	app.await(t, all+" 4 7 7")
	commandExpect(t, nil, []string{"send", "stripe", "--to", app.URL}, 1, "made-up secret", "answered 401")
}

// The app here is a second source of the same preset, with the listener's secret.
func TestEveryPresetsExamplesGoFromSendThroughListenToAnApp(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	token := in.NewToken("laptop", "read", "--bodies")
	for _, kind := range preset.All() {
		if kind.CallsOut() {
			continue // only their senders can sign
		}
		signing, verifying := kind.ExampleSecrets(preset.Options{})
		local, localVerifying := kind.ExampleSecrets(preset.Options{})
		source := in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":%[1]q,"secret":%q}`, kind.Name, verifying))
		app := in.Create("sources", fmt.Sprintf(`{"slug":"app-%s","preset":%[1]q,"secret":%q}`, kind.Name, localVerifying))
		for _, eventType := range kind.ExampleTypes() {
			command := send.Command()
			command.SetArgs([]string{kind.Name, eventType, "--to", in.URL() + "/webhook/" + kind.Name, "--secret", signing})
			command.SetOut(io.Discard)
			if err := command.Execute(); err != nil {
				t.Fatalf("send %s %s: %v", kind.Name, eventType, err)
			}
		}
		pulled := in.With(token, http.MethodGet, "/stream/original?source="+kind.Name, "").Expect(http.StatusOK).Without(verifying)
		for _, body := range gjson.Get(pulled.Body, "requests.#.original.body_base64").Array() {
			if text, _ := base64.StdEncoding.DecodeString(body.Str); strings.Contains(string(text), verifying) {
				t.Errorf("%s: the source's secret leaves the server", kind.Name)
			}
		}

		var out strings.Builder
		state := filepath.Join(t.TempDir(), "state")
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		command := listen.Command()
		command.SetArgs([]string{in.URL(), "--token", token, "--source", kind.Name, "--to", in.URL() + "/webhook/app-" + kind.Name,
			"--secret", local, "--since", "1h", "--state", state})
		command.SetIn(strings.NewReader(""))
		command.SetOut(&out)
		ended := make(chan error, 1)
		go func() { ended <- command.ExecuteContext(ctx) }()
		harness.Eventually(t, "listen has caught up", func() bool {
			saved, _ := os.ReadFile(state)
			return len(ended) > 0 || gjson.GetBytes(saved, "cursor").Str == gjson.Get(pulled.Body, "next").Str
		})
		stop()
		noError(t, <-ended)
		const lines = `SELECT coalesce(group_concat(type || ': ' || summary, char(10) ORDER BY seq), '') FROM events WHERE source = ?`
		if sent, got := in.Text(lines, source), in.Text(lines, app); sent == "" || got != sent {
			t.Errorf("%s: the inbox has\n%s\nand the app\n%s\n%s", kind.Name, sent, got, &out)
		}
	}
}

func TestAnOriginalRequestIsWholeAndSignedOnlyIfItWasChecked(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("sources", `{"slug":"github","preset":"github","secret":"`+senders.Secret+`"}`)
	push := senders.GitHubPush(1, "Fix the form", time.Now())
	harness.Must(t, push.Send(in.URL(), senders.Secret)).Expect(http.StatusOK)
	reader := in.NewToken("reader", "read")
	in.With(reader, http.MethodGet, "/stream/original?source=github", "").Expect(http.StatusOK, `"checked":true`).Without("sha256=")

	in.Post(`{"event_id":"b"}`)
	in.Send("/webhook?shop=7", `[{"event_id":"a"}, {"event_id":"b"}, {"event_id":"c"}]`, "X-Trace", "t1", "Cookie", "session=abc").Expect(http.StatusOK)
	requests := make(chan string, 2)
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- strings.Join([]string{r.URL.RequestURI(), r.Header.Get("X-Trace"), r.Header.Get("Cookie") + r.Header.Get("Authorization"), string(body)}, "|")
	}))
	t.Cleanup(app.Close)
	listener, _ := harness.Listen(t, nil, in.URL(), "--token", reader, "--source", "default", "--to", app.URL+"/in?env=dev", "--since", "1h", "--state", filepath.Join(t.TempDir(), "state"))
	listener.Await("not signed")
	want := []string{`/in?env=dev|||{"event_id":"b"}`, `/in?env=dev&shop=7|t1||[{"event_id":"a"}, {"event_id":"c"}]`}
	if got := []string{<-requests, <-requests}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	// A page does not end inside a batch.
	if got := gjson.Get(in.With(reader, http.MethodGet, "/stream/original?source=default&limit=2", "").Body, "requests.#.events.#.event_id").Raw; got != `[["b"],["a","c"]]` {
		t.Errorf("got %s", got)
	}
}
