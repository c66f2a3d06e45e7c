package forward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"onceover/hooks/route"
	"onceover/hooks/store"
)

// ErrNoBody reports an event that cannot be forwarded any more.
var ErrNoBody = errors.New("this event's body has been removed, so there is nothing to forward")

// Forward is one event's trip to one destination, as the pages show it. Its
// Answer.Reply is the destination's own text.
type Forward struct {
	store.Forward
	// WebhookID is the webhook-id header of every try.
	WebhookID                       string
	DestinationID, DestinationTitle string
	// NextTry is the earliest time of the next try. It is zero unless that is in
	// the future and the destination is not paused.
	NextTry time.Time
	// Note explains State in a plain sentence.
	Note string
}

// Of returns an event's forwards. When it has none, why says so in plain words.
func (f *Forwarder) Of(ctx context.Context, event store.Event) (forwards []Forward, why string, err error) {
	destinations, err := f.Destinations(ctx)
	if err != nil {
		return nil, "", err
	}
	rows, err := f.store.ForwardsOf(ctx, event.Seq)
	if err != nil {
		return nil, "", fmt.Errorf("read an event's forwards: %w", err)
	}
	if forwards = f.describe(rows, destinations...); len(forwards) > 0 {
		return forwards, "", nil
	}
	switch event.Removed {
	case store.Pruned:
		return nil, "The record of its forwards was pruned with its body.", nil
	case store.Erased:
		return nil, "It has no forwards, and its content is erased.", nil
	}
	logged, err := f.store.Unrouted(ctx, event.Seq-1, event.Seq, 1)
	if err != nil || len(logged) == 0 {
		return nil, "", cmp.Or(err, store.ErrNotFound)
	}
	return nil, whyNone(event, logged[0].Checked, destinations), nil
}

// Recent returns a destination's forwards in one state, newest event first.
func (f *Forwarder) Recent(ctx context.Context, d Destination, state store.ForwardState, limit int) ([]Forward, error) {
	rows, err := f.store.ForwardsIn(ctx, d.Outbox, state, limit)
	if err != nil {
		return nil, fmt.Errorf("read a destination's forwards: %w", err)
	}
	return f.describe(rows, d), nil
}

// Again forwards an event to any destination under a new id, so that the
// receiver acts on it once more. It returns ErrNoBody or store.ErrNotFound when it cannot.
func (f *Forwarder) Again(ctx context.Context, event store.Event, destinationID string) error {
	d, err := f.Destination(ctx, destinationID)
	if err != nil {
		return err
	}
	err = f.store.ForwardAgain(event.Seq, d.Outbox, f.now())
	if errors.Is(err, store.ErrNotFound) {
		return ErrNoBody
	}
	f.queue.Wake()
	return err
}

// describe leaves out forwards to a destination that has been deleted.
func (f *Forwarder) describe(rows []store.Forward, destinations ...Destination) []Forward {
	var list []Forward
	now := f.now()
	for _, row := range rows {
		i := slices.IndexFunc(destinations, func(d Destination) bool { return d.Outbox == row.Outbox })
		if i < 0 {
			continue
		}
		d := destinations[i]
		forward := Forward{Forward: row, WebhookID: webhookID(row.Event, d.ID, row.Again), DestinationID: d.ID, DestinationTitle: d.Title(), Note: noteOn(row, d, now)}
		next := slices.MaxFunc([]time.Time{row.Due, d.ResumeAt}, time.Time.Compare)
		if row.State == store.ForwardPending && !d.Paused && next.After(now) {
			forward.NextTry = next
		}
		list = append(list, forward)
	}
	return list
}

func noteOn(row store.Forward, d Destination, now time.Time) string {
	switch {
	case row.State == store.ForwardDelivered:
		return "Delivered."
	case row.State == store.ForwardFailed:
		return fmt.Sprintf("Given up after %d tries.", row.Tries)
	case row.State == store.ForwardCancelled:
		return "Cancelled, because the event's body was removed."
	case d.Paused:
		return "Waiting until the destination is resumed."
	case row.Tries == 0 && row.Due.After(now):
		return "Waiting for the model's summary."
	case d.Streak >= width || d.ResumeAt.After(now):
		return "Waiting until the destination works again."
	case row.Tries > 0:
		return "It will be tried again."
	}
	return "About to be sent."
}

// whyNone judges by today's settings, and names the destination that came closest.
func whyNone(event store.Event, checked bool, destinations []Destination) string {
	if len(destinations) == 0 {
		return "Not forwarded: there are no destinations."
	}
	verdict := func(d Destination) route.Verdict {
		return route.Decide(ruleOf(d.Destination), route.Event{SourceID: event.SourceID, Type: event.Type, Checked: checked})
	}
	d := slices.MaxFunc(destinations, func(a, b Destination) int { return cmp.Compare(verdict(a), verdict(b)) })
	switch v := verdict(d); {
	case v == route.OtherSource:
		return "Not forwarded: no destination takes this source's events."
	case v == route.Unchecked:
		return "Not forwarded: this source had no secret, so “all sources” leaves it out. Give it a secret, or choose it by name in a destination."
	case v == route.OtherType:
		return "Not forwarded: its type is not among those chosen for " + d.Title() + "."
	case d.Routed < event.Seq:
		return "About to be forwarded to " + d.Title() + "."
	case !d.CreatedAt.Before(event.CreatedAt):
		return "Not forwarded: " + d.Title() + " was added after this event arrived."
	}
	return "Not forwarded: " + d.Title() + " did not take such events when this one arrived."
}
