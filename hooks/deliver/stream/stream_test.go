package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

func newStream(t *testing.T) (*Service, *storetest.DB) {
	db := storetest.New(t)
	return New(Deps{Store: db.Store, Busy: func() bool { return false }},
		func(job worker.Job) *worker.Loop { return worker.New(job, &db.Clock, nil) }), db
}

// readAll follows a query's cursor to the log's end, and returns the events' ids.
func readAll(t *testing.T, s *Service, q query) (ids []string, err error) {
	for {
		p, err := s.page(t.Context(), q)
		if err != nil {
			return ids, err
		}
		text, err := io.ReadAll(p.body)
		p.body.Close()
		if err != nil {
			t.Fatal(err)
		}
		for _, id := range gjson.GetBytes(text, "events.#.event_id").Array() {
			ids = append(ids, id.Str)
		}
		if !p.more {
			return ids, nil
		}
		q.after = p.next
	}
}

func TestPagesOfAnySizeGiveTheScopesEventsOnceAndInOrder(t *testing.T) {
	s, db := newStream(t)
	sources := []string{db.DefaultSource, db.NewSource("shop"), db.NewSource("pay")}
	sourceOf := func(n int) string { return sources[n*n%7%3] }
	for n := range 12 {
		arrival := db.Arrival(fmt.Sprint(n))
		arrival.SourceID = sourceOf(n)
		db.Add(arrival)
	}
	for _, scope := range []store.Scope{store.AllSources(), store.Only(sources[1]), store.Only(sources[0], sources[2]), store.Only()} {
		var want []string
		for n := range 12 {
			if !scope.Limited() || slices.Contains(scope.SourceIDs(), sourceOf(n)) {
				want = append(want, fmt.Sprint(n))
			}
		}
		for _, limit := range []int{1, 5, 100} {
			if got, err := readAll(t, s, query{after: fromStart, scope: scope, limit: limit}); err != nil || !slices.Equal(got, want) {
				t.Errorf("%v by %d: got %v, %v, want %v", scope, limit, got, err, want)
			}
		}
	}
}

func TestACursorThatCannotBeFollowedIsToldWhereToGoOn(t *testing.T) {
	s, db := newStream(t)
	db.Offer(db.Arrival("a"), db.Arrival("b"), db.Arrival("c"))
	db.Run(`DELETE FROM bodies WHERE seq = 2; UPDATE events SET removed = 'pruned' WHERE seq = 2`)
	read := func(after string) ([]string, error) {
		return readAll(t, s, query{after: after, scope: store.AllSources(), limit: 100})
	}
	ids, err := read(fromStart)
	gap, _ := errors.AsType[*Gap](err)
	if !slices.Equal(ids, []string{"a"}) || gap == nil || gap.Reason != Pruned {
		t.Fatalf("got %v, %v", ids, err)
	}
	if ids, err := read(gap.Next); err != nil || !slices.Equal(ids, []string{"c"}) {
		t.Errorf("past the gap: got %v, %v", ids, err)
	}

	epoch, _, _ := strings.Cut(gap.Next, "-")
	for _, foreign := range []string{"zz-1", epoch + "-4"} {
		if _, err := read(foreign); !errors.As(err, &gap) || gap.Reason != Restored {
			t.Errorf("%s: got %v", foreign, err)
		}
	}
	if _, err := read("3"); !errors.Is(err, errCursor) {
		t.Errorf("a bare number: got %v", err)
	}
}

func TestAWaiterIsWokenOnlyByItsOwnSources(t *testing.T) {
	s, db := newStream(t)
	shop := db.NewSource("shop")
	db.Add(db.Arrival("a"))
	var running worker.Group
	running.Go(s.Loop.Run)
	defer running.Stop()
	over, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	woken := func(ctx context.Context, scope store.Scope, after int64) bool {
		news, err := s.await(ctx, scope, after, func() error { return nil })
		db.Must(err)
		return news
	}
	if !woken(t.Context(), store.Only(db.DefaultSource), 0) {
		t.Error("an event that came before the wait began was missed")
	}
	if woken(over, store.Only(shop), 0) || woken(over, store.AllSources(), 1) || s.waiters.count() != 0 {
		t.Error("a waiter with no news was woken, or is still listed")
	}
}
