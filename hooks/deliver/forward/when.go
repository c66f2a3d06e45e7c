package forward

import (
	"context"
	"strings"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/store"
)

// The router gives a destination's jq filter filterTime for at most filteredPerStep events. If that is not
// enough, then for slowFor the events become undecided forwards, which the destination's own lane filters.
// So a slow filter holds up no other destination.
const (
	filteredPerStep = 100
	filterTime      = 100 * time.Millisecond
	slowFor         = 10 * time.Second
)

// filter leaves out the events for which a destination's filter is not true. undecided are those among the rest
// that its lane must judge, and report if the filter fails on them.
func (f *Forwarder) filter(
	ctx context.Context, d store.Destination, events []store.Unrouted,
) (kept []store.Unrouted, undecided []int64) {
	ctx, stop := context.WithTimeout(ctx, filterTime)
	defer stop()
	slow := f.isSlow(d.Outbox)
	for _, event := range events {
		mayReadLaterSummary := d.Wait > 0 && event.AwaitsSummary && strings.Contains(d.When, "summary")
		if slow || event.Size > largeBody || mayReadLaterSummary {
			kept = append(kept, event)
			undecided = append(undecided, event.Seq)
			continue
		}
		passes, err := f.passesAt(ctx, d, event.Seq)
		if passes || err != nil {
			kept = append(kept, event)
		}
		if err != nil {
			undecided = append(undecided, event.Seq)
		}
		if ctx.Err() != nil {
			slow = true
			f.change(d.Outbox, func(l *lane) { l.slowUntil = f.now().Add(slowFor) })
		}
	}
	return kept, undecided
}

// passesAt runs a destination's filter on a stored event. One with no body does not pass.
func (f *Forwarder) passesAt(ctx context.Context, d store.Destination, seq int64) (bool, error) {
	// A query that is interrupted costs its connection, and this one is short.
	event, err := f.store.Outgoing(context.WithoutCancel(ctx), seq, true)
	if err != nil {
		return false, ignoreNotFound(err)
	}
	return f.passes(ctx, d, event)
}

func (f *Forwarder) passes(ctx context.Context, d store.Destination, event store.Outgoing) (bool, error) {
	return f.sender.Expressions.Passes(ctx, d.When, kind.StandardMessage(f.deps.Address, event, true))
}

// isSlow reports whether a destination's filter has lately run out of time.
func (f *Forwarder) isSlow(outbox int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	l := f.lane(outbox)
	return l != nil && l.slow(f.now())
}
