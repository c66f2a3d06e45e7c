package summary_test

import (
	"fmt"
	"testing"
	"time"

	"onceover/hooks/insight/summary"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/hooks/store"
)

func (f *fixture) progress() string {
	request := f.status().Runs[0]
	return fmt.Sprintf("%d of %d, running %t", request.Finished, request.Total, request.Running)
}

func TestTheOldLineStaysUntilANewOneIsStored(t *testing.T) {
	f := setUp(t)
	event := f.add("a")
	f.model.Next(summarytest.Text("First"), summarytest.Finish("", "content_filter"), summarytest.Text("Second"))
	var seen []string
	for range 3 {
		equal(t, "asking", f.SummariseAgain(t.Context(), event, true), nil)
		before := f.event(event)
		f.step()
		seen = append(seen, before.Summary, string(before.SummaryState), string(f.event(event).SummaryState))
	}
	equal(t, "lines and states", fmt.Sprint(seen), "[Event a pending done First pending failed First pending done]")
	equal(t, "line", f.event(event).Summary, "Second")
}

func TestAskedEventsGoFirstAndManyGiveWayToNewOnes(t *testing.T) {
	f := setUp(t)
	alone := f.add("alone")
	f.add("failed1", "failed2")
	f.sql(`UPDATE events SET summary_state = 'failed' WHERE event_id LIKE 'failed%'`)
	f.add("old1", "old2")
	must(f.SummariseAll(t.Context(), store.SummaryFailed))
	later := f.db.Arrival("new1", "new2")
	later.ReceivedAt = f.db.Clock.Now().Add(time.Second)
	f.db.Add(later)
	equal(t, "asking", f.SummariseAgain(t.Context(), alone, true), nil)
	f.drain()
	equal(t, "order", f.order(), "alone new2 new1 failed2 failed1 old2 old1")
}

func TestAllSkippedEventsAreQueuedAFewAtATime(t *testing.T) {
	f := setUp(t)
	f.add(ids("e", 2400)...)
	// A long run of pruned events lies between those that can be summarised.
	f.sql(`UPDATE events SET removed = 'pruned' WHERE CAST(substr(event_id, 2) AS INTEGER) BETWEEN 40 AND 2279`)
	f.sql(`UPDATE events SET summary_state = 'skipped'`)
	f.sql(`DELETE FROM events WHERE event_id = 'e100'`)
	equal(t, "the count", must(f.CountSummarisable(t.Context(), store.SummarySkipped)), 160)
	equal(t, "asked for", must(f.SummariseAll(t.Context(), store.SummarySkipped)), 160)
	equal(t, "changed by the request itself", f.status().Backlog, 0)

	f.step()
	equal(t, "progress", f.progress(), "1 of 160, running true")
	equal(t, "queued", f.status().Backlog, 99)
	equal(t, "waiting since", f.status().OldestWaiting, f.status().Runs[0].AskedAt)

	f.sql(`DELETE FROM events WHERE event_id = 'e2390'`)
	f.restart()
	f.drain()
	equal(t, "progress", f.progress(), "160 of 160, running false")
	equal(t, "calls", f.model.Calls(""), 159)
	equal(t, "left", must(f.CountSummarisable(t.Context(), store.SummarySkipped)), 0)
}

func TestEventsThatFailAgainAreAskedForOnce(t *testing.T) {
	f := setUp(t)
	f.model.Always(summarytest.Finish("", "content_filter"))
	f.add("a", "b", "c")
	f.drain()
	for range 2 { // a double click
		must(f.SummariseAll(t.Context(), store.SummaryFailed))
		_, _, err := f.jobs[queueJob].Claim(t.Context())
		equal(t, "queueing", err, nil)
	}
	f.drain()
	equal(t, "calls", f.model.Calls(""), 6)
	equal(t, "progress", f.progress(), "3 of 3, running false")

	_, err := f.SummariseAll(t.Context(), store.SummaryDone)
	equal(t, "all done events", err, summary.ErrState)
}

func TestARequestCanBeStopped(t *testing.T) {
	f := setUp(t)
	f.add(ids("e", 300)...)
	f.sql(`UPDATE events SET summary_state = 'skipped'`)
	must(f.SummariseAll(t.Context(), store.SummarySkipped))
	f.step()
	equal(t, "stopping", f.StopSummarising(t.Context(), store.SummarySkipped), nil)
	f.drain()
	equal(t, "progress", f.progress(), "100 of 100, running false")
}
