package forward

import (
	"context"
	"fmt"
	"time"

	"onceover/hooks/route"
	"onceover/hooks/store"
)

const (
	// One step adds about routedPerStep forwards, which holds the writer for about 10 ms.
	routedPerStep = 1000
	leastWindow   = 10
)

func ruleOf(d store.Destination) route.Rule { return route.Rule{SourceID: d.SourceID, Types: d.Types} }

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
		routing := store.Routing{Outbox: d.Outbox, From: d.Routed, To: end, Wait: d.Wait}
		if len(events) == size {
			routing.To, behind = events[size-1].Seq, true
		}
		for _, event := range events {
			if route.Decide(ruleOf(d), route.Event{SourceID: event.SourceID, Type: event.Type, Checked: event.Checked}) == route.Forward {
				routing.Seqs = append(routing.Seqs, event.Seq)
			}
		}
		routings = append(routings, routing)
	}
	if len(routings) == 0 {
		return time.Time{}, nil
	}
	if err := f.store.Route(routings); err != nil {
		return time.Time{}, fmt.Errorf("add forwards: %w", err)
	}
	if f.queue.Wake(); behind {
		return f.store.Clock.Now(), nil
	}
	return time.Time{}, nil
}
