package preset_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/preset"
)

// eachExample runs a test on every example of every preset. send signs event n's attempt, and delivers it.
func eachExample(t *testing.T, test func(t *testing.T, s source, eventType string, send func(n, attempt int) preset.Request)) {
	for _, p := range preset.All() {
		if len(p.ExampleTypes()) == 0 {
			t.Errorf("%s has no file in examples/", p.Name)
		}
		for _, eventType := range p.ExampleTypes() {
			t.Run(p.Name+"/"+eventType, func(t *testing.T) {
				s := exampleSource(t, p)
				test(t, s, eventType, func(n, attempt int) preset.Request {
					r, _ := p.Example(preset.Example{Type: eventType, Number: n, Attempt: attempt, Now: now})
					r.Now = now.Add(time.Duration(attempt) * time.Hour)
					return s.signOwn(t, r)
				})
			})
		}
	}
}

func exampleSource(t *testing.T, p *preset.Preset) source {
	signing, verifying := p.ExampleSecrets(preset.Options{})
	equal(t, "CheckSecret", p.CheckSecret(verifying), nil)
	return source{p, preset.Settings{Secrets: []string{verifying}, Fetcher: newFetcher()}, signing}
}

// signOwn signs by the declaration, where sign uses code that shares nothing with it.
func (s source) signOwn(t testing.TB, r preset.Request) preset.Request {
	t.Helper()
	if s.CallsOut() {
		return s.signCertified(t, r)
	}
	signed, err := s.Sign(r, s.settings.Options, s.key)
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

func TestEveryDeclarationIsComplete(t *testing.T) {
	for _, p := range preset.All() {
		if p.Title == "" || p.About == "" || p.SecretLabel == "" || len(p.Setup) == 0 || p.Redelivery == "" || !slices.Contains(preset.Groups(), p.Group) {
			t.Errorf("%s lacks its title, group, description, secret's label, steps or advice", p.Name)
		}
	}
}

func TestEveryExampleHasItsTypeAndLine(t *testing.T) {
	eachExample(t, func(t *testing.T, s source, eventType string, send func(n, attempt int) preset.Request) {
		event := s.accept(t, send(1001, 1)).Events[0]
		// An event's own type may be followed by a note in brackets, which tells two examples apart.
		wantType, _, _ := strings.Cut(eventType, " (")
		equal(t, "type", event.Type, wantType)
		equal(t, "flag", event.Flag, "")
		file, err := os.ReadFile("examples/" + s.Name + ".http")
		equal(t, "reading the examples", err, nil)
		if _, rest, stated := strings.Cut(string(file), "### "+eventType+"\n# "); stated {
			line, _, _ := strings.Cut(rest, "\n")
			equal(t, "line", event.Summary, line)
		}
	})
}

func TestARetryMergesAndTwoEventsNeverDo(t *testing.T) {
	eachExample(t, func(t *testing.T, s source, _ string, send func(n, attempt int) preset.Request) {
		first, retry, other := s.accept(t, send(1001, 1)), s.accept(t, send(1001, 2)), s.accept(t, send(1002, 1))
		if first.Window == 0 {
			return // Nothing merges, which the sender's own test shows.
		}
		seen := map[string]bool{}
		for i, event := range first.Events {
			equal(t, "the retry's id", retry.Events[i].ID, event.ID)
			equal(t, "the retry's fingerprint", retry.Events[i].Fingerprint, event.Fingerprint)
			for _, id := range []string{event.ID, other.Events[i].ID} {
				equal(t, "already seen: "+id, seen[id], false)
				seen[id] = true
			}
		}
	})
}

func TestAForgedExampleIsRefused(t *testing.T) {
	eachExample(t, func(t *testing.T, s source, eventType string, _ func(n, attempt int) preset.Request) {
		unsigned, _ := s.Example(preset.Example{Type: eventType, Now: now})
		for _, r := range []preset.Request{unsigned, exampleSource(t, s.Preset).signOwn(t, unsigned)} {
			if _, refusal := s.Receive(r, s.settings); refusal == nil || refusal.Status != http.StatusUnauthorized {
				t.Errorf("got %+v, want a 401", refusal)
			}
		}
	})
}

func TestAStoredRequestIsSignedAfreshForAnotherURLAndSecret(t *testing.T) {
	eachExample(t, func(t *testing.T, s source, _ string, send func(n, attempt int) preset.Request) {
		sent := send(1001, 1)
		received := s.accept(t, sent)
		stored := preset.Request{Method: sent.Method, URL: parseURL("http://app.example.com:3000/hooks"), Header: received.Head.Header(), Body: sent.Body, Now: now.Add(48 * time.Hour)}
		stored.URL.RawQuery = received.Head.Query
		before, body := fmt.Sprint(stored.URL, stored.Header), bytes.Clone(stored.Body)

		if s.CallsOut() {
			equal(t, "CanSign", s.CanSign(s.settings.Options, s.settings.Secrets[0]), false)
			s.accept(t, stored) // It is passed on with its own signature.
			return
		}
		app := exampleSource(t, s.Preset)
		again := app.signOwn(t, stored)
		equal(t, "id", app.accept(t, again).Events[0].ID, received.Events[0].ID)
		equal(t, "the stored head", fmt.Sprint(stored.URL, stored.Header), before)
		equal(t, "the stored body", string(stored.Body), string(body))
		if _, refusal := s.Receive(again, s.settings); refusal == nil {
			t.Error("the first secret's proof is still there")
		}

		public := app.key != app.settings.Secrets[0]
		_, err := s.Sign(stored, app.settings.Options, app.settings.Secrets[0])
		equal(t, "ErrCannotSign", errors.Is(err, preset.ErrCannotSign), public)
		equal(t, "CanSign", s.CanSign(app.settings.Options, app.settings.Secrets[0]), !public)
	})
}
