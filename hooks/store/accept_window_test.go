package store_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

func TestARepeatIsADuplicateOnlyWithinTheWindow(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	start, other := time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC), db.NewSource("other")
	const window, off = 10 * time.Minute, inbound.NoDuplicates
	for i, c := range []struct {
		after, window    time.Duration
		source, replayer string
		want             string
		duplicates       int64
	}{
		{after: 0, window: window, want: "a"},
		{after: window - time.Millisecond, window: window, want: "a", duplicates: 1},
		{after: window, window: window, want: "a@2026-03-02T10:10:00.000Z"}, // a duplicate does not prolong the window
		{after: 2*window - time.Millisecond, window: window, want: "a@2026-03-02T10:10:00.000Z", duplicates: 1},
		{after: 2 * window, window: window, want: "a@2026-03-02T10:20:00.000Z"},
		{after: time.Hour, window: window, want: "a@2026-03-02T11:00:00.000Z"},
		{after: 25 * time.Minute, window: window, want: "a@2026-03-02T10:20:00.000Z", duplicates: 1}, // late, from an edge
		{after: 40 * time.Minute, window: window, want: "a@2026-03-02T10:40:00.000Z"},
		{after: 0, window: window, source: other, want: "a"},
		{after: time.Hour, window: window, source: other, want: "a@2026-03-02T11:00:00.000Z"},
		{after: time.Hour, window: off, want: "a@2026-03-02T11:00:00.000Z#000002"},
		{after: time.Hour, window: off, want: "a@2026-03-02T11:00:00.000Z#000003"},
		{after: 9 * time.Hour, window: off, replayer: "admin", want: "a", duplicates: 2},
		{after: 9 * time.Hour, want: "a", duplicates: 3},
	} {
		arrival := db.Arrival("a")
		arrival.ReceivedAt, arrival.Window, arrival.ReplayedBy = start.Add(c.after), c.window, c.replayer
		if c.source != "" {
			arrival.SourceID = c.source
		}
		if event := db.Add(arrival); event.EventID != c.want || event.Duplicates != c.duplicates || store.SenderID(event.EventID) != "a" {
			t.Fatalf("step %d: got %s with %d duplicates, want %s with %d", i, event.EventID, event.Duplicates, c.want, c.duplicates)
		}
	}
}

func TestWithNoDuplicatesEveryItemIsNewButARedeliveryIsNot(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	arrival := db.Arrival(slices.Repeat([]string{strings.Repeat("é", 256)}, 1200)...)
	arrival.Window, arrival.RequestID = inbound.NoDuplicates, store.RequestID("edge", 1)
	receipts := db.Offer(arrival, arrival)
	totals, err := db.Totals(t.Context())
	if sum := totals.Sum(); err != nil || receipts[0].Err != nil || sum.Events != 1200 || sum.Duplicates != 0 {
		t.Fatalf("got %+v, %v, %v", sum, receipts[0].Err, err)
	}
	if last, err := db.EventAt(t.Context(), receipts[0].Deliveries[1199].Seq); err != nil || len(last.EventID) > 512 {
		t.Fatalf("got the id %q, %v", last.EventID, err)
	}
}
