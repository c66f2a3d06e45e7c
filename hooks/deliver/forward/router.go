package forward

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"onceover/hooks/event/filter"
	"onceover/hooks/store"
)

const (
	// One step adds about routedPerStep forwards, which holds the writer for about 10 ms.
	routedPerStep = 1000
	leastWindow   = 10
)

func verdict(d store.Destination, event store.Unrouted) filter.Verdict {
	rule := filter.Rule{SourceID: d.SourceID, Types: d.Types}
	return filter.Decide(rule, filter.Subject{SourceID: event.SourceID, Type: event.Type, Checked: event.Checked})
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
	windows := map[store.Range][]store.Unrouted{} // destinations that keep up share one reading
	for _, d := range destinations {
		end := end
		if d.ByKey() && d.BackfillsUpTo > 0 { // a key's line is in the order of adding, so later events wait
			end = d.BackfillsUpTo
		}
		if d.Routed >= end {
			continue
		}
		size := max(leastWindow, routedPerStep/len(destinations))
		unread := store.Range{First: d.Routed + 1, Last: end}
		events, read := windows[unread]
		if !read {
			if events, err = f.store.Unrouted(ctx, d.Routed, end, size); err != nil {
				return time.Time{}, fmt.Errorf("read the log: %w", err)
			}
			windows[unread] = events
		}
		if d.When != "" || d.ByKey() {
			size = min(size, filteredPerStep)
		}
		routing := store.Routing{Outbox: d.Outbox, From: d.Routed, To: end, Wait: d.Wait,
			Debounce: store.Debounce{Quiet: d.Debounce}, Answers: d.Answers}
		if len(events) >= size {
			if events, err = f.wholeBatches(ctx, d, events[:size:size]); err != nil {
				return time.Time{}, fmt.Errorf("read the log: %w", err)
			}
			routing.To = events[len(events)-1].Seq
			behind = true
		}
		if routing.NewForwards, err = f.choose(ctx, d, events); err != nil {
			return time.Time{}, err
		}
		if cutAt, err := f.addKeys(ctx, d, &routing.NewForwards); err != nil {
			return time.Time{}, fmt.Errorf("work out the keys for %s: %w", d.Title(), err)
		} else if cutAt != 0 {
			routing.To, behind = cutAt-1, true
		}
		routings = append(routings, routing)
	}
	if len(routings) == 0 {
		return time.Time{}, nil
	}
	if err := f.saveRoutings(routings); err != nil {
		return time.Time{}, fmt.Errorf("add forwards: %w", err)
	}
	f.queue.Wake()
	if slices.ContainsFunc(destinations, func(d store.Destination) bool { return d.BackfillsUpTo > 0 }) {
		f.bulk.Wake()
	}
	if behind {
		return f.store.Clock.Now(), nil
	}
	return time.Time{}, nil
}

// wholeBatches lengthens a window that ends inside a batch which is to go in one request.
func (f *Forwarder) wholeBatches(
	ctx context.Context, d store.Destination, events []store.Unrouted,
) ([]store.Unrouted, error) {
	last := events[len(events)-1]
	if !f.keepsBatches(d) || last.Envelope == 0 {
		return events, nil
	}
	end, err := f.store.BatchEnd(ctx, last.Seq)
	if err != nil {
		return nil, err
	}
	rest, err := f.store.Unrouted(ctx, last.Seq, end, math.MaxInt32)
	return append(events, rest...), err
}

// choose returns the forwards that a destination gets of these events.
func (f *Forwarder) choose(
	ctx context.Context, d store.Destination, events []store.Unrouted,
) (chosen store.NewForwards, err error) {
	events = takenBy(d, events)
	if d.When != "" {
		events, chosen.Undecided = f.filter(ctx, d, events)
	}
	keepsBatches := f.keepsBatches(d)
	var envelope int64
	for _, event := range events {
		switch {
		case !keepsBatches || event.Envelope == 0:
			chosen.Alone = append(chosen.Alone, event.Seq)
		case event.Envelope == envelope:
			last := &chosen.Batches[len(chosen.Batches)-1]
			*last = append(*last, event.Seq)
		default:
			chosen.Batches = append(chosen.Batches, []int64{event.Seq})
			envelope = event.Envelope
		}
	}
	return chosen, ctx.Err()
}
