package forward

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/deliver/jq"
	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// A body over largeBody is sent one at a time to each destination, which bounds the files that are spooled.
	largeBody = 256 << 10
	// stopGrace lets a request under way finish when the process stops.
	stopGrace = time.Second
	// readPause is how long a lane waits after an event could not be read or an expression ran out of time, so
	// that neither spins.
	readPause = 2 * time.Second
)

var errPanicked = errors.New("a fault in Onceover itself, which its log describes")

func isLarge(to store.Destination, due store.DueForward) bool {
	return due.Size > largeBody && (mustFilter(to, due) || !kind.Of(to.Format).IsChat())
}

// predatesRules reports whether a forward may have been added under other rules than its destination has now.
func predatesRules(to store.Destination, due store.DueForward) bool {
	return due.Seq <= to.Ruled && !due.ByHand
}

func mustFilter(to store.Destination, due store.DueForward) bool {
	return to.When != "" && (due.Undecided || predatesRules(to, due))
}

// claim returns the task of sending the next forward, taking the lanes in turn. The queue wakes its loop
// when one has more.
func (f *Forwarder) claim(context.Context) (_ worker.Task, next time.Time, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.now()
	for range f.lanes {
		f.turn = (f.turn + 1) % len(f.lanes)
		l := f.lanes[f.turn]
		due, at, ok := l.take(now)
		next = clock.Earliest(next, at)
		if !ok {
			continue
		}
		t := &try{lane: l, to: l.to, due: due, probe: l.probing(), started: now}
		return func(ctx context.Context) error {
			defer f.finish(t)
			t.fault = errPanicked // unless send returns
			t.fault = f.send(ctx, t)
			if ctx.Err() != nil {
				t.fault = nil // our own stop, or the worker's limit
				return ctx.Err()
			}
			if !errors.Is(t.fault, sqlite.ErrDamaged) {
				worker.Release(ctx) // any other fault is the host's, and must not cost the forward its retries
			}
			return t.fault
		}, time.Time{}, nil
	}
	return nil, next, nil
}

// try is one attempt at one forward, and those that share its request.
type try struct {
	lane    *lane
	to      store.Destination // as it was when the try began
	due     store.DueForward
	probe   bool // it began while the circuit breaker was open
	started time.Time

	filtered, included []int64     // the events that the destination's rules left out, and the others
	first              store.Event // of those
	// At most one of these is set. With none, the try says nothing about the forward.
	got    *kind.Result
	failed *kind.Unsendable
	empty  bool // no event was left to send
	stale  bool
	fault  error // ours or the host's, which may pass

	sent store.Sent
}

func (f *Forwarder) send(ctx context.Context, t *try) error {
	t.stale = !t.due.StaleAt.IsZero() && !t.started.Before(t.due.StaleAt)
	if t.stale {
		return nil
	}
	if f.store.AwaitReplica(ctx, max(t.due.Seq, t.due.Batch.Last)) != nil {
		worker.Sleep(ctx, readPause, nil)
		return nil // it is still due, and the replica reports its own failure
	}
	r, err := f.prepare(ctx, t)
	if cause, ok := errors.AsType[kind.Unsendable](err); ok {
		t.failed = &cause
		return nil
	}
	if err != nil || t.empty {
		return err
	}
	worker.Release(ctx)
	sending, cancel := worker.WithGrace(ctx, stopGrace)
	defer cancel()
	got, err := f.sender.Send(sending, r)
	// Our own stop is not the destination's failure.
	cutShort := sending.Err() != nil && got.Outcome == kind.Retry && got.Status == 0
	if err == nil && !cutShort {
		t.got = &got
		t.sent = r.Sent
	}
	return err
}

// prepare reads the try's events, holds them to today's rules, and makes the request.
func (f *Forwarder) prepare(ctx context.Context, t *try) (*kind.Request, error) {
	items, err := f.store.InSameRequest(ctx, t.due)
	if err != nil {
		return nil, err
	}
	switch verdict, err := worker.TakeFor(ctx, t.to.ID, t.due.Seq); {
	case err != nil:
		return nil, err
	case verdict == worker.Skip:
		return nil, kind.ErrDeadLetter
	}
	if err := f.holdBatch(ctx, items); err != nil {
		return nil, err
	}
	var events []store.Outgoing
	for _, item := range items {
		event, err := f.store.Outgoing(ctx, item.Seq, mustFilter(t.to, item) || !kind.Of(t.to.Format).IsChat())
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		passes := true
		if err == nil {
			passes, err = f.stillTakes(ctx, t.to, item, event)
		}
		switch {
		case err != nil:
			return nil, err
		case passes:
			events = append(events, event)
			t.included = append(t.included, item.Seq)
		default:
			t.filtered = append(t.filtered, item.Seq)
		}
	}
	t.empty = len(events) == 0
	if t.empty {
		return nil, nil
	}
	t.first = events[0].Event
	id, err := f.idOf(ctx, t.to.ID, t.due.Lead(t.due.Batch), events[0].Event)
	if err != nil {
		return nil, err
	}
	return f.sender.Compose(ctx, t.to, id, events)
}

// stillTakes asks only what the router did not, or may have been told otherwise.
func (f *Forwarder) stillTakes(
	ctx context.Context, to store.Destination, due store.DueForward, event store.Outgoing,
) (bool, error) {
	if predatesRules(to, due) {
		logged, err := f.store.Unrouted(ctx, due.Seq-1, due.Seq, 1)
		if err != nil || len(takenBy(to, logged)) == 0 {
			return false, err
		}
	}
	if mustFilter(to, due) {
		return f.sender.Passes(ctx, to, event)
	}
	return true, nil
}

// holdBatch waits for room in memory for a batch whose items are each too small to ask for it.
func (f *Forwarder) holdBatch(ctx context.Context, items []store.DueForward) error {
	var size int64
	for _, item := range items {
		size += item.Size
	}
	if len(items) == 1 || size < memory.Large {
		return nil
	}
	return f.store.Memory.Hold(ctx, size)
}

// finish hands a try's result to the queue, and frees its place in the lane.
func (f *Forwarder) finish(t *try) {
	defer f.queue.Wake()
	f.mu.Lock()
	defer f.mu.Unlock()
	l := t.lane
	now := f.now()
	l.free(t, now)
	result := store.ForwardResult{ForwardKey: t.due.ForwardKey, Batch: t.due.Batch}
	switch {
	case t.got != nil:
		result = resultOf(t, now)
		l.tries.note(t, now)
		if sameTarget(t.to, l.to) {
			l.note(t, now)
		}
	case t.failed != nil:
		result.State = store.ForwardFailed
		result.Failures = t.due.Failures + 1
		result.Try = &store.ForwardTry{StartedAt: t.started, Answer: t.failed.Answer(t.to)}
		if errors.Is(t.failed, jq.ErrTooSlow) {
			l.nextAt = now.Add(readPause)
			l.slowUntil = now.Add(slowFor)
		}
	case t.fault != nil:
		// It takes its place in the retry schedule, so that it shows, and so that the others get past it.
		result = afterFailure(result, t.due.Failures, now)
		result.Try = &store.ForwardTry{StartedAt: t.started, Answer: kind.NotTried(t.to, t.fault)}
		l.waitUntil(now.Add(readPause))
	case t.stale:
		result.State = store.ForwardStale
	case t.empty:
		result.State = store.ForwardCancelled
	default: // the process is stopping or the replica lacks the event, and it is still due
		delete(l.held, t.due.Lead(t.due.Batch))
		return
	}
	result.Filtered, result.Sent = t.filtered, t.included
	f.results = append(f.results, result)
}
