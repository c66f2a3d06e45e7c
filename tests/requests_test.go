package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

func TestTheEventsPageShowsTheWholeRequestWithoutCredentials(t *testing.T) {
	t.Parallel()
	const token = "tok+en/0123456789"
	in := harness.Start(t, "ONCEOVER_WEBHOOK_TOKEN="+token)
	in.Send("/webhook?shop=north&token="+token+"&api_key=hush1&sig=hush2", `{"event_id":"e1"}`, "Authorization", "Bearer "+token,
		"Cookie", "id=hush3", "X-Api-Key", "hush4", "X-Signature", "hush5", "Referer", "https://example.com/?t="+token, "X-Region", "<b>west</b>").Exactly(answerNew)
	inviteViewer(t, in)
	for _, reader := range []*harness.Session{in.Admin(), in.SignIn(viewerEmail, viewerPassword)} {
		reader.Page("/events/"+in.RecordID("e1"), "POST", "shop=north&token=(dropped)", "X-Region: <b>west</b>", "Authorization: (dropped)", "X-Signature: (hidden)").
			Without("hush", "0123456789")
	}
}

func TestABatchKeepsItsEnvelopeAndErasingAnItemLeavesNothingOfIt(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	addSource(in, admin, "meta", senders.Secret)
	deliver(t, in, senders.Request{Preset: "meta", Body: `{"object":"whatsapp_business_account","entry":[{"id":"1","changes":[{"value":{
		"metadata":{"phone_number_id":"business77"},
		"contacts":[{"profile":{"name":"Zebulon"},"wa_id":"15550001"},{"profile":{"name":"Quirina"},"wa_id":"15550002"}],
		"messages":[{"id":"m1","from":"15550001","text":{"body":"xylophone"}},{"id":"m2","from":"15550002","text":{"body":"marimba"}}]}}]}]}`},
		senders.Secret).Exactly(`{"ok":true,"accepted":2,"duplicates":0}`)
	first, second := "/events/"+in.RecordID("m1"), "/events/"+in.RecordID("m2")
	admin.Page(first, "a batch of 2 events", "business77", "(this event)", "Zebulon", "X-Hub-Signature-256: (hidden)").Without("marimba")

	admin.Submit(first+"/erase").Expect(http.StatusOK, "The content is erased.")
	admin.Page(second, "business77", "Quirina", "marimba").Without("Zebulon", "15550001", "xylophone")
	in.API(http.MethodDelete, "/collections/events/records/"+in.RecordID("m2"), "").Expect(http.StatusNoContent)
	in.ExpectInt(0, `SELECT count(*) FROM envelopes`)
	in.ExpectConsistent()
}

func TestRetentionPrunesPastAModelsBacklogAndSaysWhatItKeeps(t *testing.T) {
	t.Parallel()
	model, receiver := summarytest.New(), forwardtest.New(t)
	t.Cleanup(model.Close)
	model.Always(summarytest.Hang())
	in := harness.Start(t, model.Env(forwardtest.Allow)...)
	post := func(prefix string, n int) {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(`{"event_id":"%s%d"}`, prefix, i)
		}
		in.Post("[" + strings.Join(items, ",") + "]")
	}
	destination := forwardDefault(in, receiver.URL)
	post("sent", 300)
	in.AwaitInt(300, `SELECT delivered FROM outboxes`)
	admin := in.Admin()
	admin.Submit("/destinations/" + destination + "/pause").Expect(http.StatusOK)
	post("held", 7)
	in.Stop()
	upkeepExec(t, in, `UPDATE events SET created_at = '2020-01-01 00:00:00.000Z'`)
	in.Env = append(in.Env, "ONCEOVER_RETENTION_DAYS=30")
	in.Resume()

	admin.Await("/status", "Past the limit: 7 events").Expect(http.StatusOK, "Kept until they are forwarded to", "Paused").Without("Being pruned")
	in.ExpectInt(300, `SELECT count(*) FROM events WHERE removed = 'pruned' AND summary_state = 'skipped'`)
	in.ExpectInt(7, `SELECT count(*) FROM forwards`)
	in.ExpectInt(300, `SELECT delivered FROM outboxes`)
	admin.Page("/events/"+in.RecordID("sent0"), "record of its forwards was pruned")
	in.ExpectConsistent()
}
