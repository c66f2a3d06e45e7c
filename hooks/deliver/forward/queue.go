package forward

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
)

// readAhead is the most forwards that one lane holds. It also bounds how many a kill can cause to be sent twice.
const readAhead = 128

// saveAndRefill stores the results so far, fills the lanes, and returns when the next forward is due.
func (f *Forwarder) saveAndRefill(ctx context.Context) (time.Time, error) {
	return f.refillUpTo(ctx, math.MaxInt64)
}

// refillFew is saveAndRefill for the destinations that have few forwards waiting.
func (f *Forwarder) refillFew(ctx context.Context) error {
	_, err := f.refillUpTo(ctx, fewEvents)
	return err
}

func (f *Forwarder) refillUpTo(ctx context.Context, mostPending int64) (next time.Time, err error) {
	if err := f.save(); err != nil {
		return next, err
	}
	f.mu.Lock()
	lanes := f.lanes
	f.mu.Unlock()
	if len(lanes) == 0 {
		return next, nil
	}
	waiting, err := f.store.OutboxesWaiting(ctx, mostPending)
	if err != nil {
		return next, fmt.Errorf("read the backlogs: %w", err)
	}
	defer f.sending.Wake()
	for _, l := range lanes {
		if _, waits := slices.BinarySearch(waiting, l.outbox); !waits {
			continue
		}
		due, err := f.fill(ctx, l)
		if err != nil {
			return next, fmt.Errorf("read the due forwards: %w", err)
		}
		next = clock.Earliest(next, due)
	}
	return next, nil
}

// save writes all waiting results with one sync. If that fails they stay in their lanes, so that a full
// disk stops the sending and causes no repeats.
func (f *Forwarder) save() error {
	f.syncing.Lock()
	defer f.syncing.Unlock()

	f.mu.Lock()
	results := slices.Clone(f.results)
	var changes []store.BreakerChange
	for _, l := range f.lanes {
		if l.changed {
			changes = append(changes, store.BreakerChange{
				Outbox: l.to.Outbox, BreakerState: l.state, Pause: l.pausing, Recovery: l.recovery,
			})
		}
	}
	f.mu.Unlock()
	if len(results) == 0 && len(changes) == 0 {
		return nil
	}
	if err := f.store.SaveForwards(results, changes); err != nil {
		return fmt.Errorf("store the results of forwards: %w", err)
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.results = slices.Delete(f.results, 0, len(results))
	for _, result := range results {
		if l := f.lane(result.Outbox); l != nil {
			delete(l.held, result.Lead(result.Batch))
		}
		if result.Live != nil {
			delete(f.calls, result.Seq)
		}
		if !result.Resend.IsZero() {
			f.bulk.Wake() // a backfill may be running short
		}
	}
	for _, change := range changes {
		l := f.lane(change.Outbox)
		if l.recovery == change.Recovery {
			l.recovery = store.Recovery{}
		}
		l.changed = l.state != change.BreakerState || !l.recovery.At.IsZero()
		if change.Pause {
			l.to.Paused = true
			l.pausing = false
		}
	}
	return nil
}

// fill reads a lane's due forwards. It returns when to look again, or the zero
// time if a result or a change will wake the queue first.
func (f *Forwarder) fill(ctx context.Context, l *lane) (time.Time, error) {
	f.syncing.Lock()
	defer f.syncing.Unlock()
	now := f.now()
	f.mu.Lock()
	resting := l.mustWait(now)
	stopped := l.stopped()
	held := len(l.held)
	to := l.to
	circuit := l.breaker
	f.mu.Unlock()
	switch {
	case stopped:
		return time.Time{}, nil
	case resting:
		return circuit.state.ResumeAt, nil
	case held > readAhead/2, held > 0 && (circuit.probing() || to.OneByOne()):
		// For an ordered destination, the next forward is read only once the last result is on disk, so a kill can
		// repeat only one.
		return time.Time{}, nil
	}
	if err := f.stopAwaitingSummaries(ctx, to, now); err != nil {
		return time.Time{}, err
	}

	early := circuit.earlyTry()
	mayBeEarly := held == 0 && !early.IsZero() && !now.Before(early)
	due, err := f.due(ctx, to, circuit, now, mayBeEarly)
	if err != nil {
		return time.Time{}, err
	}
	f.mu.Lock()
	l.hold(slices.DeleteFunc(due, func(d store.DueForward) bool { return to.Answers && f.calls[d.Seq] != nil }))
	f.mu.Unlock()
	next, err := f.store.NextForward(ctx, to.Outbox, now)
	if early.After(now) {
		next = clock.Earliest(next, early)
	}
	return next, err
}

// due returns the forwards to try now. With none due and mayBeEarly set, it returns one that waits for a retry.
func (f *Forwarder) due(
	ctx context.Context, to store.Destination, circuit breaker, now time.Time, mayBeEarly bool,
) (due []store.DueForward, err error) {
	if to.InOrder {
		head, err := f.store.Head(ctx, to.Outbox)
		none := errors.Is(err, store.ErrNotFound)
		switch {
		case to.ByKey() && (none || head.Keyed || !head.Resend.IsZero()): // those from before it had a key go one by one
		case none || head.Failed || head.DueAfter(now) && (!mayBeEarly || head.Failures == 0):
			return nil, nil
		default:
			return []store.DueForward{head.DueForward}, err
		}
	}
	limit := readAhead
	if circuit.probing() {
		// Probes take the backlog's two ends in turn, so that a run of events which
		// the destination turns down cannot make it look dead for good.
		limit = 1
		due, err = f.store.DueAtEnd(ctx, to.Outbox, now, (circuit.state.Streak-breakerThreshold)%2 == 1)
	}
	if err == nil && len(due) == 0 {
		due, err = f.store.DueForwards(ctx, to.Outbox, now, limit)
	}
	if err == nil && len(due) == 0 && mayBeEarly {
		return f.store.LeastRecentlyTried(ctx, to.Outbox)
	}
	return due, err
}

// stopAwaitingSummaries lets go the forwards whose summaries cannot come before their deadlines.
func (f *Forwarder) stopAwaitingSummaries(ctx context.Context, to store.Destination, now time.Time) error {
	if to.Wait == 0 {
		return nil
	}
	back, err := f.deps.NextModelCall(ctx)
	if err != nil || !back.After(now) {
		return err
	}
	found, err := f.store.StopAwaitingSummaries(ctx, to.Outbox, now, back)
	if found {
		f.queue.Wake() // there may be more
	}
	return err
}

// withdraw makes a change that ends some waiting forwards, and has the lane read again what is left.
func (f *Forwarder) withdraw(outbox int64, change func() error) error {
	f.syncing.Lock()
	defer f.syncing.Unlock()
	defer f.change(outbox, (*lane).dropReady)
	return change()
}
