package retention

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"onceover/hooks/event/redact"
	"onceover/hooks/insight/search"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

func TestRetentionSkipsPendingSummariesAndFindsOldEventsAnywhereInTheLog(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.add("future", 1, -300) // dated by a wrong clock
	f.add("old", 2*pruneEvents+10, 400)
	f.add("young", surveyEvents+5, 29)
	f.add("late", 1, 60) // as from an edge that held it

	r := New(f.Store, 30, func() {})
	f.expectOverdue(r, Overdue{})
	for r.phase = nil; !r.Overdue().Counted; {
		_, err := r.step(t.Context())
		f.Must(err)
	}
	f.expectOverdue(r, Overdue{Counted: true, Pruning: 2*pruneEvents + 11, Waiting: map[int64]int64{}})
	f.pass(r)
	f.expectOverdue(r, Overdue{Counted: true, Waiting: map[int64]int64{}})
	f.ExpectRows(2*pruneEvents+11, `events WHERE removed = 'pruned' AND summary_state = 'skipped' AND summary = 'Paid'`)
	f.ExpectRows(surveyEvents+6, `bodies`)
	f.ExpectRows(surveyEvents+6, `search WHERE search MATCH 'warehouse'`)
	f.ExpectRows(1, fmt.Sprintf(`source_totals WHERE pending = %d AND skipped = %d`, surveyEvents+6, 2*pruneEvents+11))
	if n, err := f.Summarisable(t.Context(), store.SummarySkipped); n != 0 || err != nil {
		t.Errorf("%d pruned events are offered to the model: %v", n, err)
	}
}

func TestRetentionWaitsForDestinationsAndKeepsTheirTotals(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.Run(`INSERT INTO destinations (id, url) VALUES ('d', 'https://example.com')`)
	first := f.add("e", pruneEvents+10, 40).Seq
	r := New(f.Store, 30, func() {})
	f.pass(r)
	f.ExpectRows(0, `events WHERE removed != ''`) // the router has not read them
	f.expectOverdue(r, Overdue{Counted: true, Waiting: map[int64]int64{1: pruneEvents + 10}})

	f.Must(f.Route([]store.Routing{{Outbox: 1, To: first + pruneEvents + 9, Alone: []int64{first, first + 1, first + 2, first + 3}}}))
	f.Must(f.SaveForwards([]store.ForwardResult{
		{Seq: first + 1, Outbox: 1, State: store.ForwardDelivered}, {Seq: first + 2, Outbox: 1, State: store.ForwardFailed}, {Seq: first + 3, Outbox: 1, State: store.ForwardDelivered},
	}, nil))
	f.Must(f.Erase(first+3, redact.WithoutItem))
	f.pass(r)
	f.expectOverdue(r, Overdue{Counted: true, Waiting: map[int64]int64{1: 1}})
	f.ExpectRows(1, `bodies`)
	f.ExpectRows(1, `forwards`)
	f.ExpectRows(1, `events WHERE removed = 'erased'`)
	f.ExpectRows(1, `outboxes WHERE pending = 1 AND delivered = 2 AND failed = 0 AND expired = 1`)

	f.Must(f.Prune([]int64{first}))
	f.ExpectRows(1, `bodies`) // pruning looks again
	f.Must(f.SaveForwards([]store.ForwardResult{{Seq: first, Outbox: 1, State: store.ForwardDelivered}}, nil))
	f.pass(r)
	f.ExpectRows(0, `bodies`)
	f.ExpectRows(1, `outboxes WHERE pending = 0 AND delivered = 3`)
	if steps := f.pass(r); steps != 2 {
		t.Errorf("a pass with nothing to do took %d steps", steps)
	}
}

func TestPruningGivesBackTheRoom(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	empty, _ := f.Size(t.Context())
	f.add("e", 3000, 40)
	f.pass(New(f.Store, 30, func() {}))
	f.Finish(search.Merger(f.Store))
	f.ExpectRows(0, `search_data WHERE id > 10`) // FTS5's own two records stay
	if size, err := f.Size(t.Context()); err != nil || size.Used-empty.Used > 3000*400 {
		t.Errorf("an event's row takes %d bytes: %v", (size.Used-empty.Used)/3000, err)
	}
}

func TestWorkUnderWayCannotBringErasedContentBack(t *testing.T) {
	t.Parallel()
	f, now := newFolder(t), time.Now()
	arrival := f.Arrival("private")
	arrival.Events[0].Retry = "the sender's words"
	event := f.Add(arrival)
	lease, err := f.LeaseSummary(event.Seq, store.Use{}, now, now.Add(time.Minute))
	f.Must(err)

	f.Must(f.Erase(event.Seq, redact.WithoutItem))
	f.Must(f.Index([]store.SearchEntry{{Of: event, Words: "secret"}}, event.Seq))
	f.Must(f.FinishSummary(lease, store.SummaryOutcome{State: store.SummaryDone, Line: "secret", Tries: []store.Try{{Detail: "secret"}}}))

	f.ExpectRows(1, `events WHERE summary = '`+store.ErasedSummary+`' AND summary_state = 'skipped'`)
	for _, from := range []string{"bodies", "search", "search_queue", "summary_queue", "summary_tries", "deliveries WHERE retry != ''", "source_totals WHERE pending"} {
		f.ExpectRows(0, from)
	}
	f.Must(f.Erase(event.Seq, redact.WithoutItem))
	if err := f.Erase(event.Seq+1, redact.WithoutItem); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("erasing an unknown event: %v", err)
	}
}

// The index stores a word after the letters that it shares with the one before, so each begins with a letter of its own.
func TestAPurgeLeavesNoErasedWordInTheFileWhateverIsBeingMerged(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	words := []string{"бzzqxkq", "дjjqxkq", "жvvqxkq", "лwwqxkq"}
	var seqs []int64
	for i, word := range words {
		f.add(fmt.Sprint("n", i), 2500, 1)
		arrival := f.Arrival(fmt.Sprint("private", i))
		arrival.Events[0].Summary = word
		seqs = append(seqs, f.Add(arrival).Seq)
	}
	f.Finish(search.Indexer(f.Store, new(source.Set).ByID, func() {}))
	holds := func(word string) bool { return f.fileHolds(word[2:]) }
	for i, word := range words {
		f.Must(f.Erase(seqs[i], redact.WithoutItem))
		if !holds(word) {
			t.Fatalf("%s is gone before the purge, so the test shows nothing", word)
		}
		if i%2 == 0 { // the next erasure comes while this purge is under way
			for range 3 + i {
				_, err := f.PurgeStep(t.Context())
				f.Must(err)
			}
			continue
		}
		f.Must(f.Purge(t.Context()))
		if owed, _ := f.PurgeOwed(t.Context()); owed || holds(word) || holds(words[i-1]) {
			t.Fatalf("after purging %s: owed %v, holds it %v, holds the one before %v", word, owed, holds(word), holds(words[i-1]))
		}
	}
	f.ExpectRows(10_000, `search WHERE search MATCH 'warehouse'`)
}

func TestAPurgeOfASmallIndexGoesOnWhileNewEventsAreIndexed(t *testing.T) {
	t.Parallel()
	const word = "бzzqxkq"
	f := newFolder(t)
	indexer := search.Indexer(f.Store, new(source.Set).ByID, func() {})
	f.add("old", 10_000, 1)
	arrival := f.Arrival("private")
	arrival.Events[0].Summary = word
	private := f.Add(arrival)
	f.Finish(indexer)
	f.Run(`INSERT INTO search (search) VALUES ('optimize')`) // as an earlier purge leaves it
	f.Must(f.Erase(private.Seq, redact.WithoutItem))

	for i, owed := 0, true; owed; i++ {
		if i == 1000 {
			t.Fatal("the purge does not end")
		}
		for j := range 1 + i%11 { // each makes a part of the index
			f.Add(f.Arrival(fmt.Sprint("new", i, "-", j)))
			f.Finish(indexer)
		}
		_, err := f.PurgeStep(t.Context())
		f.Must(err)
		owed, err = f.PurgeOwed(t.Context())
		f.Must(err)
	}
	if f.fileHolds(word[2:]) {
		t.Fatal("the purge is marked done, and the erased word is still in the file")
	}
	f.ExpectRows(10_000, `search WHERE search MATCH 'warehouse' AND rowid < `+fmt.Sprint(private.Seq))
}
