package forward

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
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
	slow := f.isSlow(d.Outbox)
	var spent time.Duration
	for _, event := range events {
		passes, err := false, errLeftToLane
		mayReadLaterSummary := d.Wait > 0 && event.AwaitsSummary && strings.Contains(d.When, "summary")
		if !slow && event.Size <= largeBody && !mayReadLaterSummary {
			var took time.Duration
			passes, took, err = f.passesQuickly(ctx, d, event.Seq)
			spent += took
		}
		if passes || err != nil {
			kept = append(kept, event)
		}
		if err != nil {
			undecided = append(undecided, event.Seq)
		}
		if !slow && spent >= filterTime {
			slow = true
			f.change(d.Outbox, func(l *lane) { l.slowUntil = f.now().Add(slowFor) })
		}
	}
	return kept, undecided
}

var errLeftToLane = errors.New("the router does not filter this event")

// passesQuickly runs a destination's filter on a small stored event. One with no body does not pass. took leaves
// out the wait for a child process, which says nothing about the filter.
func (f *Forwarder) passesQuickly(
	ctx context.Context, d store.Destination, seq int64,
) (passes bool, took time.Duration, err error) {
	if verdict, err := worker.Take(ctx, seq); verdict != worker.Work {
		return false, 0, cmp.Or(err, errLeftToLane)
	}
	watch := clock.Start()
	// A small body may unpack to a large one, and the router must not queue long for the memory budget.
	brief, cancel := context.WithTimeout(ctx, filterTime)
	defer cancel()
	defer memory.Release(ctx)
	event, err := f.store.Outgoing(brief, seq, true)
	if err == nil && event.Body.Unpacked() > largeBody {
		err = errLeftToLane
	}
	if err != nil {
		return false, watch.Elapsed(), ignoreNotFound(err)
	}
	message := kind.NewMessage(f.deps.Address, event, true)
	reading := watch.Elapsed()
	passes, running, err := f.routerJQ.True(ctx, d.When, message, filterTime)
	return passes, reading + running, err
}

// isSlow reports whether a destination's filter has lately run out of time.
func (f *Forwarder) isSlow(outbox int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	l := f.lane(outbox)
	return l != nil && l.slow(f.now())
}
