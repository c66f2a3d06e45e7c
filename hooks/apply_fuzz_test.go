package hooks

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/insight/digest"
	"onceover/hooks/operate/manifest"
	"onceover/hooks/operate/settings"
	"onceover/hooks/store/storetest"
)

// configured is an empty inbox with its rules for records, and no server.
type configured struct{ manifest.Inbox }

func newConfigured(t testing.TB) configured {
	db := storetest.New(t)
	saved, err := settings.Load(db.Store, map[string]string{})
	db.Must(err)
	saved.Apply = func(settings.Values) error { return nil }
	in := inbox{host: &host{}, app: db.App, store: db.Store, settings: saved, digests: &digest.Service{Store: db.Store, Wake: func() {}}}
	in.addRecordRules()
	return configured{in.configuration()}
}

func (c configured) apply(t *testing.T, text string, dryRun bool) gjson.Result {
	outcome, err := c.Apply(t.Context(), manifest.Request{YAML: text, DryRun: dryRun, Variables: map[string]string{
		"SOURCE_STRIPE_SECRET": "whsec_5ecret", "DESTINATION_APP_SECRET": "app-5ecret", "APP_HOST": "app.example.com"}})
	if err != nil {
		t.Fatalf("an error that names no line: %v", err)
	}
	encoded, _ := json.Marshal(outcome)
	return gjson.ParseBytes(encoded)
}

func (c configured) export(t *testing.T) string {
	document, err := c.Export(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return document.YAML
}

// FuzzApply holds that any file is either refused at a line, or applied so that
// neither it nor the inbox's export changes anything more.
func FuzzApply(f *testing.F) {
	manual, err := os.ReadFile("../docs/reference/yaml.md")
	if err != nil {
		f.Fatal(err)
	}
	_, example, _ := strings.Cut(string(manual), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	f.Add(example)
	f.Add("sources: [{slug: a, preset: custom, name: A, options: {id_paths: [id], dedupe: 10m, secret_keys: pin}, problem_types: a.*, archived: no}]")
	f.Add("destinations: [{slug: a, url: 'https://a.example.com/x?y', headers: {X-Key: k}, when: .test, body: '{a: 1}', in_order: yes, start_at: 2026-01-01}]")
	f.Add("wordings: [{source: default, type: A.*, template: '{a} b', new_only: 1}]\nexpectations: [{slug: e, types: a, then_types: b, within_minutes: 5}]")
	f.Add("settings: {model: {name: a, key: '', timeout: 2m}, retention: {days: 07}, alerts: {url: 'mailto:a@example.com'}, digest: {addresses: a@example.com b@example.com, at: '7:05'}}")
	f.Add("settings: {backups: {schedule: '@Daily', keep: 9}, mail: {host: localhost, password: p, auth_method: login, tls: on}, trusted_proxy: {headers: [A, 'B,C']}}")
	untouched := newConfigured(f)

	f.Fuzz(func(t *testing.T, text string) {
		before := untouched.export(t)
		rehearsed := untouched.apply(t, text, true)
		if untouched.export(t) != before {
			t.Fatal("a dry run changed something")
		}
		if problem := rehearsed.Get("problems.0"); problem.Exists() {
			if text == example || problem.Get("line").Int() < 1 || problem.Get("message").Str == "" {
				t.Fatalf("got the problem %s", problem)
			}
			return
		}
		if !rehearsed.Get("changes").Exists() {
			return
		}
		c := newConfigured(t)
		if made := c.apply(t, text, false); made.Get("changes").Raw != rehearsed.Get("changes").Raw {
			t.Fatalf("the dry run gave %s, and applying %s", rehearsed, made)
		}
		for _, again := range []string{text, c.export(t)} {
			if result := c.apply(t, again, false); result.Get("changes").Exists() || result.Get("problems").Exists() {
				t.Fatalf("got %s from\n%s", result, again)
			}
		}
	})
}
