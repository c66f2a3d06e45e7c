package forward

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"onceover/hooks/memory"
	"onceover/hooks/store"
	"onceover/hooks/worker"
)

const (
	// A body over largeBody is sent one at a time to each destination, which bounds the files that are spooled.
	largeBody = 256 << 10
	// stopGrace lets a request under way finish when the process stops.
	stopGrace = time.Second
	// readPause keeps a forward that cannot be read from spinning.
	readPause = 2 * time.Second
)

func isLarge(to store.Destination, due store.DueForward) bool {
	return due.Size > largeBody && to.Format != store.FormatSlack
}

// claim serves the lanes in turn. The queue wakes it when one has more.
func (f *Forwarder) claim(context.Context) (worker.Task, time.Time, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for range f.lanes {
		f.turn = (f.turn + 1) % len(f.lanes)
		l := f.lanes[f.turn]
		if due, ok := l.take(f.now()); ok {
			t := &try{lane: l, to: l.to, due: due}
			return func(ctx context.Context) {
				defer f.finish(t)
				if err := f.send(ctx, t); err != nil && ctx.Err() == nil {
					slog.Error("could not read an event to forward", "error", err)
				}
			}, time.Time{}, nil
		}
	}
	return nil, time.Time{}, nil
}

// try is one attempt at one forward.
type try struct {
	lane *lane
	to   store.Destination // as it was when the try began
	due  store.DueForward

	got     *reply // nil when the try says nothing about the destination
	removed bool   // the event has no body any more
}

func (f *Forwarder) send(ctx context.Context, t *try) error {
	event, err := f.store.Outgoing(ctx, t.due.Seq, t.to.Format != store.FormatSlack)
	if t.removed = errors.Is(err, store.ErrNotFound); t.removed {
		return nil
	}
	if err != nil {
		return err
	}

	id := webhookID(event.Event, t.to.ID, t.due.Again)
	body, err := memory.Spool(f.store.Dir(), message(t.to.Format, event))
	if err != nil {
		return err
	}
	defer body.Close()
	memory.Release(ctx) // a destination that hangs holds no memory, and so holds up no other

	request, cancel := worker.WithGrace(ctx, stopGrace)
	defer cancel()
	got := f.client.post(request, t.to, id, body)
	if got.Status != 0 || request.Err() == nil { // our own stop is not the destination's failure
		t.got = &got
	}
	return nil
}

// finish hands a try's result to the queue, and frees its place in the lane.
func (f *Forwarder) finish(t *try) {
	defer f.queue.Wake()
	f.mu.Lock()
	defer f.mu.Unlock()
	l, now := t.lane, f.now()
	l.sending--
	if isLarge(t.to, t.due) {
		l.large = false
	}
	switch {
	case t.removed:
		f.results = append(f.results, store.ForwardResult{ForwardKey: t.due.ForwardKey, State: store.ForwardCancelled})
	case t.got != nil:
		f.results = append(f.results, resultOf(t.due, *t.got, now))
		if sameTarget(t.to, l.to) {
			l.note(t.due, *t.got, now)
		}
	default:
		delete(l.held, t.due.ForwardKey)
		l.rest(now.Add(readPause))
	}
}
