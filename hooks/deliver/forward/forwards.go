package forward

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"onceover/hooks/event/filter"
	"onceover/hooks/store"
)

// Forward is one event's trip to one destination, as the pages show it. Its
// Answer.Reply is the destination's own text.
type Forward struct {
	store.Forward
	// WebhookID is the id header of every try.
	WebhookID string
	To
	// NextTry is the earliest time of the next try. It is zero unless that is in
	// the future and the destination is not paused.
	NextTry time.Time
	// UnderWay says that a request has left, whose result is not known yet.
	UnderWay bool
	// Note explains State in a plain sentence.
	Note string
}

// Miss is a destination that did not get an event.
type Miss struct {
	To
	Why string // a plain sentence
}

// To names a destination.
type To struct{ DestinationID, DestinationSlug, DestinationTitle string }

func (d Destination) to() To { return To{d.ID, d.Slug, d.Title()} }

// Of returns an event's forwards, and why each other destination has none.
func (f *Forwarder) Of(ctx context.Context, event store.Event) (forwards []Forward, misses []Miss, err error) {
	destinations, err := f.Destinations(ctx)
	if err != nil {
		return nil, nil, err
	}
	rows, err := f.store.ForwardsOf(ctx, event.Seq)
	if err != nil {
		return nil, nil, fmt.Errorf("read an event's forwards: %w", err)
	}
	if forwards, err = f.describe(ctx, rows, destinations...); err != nil {
		return nil, nil, err
	}
	filtering, stop := context.WithTimeout(ctx, time.Second)
	defer stop()
	for _, d := range destinations {
		if slices.ContainsFunc(rows, func(row store.Forward) bool { return row.Outbox == d.Outbox }) {
			continue
		}
		why, err := f.whyNot(filtering, event, d.Destination)
		if err != nil {
			return nil, nil, err
		}
		misses = append(misses, Miss{d.to(), why})
	}
	return forwards, misses, nil
}

// StatesOf returns the states of a list of forwards by its name: waiting, failed, delivered, other, or none for all.
// It is nil for an unknown name.
func StatesOf(list string) []store.ForwardState {
	other := []store.ForwardState{store.ForwardSkipped, store.ForwardFiltered, store.ForwardCancelled,
		store.ForwardSuperseded, store.ForwardStale}
	switch list {
	case "":
		return append(other, store.ForwardPending, store.ForwardFailed, store.ForwardDelivered)
	case "waiting":
		return []store.ForwardState{store.ForwardPending}
	case "failed":
		return []store.ForwardState{store.ForwardFailed, store.ForwardFailing}
	case "delivered":
		return []store.ForwardState{store.ForwardDelivered}
	case "other":
		return other
	}
	return nil
}

// List returns a page of a destination's forwards in these states, newest event first.
// before is the last of the page above, or zero for the first.
func (f *Forwarder) List(
	ctx context.Context, d Destination, before store.ForwardKey, limit int, states ...store.ForwardState,
) ([]Forward, error) {
	before.Outbox = d.Outbox
	rows, err := f.store.ForwardsIn(ctx, before, states, limit)
	if err != nil {
		return nil, fmt.Errorf("read a destination's forwards: %w", err)
	}
	return f.describe(ctx, rows, d)
}

// Forward returns one of a destination's forwards, or store.ErrNotFound.
func (f *Forwarder) Forward(ctx context.Context, d Destination, key store.ForwardKey) (Forward, error) {
	key.Outbox = d.Outbox
	row, err := f.store.Forward(ctx, key)
	if err != nil {
		return Forward{}, err
	}
	list, err := f.describe(ctx, []store.Forward{row}, d)
	if err != nil {
		return Forward{}, err
	}
	return list[0], nil
}

// describe leaves out forwards to a destination that has been deleted.
func (f *Forwarder) describe(
	ctx context.Context, rows []store.Forward, destinations ...Destination,
) (list []Forward, err error) {
	now := f.now()
	for _, row := range rows {
		i := slices.IndexFunc(destinations, func(d Destination) bool { return d.Outbox == row.Outbox })
		if i < 0 {
			continue
		}
		d := destinations[i]
		forward := Forward{Forward: row, To: d.to(), Note: noteOn(row, d, now)}
		if forward.WebhookID, err = f.idOf(ctx, d.ID, row.Lead(row.Batch), row.Event); err != nil {
			return nil, err
		}
		f.mu.Lock()
		l := f.lane(d.Outbox)
		forward.UnderWay = l != nil && l.hasLeft(row.Lead(row.Batch)) &&
			(row.State == store.ForwardPending || row.State == store.ForwardSkipped)
		f.mu.Unlock()
		if forward.UnderWay {
			forward.Note = "Its request has left, and the result is not known yet."
		}
		next := slices.MaxFunc([]time.Time{row.Due, d.ResumeAt}, time.Time.Compare)
		if row.State == store.ForwardPending && !d.Paused && next.After(now) {
			forward.NextTry = next
		}
		list = append(list, forward)
	}
	return list, nil
}

func noteOn(row store.Forward, d Destination, now time.Time) string {
	switch {
	case row.State == store.ForwardDelivered:
		return "Delivered."
	case row.State == store.ForwardFailed && row.Answer.Status == 0 && row.Answer.Reply != "":
		return "Nothing was sent. Fix the destination, then resend it."
	case row.State == store.ForwardFailed:
		return fmt.Sprintf("Given up after %d tries.", row.Tries)
	case row.State == store.ForwardCancelled:
		return "Cancelled, because the event's body was removed."
	case row.State == store.ForwardSkipped:
		return "Skipped by an admin."
	case row.State == store.ForwardFiltered:
		return "Left out: the destination’s filter, types or source did not take it when its turn came."
	case row.State == store.ForwardSuperseded:
		return "Superseded: an event with the same key that happened later goes in its place."
	case row.State == store.ForwardStale && row.Tries == 0:
		return "The app’s answer did not reach the sender in time, and the request is too stale to send now."
	case row.State == store.ForwardStale:
		return "It is not sent again, since its sender no longer waits."
	case d.Paused:
		return "Waiting until the destination is resumed."
	case d.Holding != nil && d.Holding.Lead(d.Holding.Batch) != row.Lead(row.Batch):
		return "Waiting for an earlier event, which is failing."
	case row.Behind:
		return "Waiting for an earlier event with the same key."
	case row.Tries == 0 && row.NotBefore.After(now) && d.Answers:
		return "Its sender may still be waiting for the answer."
	case row.Tries == 0 && row.NotBefore.After(now):
		return "Waiting for its key to go quiet."
	case row.Tries == 0 && row.Due.After(now):
		return "Waiting for the model's summary."
	case d.Streak >= breakerThreshold || d.ResumeAt.After(now):
		return "Waiting until the destination works again."
	case row.Tries > 0:
		return "It will be tried again."
	case Gap(d.Destination) > 0 || d.InOrder:
		return "Waiting for its turn."
	}
	return "About to be sent."
}

const aboutToBe = "About to be forwarded."

// whyNot judges by today's settings. ctx bounds only the filter's time.
func (f *Forwarder) whyNot(ctx context.Context, event store.Event, d store.Destination) (string, error) {
	switch event.Removed {
	case store.Pruned:
		return "The record of its forwards was pruned with its body.", nil
	case store.Erased:
		return "It was not forwarded, and its content is erased.", nil
	}
	logged, err := f.store.Unrouted(context.WithoutCancel(ctx), event.Seq-1, event.Seq, 1)
	if err != nil || len(logged) == 0 {
		return "", cmp.Or(err, store.ErrNotFound)
	}
	switch verdict(d, logged[0]) {
	case filter.OtherSource:
		return "It takes another source's events.", nil
	case filter.Unchecked:
		return "This source had no secret, so “all sources” leaves it out. Give it a secret, or choose it by name in the destination.", nil
	case filter.OtherType:
		return "This type is not among those that it takes.", nil
	case filter.TypeLeftOut:
		return "It leaves this type out.", nil
	}
	if d.When != "" && f.leavesOut(ctx, d, event.Seq) {
		return "Its filter is not true for this event.", nil
	}
	switch {
	case d.Routed < event.Seq:
		return aboutToBe, nil
	case !d.CreatedAt.Before(event.CreatedAt):
		return "It was added after this event arrived.", nil
	}
	return "It did not take such events when this one arrived.", nil
}

// leavesOut reports whether a destination's filter is known to be untrue for a stored event.
func (f *Forwarder) leavesOut(ctx context.Context, d store.Destination, seq int64) bool {
	if ctx.Err() != nil {
		return false
	}
	// A query that is interrupted costs its connection, and this one is short.
	event, err := f.store.Outgoing(context.WithoutCancel(ctx), seq, true)
	if err != nil {
		return false
	}
	passes, err := f.sender.Passes(ctx, d, event)
	return err == nil && !passes
}
