package forward

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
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

func isLarge(to store.Destination, due store.DueForward) bool {
	return due.Size > largeBody && (due.Undecided || !chat.Is(to.Format))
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
		return func(ctx context.Context) {
			defer f.finish(t)
			if err := f.send(ctx, t); err != nil && ctx.Err() == nil {
				slog.Error("could not read an event to forward", "error", err)
			}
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

	filtered []int64
	// At most one of these is set. With none, the try says nothing about the forward.
	got    *reply
	failed *unsendable
	empty  bool // no event was left to send

	sent store.Sent
}

func (f *Forwarder) send(ctx context.Context, t *try) error {
	r, err := f.prepare(ctx, t)
	if cause, ok := errors.AsType[unsendable](err); ok {
		t.failed = &cause
		return nil
	}
	if err != nil || t.empty {
		return err
	}
	request, cancel := worker.WithGrace(ctx, stopGrace)
	defer cancel()
	got, err := f.deliver(request, t.to, &r, func() { memory.Release(ctx) })
	if err == nil && (got.Status != 0 || request.Err() == nil) { // our own stop is not the destination's failure
		t.got, t.sent = &got, r.sent
	}
	return err
}

// prepare reads the try's events, runs the filter on those that it has not judged, and makes the request.
func (f *Forwarder) prepare(ctx context.Context, t *try) (r request, err error) {
	items, err := f.store.InSameRequest(ctx, t.due)
	if err == nil {
		err = f.holdBatch(ctx, items)
	}
	if err != nil {
		return r, err
	}
	var events []store.Outgoing
	for _, item := range items {
		undecided := item.Undecided && t.to.When != ""
		event, err := f.store.Outgoing(ctx, item.Seq, undecided || !chat.Is(t.to.Format))
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		passes := true
		if err == nil && undecided {
			message, _ := f.standardMessage(event)
			passes, err = f.expressions.passes(ctx, t.to.When, message)
		}
		switch {
		case err != nil:
			return r, err
		case passes:
			events = append(events, event)
		default:
			t.filtered = append(t.filtered, item.Seq)
		}
	}
	t.empty = len(events) == 0
	if t.empty {
		return r, nil
	}
	if len(events) > 1 && t.to.Format != store.FormatOriginal {
		return r, unsendable{"The request could not be made.", errors.New("this batch was to go in the original format; skip it, and forward its events from the feed")}
	}
	id, err := f.idOf(ctx, t.to.ID, t.due.Lead(t.due.Batch), events[0].Event)
	if err != nil {
		return r, err
	}
	return f.compose(ctx, t.to, id, events)
}

// idOf returns the id of a lead forward's request, given any event that goes in it.
func (f *Forwarder) idOf(ctx context.Context, destinationID string, lead store.ForwardKey, event store.Event) (string, error) {
	if lead.Seq != event.Seq {
		switch first, err := f.store.EventAt(ctx, lead.Seq); {
		case err == nil:
			event = first
		case !errors.Is(err, store.ErrNotFound):
			return "", err
		}
	}
	return webhookID(event, destinationID, lead.Again), nil
}

// deliver makes one try. It calls spooled once it needs no memory for the body, so
// that a destination which hangs holds up no other.
func (f *Forwarder) deliver(ctx context.Context, to store.Destination, r *request, spooled func()) (reply, error) {
	body, err := memory.Spool(f.store.Dir(), r.body)
	if err != nil {
		return reply{}, err
	}
	defer body.Close()
	r.body = nil
	spooled()
	started := time.Now()
	var got reply
	if to.Format == chat.Email {
		got = f.client.mail(ctx, f.deps.Mailer, to, r)
	} else {
		got = f.client.post(ctx, to, r, body)
	}
	got.took = time.Since(started)
	return got, nil
}

// finish hands a try's result to the queue, and frees its place in the lane.
func (f *Forwarder) finish(t *try) {
	defer f.queue.Wake()
	f.mu.Lock()
	defer f.mu.Unlock()
	l, now := t.lane, f.now()
	l.free(t, now)
	result := store.ForwardResult{ForwardKey: t.due.ForwardKey, Batch: t.due.Batch, State: store.ForwardCancelled}
	switch {
	case t.got != nil:
		result = resultOf(t, now)
		if sameTarget(t.to, l.to) {
			l.note(t, now)
		}
	case t.failed != nil:
		result.State, result.Failures = store.ForwardFailed, t.due.Failures+1
		result.Try = &store.ForwardTry{StartedAt: t.started, Answer: notSent(t.to, *t.failed)}
		if errors.Is(t.failed, errTooSlow) {
			l.nextAt, l.slowUntil = now.Add(readPause), now.Add(slowFor)
		}
	case !t.empty:
		delete(l.held, t.due.Lead(t.due.Batch))
		l.waitUntil(now.Add(readPause))
		return
	}
	result.Filtered = t.filtered
	f.results = append(f.results, result)
}
