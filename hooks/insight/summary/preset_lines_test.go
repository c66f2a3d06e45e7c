package summary_test

import (
	"fmt"
	"testing"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/summary"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/hooks/store"
)

// fromStripe makes the default source Stripe's, and stores a pending event with the line that intake gives it.
func (f *fixture) fromStripe(eventType string) store.Event {
	f.sql(`UPDATE sources SET preset = 'stripe'`)
	f.made++
	body := fmt.Appendf(nil, `{"data":{"object":{"id":"ch_%d","amount":1999,"currency":"usd"}}}`, f.made)
	stripe, arrival := wording.Stripe(), f.db.Arrival()
	line, _ := summary.Read(store.EventWithBody{Type: eventType, Body: store.Body{Bytes: body}}).Line(&stripe)
	arrival.Events = []inbound.Event{{ID: fmt.Sprint("evt_", f.made), Type: eventType, Summary: line, Body: body}}
	return f.db.Add(arrival)
}

func TestAPresetsLineStaysAndCostsNoCall(t *testing.T) {
	f := setUp(t, fifty)
	paid, problem := f.fromStripe("charge.succeeded"), f.fromStripe("charge.failed")
	f.fromStripe("novelty.happened")
	f.drain()
	equal(t, "calls", f.types(), "novelty.happened")
	for _, event := range []store.Event{paid, problem} {
		equal(t, "line", f.event(event).Summary, event.Summary)
		equal(t, "reason", must(f.db.SkipReason(t.Context(), event.Seq)), store.SkippedPreset)
	}

	must(f.SummariseAll(t.Context(), store.SummarySkipped))
	f.drain()
	equal(t, "retrying a dead letter", f.jobs[callJob].Retry(t.Context(), paid.Seq), nil)
	f.drain()
	equal(t, "counted calls, and events that wait", [2]int64{f.status().CallsToday, f.status().Backlog}, [2]int64{1, 0})
}

func TestAnAdminAsksForAPresetsLineToBeReplaced(t *testing.T) {
	f := setUp(t)
	ranked := f.fromStripe("charge.succeeded")
	f.drain()
	for _, event := range []store.Event{ranked, f.fromStripe("charge.succeeded")} {
		equal(t, "asking", f.SummariseAgain(t.Context(), event, false), nil)
		f.drain()
		now := f.event(event)
		equal(t, "author", now.SummaryBy, summarytest.Model)
		equal(t, "labelled", now.Labelled(), "Model’s words: Model: "+event.Summary)
		equal(t, "without the model", now.WithoutModel().Summary, event.Summary)
	}
	f.sql(`DELETE FROM bodies`)
	equal(t, "once pruned", f.event(ranked).WithoutModel().Summary, "Charge succeeded")
}

func TestASourceOptsInByListingTypes(t *testing.T) {
	t.Parallel()
	for types, want := range map[string]string{
		`["*"]`: "charge.failed charge.succeeded", `["Charge.Failed"]`: "charge.failed", `["!charge.failed"]`: "",
	} {
		t.Run(types, func(t *testing.T) {
			f := setUp(t)
			f.sql(`UPDATE sources SET model_types = '` + types + `'`)
			f.fromStripe("charge.succeeded")
			f.fromStripe("charge.failed")
			f.drain()
			equal(t, "calls", f.types(), want)
		})
	}
}

// An earlier release left its events in the same way: ranked, and waiting.
func TestARankedEventKeepsItsPresetsLineOnceTheSourceOptsOut(t *testing.T) {
	f := setUp(t)
	f.sql(`UPDATE sources SET model_types = '["*"]'`)
	event := f.fromStripe("charge.failed")
	_, _, err := f.jobs[queueJob].Claim(t.Context())
	equal(t, "ranking", err, nil)
	f.sql(`UPDATE sources SET model_types = '[]'`)
	f.drain()
	equal(t, "calls", f.types(), "")
	equal(t, "state", f.event(event).SummaryState, store.SummarySkipped)
}
