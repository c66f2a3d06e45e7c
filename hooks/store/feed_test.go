package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

const (
	feedCommon = `"order"`
	feedRare   = `"refund"`
)

// feedFixture stores 1,500 events about a minute apart, in which each thing that can be
// filtered on is common or rare. It returns them newest first, and every filter.
func feedFixture(t *testing.T) (db *storetest.DB, events []store.Event, filters []store.Filter) {
	db = storetest.New(t)
	small, empty := db.NewSource("small"), db.NewSource("empty")
	start := time.Now().Add(-48 * time.Hour).Truncate(time.Minute)
	var group []*inbound.Arrival
	for i := range 1500 {
		arrival := db.Arrival(fmt.Sprint("e", i))
		arrival.ReceivedAt, arrival.Events[0].Summary = start.Add(time.Duration(i)*time.Minute), "order"
		if i%17 == 0 { // late from an edge, or dated by a wrong clock
			arrival.ReceivedAt = start.Add(time.Duration(1500-i) * time.Minute)
		}
		if i%7 == 0 {
			arrival.SourceID = small
		}
		arrival.Events[0].Type = []string{"Invoice.Paid", "invoice.paid", "invoice.sent", "Été[1]", "", "invoice"}[i%6]
		if i%11 == 0 {
			arrival.Events[0].Summary = "refund"
		}
		group = append(group, arrival)
		if i%5 == 0 {
			group = append(group, arrival)
		}
	}
	db.Offer(group...)
	// One step leaves the newest events out of the index of types. Then some in it change.
	if more, err := db.IndexTypes(t.Context()); err != nil || !more {
		t.Fatalf("more types to index: %v, %v", more, err)
	}
	db.Run(`UPDATE events SET type = 'invoice.void' WHERE seq % 97 = 0`)
	db.Run(`
		INSERT INTO outboxes (id, destination) VALUES (1, 'one'), (2, 'two'), (3, NULL);
		INSERT INTO forwards (seq, outbox, again, due, state, failures)
		SELECT seq, column1, column2, 0, column3, column4 FROM events, (VALUES
			(1, 0, 'failed', 9, 9), (1, 1, 'failed', 9, 18), (2, 0, 'pending', 1, 23), (2, 1, 'pending', 2, 46),
			(2, 2, 'pending', 0, 2), (1, 2, 'delivered', 1, 3), (3, 0, 'failed', 9, 4))
		WHERE seq % column5 = 0;
		UPDATE outboxes SET failed = (SELECT count(*) FROM forwards WHERE outbox = id AND state = 'failed')`)
	db.Run(`INSERT INTO attention (seq, kind, about, source, state) SELECT seq, column1, column2, source, column3 FROM events, (VALUES
		('problem', '', 'open', 4), ('expectation', 'x', 'open', 6), ('expectation', 'y', 'handled', 5), ('expectation', 'z', 'settled', 10),
		('expectation', 'w', 'waiting', 1), ('forward', '1', 'open', 9), ('forward', '3', 'open', 2)) WHERE seq % column4 = 0`)
	db.Run(`UPDATE events SET summary_state = 'failed' WHERE rowid % 13 = 0`)
	queued, err := db.Unindexed(t.Context(), 2000, 1<<30)
	if err != nil || len(queued) != 1500 {
		t.Fatalf("%d events are queued: %v", len(queued), err)
	}
	var entries []store.SearchEntry
	for _, u := range slices.Backward(queued) {
		events = append(events, u.Event)
		entries = slices.Insert(entries, 0, store.SearchEntry{Of: u.Event, Words: u.Summary + " " + u.SourceID})
	}
	if err := db.Index(entries, 0); err != nil {
		t.Fatal(err)
	}

	for _, match := range []string{"", feedCommon, feedRare} {
		for _, source := range []string{"", db.DefaultSource, small, empty} {
			for _, state := range []store.SummaryState{"", store.SummaryPending, store.SummaryFailed, store.SummaryDone} {
				for _, repeated := range []bool{false, true} {
					f := store.Filter{Match: match, SourceID: source, State: state, Repeated: repeated}
					filters = append(filters, f)
					f.From, f.To = start.Add(385*time.Minute), start.Add(770*time.Minute)
					filters = append(filters, f)
				}
			}
		}
	}
	for i, f := range filters {
		f.Type = []string{"INVOICE.paid", "invoice.*", "éTÉ[1]", "invoice", "*", "invoice.void", "invoic?"}[i%7]
		switch i % 3 {
		case 0:
			f.ForwardFailed = true
		case 1:
			f.ForwardFailed, f.Type = i%2 == 0, ""
		}
		filters = append(filters, f)
		f.Attention, f.WithForwards = []store.Attention{store.Unhandled, store.Dealt}[i/5%2], i%4 == 1
		if i%5 < 2 {
			f.Type, f.ForwardFailed = "", false
			filters = append(filters, f)
		}
	}
	return db, events, append(filters, store.Filter{Type: "invoice.*"}, store.Filter{ForwardFailed: true}, store.Filter{Type: "*", Match: feedCommon})
}

func feedPasses(f store.Filter, e store.Event) bool {
	prefix, open := strings.CutSuffix(strings.ToLower(f.Type), "*")
	unhandled := e.Seq%4 == 0 || e.Seq%6 == 0 || f.WithForwards && e.Seq%9 == 0
	if f.Attention == store.Unhandled && !unhandled || f.Attention == store.Dealt && (unhandled || e.Seq%5 != 0) {
		return false
	}
	return (f.Type == "" || strings.EqualFold(f.Type, e.Type) || open && e.Type != "" && strings.HasPrefix(strings.ToLower(e.Type), prefix)) &&
		(!f.ForwardFailed || e.Seq%9 == 0 || e.Seq%23 == 0) &&
		(f.Match == "" || f.Match == `"`+e.Summary+`"`) &&
		(f.SourceID == "" || f.SourceID == e.SourceID) && (f.State == "" || f.State == e.SummaryState) &&
		(!f.Repeated || e.Duplicates > 0) && (f.From.IsZero() || !e.CreatedAt.Before(f.From) && e.CreatedAt.Before(f.To))
}

func TestEveryFilterPagesThroughExactlyItsEvents(t *testing.T) {
	t.Parallel()
	db, events, filters := feedFixture(t)
	for _, f := range filters {
		want := slices.DeleteFunc(slices.Clone(events), func(e store.Event) bool { return !feedPasses(f, e) })
		var got []store.Event
		for {
			page, err := db.Events(t.Context(), f, 100)
			if err != nil || len(page) > 100 {
				t.Fatalf("%+v: %d events, %v", f, len(page), err)
			}
			got = append(got, page...)
			if len(page) < 100 {
				break
			}
			f.Before = page[len(page)-1].Seq
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v: got %d events, want %d", f, len(got), len(want))
		}
	}
}

func TestAnExactIDIsFoundOnceWhetherIndexedOrNot(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	event := db.Add(db.Arrival("order"))
	for _, entries := range [][]store.SearchEntry{nil, {{Of: event, Words: "order"}}} {
		if err := db.Index(entries, 0); err != nil {
			t.Fatal(err)
		}
		if got, err := db.Events(t.Context(), store.Filter{Match: feedCommon, ExactID: "order"}, 10); err != nil || len(got) != 1 {
			t.Errorf("with %d entries: got %+v, %v", len(entries), got, err)
		}
	}
}

func TestAnEventThatChangedWhileBeingIndexedStaysQueued(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	stale := db.Add(db.Arrival("a"))
	db.Run(`UPDATE events SET summary = 'newer'`)
	if err := db.Index([]store.SearchEntry{{Of: stale, Words: "order"}}, stale.Seq); err != nil {
		t.Fatal(err)
	}
	again, _ := db.Outdated(t.Context(), 10, 1<<20)
	if behind, err := db.IndexBehind(t.Context()); err != nil || !behind || len(again) != 1 || again[0].Summary != "newer" {
		t.Errorf("behind: %v, outdated %+v: %v", behind, again, err)
	}
}
