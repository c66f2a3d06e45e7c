package preset_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
)

// The seeds are signed with another secret, so no variation of them may pass.
func FuzzSignatureHeaders(f *testing.F) {
	var sources []source
	var requests []preset.Request
	for i, p := range firstPresets() {
		r := sourceWith(f, p.Name, "whsec_Zm9yZ2Vy").sign(examples[p.Name].request("1", "0"))
		sources, requests = append(sources, newSource(f, p.Name)), append(requests, r)
		for name := range r.Header {
			f.Add(uint8(i), name, r.Header.Get(name))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, name, value string) {
		i := int(which) % len(sources)
		r := requests[i]
		r.Header = r.Header.Clone()
		r.Header.Set(name, value)
		_, refusal := sources[i].Receive(r, sources[i].settings)
		if !strings.Contains(value, secret) && (refusal == nil || refusal.Status != http.StatusUnauthorized || len(refusal.Message) > 400) {
			t.Fatalf("%s: got %v", sources[i].Name, refusal)
		}
	})
}

func FuzzVerifiedBodies(f *testing.F) {
	var sources []source
	for i, p := range firstPresets() {
		sources = append(sources, newSource(f, p.Name))
		r := examples[p.Name].request("1", "0")
		f.Add(uint8(i), string(r.Body), examples[p.Name].kind)
	}
	f.Fuzz(func(t *testing.T, which uint8, body, kind string) {
		s := sources[int(which)%len(sources)]
		r := request(body, "Content-Type: "+formType)
		for _, name := range []string{"X-GitHub-Event", "X-Shopify-Topic", "X-Event-Key", "X-WC-Webhook-Topic", "X-Request-UUID"} {
			r.Header.Set(name, kind)
		}
		if s.Name == "twilio" {
			r.URL = parseURL(fmt.Sprintf("%s?bodySHA256=%x", publicURL, sha256.Sum256(r.Body)))
		}
		result, refusal := s.Receive(s.sign(r), s.settings)
		if refusal != nil && s.Name != "generic" && refusal.Kind != preset.KindLimit {
			t.Fatalf("%s threw away an authentic request: %v", s.Name, refusal)
		}
		checkEvents(t, result.Events)
		for _, event := range result.Events {
			doc, _ := payload.Read(event.Body, formType)
			key, rest := s.Facts(doc)
			if references := s.references(event.Type, doc); len(key) > 8 || len(rest) > 200 || len(references) > 60 {
				t.Fatalf("got %d, %d and %d", len(key), len(rest), len(references))
			}
			for _, report := range s.Reports(event.Type, doc, s.StoryFacts(event.Type, doc, nil)) {
				if units, _ := report.Money.Units(); report.State == "" || len(report.Money.String()) > 80 {
					t.Fatalf("it reports %d as %+v", units, report)
				}
			}
		}
	})
}

// The standard library is the second opinion on what a string's exact text is.
func FuzzGenericID(f *testing.F) {
	f.Add(`"a\u00e9\ud83d\ude00\n"`)
	f.Add(`"\ud800\u0041"`)
	s := newSource(f, "generic")
	f.Fuzz(func(t *testing.T, literal string) {
		var want string
		if json.Unmarshal([]byte(literal), &want) != nil {
			return
		}
		result, refusal := s.Receive(s.signed(`{"event_id":`+literal+`}`), s.settings)
		usable := strings.TrimSpace(want) != "" && len(want) <= 512 && !strings.ContainsAny(want, "\x00\ufffd")
		if usable != (refusal == nil) || usable && result.Events[0].ID != want {
			t.Fatalf("got %+v, %v; want %q", result, refusal, want)
		}
	})
}

// Any signed text is refused with a reason, or verifies what was signed with it and nothing signed with another secret.
func FuzzSignedText(f *testing.F) {
	for _, text := range []string{"{body}", "v0:{method}{url}{path}:{header:X-Id}:{query:a}{field:a.0}", "{form}{form:a}", "{{body}", "{field:}", "}{"} {
		f.Add(text, `{"a":[1]}`)
	}
	f.Fuzz(func(t *testing.T, text, body string) {
		s := newSource(t, "custom")
		s.settings.Options = preset.Options{Check: "hmac", Header: "X-Sig", SignedText: text}
		if s.CheckOptions(s.settings.Options) != nil {
			return
		}
		for key, authentic := range map[string]bool{s.key: true, "another secret": false} {
			signed, err := s.Sign(request(body, "X-Id: 7"), s.settings.Options, key)
			if err != nil {
				t.Fatal(err)
			}
			if _, refusal := s.Receive(signed, s.settings); authentic == (refusal != nil && refusal.Status == http.StatusUnauthorized) {
				t.Fatalf("signed with %q: got %v", key, refusal)
			}
		}
	})
}
