package redact_test

import (
	"fmt"
	"strings"
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

func TestSafeLine(t *testing.T) {
	for text, want := range map[string]string{
		"see <HTTPS://a.example/x?b=1&Token=hush> now": "see <HTTPS://a.example/x?(hidden) now",
		"https://a.example/#access_token=hush":         "https://a.example/#(hidden)",
		"https://a.example/?api%5Fkey=hush":            "https://a.example/?(hidden)",
		"postgres://app:hu@sh@db/main":                 "postgres://(hidden)@db/main",
		"https://hooks.slack.com/services/T1/B1/hush":  "https://hooks.slack.com/(hidden)",
		"run\u00a0with DB_PASSWORD=hush and retries=3": "run with DB_PASSWORD=(hidden) and retries=3",
		"Password: hush, or Bearer 0123456789abcdef":   "Password: (hidden) or Bearer (hidden)",
		"leaked (ghp_" + strings.Repeat("a", 20) + ")": "leaked ((hidden))",
		"\x1b[1;32mok\x1b[0m\x1b[2K a\x1bb \x1b[":      "ok a b [",
	} {
		if got := redact.SafeLine(text, 100); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"auth: fix the token refresh", "ssh://git@a.example/site.git", "https://a.example:8443/@shop?page=2#top", "Bearer tokens expire", "dG9rZW4gtoken==",
	} {
		if got := redact.SafeLine(text, 100); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestSecretsInsideValuesAreHiddenEverywhere(t *testing.T) {
	const body = `{"note":"open  https://a.example/?key=hush%d\n","response_url":"https://a.example/hush%[1]d"}`
	before, after := read(t, fmt.Sprintf(body, 1)), read(t, fmt.Sprintf(body, 2))
	indented, _ := redact.Show(payload.Body{Doc: before, Readable: true}, 1000)
	changes := redact.Diff(before, after, nil, 10)
	shown := fmt.Sprint(indented, changes, redact.HideSecrets(before.Get("note").Str))
	if strings.Contains(shown, "hush") || len(changes) != 2 || !strings.Contains(indented, `"open  https://a.example/?(hidden)\n"`) {
		t.Errorf("got %s", shown)
	}
}

func FuzzSafeLine(f *testing.F) {
	f.Add("a \x1b[1mhttps://u:p@a.example/?key=1\u00a0password=x\xff")
	f.Fuzz(func(t *testing.T, text string) {
		if line := redact.SafeLine(text, 40); line != payload.Line(line, 40) {
			t.Fatalf("%q is not one short line", line)
		}
		if hidden := redact.HideSecrets(text); hidden != text && !strings.Contains(hidden, redact.Hidden) {
			t.Fatalf("%q became %q", text, hidden)
		}
	})
}

func TestIsSecretKey(t *testing.T) {
	for want, keys := range map[bool]string{
		true:  "password PASSWORD token accessToken client_secret apiKey X-Api-Key API_KEY Authorization card[cvc] userPin private-key",
		false: "author key name shipping spin compass email event_id",
	} {
		for key := range strings.FieldsSeq(keys) {
			if redact.IsSecretKey(key) != want {
				t.Errorf("%s: want %v", key, want)
			}
		}
	}
}
