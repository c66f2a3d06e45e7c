package forward_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-github/v93/github"
	"github.com/slack-go/slack"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	stripewebhook "github.com/stripe/stripe-go/v85/webhook"
	twilio "github.com/twilio/twilio-go/client"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/preset/presettest"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

// app is a receiver that knows only its sender.
type app struct {
	URL string

	mu       sync.Mutex
	requests []*http.Request
	bodies   []string
	refusal  error
}

func newApp(t *testing.T, verify func(r *http.Request, body []byte) error) *app {
	a := &app{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.requests, a.bodies = append(a.requests, r), append(a.bodies, string(body))
		if err := errors.Join(a.refusal, verify(r, body)); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	a.URL = server.URL + "/hooks?tenant=7"
	return a
}

func (a *app) refuse(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refusal = err
}

func trusting(*http.Request, []byte) error { return nil }

// front puts a source of this preset before an app.
func (f *fixture) front(kind, secret string, to *app, settings fields) (destinationID string) {
	f.exec(fmt.Sprintf(`INSERT OR IGNORE INTO sources (id, slug, preset, secret) VALUES ('sender', 'sender', '%s', '%s')`, kind, secret))
	id, _ := f.add(fields{"url": to.URL, "secret": "", "format": "original", "source": "sender"})
	f.edit(id, settings)
	return id
}

// receive stores a request as intake would have, at the request's own time.
func (f *fixture) receive(r preset.Request) store.Event {
	f.t.Helper()
	source := f.db.Source("sender")
	settings := preset.Settings{Options: source.Options}
	if source.Secret != "" {
		settings.Secrets = []string{source.Secret}
	}
	result, refusal := source.Preset.Receive(r, settings)
	if refusal != nil {
		f.t.Fatal(refusal)
	}
	arrival := &inbound.Arrival{SourceID: "sender", ReceivedAt: r.Now, ContentType: r.Header.Get("Content-Type"), Checked: result.Checked,
		Head: result.Head, Envelope: result.Envelope, Events: result.Events}
	return f.db.Add(arrival)
}

func request(body string, at time.Time, header ...string) preset.Request {
	r := preset.Request{Method: http.MethodPost, Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(body), Now: at,
		URL: &url.URL{Scheme: "https", Host: "inbox.example", Path: "/webhook/sender", RawQuery: "shop=a%2Bb"}}
	for pair := range slices.Chunk(header, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	return r
}

// verifiers are the senders' own libraries, each with its default tolerance for a signature's age.
var verifiers = map[string]func(secret string, r *http.Request, body []byte) error{
	"stripe": func(secret string, r *http.Request, body []byte) error {
		_, err := stripewebhook.ConstructEvent(body, r.Header.Get("Stripe-Signature"), secret)
		return err
	},
	"github": func(secret string, r *http.Request, body []byte) error {
		r.Body = io.NopCloser(bytes.NewReader(body))
		_, err := github.ValidatePayload(r, []byte(secret))
		if err == nil {
			_, err = github.ParseWebHook(github.WebHookType(r), body)
		}
		return err
	},
	"slack": func(secret string, r *http.Request, body []byte) error {
		verifier, err := slack.NewSecretsVerifier(r.Header, secret)
		if err != nil {
			return err
		}
		_, err = verifier.Write(body)
		return errors.Join(err, verifier.Ensure())
	},
	"twilio": func(secret string, r *http.Request, body []byte) error {
		validator := twilio.NewRequestValidator(secret)
		if !validator.ValidateBody("http://"+r.Host+r.RequestURI, body, r.Header.Get("X-Twilio-Signature")) {
			return errors.New("not Twilio's signature")
		}
		return nil
	},
	"standard-webhooks": func(secret string, r *http.Request, body []byte) error {
		verifier, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return err
		}
		return verifier.Verify(body, r.Header)
	},
}

func TestTheSendersOwnLibraryAcceptsATryAnHourLate(t *testing.T) {
	const ownSecret = "whsec_YW5vdGhlciBzZWNyZXQgZm9yIHRoZSBhcHA="
	for kind, verify := range verifiers {
		for name, secret := range map[string]string{"the source's secret": forwardtest.Secret, "its own": ownSecret} {
			t.Run(kind+" with "+name, func(t *testing.T) {
				f := newFixture(t)
				to := newApp(t, func(r *http.Request, body []byte) error { return verify(secret, r, body) })
				id := f.front(kind, forwardtest.Secret, to, fields{"secret": strings.TrimPrefix(secret, forwardtest.Secret)})
				anHourAgo := time.Now().Add(-time.Hour)
				source := f.db.Source("sender")
				sent, _ := source.Preset.Example(preset.Example{URL: request("", anHourAgo).URL, Now: anHourAgo})
				for name, value := range map[string]string{"X-Trace": "t1", "X-Forwarded-Proto": "https", "Cookie": "a=b", "Onceover-Id": "forged"} {
					sent.Header.Set(name, value)
				}
				presettest.Sign(kind, forwardtest.Secret, sent.URL.String(), sent.Header, sent.Body, anHourAgo)
				event := f.receive(sent)
				f.after(0)

				forward := f.only(event)
				equal(t, "answer: "+forward.Answer.Reply, http.StatusOK, forward.Answer.Status)
				got := to.requests[0]
				equal(t, "body", string(sent.Body), to.bodies[0])
				equal(t, "URL", "/hooks?tenant=7&shop=a%2Bb", got.RequestURI)
				equal(t, "id", forward.WebhookID, got.Header.Get("Onceover-Id"))
				equal(t, "headers", "t1  ", got.Header.Get("X-Trace")+" "+got.Header.Get("X-Forwarded-Proto")+" "+got.Header.Get("Cookie"))
				answer, err := f.Test(t.Context(), id)
				f.must(err)
				equal(t, "a test: "+answer.Reply, http.StatusOK, answer.Status)
			})
		}
	}
}

func TestATestHasTheVersionOfStripesLatestEvent(t *testing.T) {
	f := newFixture(t)
	to := newApp(t, func(r *http.Request, body []byte) error {
		return verifiers["stripe"](forwardtest.Secret, r, body)
	})
	id := f.front("stripe", forwardtest.Secret, to, fields{"paused": true})
	answer, err := f.Test(t.Context(), id)
	f.must(err)
	equal(t, "before any event: "+answer.Reply, http.StatusOK, answer.Status)

	sent := request(`{"id":"evt_1","object":"event","api_version":"2024-06-20"}`, time.Now())
	presettest.Sign("stripe", forwardtest.Secret, sent.URL.String(), sent.Header, sent.Body, sent.Now)
	f.receive(sent)
	_, err = f.Test(t.Context(), id)
	f.must(err)
	contains(t, to.bodies[1], `"api_version":"2024-06-20"`)
}

func TestOnlyDroppedCredentialsLeaveTheQuery(t *testing.T) {
	f := newFixture(t)
	to := newApp(t, trusting)
	f.front("generic", "", to, fields{})
	sent := request(`{"event_id":"call"}`, time.Now())
	sent.URL.RawQuery = "status=call(dropped)&api_key=abc&line=2"
	f.receive(sent)
	f.after(0)
	equal(t, "URL", "/hooks?tenant=7&status=call(dropped)&api_key=abc&line=2", to.requests[0].RequestURI)
}

func TestOnlyACheckedRequestIsSigned(t *testing.T) {
	f := newFixture(t)
	to := newApp(t, trusting)
	f.front("generic", "", to, fields{"paused": true})
	stranger := request(`{"event_id":"stranger"}`, time.Now(), "Authorization", "Bearer guess")
	f.receive(stranger)
	f.exec(`UPDATE sources SET secret = 'the-token-of-the-source'`)
	known := f.receive(request(`{"event_id":"known"}`, time.Now(), "Authorization", "Bearer the-token-of-the-source"))
	f.exec(`UPDATE destinations SET paused = FALSE, in_order = TRUE`)
	f.must(f.Reload())
	f.after(0)
	equal(t, "the stranger's", "", to.requests[0].Header.Get("Authorization"))
	equal(t, "the sender's", "Bearer the-token-of-the-source", to.requests[1].Header.Get("Authorization"))

	tries, err := f.Tries(t.Context(), f.only(known))
	f.must(err)
	contains(t, tries[0].Request.Head, "Authorization: "+redact.Hidden)
	equal(t, "the token is on record", 0, f.count(`SELECT count(*) FROM forward_tries WHERE head LIKE '%the-token%'`))
}

func hubspot(ids ...int) preset.Request {
	items := make([]string, len(ids))
	for i, id := range ids {
		items[i] = fmt.Sprintf(`{"eventId":%d, "portalId":1,"subscriptionId":2,"subscriptionType":"contact.creation","objectId":%[1]d}`, id)
	}
	r := request("[ "+strings.Join(items, ",\n")+" ]", time.Now())
	presettest.Sign("hubspot", "secret", r.URL.String(), r.Header, r.Body, r.Now)
	return r
}

func itemsOf(t *testing.T, batch string) (ids []int) {
	var items []struct{ EventID int }
	if err := json.Unmarshal([]byte(batch), &items); err != nil {
		t.Fatalf("%s: %v", batch, err)
	}
	for _, item := range items {
		ids = append(ids, item.EventID)
	}
	return ids
}

func TestABatchGoesInItsEnvelopeWithoutDuplicates(t *testing.T) {
	f := newFixture(t)
	to := newApp(t, trusting)
	id := f.front("hubspot", "secret", to, fields{"when": ".payload.eventId != 5"})
	first := hubspot(1, 2)
	f.receive(first)
	f.after(0)
	equal(t, "a batch that is all new", string(first.Body), to.bodies[0])

	to.refuse(errors.New("not now"))
	lead := f.receive(hubspot(3, 2, 4, 5, 6))
	f.after(0)
	equal(t, "items", "[3 4 6]", fmt.Sprint(itemsOf(t, to.bodies[1])))
	f.must(f.db.Erase(lead.Seq, redact.WithoutItem))
	to.refuse(nil)
	f.restart()
	f.after(time.Second)
	equal(t, "items after an erase", "[4 6]", fmt.Sprint(itemsOf(t, to.bodies[2])))
	equal(t, "id of the retry", to.requests[1].Header.Get("Onceover-Id"), to.requests[2].Header.Get("Onceover-Id"))
	equal(t, "delivered", 4, f.destination(id).Delivered)
}

func TestABatchLongerThanARoutersStepIsOneRequest(t *testing.T) {
	f := newFixture(t)
	to := newApp(t, trusting)
	id := f.front("hubspot", "secret", to, nil)
	ids := make([]int, 1500)
	for i := range ids {
		ids[i] = i + 1
	}
	sent := hubspot(ids...)
	f.receive(sent)
	f.after(0)
	f.resend(id, forward.Selection{Filter: store.Filter{}, KeepIDs: false})
	f.after(0)
	equal(t, "requests", true, slices.Equal(to.bodies, []string{string(sent.Body), string(sent.Body)}))
}

func TestAPublicKeySignatureIsPassedOn(t *testing.T) {
	f := newFixture(t)
	private, public := presettest.SendGridKeys()
	sender, _ := preset.Find("sendgrid")
	to := newApp(t, func(r *http.Request, body []byte) error {
		got := preset.Request{Method: r.Method, URL: r.URL, Header: r.Header, Body: body, Now: time.Now()}
		if _, refusal := sender.Receive(got, preset.Settings{Secrets: []string{public}}); refusal != nil {
			return fmt.Errorf("%v", refusal)
		}
		return nil
	})
	id := f.front("sendgrid", public, to, nil)
	equal(t, "signing", kind.PassedOn, f.Signing(f.destination(id).Destination))
	for _, batch := range []string{`[{"sg_event_id":"a","event":"open"}]`, `[{"sg_event_id":"a","event":"open"},` + "\r\n" + `{"sg_event_id":"b","event":"click"}]`} {
		sent := request(batch, time.Now())
		presettest.Sign("sendgrid", private, "", sent.Header, sent.Body, sent.Now)
		f.receive(sent)
		f.after(0)
	}
	equal(t, "delivered", 2, f.destination(id).Delivered)
}

func TestASmallBatchThatRepeatsLargeEventsIsNotPutTogether(t *testing.T) {
	f := newFixture(t)
	f.db.Memory = memory.New(1 << 20)
	private, public := presettest.SendGridKeys()
	id := f.front("sendgrid", public, newApp(t, func(*http.Request, []byte) error { return nil }), nil)
	receive := func(items ...string) {
		sent := request("["+strings.Join(items, ",")+"]", time.Now())
		presettest.Sign("sendgrid", private, "", sent.Header, sent.Body, sent.Now)
		f.receive(sent)
		f.after(0)
	}
	repeats := []string{`{"sg_event_id":"new"}`}
	for _, large := range []string{"a", "b", "c"} {
		receive(`{"sg_event_id":"` + large + `","text":"` + strings.Repeat("x", 800_000) + `"}`)
		repeats = append(repeats, `{"sg_event_id":"`+large+`"}`)
	}
	receive(repeats...)
	equal(t, "delivered", 3, f.destination(id).Delivered)
	equal(t, "given up", 1, f.count(`SELECT count(*) FROM forward_tries WHERE reply LIKE '%larger than a request may be%'`))
}

func TestAnEventOfReleaseOneGoesWithTheHeadersThatItHas(t *testing.T) {
	f := newFixture(t)
	to := newApp(t, func(r *http.Request, body []byte) error { return verifiers["github"]("secret", r, body) })
	id := f.front("github", "secret", to, nil)
	arrival := f.db.Arrival("e1")
	arrival.SourceID, arrival.Head = "sender", inbound.Head{Headers: "X-Github-Event: ping\n"}
	f.db.Add(arrival)
	f.after(0)
	equal(t, "delivered", 1, f.destination(id).Delivered)
	equal(t, "method", http.MethodPost, to.requests[0].Method)

	_, err := f.ResendOne(t.Context(), f.destination(id), f.event("of another source"))
	equal(t, "another source's event", forward.ErrOtherSender, err)
}

// The app here is a second inbox's check and reading, so this finds what is lost between storing and signing.
func TestEveryPresetsExampleReachesAnAppAsItWasSent(t *testing.T) {
	const secret = "a1b2c3d4e5f60718293a4b5c6d7e8f90"
	f := newFixture(t)
	f.exec(`INSERT INTO sources (id, slug, preset, secret) VALUES ('sender', 'sender', 'generic', '` + secret + `')`)
	for _, kind := range preset.All() {
		if kind.CallsOut() || kind.HasRules() || kind.CheckSecret(secret) != nil || !kind.CanSign(preset.Options{}, secret) {
			continue
		}
		example, _ := kind.Example(preset.Example{URL: request("", time.Now()).URL, Now: time.Now()})
		sent, err := kind.Sign(example, preset.Options{}, secret)
		f.must(err)
		to := newApp(t, func(r *http.Request, body []byte) error {
			r.URL.Scheme, r.URL.Host = "http", r.Host
			got := preset.Request{Method: r.Method, URL: r.URL, Header: r.Header, Body: body, Now: time.Now()}
			if _, refusal := kind.Receive(got, preset.Settings{Secrets: []string{secret}}); refusal != nil {
				return fmt.Errorf("%v", refusal)
			}
			if r.Header.Get("Content-Type") != sent.Header.Get("Content-Type") && kind.Name != "salesforce" { // whose XML batches go as JSON
				return errors.New("another content type")
			}
			return nil
		})
		f.exec(`UPDATE sources SET preset = '` + kind.Name + `' WHERE id = 'sender'`)
		id := f.front(kind.Name, secret, to, nil)
		f.receive(sent)
		f.after(0)
		if d := f.destination(id); d.Delivered == 0 || d.Pending+d.Failed > 0 {
			waiting, _ := f.List(t.Context(), d, store.ForwardKey{}, 1, store.ForwardPending, store.ForwardFailed)
			t.Errorf("%s: %+v", kind.Name, waiting)
		}
		if answer, err := f.Test(t.Context(), id); err != nil || !answer.Delivered {
			t.Errorf("the test for %s: %+v, %v", kind.Name, answer, err)
		}
		f.must(f.db.App.Delete(f.record(id)))
	}
}
