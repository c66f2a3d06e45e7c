package tests

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"onceover/hooks/event/preset"
	"onceover/hooks/event/preset/presettest"
	"onceover/tests/harness"
)

const (
	presetsPublicURL = "https://inbox.example.com"
	presetsTwiML     = `<?xml version="1.0" encoding="UTF-8"?><Response/>`
	presetsForm      = "application/x-www-form-urlencoded"
)

// presetsSign signs for the public URL, as a sender in front of a proxy does.
func presetsSign(name, secret, path, body string, pairs ...string) (signed []string) {
	header := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		header.Set(pairs[i], pairs[i+1])
	}
	presettest.Sign(name, secret, presetsPublicURL+path, header, []byte(body), time.Now())
	for key := range header {
		signed = append(signed, key, header.Get(key))
	}
	return signed
}

func TestEveryPresetOverHTTP(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_PUBLIC_URL="+presetsPublicURL)
	sources, keys := map[string]string{}, map[string]string{}
	for _, p := range preset.All() {
		signing, verifying := p.ExampleSecrets(preset.Options{})
		keys[p.Name] = signing
		sources[p.Name] = in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":%[1]q,"secret":%q}`, p.Name, verifying))
	}

	for _, p := range preset.All() {
		if p.CallsOut() {
			continue // Only the sender can sign, and checking would reach its hosts.
		}
		t.Run(p.Name, func(t *testing.T) {
			address, _ := url.Parse(presetsPublicURL + "/webhook/" + p.Name)
			now := time.Now()
			send := func(secret string, number, attempt int) harness.Reply {
				r, _ := p.Example(preset.Example{Number: number, Attempt: attempt, URL: address, Now: now})
				r, err := p.Sign(r, preset.Options{}, secret)
				if err != nil {
					t.Fatal(err)
				}
				var header []string
				for name := range r.Header {
					header = append(header, name, r.Header.Get(name))
				}
				return harness.Must(t, harness.Do(nil, r.Method, in.URL()+r.URL.RequestURI(), string(r.Body), header...))
			}
			example, _ := p.Example(preset.Example{Now: time.Now()})
			expected, _ := p.Preview(example, preset.Options{})
			status, each := http.StatusOK, len(expected.Events)
			if expected.Reply != nil {
				status = expected.Reply.Status
			}
			right := keys[p.Name]
			wrong, _ := p.ExampleSecrets(preset.Options{})
			send(right, 1001, 1).Expect(status)
			send(wrong, 1002, 1).Expect(http.StatusUnauthorized).Without(right, wrong)
			send(right, 1002, 1).Expect(status)
			duplicates := 0
			if expected.Window > 0 {
				send(right, 1001, 2).Expect(status)
				duplicates = each
			}
			const counts = `SELECT count(*) || ' events, ' || sum(duplicate_count) || ' duplicates, ' || sum(differing_count + (flag != '')) || ' odd' FROM events WHERE source = ?`
			if got, want := in.Text(counts, sources[p.Name]), fmt.Sprintf("%d events, %d duplicates, 0 odd", 2*each, duplicates); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}

	in.API(http.MethodPatch, "/collections/sources/records/"+sources["meta"], `{"options":{"verify_token":"word"}}`).Expect(http.StatusOK)
	const metaCheck = "?hub.mode=subscribe&hub.challenge=42&hub.verify_token="
	for _, c := range []struct {
		name, preset, method, query, body string
		header                            []string
		signed                            bool
		status, events                    int
		answer                            string
		answerHeader                      [2]string
	}{
		{name: "Slack's challenge", preset: "slack", body: `{"type":"url_verification","challenge":"<b>"}`, signed: true,
			status: 200, answer: "<b>", answerHeader: [2]string{"Content-Type", "text/plain; charset=utf-8"}},
		{name: "an unsigned challenge", preset: "slack", body: `{"type":"url_verification","challenge":"a"}`, status: 401},
		{name: "Slack's certificate check", preset: "slack", body: "token=t&ssl_check=1", status: 200},
		{name: "a Slack command", preset: "slack", body: "command=%2Fdeploy&trigger_id=1.2", header: []string{"Content-Type", presetsForm}, signed: true, status: 200, events: 1},
		{name: "WooCommerce's ping", preset: "woocommerce", body: "webhook_id=20", status: 200, answer: "ok"},
		{name: "more than the ping", preset: "woocommerce", body: "webhook_id=20&a=1", status: 401},
		{name: "Meta's challenge", preset: "meta", method: http.MethodGet, query: metaCheck + "word", status: 200, answer: "42"},
		{name: "a wrong verify token", preset: "meta", method: http.MethodGet, query: metaCheck + "other", status: 401},
		{name: "CloudEvents' validation", preset: "cloudevents", method: http.MethodOptions, header: []string{"WebHook-Request-Origin", "events.example.com"},
			status: 200, answerHeader: [2]string{"WebHook-Allowed-Origin", "events.example.com"}},
		{name: "Twilio by GET", preset: "twilio", method: http.MethodGet, query: "?MessageSid=SM2&Body=a%20b", signed: true,
			status: 200, events: 1, answer: presetsTwiML, answerHeader: [2]string{"Content-Type", "text/xml"}},
		{name: "an overlapping batch", preset: "sendgrid", body: `[{"sg_event_id":"event-1002"},{"sg_event_id":"s3"}]` + "\r\n", signed: true,
			status: 200, events: 1, answer: `{"ok":true,"accepted":1,"duplicates":1}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			path, before := "/webhook/"+c.preset+c.query, in.Int(`SELECT count(*) FROM events`)
			if c.signed {
				c.header = presetsSign(c.preset, keys[c.preset], path, c.body, c.header...)
			}
			reply := harness.Must(t, harness.Do(nil, cmp.Or(c.method, http.MethodPost), in.URL()+path, c.body, c.header...)).Expect(c.status)
			if c.status == http.StatusOK {
				reply.Exactly(c.answer)
			}
			if got := reply.Header.Get(c.answerHeader[0]); got != c.answerHeader[1] {
				t.Errorf("%s is %q", c.answerHeader[0], got)
			}
			if got := in.Int(`SELECT count(*) FROM events`) - before; got != c.events {
				t.Errorf("got %d new events, want %d", got, c.events)
			}
		})
	}
}
