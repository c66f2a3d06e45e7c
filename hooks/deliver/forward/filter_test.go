package forward_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
	"onceover/tests/harness"
)

func TestFilterReshapingAndHeadersTogether(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(fields{"when": ".payload.total | tonumber > 100", "body": "{id: .payload.id, link, password: .payload.password}",
		"headers": fields{"x-api-key ": " Bearer key-of-the-app"}})
	receiver.Answer(func(w http.ResponseWriter, r *http.Request, _ forwardtest.Request) {
		fmt.Fprint(w, "you sent ", r.Header.Get("X-Api-Key"))
	})
	small := f.event("small", body(`{"total":"12.00"}`))
	big := f.event("big", body(`{"total":"120.00","id":820982911946154508,"password":"hunter2hunter2"}`))
	equal(t, "waiting", 1, f.destination(id).Pending)
	f.after(0)

	got := receiver.Requests()[0]
	equal(t, "body", `{"id":820982911946154508,"link":"https://inbox.example/events/`+big.ID+`","password":"hunter2hunter2"}`, got.Body)
	equal(t, "header", "Bearer key-of-the-app", got.Header.Get("X-Api-Key"))
	_, misses, err := f.Of(t.Context(), small)
	f.must(err)
	equal(t, "why not", "Its filter is not true for this event.", misses[0].Why)

	tries, err := f.Tries(t.Context(), f.only(big))
	f.must(err)
	shown := fmt.Sprint(tries[0].Request, tries[0].Answer)
	contains(t, shown, "820982911946154508")
	contains(t, shown, "X-Api-Key: "+redact.Hidden)
	for _, secret := range []string{"key-of-the-app", "hunter2", got.Header.Get("Webhook-Signature")} {
		equal(t, secret+" is shown", false, strings.Contains(shown, secret))
	}
	f.must(f.db.Erase(big.Seq, redact.WithoutItem))
	equal(t, "tries after an erase", 0, f.count(`SELECT count(*) FROM forward_tries`))
}

func TestAFailingExpressionIsAFailureToRetryAfterTheFix(t *testing.T) {
	for field, fixed := range map[string]string{"when": `.event_id == "e0"`, "body": "{event_id}"} {
		t.Run(field, func(t *testing.T) {
			f := newFixture(t)
			id, receiver := f.add(fields{field: ".payload.event_id + 1"})
			first := f.event("e0")
			f.event("e1")
			f.after(time.Hour)
			equal(t, "failed", 2, f.destination(id).Failed)
			equal(t, "health", forward.Refusing, f.destination(id).Health)
			contains(t, f.only(first).Answer.Reply, "cannot add")
			contains(t, f.only(first).Note, "Nothing was sent")

			f.edit(id, fields{field: fixed, "concurrency": 1})
			f.retry(id)
			f.after(0)
			equal(t, "delivered", map[string]string{"when": "e0", "body": "e0 e1"}[field], order(receiver))
			equal(t, "health", forward.Healthy, f.destination(id).Health)
		})
	}
}

func TestAnEndlessFilterHoldsUpNoOtherDestination(t *testing.T) {
	f := newFixture(t)
	stuck, _ := f.add(fields{"when": "last(repeat(false))"})
	other, _ := f.add(nil)
	loops := f.run()
	f.events("e", 500)
	harness.Eventually(t, "the other has everything", func() bool { return f.destination(other).Delivered == 500 })
	harness.Eventually(t, "the failure shows", func() bool { return f.destination(stuck).Failed > 0 })
	loops.Stop()
	equal(t, "forwards that are owed", 500, f.destination(stuck).Pending+f.destination(stuck).Failed)
	equal(t, "failures that say why", 1, f.count(`SELECT min(reply LIKE '%too long%') FROM forwards WHERE state = 'failed'`))
}

func TestAFilterOnTheSummarySeesTheModelsLine(t *testing.T) {
	f := newFixture(t)
	f.clock.Store(time.Now().UnixMilli())
	_, receiver := f.add(fields{"when": `.summary | contains("urgent")`, "wait_seconds": 60})
	f.event("a")
	other := f.event("b")
	f.exec(`UPDATE events SET summary = 'An urgent matter' WHERE event_id = 'a'`)
	f.after(10 * time.Minute)
	equal(t, "delivered", "a", order(receiver))
	equal(t, "the other", store.ForwardFiltered, f.only(other).State)
}

func TestPreviewCountsAndSendsNothing(t *testing.T) {
	f := newFixture(t)
	f.events("old", 50)
	f.events("e", 199)
	f.event("odd", body(`{"event_id":7,"token":"tok-1234567890"}`))
	preview, err := f.Preview(t.Context(), store.Destination{URL: "https://app.example/k", When: `.payload.event_id | endswith("9")`, Body: "{event_id}"})
	f.must(err)
	equal(t, "counts", "200 19 1", fmt.Sprint(preview.Of, preview.Matches, preview.Failures))
	equal(t, "failed on", "odd", preview.FailedOn.EventID)
	contains(t, preview.Request.Head, "POST https://app.example/…")
	contains(t, preview.Request.Body, `"e189"`)
	equal(t, "fields", "[event_id token]", fmt.Sprint(preview.Fields))
}
