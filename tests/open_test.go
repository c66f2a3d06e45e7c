package tests

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

var viaProxy = []string{"X-Forwarded-For", "203.0.113.9"}

func defaultSourceID(in *harness.Inbox) string {
	return in.Text(`SELECT id FROM sources WHERE slug = 'default'`)
}

// openDefault lets other machines post to /webhook with no token.
func openDefault(in *harness.Inbox) {
	in.API(http.MethodPatch, "/collections/sources/records/"+defaultSourceID(in), `{"open":true}`).Expect(http.StatusOK)
}

func TestAStrangerCannotUseUpAnIDAtANewInbox(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin, page := in.Admin(), "/sources/"+defaultSourceID(in)
	admin.Page("/", "curl "+in.URL()+"/webhook -d", "only from the server’s own machine", page+"/edit").Without("is open")

	in.Send("/webhook", `{"event_id":"order-1","text":"forged"}`, viaProxy...).
		Expect(http.StatusUnauthorized, "through a proxy", "ONCEOVER_WEBHOOK_TOKEN", "open it")
	in.Send("/webhook", `{"event_id":"order-2"}`, "Origin", "https://elsewhere.example").Expect(http.StatusUnauthorized, "another site")
	in.Post(`{"event_id":"order-1","text":"real"}`).Exactly(`{"ok":true}`)
	admin.Submit("/replay", "payload", `{"event_id":"typed"}`, "times", "1").Expect(http.StatusOK, "200 OK")

	// An admin checks from this machine, which must not make the stranger's requests local.
	in.AwaitInt(2, `SELECT count(*) FROM held_requests`)
	admin.Page(page, "Same machine only", "holds 2 refused requests")
	admin.Submit(page+"/held/check").Expect(http.StatusOK, "2 requests are still refused")

	admin.Submit(page, "slug", "default", "name", "Mine").Expect(http.StatusOK, "Same machine only")
	admin.Submit(page, "slug", "default", "open", "true").Expect(http.StatusOK, "Open to anyone").Without("Same machine only")
	admin.Submit(page+"/held/check").Expect(http.StatusOK, "2 requests passed: 1 new event and 1 duplicate")
	in.Send("/webhook", `{"event_id":"order-3"}`, viaProxy...).Exactly(`{"ok":true}`)
	in.ExpectBody("order-1", `{"event_id":"order-1","text":"real"}`)
}

func TestWithAPublicURLTheDefaultSourceWaitsForItsToken(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_PUBLIC_URL=https://inbox.example.com")
	token := []string{"Authorization", "Bearer sources-token"}
	in.Send("/webhook", `{"event_id":"early"}`, token...).Expect(http.StatusUnauthorized, "public URL")
	in.Send("/webhook", `{"event_id":"forged"}`).Expect(http.StatusUnauthorized)
	in.Stop()
	if output := in.Output(); !strings.Contains(output, "refuses every request") || strings.Contains(output, "Try it") {
		t.Errorf("the start says:\n%s", output)
	}

	in.Env = append(in.Env, "ONCEOVER_PUBLIC_URL=", "ONCEOVER_WEBHOOK_TOKEN=sources-token")
	in.Resume()
	in.Send("/webhook", `{"event_id":"later"}`, append(token, viaProxy...)...).Exactly(`{"ok":true}`)
	in.Admin().Submit("/sources/"+defaultSourceID(in)+"/held/check").Expect(http.StatusOK, "1 request passed", "token is missing")
	in.ExpectInt(0, `SELECT count(*) FROM events WHERE event_id = 'forged'`)
}

func TestANewSourceIsOpenUnlessItSaysOtherwise(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("sources", `{"slug":"script","preset":"generic"}`)
	in.Create("sources", `{"slug":"closed","preset":"custom","open":false}`)
	in.Admin().Submit("/sources", "slug", "form", "preset", "generic").Expect(http.StatusOK, "Open to anyone")
	for slug, status := range map[string]int{"script": http.StatusOK, "form": http.StatusOK, "closed": http.StatusUnauthorized} {
		in.Send("/webhook/"+slug, `{"event_id":"a"}`, viaProxy...).Expect(status)
	}
	if got := gjson.Get(in.API(http.MethodGet, "/collections/sources/records?sort=slug", "").Body, "items.#.open").Raw; got != "[false,false,true,true]" {
		t.Errorf("closed, default, form and script are open: %s", got)
	}
}

func TestAFileOpensOrClosesASourceOnlyBySayingSo(t *testing.T) {
	t.Parallel()
	in := newConfigurer(t)
	apply := func(text, wantOpen string) {
		t.Helper()
		in.apply(text, nil, 0)
		if got := in.Text(`SELECT coalesce(group_concat(slug, ' ' ORDER BY slug), '') FROM sources WHERE open`); got != wantOpen {
			t.Fatalf("after %s\nthe open sources are %q, want %q", text, got, wantOpen)
		}
	}
	const ofRelease2 = "sources: [{slug: default, preset: generic}, {slug: shop, preset: generic}]"
	apply(ofRelease2, "shop")
	first := in.export()
	apply("sources: [{slug: default, preset: generic, open: true}, {slug: shop, preset: generic, open: false}]", "default")
	apply(ofRelease2, "default")
	second := in.export()
	apply(first, "shop")
	apply(second, "default")
}

func TestAnUpgradeClosesOnlyADefaultSourceThatNobodyHasUsed(t *testing.T) {
	t.Parallel()
	const unused = `UPDATE events SET source = (SELECT id FROM sources WHERE slug = 'shop');
		UPDATE source_totals SET events = 0, deleted_events = 0;`
	for change, status := range map[string]int{
		"":     http.StatusOK,
		unused: http.StatusUnauthorized,
		unused + `UPDATE source_totals SET deleted_events = 1`: http.StatusOK,
	} {
		dir := t.TempDir()
		loadDump(t, dir, readDump(t, "testdata/releases/2.sql")+change)
		in := harness.StartIn(t, dir)
		in.Send("/webhook", `{"event_id":"new"}`, viaProxy...).Expect(status)
		in.Send("/webhook/shop", `{"event_id":"new"}`, viaProxy...).Expect(http.StatusOK)
	}
}

func TestAnEdgeKeepsTheDefaultSourceClosed(t *testing.T) {
	t.Parallel()
	env := "ONCEOVER_NATS_URL=" + relaytest.Start(t).URL()
	in := harness.Start(t, env)
	edge := relayStartEdge(t, env)
	edge.post(`{"event_id":"near"}`).Exactly(relayQueued)
	edge.do(http.MethodPost, "/webhook", `{"event_id":"far"}`, viaProxy...).Expect(http.StatusUnauthorized, "through a proxy")
	openDefault(in)
	harness.Eventually(t, "the edge knows that it is open", func() bool {
		return edge.do(http.MethodPost, "/webhook", `{"event_id":"far"}`, viaProxy...).Body == relayQueued
	})
	in.AwaitInt(2, `SELECT count(*) FROM events`)
}
