package tests

import (
	"fmt"
	"net/http"
	"path"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

func postForm(in *harness.Inbox) harness.Reply {
	const body = "id=tr_1"
	return in.Send("/webhook/custom", body, "Content-Type", "application/x-www-form-urlencoded")
}

func TestOneBodyCanBeSeveralEvents(t *testing.T) {
	t.Parallel()
	receiver := forwardtest.New(t)
	in := harness.Start(t, forwardtest.Allow)
	admin := in.Admin()
	source := addSource(in, admin, "custom", "")
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q,"source":%q}`, receiver.URL, forwardtest.Secret, path.Base(source)))
	postForm(in).Exactly(answerNew)
	postForm(in).Exactly(answerDuplicate)
	first := in.Text(`SELECT id FROM events`)
	admin.Page("/events/"+first, "either a retry or a new event", source+"/edit?show=repeats").Without("lost on the way")

	admin.Submit(source, "slug", "custom", "dedupe", "soon").Expect(http.StatusBadRequest, `cannot be "soon"`)
	admin.Submit(source, "slug", "custom", "dedupe", "off").Expect(http.StatusOK, "Every request is a new event")
	postForm(in).Exactly(answerNew)
	postForm(in).Exactly(answerNew)
	harness.Eventually(t, "three events are forwarded, each under its own id", func() bool { return receiver.IDs() == 3 })
	last := in.Text(`SELECT id FROM events ORDER BY seq DESC`)
	admin.Page("/events/"+last, "counts such a repeat as a new event")
	for _, event := range []string{first, last} {
		admin.Submit("/replay", "event", event, "times", "2").Expect(http.StatusOK)
	}
	in.ExpectInt(3, `SELECT count(*) FROM events`)

	// A form without the field leaves it as it is.
	admin.Submit(source, "slug", "custom", "dedupe", "90m").Expect(http.StatusOK)
	admin.Submit(source, "slug", "custom").Expect(http.StatusOK, "for 90 minutes")
	postForm(in).Exactly(answerDuplicate)
	in.ExpectInt(3, `SELECT duplicate_count FROM events WHERE id = ?`, last)
	in.ExpectConsistent()
}

func TestAnEdgePassesOnTheWindowButHoldsNothing(t *testing.T) {
	t.Parallel()
	env := "ONCEOVER_NATS_URL=" + relaytest.Start(t).URL()
	in := harness.Start(t, env)
	id := in.Create("sources", `{"slug":"pay","preset":"custom","secret":"right","options":{"dedupe":"off"}}`)
	edge := relayStartEdge(t, env)
	harness.Eventually(t, "the edge knows the source", func() bool {
		return edge.do(http.MethodPost, "/webhook/pay", `{"id":1}`).Status == http.StatusUnauthorized
	})
	for range 3 {
		edge.do(http.MethodPost, "/webhook/pay?token=right", `{"id":1}`).Exactly(relayQueued)
	}
	in.AwaitInt(3, `SELECT count(*) FROM events WHERE duplicate_count = 0`)
	in.Admin().Page("/sources/"+id+"/held", "No request is held", "an edge refuses is counted, but not kept")
}

func TestEqualBodiesUnderDifferentIDsArePointedOut(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "custom", "", "id_headers", "X-Attempt-Id")
	for i, body := range []string{`{"order":1,"state":"paid"}`, `{"order":2,"state":"paid"}`, `{"state":"paid", "order":1}`} {
		admin.Page(source).Without("same body")
		in.Send("/webhook/custom", body, "X-Attempt-Id", fmt.Sprint(i)).Exactly(answerNew)
	}
	admin.Page(source, "1 recent event had the same body", in.RecordID("0"), in.RecordID("2"))
}

func TestARuleThatFindsNothingIsNotGreen(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "custom", "", "id_paths", "parcel.ref")
	in.Send("/webhook/custom", `{"parcel":{"id":1}}`).Exactly(answerNew)
	in.Send("/webhook/custom", `{"parcel":{"ref":2}}`).Exactly(answerNew)
	for page, text := range map[string]string{source: "The id rule finds nothing", "/sources": "A rule finds nothing", "/status": "A rule finds nothing", "/": "finds nothing in its requests"} {
		admin.Page(page, text).Without("Receiving")
	}

	refused := admin.Submit(source, "slug", "custom", "id_paths", "parcel.id status").Expect(http.StatusBadRequest, "is not a path")
	if marked := found(t, refused, `aria-invalid="true"[^>]* name="(\w+)"`); marked != "id_paths" {
		t.Errorf("%s is marked", marked)
	}
	admin.Page(source+"/edit", "stored and forwarded again")
	admin.Submit(source, "slug", "custom", "id_paths", "parcel.id", "batch_path", "item").
		Expect(http.StatusOK, "with another id rule", "Rules not proven yet").Without("Receiving")
	in.Send("/webhook/custom", `{"items":[{"parcel":{"id":3}}]}`).Exactly(answerNew)
	admin.Page(source, "finds no list").Without("Receiving")

	admin.Submit(source, "slug", "custom", "id_paths", "parcel.id", "batch_path", "items").Expect(http.StatusOK)
	in.Send("/webhook/custom", `{"items":[{"parcel":{"id":3}}]}`).Expect(http.StatusOK, `"accepted":1`)
	admin.Submit(source, "slug", "custom", "name", "Parcels", "id_paths", "parcel.id", "batch_path", "items").
		Expect(http.StatusOK, "Receiving").Without("finds no", "another id rule")
}
