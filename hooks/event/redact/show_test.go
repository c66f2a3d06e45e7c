package redact_test

import (
	"strings"
	"testing"

	"onceover/hooks/event/redact"
)

func TestShowKeepsNumbersAndHidesSecrets(t *testing.T) {
	doc := body(`{"n":1.50,"big":12345678901234567890,"a":["token","x"],"token":{"deep":"hush"},"password":null,"url":"https://a.example/?key=hush"}`)
	shown, cut := redact.Show(doc, 1000)
	const want = `{ "n": 1.50, "big": 12345678901234567890, "a": [ "token", "x" ], "token": "(hidden)", "password": null, "url": "https://a.example/?(hidden)" }`
	if got := strings.Join(strings.Fields(shown), " "); got != want || cut || !redact.HasSecret(doc) {
		t.Errorf("got %s", got)
	}
	if whole, _ := doc.Show(1000); strings.Count(whole, "hush") != 2 {
		t.Errorf("got %s", whole)
	}
	if redact.HasSecret(body(`{"a":["token"],"password":null,"token":""}`)) {
		t.Error("nothing there is a secret")
	}
}

func TestShowStopsAtItsLimit(t *testing.T) {
	for _, text := range []string{`[` + strings.Repeat(`"é",`, 100_000) + `1]`, `{"a":"` + strings.Repeat("é", 100_000) + `"}`} {
		if shown, cut := redact.Show(body(text), 101); !cut || len(shown) < 100 || len(shown) > 104 {
			t.Errorf("got %d bytes, cut %t", len(shown), cut)
		}
	}
}
