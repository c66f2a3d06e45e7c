package tests

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"onceover/tests/harness"
)

// configurer runs export and apply against one inbox.
type configurer struct {
	t *testing.T
	*harness.Inbox
	token string
}

func newConfigurer(t *testing.T, env ...string) configurer {
	in := harness.Start(t, env...)
	return configurer{t, in, in.NewToken("deploy", "admin")}
}

func (c configurer) export() string {
	c.t.Helper()
	text, _ := commandExpect(c.t, []string{"ONCEOVER_TOKEN=" + c.token}, []string{"export", c.URL()}, 0)
	return text
}

// apply takes flags and variables together in with.
func (c configurer) apply(text string, with []string, code int, prints ...string) string {
	c.t.Helper()
	path := filepath.Join(c.t.TempDir(), "onceover.yaml")
	noError(c.t, os.WriteFile(path, []byte(text), 0o600))
	args, env := []string{"apply", c.URL(), path, "--token", c.token}, []string(nil)
	for _, word := range with {
		if strings.HasPrefix(word, "--") {
			args = append(args, word)
		} else {
			env = append(env, word)
		}
	}
	out, _ := commandExpect(c.t, env, args, code, prints...)
	if strings.Contains(out, "5ecret") {
		c.t.Errorf("a secret is printed:\n%s", out)
	}
	return out
}

// rows changes whenever a record is saved.
func (c configurer) rows() string {
	return c.Text(`SELECT group_concat(id || updated_at) FROM (SELECT id, updated_at FROM sources UNION SELECT id, updated_at FROM destinations
		UNION SELECT id, updated_at FROM wordings UNION SELECT id, updated_at FROM expectations)`)
}

func TestAnExportHasNoSecretAndSetsUpAnotherInbox(t *testing.T) {
	t.Parallel()
	staging, production := newConfigurer(t, "ONCEOVER_WEBHOOK_TOKEN=tok-5ecret"), newConfigurer(t)
	shop := staging.Create("sources", `{"slug":"shop","name":"Café ${x}: 0123","preset":"custom","secret":"shop-5ecret","previous_secret":"old-5ecret",
		"quiet_minutes":90,"options":{"check":"hmac","header":"X-Sig","dedupe":"off","answer_status":202,"id_paths":["id","0"]}}`)
	staging.Create("sources", `{"slug":"meta","preset":"meta","secret":"meta-5ecret","options":{"verify_token":"verify-5ecret"}}`)
	staging.Create("destinations", `{"slug":"app","url":"https://app.example.com/hooks","source":"`+shop+`","types":["order.*","!order.draft"],"paused":true,
		"secret":"app-5ecret","headers":{"X-Api-Key":"key-5ecret"},"when":".payload.total > 100\nand (.test | not)","body":"{routing_key: \"pd-5ecret-1\"}"}`)
	staging.Create("destinations", `{"name":"Team chat","format":"slack","url":"https://chat.example.com/services/url-5ecret","secret":"chat-5ecret","paused":true}`)
	staging.Create("wordings", `{"source":"`+shop+`","type":"order.*","template":"Order #{id} paid: ${total}"}`)
	staging.Create("wordings", `{"source":"`+shop+`","type":"cart.*","template":"Not reviewed {id}","state":"proposed"}`)
	staging.Create("expectations", `{"types":["order.created"],"then_source":"`+shop+`","then_types":["order.paid"],"within_minutes":60,"alert":true}`)

	file, before := staging.export(), staging.rows()
	if strings.Contains(file, "5ecret") || strings.Contains(file, shop) || strings.Contains(file, "Not reviewed") || !strings.Contains(file, "url: https://app.example.com/hooks") {
		t.Fatalf("got\n%s", file)
	}
	staging.apply(file, []string{"--prune"}, 0, "No changes.", "the saved values stay")
	if staging.rows() != before {
		t.Error("an inbox's own export changed it")
	}

	production.apply(file, nil, 1, "source shop: the variable SOURCE_SHOP_SECRET is not set")
	variables := []string{"SOURCE_SHOP_SECRET=0123-5ecret\n", "SOURCE_META_SECRET=meta-5ecret", "SOURCE_META_OPTIONS_VERIFY_TOKEN=verify-5ecret",
		"DESTINATION_APP_SECRET=app-5ecret", "DESTINATION_APP_HEADERS_X_API_KEY=a: #5ecret", `DESTINATION_APP_BODY={routing_key: "pd-5ecret-2"}`,
		"DESTINATION_TEAM_CHAT_URL=https://chat.example.com/5ecret", "DESTINATION_TEAM_CHAT_SECRET=chat-5ecret"}
	before = production.rows()
	production.apply(file, append(variables, "--dry-run"), 0, "+ create source shop", "quiet_minutes: 90", "then_source: shop", `then_types: ["order.paid"]`, "6 changes to make")
	production.Send("/webhook/shop", "{}").Expect(http.StatusNotFound)
	if production.rows() != before {
		t.Error("a dry run changed something")
	}
	windows, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(file, "\n", "\r\n"))
	noError(t, err)
	production.apply(windows, variables, 0, "Made 6 changes.")
	production.Send("/webhook/shop", "{}").Expect(http.StatusUnauthorized)
	if got := production.export(); got != file {
		t.Errorf("staging has\n%s\nand production\n%s", file, got)
	}
	if got := production.Text(`SELECT s.secret || ' ' || (headers ->> 'X-Api-Key') FROM sources s JOIN destinations d ON d.source = s.id`); got != "0123-5ecret a: #5ecret" {
		t.Errorf("got the secrets %q", got)
	}
	before = production.rows()
	production.apply(file, variables, 0, "No changes.")
	if production.rows() != before {
		t.Error("applying twice changed something")
	}
	production.apply(strings.Replace(file, "within_minutes: 60", "within_minutes: 90", 1), []string{"--dry-run"}, 0, "within_minutes: 60 -> 90", "1 change to make")
	production.apply(file, []string{"SOURCE_SHOP_SECRET="}, 1, "SOURCE_SHOP_SECRET is empty")
	production.apply(file, []string{"SOURCE_SHOP_SECRET=new-5ecret"}, 0, "~ update source shop\n    secret: (hidden) -> ${SOURCE_SHOP_SECRET}\n", "Made 1 change.")
}

func TestApplyKeepsIDsAndSecretsAndDeletesOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	c := newConfigurer(t)
	const file = `Sources:
  - slug: Shop
    preset: " Generic"
    Max-Per-Minute: 600
  - {slug: unused, preset: meta, secret: "${META}", options: {secret_keys: "pin, iban"}}
  - {slug: old, preset: generic}
destinations:
  - slug: app
    url: https://${HOST}/hooks
    source: shop
    types: order.paid, order.refunded
    paused: yes
    start_at: 2026-01-01
wordings:
  - {source: shop, type: order.paid, template: "Order {order} is paid"}
`
	variables := []string{"META=meta-5ecret", "HOST=staging.example.com"}
	c.apply(file, variables, 0, "Made 5 changes.")
	c.Send("/webhook/shop", `{"event_id":"1","type":"order.paid","order":7}`).Expect(http.StatusOK)
	c.Send("/webhook/old", `{"event_id":"2"}`).Expect(http.StatusOK)
	c.AwaitInt(1, `SELECT count(*) FROM events WHERE summary = 'Order 7 is paid'`)
	// A forward's id is made of these.
	const identity = `SELECT d.id || d.secret || s.id FROM destinations d JOIN sources s ON s.id = d.source`
	ids, before := c.Text(identity), c.rows()
	c.apply(file, variables, 0, "No changes.")
	if c.rows() != before {
		t.Error("a file that needs tidying changed something the second time")
	}

	// What is left out goes back to its default, but for a secret and a pause.
	edited := strings.NewReplacer("    Max-Per-Minute: 600\n", "", `, secret: "${META}"`, "", "    paused: yes\n", "").Replace(file)
	c.apply(edited, []string{"HOST=app.example.com"}, 0, "max_per_minute: 600 -> (none)", "url: https://staging.example.com/hooks -> ", "is paused, and stays so", "Made 2 changes.")
	c.ExpectInt(1, `SELECT count(*) FROM sources WHERE secret = 'meta-5ecret'`)
	if c.Text(identity) != ids {
		t.Error("the destination was made anew")
	}

	before = c.rows()
	for _, bad := range [][3]string{
		{"Max-Per-Minute: 600", "max_per_minute: 1,000", "line 4: source Shop: max_per_minute must be a whole number"},
		{"Max-Per-Minute: 600", "max_per_min: 1", `line 4: source Shop: "max_per_min" is not a field`},
		{"Max-Per-Minute: 600", "secret:", "line 4: source Shop: secret has no value"},
		{"Max-Per-Minute: 600", "secret: $SHOP", "line 4: source Shop: write the variable with braces"},
		{"Max-Per-Minute: 600", "options:\n      shop_id: 1", `line 5: source Shop: "shop_id" is not one of the options`},
		{"slug: old", "slug: SHOP", "line 6: source SHOP: it is there twice, first at line 2"},
		{"${HOST}", "${HOST:-localhost}", "line 9: destination app: write a variable as ${NAME}"},
		{"source: shop\n", "source: shpo\n", `line 10: destination app: there is no source "shpo"`},
		{"paused: yes", "paused: maybe", "line 12: destination app: paused must be true or false"},
		{"paused: yes", "when: .a ==", "line 12: destination app: when: The filter is not valid jq"},
		{"{order} is", "{order is", "line 15: wording shop order.paid: template"},
	} {
		c.apply(strings.Replace(file, bad[0], bad[1], 1), append(variables, "--prune"), 1, "nothing was changed", bad[2])
	}
	const less = "sources:\n  - {slug: shop, preset: generic}\nwordings: []\n"
	c.apply(less, nil, 0, "kept unless you give --prune: wording shop order.paid, source old, source unused.")
	c.apply(less, []string{"--prune", "--dry-run"}, 0, "3 changes to make")
	if c.rows() != before {
		t.Fatal("a bad file, a dry run or a missing entry changed something")
	}
	c.apply(less, []string{"--prune"}, 0, "- delete wording shop order.paid", "- archive source old", "- delete source unused")
	c.apply(less, []string{"--prune"}, 0, "No changes.")
	if got := c.Text(`SELECT group_concat(slug || archived, ' ' ORDER BY slug) FROM sources`); got != "default0 old1 shop0" || c.Text(identity) != ids {
		t.Errorf("got the sources %s", got)
	}

	c.With(c.token, http.MethodPost, "/configuration", fmt.Sprintf(`{"yaml":%q,"dryrun":true}`, file)).Expect(http.StatusBadRequest, "dryrun")
	c.token = c.NewToken("reader", "read")
	c.apply(less, nil, 1, "--scope admin")
}
