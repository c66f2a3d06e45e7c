package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/preset/presettest"
	"onceover/tests/harness"
)

// dashboardForm is a record or collection as the dashboard holds it: read whole, and sent back whole.
type dashboardForm struct {
	in     *harness.Inbox
	path   string
	fields map[string]any
}

func dashboardOpen(t *testing.T, in *harness.Inbox, path string) dashboardForm {
	t.Helper()
	form := dashboardForm{in: in, path: path}
	if err := json.Unmarshal([]byte(in.API(http.MethodGet, path, "").Expect(http.StatusOK).Body), &form.fields); err != nil {
		t.Fatal(err)
	}
	return form
}

// with returns the form as JSON, with fields changed as name, value pairs.
func (f dashboardForm) with(changes ...any) string {
	fields := maps.Clone(f.fields)
	for i := 0; i < len(changes); i += 2 {
		fields[changes[i].(string)] = changes[i+1]
	}
	body, _ := json.Marshal(fields) // it was JSON
	return string(body)
}

func (f dashboardForm) save(changes ...any) harness.Reply {
	return f.in.API(http.MethodPatch, f.path, f.with(changes...))
}

func dashboardEvent(in *harness.Inbox, eventID string) string {
	return "/collections/events/records/" + in.RecordID(eventID)
}

func TestTheDashboardEditsOnlyWhatIsSafe(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	const body = `{"event_id":"a","text":"first words","occurred_at":"2026-01-02T03:04:05.678Z"}`
	in.Post(body)
	in.API(http.MethodPost, "/collections/events/records", `{"event_id":"b"}`).Expect(http.StatusBadRequest, "/webhook")

	form := dashboardOpen(t, in, dashboardEvent(in, "a"))
	for field, value := range map[string]any{"event_id": "b", "duplicate_count": 7, "removed": "erased", "summary": " \n", "summary_state": "odd"} {
		form.save(field, value).Expect(http.StatusBadRequest, `"`+field+`"`)
	}
	form.save("summary", " better\r\nwords ", "type", "note", "seq", 1).Expect(http.StatusOK)
	in.ExpectInt(1, `SELECT count(*) FROM events WHERE summary = 'better words' AND summary_by = 'admin' AND summary_state = 'done' AND type = 'note'`)
	in.AwaitInt(1, `SELECT count(*) FROM search WHERE search MATCH 'better'`)

	stale := dashboardOpen(t, in, form.path)
	in.Post(body).Exactly(answerDuplicate)
	stale.save("type", "late").Expect(http.StatusBadRequest, "reload")
	dashboardOpen(t, in, form.path).save("summary_state", "failed").Expect(http.StatusOK)
	in.ExpectInt(1, `SELECT duplicate_count FROM events WHERE typeof(seq) = 'integer'`)
	in.ExpectConsistent()
}

func TestDeletingEventsInTheDashboardForgetsTheirIDs(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	const batch = `[{"event_id":"a","n":1},{"event_id":"a","n":2},{"event_id":"b"},{"event_id":"b"}]`
	in.Post(batch)
	in.AwaitIndex()
	in.API(http.MethodDelete, dashboardEvent(in, "a"), "").Expect(http.StatusNoContent)
	in.ExpectConsistent()
	in.ExpectInt(1, `SELECT sum(duplicates) FROM hourly_totals`)
	in.Post(`{"event_id":"a"}`).Exactly(answerNew)
	in.Post(`{"event_id":"b"}`).Exactly(answerDuplicate)

	in.API(http.MethodDelete, "/collections/events/truncate", "").Expect(http.StatusNoContent)
	in.ExpectConsistent()
	in.Post(batch).Exactly(`{"ok":true,"accepted":2,"duplicates":2}`)
}

func dashboardSendShopify(in *harness.Inbox, slug, secret, id string) harness.Reply {
	const body = `{"id":1}`
	header := http.Header{}
	presettest.Sign("shopify", secret, "", header, []byte(body), time.Now())
	return in.Send("/webhook/"+slug, body, "X-Shopify-Hmac-Sha256", header.Get("X-Shopify-Hmac-Sha256"),
		"X-Shopify-Topic", "orders/create", "X-Shopify-Event-Id", id, "X-Shopify-Webhook-Id", id)
}

func TestASourceFromTheDashboardWorksAtOnceAndIsKeptOnceUsed(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	const secret = "shop-5ecret"
	path := "/collections/sources/records/" + in.Create("sources", `{"slug":" Shop ","preset":"Shopify","secret":"`+secret+`\r\n"}`)
	dashboardSendShopify(in, "shop", "another", "1").Expect(http.StatusUnauthorized)
	dashboardSendShopify(in, "shop", secret, "1").Exactly(answerNew)
	in.API(http.MethodGet, "/collections/events/records?expand=source", "").Expect(http.StatusOK, `"shop"`).Without(secret)

	// The form never holds the secret, and saving it keeps the secret.
	form := dashboardOpen(t, in, path)
	form.save("slug", "store", "options", "").Expect(http.StatusOK).Without(secret)
	dashboardSendShopify(in, "shop", secret, "1").Expect(http.StatusNotFound)
	dashboardSendShopify(in, "store", secret, "1").Exactly(answerDuplicate)
	in.API(http.MethodPost, "/collections/sources/records", form.with("id", "", "slug", "copy", "preset", "generic")).Expect(http.StatusBadRequest, "Paste the secret")

	form.save("preset", "github").Expect(http.StatusBadRequest, "Add a new source")
	in.API(http.MethodDelete, path, "").Expect(http.StatusBadRequest, "can only be archived")
	form.save("archived", true).Expect(http.StatusOK)
	dashboardSendShopify(in, "shop", secret, "2").Expect(http.StatusNotFound, "archived")
	form.save("archived", false).Expect(http.StatusOK)
	dashboardSendShopify(in, "shop", secret, "2").Exactly(answerNew)

	in.API(http.MethodDelete, "/collections/events/truncate", "").Expect(http.StatusNoContent)
	in.API(http.MethodDelete, path, "").Expect(http.StatusNoContent)
	dashboardSendShopify(in, "shop", secret, "3").Expect(http.StatusNotFound)
	in.ExpectInt(0, `SELECT count(*) FROM source_totals WHERE source NOT IN (SELECT id FROM sources UNION SELECT '')`)
	in.ExpectConsistent()
}

func TestASourceThatCouldNotWorkIsRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	for _, c := range []struct{ body, field, reason string }{
		{`{"preset":"generic"}`, "slug", "letters, digits"},
		{`{"slug":"my shop","preset":"generic"}`, "slug", "letters, digits"},
		{`{"slug":"` + strings.Repeat("a", 65) + `","preset":"generic"}`, "slug", "64"},
		{`{"slug":"DEFAULT","preset":"generic"}`, "slug", "already uses"},
		{`{"slug":"a","preset":"strpie"}`, "preset", "stripe"},
		{`{"slug":"a","preset":"github","secret":"two\nlines"}`, "secret", "line break"},
		{`{"slug":"a","preset":"custom","options":{"id_path":"id"}}`, "options", "id_path"},
		{`{"slug":"a","preset":"custom","options":{"check":"md5"}}`, "options", "hmac"},
	} {
		reply := in.API(http.MethodPost, "/collections/sources/records", c.body).Expect(http.StatusBadRequest)
		if message := gjson.Get(reply.Body, "data."+c.field+".message").String(); !strings.Contains(message, c.reason) {
			t.Errorf("%s: got %s", c.body, reply.Body)
		}
	}

	first := dashboardOpen(t, in, "/collections/sources/records/"+in.Text(`SELECT id FROM sources`))
	first.save("slug", "other").Expect(http.StatusBadRequest, "must stay named default")
	first.save("preset", "github").Expect(http.StatusBadRequest, "always uses generic")
	in.API(http.MethodDelete, first.path, "").Expect(http.StatusBadRequest, "cannot be deleted")
	in.API(http.MethodDelete, "/collections/sources/truncate", "").Expect(http.StatusBadRequest)
	in.Post(`{"event_id":"a"}`).Exactly(answerNew)
}

func TestTheDashboardCannotBreakTheSchema(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"a"}`)
	for _, name := range []string{"events", "sources", "users"} {
		in.API(http.MethodDelete, "/collections/"+name, "").Expect(http.StatusBadRequest, "is needed")
		dashboardOpen(t, in, "/collections/"+name).save("name", "renamed").Expect(http.StatusBadRequest, "under this name")
	}

	events := dashboardOpen(t, in, "/collections/events")
	indexes, fields := slices.Clip(events.fields["indexes"].([]any)), slices.Clip(events.fields["fields"].([]any))
	withField := func(name, key string, value any) (changed []any) {
		for _, field := range fields {
			field := maps.Clone(field.(map[string]any))
			if field["name"] == name {
				field[key] = value
			}
			changed = append(changed, field)
		}
		return changed
	}
	events.save("indexes", indexes[1:]).Expect(http.StatusBadRequest, "events_event_id")
	events.save("indexes", append(indexes, "CREATE UNIQUE INDEX idx_one ON events (type)")).Expect(http.StatusBadRequest, "unique index")
	events.save("fields", fields[:len(fields)-1]).Expect(http.StatusBadRequest)
	events.save("fields", withField("summary", "name", "line")).Expect(http.StatusBadRequest)
	events.save("fields", withField("source", "maxSelect", 5)).Expect(http.StatusBadRequest, "the field source")
	events.save("fields", withField("summary_state", "maxSelect", 2)).Expect(http.StatusBadRequest, "the field summary_state")

	in.API(http.MethodPut, "/collections/import", `{"collections":[{"id":"`+events.fields["id"].(string)+`","name":"events","indexes":[]}]}`).
		Expect(http.StatusBadRequest, "events_event_id")

	// An admin's own field and index may come and go.
	for i, changes := range [][]any{
		{"fields", append(fields, map[string]any{"name": "note", "type": "text"}), "indexes", append(indexes, "CREATE INDEX idx_note ON events (note)")},
		{},
	} {
		events.save(changes...).Expect(http.StatusOK)
		in.Post(fmt.Sprintf(`[{"event_id":"a"},{"event_id":%d}]`, i)).Exactly(`{"ok":true,"accepted":1,"duplicates":1}`)
	}
	in.API(http.MethodDelete, dashboardEvent(in, "a"), "").Expect(http.StatusNoContent)
	in.ExpectConsistent()
}
