package forward

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"onceover/hooks/event/filter"
	"onceover/hooks/store"
)

const (
	// One step adds about routedPerStep forwards, which holds the writer for about 10 ms.
	routedPerStep = 1000
	leastWindow   = 10
	// The router gives a destination's jq filter filterTime for at most filteredPerStep events. If that is not
	// enough, then for slowFor the events become undecided forwards, which the destination's own lane filters.
	// So a slow filter holds up no other destination.
	filteredPerStep = 100
	filterTime      = 100 * time.Millisecond
	slowFor         = 10 * time.Second
)

func verdict(d store.Destination, event store.Unrouted) filter.Verdict {
	return filter.Decide(filter.Rule{SourceID: d.SourceID, Types: d.Types}, filter.Subject{SourceID: event.SourceID, Type: event.Type, Checked: event.Checked})
}

// route reads the log from each destination's cursor, and adds the forwards that it should get.
func (f *Forwarder) route(ctx context.Context) (time.Time, error) {
	f.mu.Lock()
	none := len(f.lanes) == 0
	f.mu.Unlock()
	if none {
		return time.Time{}, nil
	}
	// Read anew, so that an event is never judged by settings that were replaced before it arrived.
	end, err := f.store.LogEnd(ctx)
	if err != nil {
		return time.Time{}, fmt.Errorf("read the log: %w", err)
	}
	destinations, err := f.store.Destinations(ctx)
	if err != nil {
		return time.Time{}, fmt.Errorf("read the destinations: %w", err)
	}
	var routings []store.Routing
	behind := false
	windows := map[int64][]store.Unrouted{} // destinations that keep up share one reading
	for _, d := range destinations {
		if d.Routed >= end {
			continue
		}
		size := max(leastWindow, routedPerStep/len(destinations))
		events, read := windows[d.Routed]
		if !read {
			if events, err = f.store.Unrouted(ctx, d.Routed, end, size); err != nil {
				return time.Time{}, fmt.Errorf("read the log: %w", err)
			}
			windows[d.Routed] = events
		}
		if d.When != "" {
			size = min(size, filteredPerStep)
		}
		routing := store.Routing{Outbox: d.Outbox, From: d.Routed, To: end, Wait: d.Wait}
		if len(events) >= size {
			if events, err = f.wholeBatches(ctx, d, events[:size:size]); err != nil {
				return time.Time{}, fmt.Errorf("read the log: %w", err)
			}
			routing.To, behind = events[len(events)-1].Seq, true
		}
		if routing.NewForwards, err = f.choose(ctx, d, events); err != nil {
			return time.Time{}, err
		}
		routings = append(routings, routing)
	}
	if len(routings) == 0 {
		return time.Time{}, nil
	}
	if err := f.store.Route(routings); err != nil {
		return time.Time{}, fmt.Errorf("add forwards: %w", err)
	}
	f.queue.Wake()
	if behind {
		return f.store.Clock.Now(), nil
	}
	return time.Time{}, nil
}

// wholeBatches lengthens a window that ends inside a batch which is to go in one request.
func (f *Forwarder) wholeBatches(ctx context.Context, d store.Destination, events []store.Unrouted) ([]store.Unrouted, error) {
	last := events[len(events)-1]
	if d.Format != store.FormatOriginal || last.Envelope == 0 {
		return events, nil
	}
	end, err := f.store.BatchEnd(ctx, last.Seq)
	if err != nil {
		return nil, err
	}
	rest, err := f.store.Unrouted(ctx, last.Seq, end, -1)
	return append(events, rest...), err
}

// choose returns the forwards that a destination gets of these events.
func (f *Forwarder) choose(ctx context.Context, d store.Destination, events []store.Unrouted) (chosen store.NewForwards, err error) {
	filtering, stop := context.WithTimeout(ctx, filterTime)
	defer stop()
	slow := f.filtersSlowly(d.Outbox, false)
	var envelope int64
	for _, event := range events {
		if verdict(d, event) != filter.Forward {
			continue
		}
		if d.When != "" {
			passes, decided := false, false
			// The lane runs the filter instead if it is slow, the body is large, or it may read a summary that is still to come.
			if !slow && event.Size <= largeBody && (d.Wait == 0 || !event.AwaitsSummary || !strings.Contains(d.When, "summary")) {
				passes, err = f.passes(filtering, d, event.Seq)
				decided, slow = err == nil, filtering.Err() != nil && f.filtersSlowly(d.Outbox, true)
			}
			if !decided {
				chosen.Undecided = append(chosen.Undecided, event.Seq) // its lane tries again, and reports a failure
			} else if !passes {
				continue
			}
		}
		switch {
		case d.Format != store.FormatOriginal || event.Envelope == 0:
			chosen.Alone = append(chosen.Alone, event.Seq)
		case event.Envelope == envelope:
			last := &chosen.Batches[len(chosen.Batches)-1]
			*last = append(*last, event.Seq)
		default:
			chosen.Batches, envelope = append(chosen.Batches, []int64{event.Seq}), event.Envelope
		}
	}
	return chosen, ctx.Err()
}

// passes runs a destination's filter on a stored event. One with no body does not pass.
func (f *Forwarder) passes(ctx context.Context, d store.Destination, seq int64) (bool, error) {
	// A query that is interrupted costs its connection, and this one is short.
	event, err := f.store.Outgoing(context.WithoutCancel(ctx), seq, true)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	message, _ := f.standardMessage(event)
	return f.expressions.passes(ctx, d.When, message)
}

// filtersSlowly reports whether a destination's filter has lately run out of time. Pass again when it has just done so.
func (f *Forwarder) filtersSlowly(outbox int64, again bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	l, now := f.lane(outbox), f.now()
	if l != nil && again {
		l.slowUntil = now.Add(slowFor)
	}
	return again || l != nil && l.slow(now)
}
