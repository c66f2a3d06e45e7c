package tests

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

const variableToken = "config-0123456789abcdef0123456789-5ecret"

func fileWith(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	noError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func sendAsGitHub(in *harness.Inbox, secret, delivery string) harness.Reply {
	const body = `{"action":"opened","issue":{"number":7,"title":"It broke"},"repository":{"full_name":"acme/shop"}}`
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return in.Send("/webhook/github", body, "Content-Type", "application/json", "X-GitHub-Event", "issues",
		"X-GitHub-Delivery", delivery, "X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
}

// configurationRows changes whenever anything that a file can set is written.
const configurationRows = `SELECT (SELECT group_concat(updated_at) FROM sources) || (SELECT group_concat(updated_at) FROM destinations)
	|| (SELECT updated FROM _params WHERE id = 'settings') || (SELECT set_at FROM digest)
	|| (SELECT coalesce(group_concat(name || value), '') FROM settings) || (SELECT count(*) FROM audit WHERE kind = 'change')`

const bornConfigured = `sources:
  - slug: github
    preset: github
    secret: ${GITHUB_SECRET}
    model_types: [issues.*]
destinations:
  - slug: app
    source: github
    url: ${APP_URL}
    secret: ${APP_SECRET}
wordings:
  - {source: github, type: star.*, template: "A star from {sender.login}"}
expectations:
  - {slug: closed, types: [issues.opened], then_types: [issues.closed], within_minutes: 600}
settings:
  model:
    name: ${MODEL}
    endpoint: ${MODEL_URL}
    key: ${MODEL_KEY}
    language: French
  retention:
    days: 90
  digest:
    at: "7:30"
  backups:
    keep: 5
`

func TestAnEmptyFolderTakesASignedWebhookAsItsFirstRequest(t *testing.T) {
	t.Parallel()
	app := forwardtest.New(t)
	model := summarytest.New()
	t.Cleanup(model.Close)
	path := fileWith(t, "onceover.yaml", bornConfigured)
	in := harness.StartIn(t, t.TempDir(), "ONCEOVER_CONFIG="+path, forwardtest.Allow,
		"GITHUB_SECRET_FILE="+fileWith(t, "secret", "config-hub-5ecret\n"), "APP_URL="+app.URL, "APP_SECRET="+forwardtest.Secret,
		"MODEL="+summarytest.Model, "MODEL_URL="+model.URL, "MODEL_KEY="+summarytest.Key, "ONCEOVER_MODEL_LANGUAGE=German")

	sendAsGitHub(in, "config-hub-5ecret", "first").Expect(http.StatusOK)
	sendAsGitHub(in, "config-another", "second").Expect(http.StatusUnauthorized)
	in.AwaitInt(1, forwardsDelivered)
	if got := app.Requests(); len(got) != 1 || !strings.Contains(got[0].Body, "It broke") {
		t.Fatalf("the app got %+v", got)
	}
	harness.Eventually(t, "the model is called", func() bool { return len(model.Requests()) > 0 })
	if call := model.Requests()[0]; call.Authorization != "Bearer "+summarytest.Key || !strings.Contains(call.Body, "German") {
		t.Errorf("the call lacks the file's key or the variable's language: %+v", call)
	}
	in.Await("ONCEOVER_MODEL_LANGUAGE on the server decides model.language")
	in.ExpectInt(8, `SELECT count(*) FROM audit WHERE via = 'file' AND who = ?`, path)

	admin := in.Admin()
	notice := "<code>" + path + "</code> sets this"
	for _, page := range []string{"/settings", "/digest", "/backups",
		"/sources/" + in.Text(`SELECT id FROM sources WHERE slug = 'github'`) + "/edit",
		"/destinations/" + in.Text(`SELECT id FROM destinations`),
		"/wordings/" + in.Text(`SELECT id FROM wordings WHERE type = 'star.*'`),
		"/expectations/" + in.Text(`SELECT id FROM expectations`) + "/edit",
	} {
		admin.Page(page, notice).Without("5ecret", summarytest.Key)
	}
	admin.Page("/sources/" + in.Text(`SELECT id FROM sources WHERE slug = 'default'`) + "/edit").Without(notice)
	admin.Page("/audit", "The file "+path)

	before := in.Text(configurationRows)
	admin.Submit("/settings/retention", "ONCEOVER_RETENTION_DAYS", "400")
	admin.Submit("/digest", "at", "09:00", "zone", "UTC")
	admin.Submit("/backups/schedule", "cron", "off")
	in.Stop()
	in.Env = append(in.Env, "GITHUB_SECRET_FILE=") // a saved secret stays
	in.Resume()
	if in.Text(configurationRows) != before {
		t.Error("a page changed what the file owns, or an unchanged file wrote something")
	}
	in.Await("variable=GITHUB_SECRET")
	sendAsGitHub(in, "", "unsigned").Expect(http.StatusUnauthorized)
	in.Stop()

	// Each mistake comes after changes that are fine.
	changed := strings.NewReplacer("days: 90", "days: 30", "preset: github", "preset: github\n    name: Hub").Replace(bornConfigured)
	for _, bad := range [][3]string{
		{"keep: 5", "keep: 0", "bad.yaml, line 27: settings: backups.keep"},
		{"destinations:", "  - {slug: shop, preset: generic, secret: '${SHOP_SECRET}'}\ndestinations:",
			"bad.yaml, line 7: source shop: the variable SHOP_SECRET is not set"},
	} {
		file := fileWith(t, "bad.yaml", strings.Replace(changed, bad[0], bad[1], 1))
		commandExpect(t, in.Env, []string{"serve", "--http", "127.0.0.1:0", "--dir", in.Dir, "--config", file}, 1, bad[2])
	}
	if in.Text(configurationRows) != before {
		t.Error("a bad file changed something")
	}
	noError(t, os.WriteFile(path, []byte(changed), 0o600))
	in.Resume()
	in.ExpectInt(1, `SELECT count(*) FROM audit WHERE via = 'file' AND detail = 'ONCEOVER_RETENTION_DAYS: 90 → 30'`)
	in.ExpectInt(10, `SELECT count(*) FROM audit WHERE via = 'file'`)
}

func TestTheAdminTokenLastsAsLongAsItsVariable(t *testing.T) {
	t.Parallel()
	// The file and the empty variables are as in the recipes for deploying, before anything is filled in.
	in := harness.Start(t, "ONCEOVER_ADMIN_TOKEN=", "ONCEOVER_WEBHOOK_TOKEN=", "ONCEOVER_PUBLIC_URL=", "ONCEOVER_MAX_BODY=",
		"ONCEOVER_CONFIG="+fileWith(t, "onceover.yaml", "sources:\n  # - slug: a\n\ndestinations:\nsettings:\n  mail:\n"),
		"ONCEOVER_ADMIN_TOKEN_FILE="+fileWith(t, "token", variableToken+"\r\n"))
	in.With(variableToken+"x", http.MethodGet, "/configuration", "").Expect(http.StatusUnauthorized)
	in.Stream(variableToken, "").Expect(http.StatusOK)
	in.With(variableToken, http.MethodPost, "/api/collections/_superusers/auth-refresh", "").Expect(http.StatusForbidden)
	file := fileWith(t, "more.yaml", "sources: [{slug: shop, preset: generic}]")
	env := []string{"ONCEOVER_TOKEN_FILE=" + fileWith(t, "token", variableToken+"\n")}
	commandExpect(t, env, []string{"apply", in.URL(), file}, 0, "Made 1 change.")
	in.ExpectInt(1, `SELECT count(*) FROM audit WHERE who = 'ONCEOVER_ADMIN_TOKEN' AND via = 'token' AND subject = 'shop'`)

	admin := in.Admin()
	admin.Page("/tokens", "ONCEOVER_ADMIN_TOKEN", "Set by this variable", "Last used").Without(variableToken, "/revoke")
	admin.Submit("/tokens", "name", "onceover_admin_token", "scope", "read").Expect(http.StatusBadRequest)
	in.Stop()
	noError(t, filepath.WalkDir(in.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content)+in.Output(), variableToken) {
			t.Errorf("the token is in %s, or in the log", path)
		}
		return err
	}))
	in.Env = append(in.Env, "ONCEOVER_ADMIN_TOKEN_FILE=")
	in.Resume()
	in.Stream(variableToken, "").Expect(http.StatusUnauthorized)
}

func TestABadSecretVariableIsNamed(t *testing.T) {
	t.Parallel()
	good := fileWith(t, "good", variableToken)
	for says, env := range map[string][]string{
		"ONCEOVER_ADMIN_TOKEN must be at least 32":     {"ONCEOVER_ADMIN_TOKEN=config-5ecret"},
		"ONCEOVER_ADMIN_TOKEN must differ":             {"ONCEOVER_ADMIN_TOKEN=" + variableToken, "ONCEOVER_WEBHOOK_TOKEN_FILE=" + good},
		"OPENAI_API_KEY and OPENAI_API_KEY_FILE are":   {"OPENAI_API_KEY=config-5ecret", "OPENAI_API_KEY_FILE=" + good},
		"AWS_SESSION_TOKEN_FILE names a file that can": {"AWS_SESSION_TOKEN=", "AWS_SESSION_TOKEN_FILE=config-5ecret"},
		"ONCEOVER_WEBHOOK_TOKEN_FILE names an empty":   {"ONCEOVER_WEBHOOK_TOKEN_FILE=" + fileWith(t, "empty", "\n")},
	} {
		if out, _ := commandExpect(t, env, []string{"serve", "--http", "127.0.0.1:0"}, 1, says); strings.Contains(out, "5ecret") {
			t.Errorf("a secret is printed: %s", out)
		}
	}
}

// Nothing calls these hosts: the inboxes get no event, and the test makes no backup and sends no message.
const allSettings = `destinations:
  - {slug: team, format: email, url: "mailto:team@example.com", paused: true, secret: "${DESTINATION_TEAM_SECRET}"}
settings:
  model:
    name: small
    endpoint: http://127.0.0.1:27001/v1
    key: ${SETTINGS_MODEL_KEY}
    calls_per_day: 0
    business: We sell $${things}
  retention:
    days: 90
  alerts:
    url: ${SETTINGS_ALERTS_URL}
    format: discord
  digest:
    destination: team
    zone: America/New York
  backups:
    schedule: off
    s3:
      endpoint: http://127.0.0.1:27002
      bucket: backups
      region: auto
      access_key: ${SETTINGS_BACKUPS_S3_ACCESS_KEY}
      secret: ${SETTINGS_BACKUPS_S3_SECRET}
      path_style: yes
  mail:
    host: 127.0.0.1
    port: 27003
    username: inbox
    password: ${SETTINGS_MAIL_PASSWORD}
    sender_address: inbox@example.com
  trusted_proxy:
    headers: X-Forwarded-For, X-Real-IP
`

func TestSettingsAreExportedAndAppliedWholly(t *testing.T) {
	t.Parallel()
	staging, production := newConfigurer(t), newConfigurer(t)
	secrets := []string{"SETTINGS_MODEL_KEY=config-key-5ecret", "SETTINGS_ALERTS_URL=http://127.0.0.1:27004/5ecret",
		"SETTINGS_BACKUPS_S3_ACCESS_KEY=config-id-5ecret", "SETTINGS_BACKUPS_S3_SECRET=config-s3-5ecret",
		"SETTINGS_MAIL_PASSWORD=config-mail-5ecret", "DESTINATION_TEAM_SECRET=config-team-5ecret"}
	check := []string{"--dry-run", "--exit-code"}
	staging.apply(allSettings, append(check, secrets...), 1, "~ update settings mail", "days: (none) -> 90", "lose their bodies", "8 changes to make")
	staging.ExpectInt(0, `SELECT count(*) FROM settings`)
	staging.apply(allSettings, secrets, 0, "Made 8 changes.")
	staging.apply(allSettings, append(check, secrets...), 0, "No changes.")
	staging.With(staging.token, http.MethodGet, "/api/settings", "").Expect(http.StatusOK,
		`"port":27003`, `"headers":["X-Forwarded-For","X-Real-IP"]`, `"cron":""`, `"forcePathStyle":true`)
	staging.ExpectInt(1, `SELECT count(*) FROM digest JOIN destinations d ON d.id = destination WHERE zone = 'America/New_York'`)

	file := staging.export()
	if strings.Contains(file, "5ecret") {
		t.Fatalf("got\n%s", file)
	}
	production.apply(file, secrets, 0, "Made 8 changes.")
	if got := production.export(); got != file {
		t.Errorf("staging has\n%s\nand production\n%s", file, got)
	}
	production.ExpectInt(1, `SELECT count(*) FROM _params WHERE instr(value, 'config-mail-5ecret') AND instr(value, 'config-s3-5ecret')`)

	before := staging.Text(configurationRows)
	staging.apply(file, nil, 0, "No changes.", "the saved values stay")
	staging.apply("sources: []\nwordings: []", []string{"--prune"}, 0, "No changes.")
	shorter := strings.Replace(allSettings, "days: 90", "days: 30", 1)
	for _, bad := range [][3]string{
		{"days: 30", "days: 99999", "11,settings: retention.days must be from 1"},
		{"calls_per_day: 0", "timeout: soon", "8,model.timeout is not a valid duration"},
		{":27001", ":27005", "7,model.key must be given again"},
		{"host: 127.0.0.1", "host: localhost", "31,mail.password must be given again"},
		{"format: discord", "format: email", "14,alerts.format must be email if alerts.url begins"},
		{"destination: team", "destination: tema", "16,there is no destination"},
		{"New York", "Gotham", "17,digest.zone: That time zone"},
		{"schedule: off", "schedule: daily", "19,backups.schedule must be off, or"},
		{"bucket: backups", "bucket:", "22,backups.s3.bucket: cannot be blank"},
		{"bucket: backups", "buckit: a", "22,is not part of settings.backups.s3"},
		{"inbox@example.com", "inbox", "32,mail.sender_address: must be a valid"},
	} {
		line, says, _ := strings.Cut(bad[2], ",")
		request := fmt.Sprintf(`{"yaml":%q}`, strings.Replace(shorter, bad[0], bad[1], 1))
		staging.With(staging.token, http.MethodPost, "/configuration", request).
			Expect(http.StatusUnprocessableEntity, `"line":`+line+",", says)
	}
	limited := staging
	limited.token = staging.NewToken("limited", "admin", "--source", "default")
	limited.apply("settings: {retention: {days: 1}}", nil, 1, "limited to some sources")
	if got := limited.export(); strings.Contains(got, "settings:") {
		t.Errorf("a limited token got\n%s", got)
	}
	if staging.Text(configurationRows) != before || staging.export() != file {
		t.Error("a file that was refused, or that has no settings, changed some")
	}

	staging.apply("settings: {mail: {}, backups: {}, alerts: {}, trusted_proxy: {}, digest: {}}", nil, 0, "Made 5 changes.")
	staging.ExpectInt(0, `SELECT count(*) FROM _params WHERE instr(value, '5ecret')`)
	if _, got, _ := strings.Cut(staging.export(), "  retention:"); got != "\n    days: 90\n" {
		t.Errorf("after retention, the export still has %q", got)
	}
}
