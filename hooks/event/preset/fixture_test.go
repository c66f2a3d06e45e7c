package preset_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/preset/presettest"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
)

const (
	publicURL = "https://inbox.example.com/webhook/shop"
	formType  = "application/x-www-form-urlencoded"
	// Both are base64 after the prefix, so they suit every preset but sendgrid.
	secret      = "whsec_Y3VycmVudCBzZWNyZXQgZm9yIHRlc3Rz"
	otherSecret = "whsec_YW5vdGhlciBzZWNyZXQgZm9yIHRlc3Rz"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// source is a preset with its settings, and the key that its sender signs with.
type source struct {
	*preset.Preset
	settings preset.Settings
	key      string
}

func newSource(t testing.TB, name string) source {
	t.Helper()
	return sourceWith(t, name, secret)
}

func sourceWith(t testing.TB, name, key string) source {
	t.Helper()
	p, ok := preset.Find(name)
	if !ok {
		t.Fatalf("no preset %q", name)
	}
	stored := key
	if name == "sendgrid" {
		key, stored = presettest.SendGridKeys()
	}
	return source{p, preset.Settings{Secrets: []string{stored}}, key}
}

// request makes an unsigned POST. Headers are "Name: value".
func request(body string, headers ...string) preset.Request {
	r := preset.Request{Method: http.MethodPost, URL: parseURL(publicURL), Header: http.Header{}, Body: []byte(body), Now: now}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Add(name, value)
	}
	return r
}

func parseURL(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil {
		panic(err)
	}
	return u
}

func (s source) signed(body string, headers ...string) preset.Request {
	return s.sign(request(body, headers...))
}

func (s source) sign(r preset.Request) preset.Request {
	presettest.Sign(s.Name, s.key, r.URL.String(), r.Header, r.Body, r.Now)
	return r
}

func (s source) accept(t testing.TB, r preset.Request) preset.Result {
	t.Helper()
	result, refusal := s.Receive(r, s.settings)
	if refusal != nil {
		t.Fatalf("refused: %d %s: %s", refusal.Status, refusal.Kind, refusal.Message)
	}
	checkEvents(t, result.Events)
	return result
}

func (s source) event(t testing.TB, r preset.Request) inbound.Event {
	t.Helper()
	events := s.accept(t, r).Events
	if len(events) != 1 {
		t.Fatalf("got %d events, want 1", len(events))
	}
	return events[0]
}

func (s source) refuse(t testing.TB, r preset.Request, status int, kind, mention string) {
	t.Helper()
	result, refusal := s.Receive(r, s.settings)
	switch {
	case refusal == nil:
		t.Fatalf("accepted with %d events, want a %s refusal", len(result.Events), kind)
	case refusal.Status != status || refusal.Kind != kind || !strings.Contains(refusal.Message, mention):
		t.Errorf("got %d %s %q, want %d %s mentioning %q", refusal.Status, refusal.Kind, refusal.Message, status, kind, mention)
	case len(result.Events) > 0 || result.Reply != nil:
		t.Errorf("a refusal came with %+v", result)
	case strings.Contains(refusal.Message, secret) || strings.Contains(refusal.Message, otherSecret):
		t.Errorf("the message has a secret: %s", refusal.Message)
	}
}

// checkEvents holds every event in every test to the limits that the store relies on.
func checkEvents(t testing.TB, events []inbound.Event) {
	t.Helper()
	for _, e := range events {
		if e.ID == "" || len(e.ID) > 512 || !utf8.ValidString(e.ID) || strings.ContainsRune(e.ID, 0) {
			t.Errorf("the id %q cannot be stored", e.ID)
		}
		if e.Summary == "" || e.Summary != payload.Line(e.Summary, 300) || e.Type != payload.Line(e.Type, 120) {
			t.Errorf("the summary %q or the type %q is not one short line", e.Summary, e.Type)
		}
	}
}

func read(t testing.TB, body string) payload.Doc {
	t.Helper()
	doc, err := payload.Read([]byte(body), formType)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func (s source) references(eventType string, doc payload.Doc) []wording.Reference {
	return s.Wording.StoryFacts(eventType, redact.Doc(doc.Opened()), nil).References
}
