package forward

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"onceover/hooks/event/filter"
	"onceover/hooks/store"
)

const (
	// A backfill adds backfillWindow events at a time, and only while at most that many of its forwards are
	// waiting. So new events never queue behind many, and a cancel has few to take back.
	backfillWindow = 200
	// backfillShown is how long a finished backfill stays on its destination's page.
	backfillShown = 24 * time.Hour
)

func takenBy(d store.Destination, events []store.Unrouted) []store.Unrouted {
	return slices.DeleteFunc(slices.Clone(events), func(event store.Unrouted) bool {
		return verdict(d, event) != filter.Forward
	})
}

// Backfills returns those of a destination that are running or recent, newest first.
func (f *Forwarder) Backfills(ctx context.Context, d Destination) ([]store.Backfill, error) {
	return f.store.Backfills(ctx, d.Outbox, f.now().Add(-backfillShown))
}

// backfill takes one step of each backfill that is running short of forwards.
func (f *Forwarder) backfill(ctx context.Context) (worked bool, err error) {
	backfills, err := f.store.BackfillsToAdvance(ctx, backfillWindow)
	if err != nil || len(backfills) == 0 {
		return false, err
	}
	destinations, err := f.store.Destinations(ctx)
	if err != nil {
		return false, err
	}
	for _, b := range backfills {
		i := slices.IndexFunc(destinations, func(d store.Destination) bool { return d.Outbox == b.Outbox })
		if i < 0 {
			continue // deleted, and about to be cleared away
		}
		if b.Counted && destinations[i].Routed < b.UpTo {
			continue // the router has yet to add forwards that this one must not double
		}
		step := f.advance
		if !b.Counted {
			step = f.begin
		}
		if err := step(ctx, destinations[i], b); err != nil {
			return worked, fmt.Errorf("backfill %s: %w", destinations[i].Title(), err)
		}
		worked = true
	}
	return worked, nil
}

// begin counts a backfill's events, and puts its cursor before the first.
func (f *Forwarder) begin(ctx context.Context, d store.Destination, b store.Backfill) error {
	filter := b.Filter
	filter.Before = b.UpTo + 1
	next := b
	next.Counted, next.Total, next.Cursor = true, 0, b.UpTo
	err := f.eachCandidate(ctx, filter, func(events []store.Unrouted) error {
		if taken := takenBy(d, events); len(taken) > 0 {
			next.Total += int64(len(taken))
			next.Cursor = taken[0].Seq - 1
		}
		return nil
	})
	if err != nil {
		return err
	}
	return f.store.AdvanceBackfill(b, next, store.NewForwards{}, nil)
}

// advance adds the forwards of a backfill's next events.
func (f *Forwarder) advance(ctx context.Context, d store.Destination, b store.Backfill) (err error) {
	next := b
	if next.Cursor, err = f.store.LogAhead(ctx, b.Cursor, b.UpTo, backfillWindow); err != nil {
		return err
	}
	if f.keepsBatches(d) {
		if next.Cursor, err = f.store.BatchEnd(ctx, next.Cursor); err != nil {
			return err
		}
	}
	filter := b.Filter
	filter.After = b.Cursor
	filter.Before = next.Cursor + 1
	events, _, err := f.store.Candidates(ctx, filter, math.MaxInt32)
	if err != nil {
		return err
	}
	events = takenBy(d, events)
	seen := seqsOf(events)
	// A second forward beside one that is still to be sent would have the receiver act twice.
	owed, err := f.store.Owed(ctx, d.Outbox, seen)
	if err != nil {
		return err
	}
	events = slices.DeleteFunc(events, func(event store.Unrouted) bool { return slices.Contains(owed, event.Seq) })
	add, err := f.choose(ctx, d, events)
	if err != nil {
		return err
	}
	if cutAt, err := f.addKeys(ctx, d, &add); err != nil {
		return err
	} else if cutAt != 0 {
		next.Cursor = cutAt - 1
	}
	isAhead := func(seq int64) bool { return seq > next.Cursor }
	next.Seen += int64(len(slices.DeleteFunc(seen, isAhead)))
	return f.store.AdvanceBackfill(b, next, add, slices.DeleteFunc(owed, isAhead))
}

func seqsOf(events []store.Unrouted) []int64 {
	seqs := make([]int64, len(events))
	for i, event := range events {
		seqs[i] = event.Seq
	}
	return seqs
}
