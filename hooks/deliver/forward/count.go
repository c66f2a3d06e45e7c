package forward

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

const (
	countedPerStep = 2000
	// countTime is how long a count runs destinations' filters. It takes any further events to pass.
	countTime = 10 * time.Second
)

// Tally is what resending some events to a destination would do.
type Tally struct {
	Stored int64 // the events that still have their bodies
	Taken  int64 // those of them that would go
	// AtMost says that the destination's filter was not run on all of them.
	AtMost bool
}

// Count is the dry run of [Forwarder.Resend], for each of the destinations. They need not be saved.
func (f *Forwarder) Count(
	ctx context.Context, filter store.Filter, destinations ...store.Destination,
) ([]Tally, error) {
	tallies, watch := make([]Tally, len(destinations)), clock.Start()
	return tallies, f.eachCandidate(ctx, filter, func(events []store.Unrouted) error {
		for i, d := range destinations {
			t := &tallies[i]
			t.Stored += int64(len(events))
			for _, event := range takenBy(d, events) {
				passes := true
				if d.When != "" && watch.Elapsed() > countTime {
					t.AtMost = true
				} else if d.When != "" {
					var err error
					if passes, err = f.passes(ctx, d, event.Seq); err != nil {
						return err
					}
				}
				if passes {
					t.Taken++
				}
			}
		}
		return nil
	})
}

// passes is false also for an event that is gone, or on which the filter fails.
func (f *Forwarder) passes(ctx context.Context, d store.Destination, seq int64) (bool, error) {
	defer memory.Release(ctx)
	event, err := f.store.Outgoing(ctx, seq, true)
	if err != nil {
		return false, ignoreNotFound(err)
	}
	passes, err := f.sender.Passes(ctx, d, event)
	if errors.As(err, new(kind.Unsendable)) {
		return false, ctx.Err()
	}
	return passes, err
}

// eachCandidate gives the events that pass a filter and have their bodies, in lists from the end of the log back.
// Each list is oldest first.
func (f *Forwarder) eachCandidate(ctx context.Context, filter store.Filter, visit func([]store.Unrouted) error) error {
	for {
		events, oldest, err := f.store.Candidates(ctx, filter, countedPerStep)
		if err != nil || oldest == 0 {
			return err
		}
		if err := visit(events); err != nil {
			return err
		}
		filter.Before = oldest
	}
}
