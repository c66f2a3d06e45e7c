package forward

import (
	"context"
	"fmt"
	"slices"
	"time"

	"onceover/hooks/store"
)

// readAhead is how many forwards of one destination are in hand at most. It
// also bounds how many a kill can cause to be sent twice.
const readAhead = 128

// exchange stores the results so far, fills the lanes, and returns when the next forward is due.
func (f *Forwarder) exchange(ctx context.Context) (next time.Time, err error) {
	if err := f.save(); err != nil {
		return next, err
	}
	f.mu.Lock()
	lanes := f.lanes
	f.mu.Unlock()
	for _, l := range lanes {
		due, err := f.fill(ctx, l)
		if err != nil {
			return next, fmt.Errorf("read the due forwards: %w", err)
		}
		if !due.IsZero() && (next.IsZero() || due.Before(next)) {
			next = due
		}
	}
	if len(lanes) > 0 {
		f.senders.Wake()
	}
	return next, nil
}

// save writes all waiting results with one sync. If that fails they stay in
// hand, so that a full disk stops the sending and does not repeat it.
func (f *Forwarder) save() error {
	f.syncing.Lock()
	defer f.syncing.Unlock()

	f.mu.Lock()
	results := slices.Clone(f.results)
	var changes []store.StandingChange
	for _, l := range f.lanes {
		if l.changed {
			changes = append(changes, store.StandingChange{Outbox: l.to.Outbox, Standing: l.standing, Pause: l.pausing})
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
			delete(l.held, result.ForwardKey)
		}
	}
	for _, change := range changes {
		l := f.lane(change.Outbox)
		l.changed = l.standing != change.Standing
		if change.Pause {
			l.to.Paused, l.pausing = true, false
		}
	}
	return nil
}

// fill reads a lane's due forwards. It returns when to look again, or the zero
// time if a result or a change will wake the queue first.
func (f *Forwarder) fill(ctx context.Context, l *lane) (time.Time, error) {
	now := f.now()
	f.mu.Lock()
	resting := l.resting(now)
	outbox, standing, probing := l.to.Outbox, l.standing, l.probing()
	idle := l.stopped()
	full := len(l.held) > readAhead/2 || probing && len(l.held) > 0
	f.mu.Unlock()
	switch {
	case idle:
		return time.Time{}, nil
	case resting:
		return standing.ResumeAt, nil
	case full:
		return time.Time{}, nil
	}

	var due []store.DueForward
	var err error
	limit := readAhead
	if probing {
		// Probes take the backlog's two ends in turn, so that a run of events which
		// the destination turns down cannot make it look dead for good.
		limit = 1
		due, err = f.store.DueAtEnd(ctx, outbox, now, (standing.Streak-width)%2 == 1)
	}
	if err == nil && len(due) == 0 {
		due, err = f.store.DueForwards(ctx, outbox, now, limit)
	}
	if err != nil {
		return time.Time{}, err
	}

	f.mu.Lock()
	for _, forward := range due {
		if !l.held[forward.ForwardKey] && len(l.held) < readAhead {
			l.held[forward.ForwardKey] = true
			l.ready = append(l.ready, forward)
		}
	}
	f.mu.Unlock()
	return f.store.NextForward(ctx, outbox, now)
}
