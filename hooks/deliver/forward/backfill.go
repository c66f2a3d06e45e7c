package forward

import (
	"cmp"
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
	countedPerStep = 2000
	// backfillShown is how long a finished backfill stays on its destination's page.
	backfillShown = 24 * time.Hour
)

// Tally is what a filter of events finds for a destination.
type Tally struct {
	Stored int64 // events that pass it and still have their bodies
	Taken  int64 // those of the destination's source and types; its own filter has yet to see them
	oldest int64 // the seq of the first of them
}

// Count tells how many events a backfill would offer to each of the destinations.
func (f *Forwarder) Count(
	ctx context.Context, filter store.Filter, destinations ...store.Destination,
) ([]Tally, error) {
	tallies := make([]Tally, len(destinations))
	for {
		events, oldest, err := f.store.Candidates(ctx, filter, countedPerStep)
		if err != nil || oldest == 0 {
			return tallies, err
		}
		for i, d := range destinations {
			tallies[i].Stored += int64(len(events))
			if taken := takenBy(d, events); len(taken) > 0 {
				tallies[i].Taken += int64(len(taken))
				tallies[i].oldest = taken[0].Seq
			}
		}
		filter.Before = oldest
	}
}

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
	tallies, err := f.Count(ctx, filter, d)
	if err != nil {
		return err
	}
	next := b
	next.Counted = true
	next.Total = tallies[0].Taken
	next.Cursor = min(cmp.Or(tallies[0].oldest, math.MaxInt64)-1, b.UpTo)
	return f.store.AdvanceBackfill(b, next, store.NewForwards{})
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
	seen := slices.Clone(events)
	if b.Resend.KeepsIDs {
		waiting, err := f.store.PendingUnderSameID(ctx, d.Outbox, store.Range{First: b.Cursor + 1, Last: next.Cursor})
		if err != nil {
			return err
		}
		events = slices.DeleteFunc(events, func(event store.Unrouted) bool {
			_, found := slices.BinarySearch(waiting, event.Seq)
			return found
		})
	}
	add, err := f.choose(ctx, d, events)
	if err != nil {
		return err
	}
	if cutAt, err := f.addKeys(ctx, d, &add); err != nil {
		return err
	} else if cutAt != 0 {
		next.Cursor = cutAt - 1
	}
	next.Seen += int64(len(slices.DeleteFunc(seen, func(event store.Unrouted) bool { return event.Seq > next.Cursor })))
	return f.store.AdvanceBackfill(b, next, add)
}
