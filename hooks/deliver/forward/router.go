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
	// While senders keep the writer busy, a destination with no more than this to do is still served at once.
	fewEvents = 32
	// passOverGap is how often cursors move past other sources' events. Doing so for each event would cost as much
	// again for every destination.
	passOverGap = time.Second
)

func verdict(d store.Destination, event store.Unrouted) filter.Verdict {
	rule := filter.Rule{SourceID: d.SourceID, Types: d.Types}
	return filter.Decide(rule, filter.Subject{SourceID: event.SourceID, Type: event.Type, Checked: event.Checked})
}

// route reads the log from each destination's cursor, and adds the forwards that it should get.
func (f *Forwarder) route(ctx context.Context) (time.Time, error) {
	unrouted, behind, err := f.routeSome(ctx, false)
	now := f.store.Clock.Now()
	if err != nil || behind {
		return now, err
	}
	if unrouted.First > unrouted.Last {
		return time.Time{}, nil
	}
	if wait := f.passedOver + passOverGap - f.store.Clock.Monotonic(); f.passedOver > 0 && wait > 0 {
		return now.Add(wait), nil
	}
	f.passedOver = f.store.Clock.Monotonic()
	return time.Time{}, f.store.PassOverOthers(unrouted.Last)
}

// routeFew is route for the destinations that have few new events.
func (f *Forwarder) routeFew(ctx context.Context) error {
	_, _, err := f.routeSome(ctx, true)
	return err
}

// routeSome returns the part of the log that it looked at, and whether some destination has more to read there.
func (f *Forwarder) routeSome(ctx context.Context, onlyFew bool) (unrouted store.Range, behind bool, err error) {
	f.mu.Lock()
	none := len(f.lanes) == 0
	f.mu.Unlock()
	if none {
		return store.Range{First: 1}, false, nil
	}
	if unrouted, err = f.store.UnroutedRange(ctx); err != nil || unrouted.First > unrouted.Last {
		return unrouted, false, err
	}
	// Read anew, so that an event is never judged by settings that were replaced before it arrived.
	destinations, err := f.store.DestinationsBehind(ctx, unrouted)
	if err != nil || len(destinations) == 0 {
		return unrouted, false, err
	}
	step := routeStep{size: max(leastWindow, routedPerStep/len(destinations)), windows: map[window][]store.Unrouted{}}
	if onlyFew {
		step.size, step.onlyWhole = fewEvents, true
	}
	for _, d := range destinations {
		if err := f.addRouting(ctx, &step, d, unrouted.Last); err != nil {
			return unrouted, false, fmt.Errorf("route for %s: %w", d.Title(), err)
		}
	}
	if len(step.routings) == 0 {
		return unrouted, false, nil
	}
	if err := f.saveRoutings(step.routings); err != nil {
		return unrouted, false, fmt.Errorf("add forwards: %w", err)
	}
	f.queue.Wake()
	if slices.ContainsFunc(destinations, func(d store.Destination) bool { return d.BackfillsUpTo > 0 }) {
		f.bulk.Wake()
	}
	return unrouted, step.behind, nil
}

// routeStep is what one step of the router has read and decided.
type routeStep struct {
	size      int  // of a window
	onlyWhole bool // a destination whose events do not fit one window is left for later
	windows   map[window][]store.Unrouted
	routings  []store.Routing
	behind    bool
}

// window names a reading of the log, which destinations that keep up with one source share.
type window struct {
	sourceID    string
	after, upTo int64
}

func (f *Forwarder) addRouting(ctx context.Context, step *routeStep, d store.Destination, end int64) (err error) {
	if d.ByKey() && d.BackfillsUpTo > 0 { // a key's line is in the order of adding, so later events wait
		end = d.BackfillsUpTo
	}
	if d.Routed >= end {
		return nil
	}
	unread := window{d.SourceID, d.Routed, end}
	events, read := step.windows[unread]
	if !read {
		if events, err = f.store.UnroutedOf(ctx, d.SourceID, d.Routed, end, step.size); err != nil {
			return err
		}
		step.windows[unread] = events
	}
	size := step.size
	if d.When != "" || d.ByKey() {
		size = min(size, filteredPerStep)
	}
	routing := store.Routing{Outbox: d.Outbox, From: d.Routed, To: end, Wait: d.Wait,
		Debounce: store.Debounce{Quiet: d.Debounce}, Answers: d.Answers}
	if len(events) >= size {
		if step.onlyWhole {
			return nil
		}
		if events, err = f.wholeBatches(ctx, d, events[:size:size]); err != nil {
			return err
		}
		routing.To, step.behind = events[len(events)-1].Seq, true
	}
	if routing.NewForwards, err = f.choose(ctx, d, events); err != nil {
		return err
	}
	cutAt, err := f.addKeys(ctx, d, &routing.NewForwards)
	if cutAt != 0 {
		routing.To, step.behind = cutAt-1, true
	}
	step.routings = append(step.routings, routing)
	return err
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
