package forward

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/payload"
	"onceover/hooks/store"
)

// Health is a destination's state in a word.
type Health string

// The values of Destination.Health.
const (
	Unused   Health = "unused" // nothing has been tried yet
	Healthy  Health = "healthy"
	Failing  Health = "failing"  // the last try failed; FailingSince says for how long they have
	Refusing Health = "refusing" // the last try went through, but other events were turned down
	Stalled  Health = "stalled"  // events wait for it because a job of ours is failing
	Paused   Health = "paused"
	Disabled Health = "disabled" // paused for answering 410
)

// Destination is a destination as the pages and alerts show it. Show its Title
// or ShortURL, never its URL or Secret.
type Destination struct {
	// Its Pending and OldestPending also cover the Unrouted events, which have no forward yet.
	store.Destination
	Unrouted int64
	// UpTo says that Pending is an upper bound, since some of the events may yet be left out.
	UpTo bool

	Tries TryCounts

	Health Health
	// Note explains Health in plain sentences.
	Note string
	// Holding is the failing forward that an ordered destination's others wait for, or nil.
	Holding *store.Head
}

// Kind says what the destination gets, and how.
func (d Destination) Kind() *kind.Kind { return kind.Of(d.Format) }

// Destinations returns the destinations, oldest first, that take only sources in the context's scope.
func (f *Forwarder) Destinations(ctx context.Context) ([]Destination, error) {
	rows, err := f.store.Destinations(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the destinations: %w", err)
	}
	rows = slices.DeleteFunc(rows, func(d store.Destination) bool { return !store.ScopeOf(ctx).Allows(d.SourceID) })
	ctx = store.WithScope(ctx, store.AllSources()) // their backlogs are counted in the whole log
	list := make([]Destination, len(rows))
	for i, row := range rows {
		f.mu.Lock()
		if l := f.lane(row.Outbox); l != nil {
			row.BreakerState = l.state
			row.Paused = l.stopped()
			list[i].Tries = l.tries
		}
		f.mu.Unlock()
		list[i].Destination = row
		if row.OneByOne() && row.MostFailures > 0 {
			head, err := f.store.Head(ctx, row.Outbox)
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return nil, fmt.Errorf("read the destinations: %w", err)
			}
			if head.Failures > 0 {
				list[i].Holding = &head
			}
		}
	}
	if err := f.addUnrouted(ctx, list); err != nil {
		return nil, fmt.Errorf("count the waiting events: %w", err)
	}
	stall := f.stall()
	for i := range list {
		list[i].Health, list[i].Note = healthOf(list[i], stall, f.now())
	}
	return list, nil
}

// Destination returns the destination with this record id, or store.ErrNotFound.
func (f *Forwarder) Destination(ctx context.Context, id string) (Destination, error) {
	list, err := f.Destinations(ctx)
	if err != nil {
		return Destination{}, err
	}
	for _, d := range list {
		if d.ID == id {
			return d, nil
		}
	}
	return Destination{}, store.ErrNotFound
}

func healthOf(d Destination, stall error, now time.Time) (Health, string) {
	switch {
	case d.Gone:
		return Disabled, "It answered 410 Gone, so nothing more is sent. Events wait until you resume it."
	case d.Paused:
		return Paused, "Nothing is sent. Events wait until you resume it."
	case stall != nil && d.Pending > 0 && d.FailingSince.IsZero():
		cause := payload.Line(stall.Error(), 200)
		return Stalled, "Onceover cannot forward just now, and keeps trying. No event is lost. The cause: " + cause + "."
	case d.Holding != nil && d.Holding.Failed:
		return Failing, "Events go in order, and one has failed. The rest wait until you resend or skip it."
	case d.Holding != nil:
		return Failing, "Events go in order, so the rest wait while one is tried again. " + d.LastAnswer
	case d.Streak >= breakerThreshold:
		return Failing, "It keeps failing, so events wait while one at a time is tried. " + d.LastAnswer
	case now.Before(d.ResumeAt) && !d.FailingSince.IsZero():
		return Failing, "It asked for a break, so events wait until then. " + d.LastAnswer
	case !d.FailingSince.IsZero():
		return Failing, "The last try failed. " + d.LastAnswer
	case d.ByKey() && d.MostFailures > 0:
		return Refusing, "Some events have failed, and later ones with the same key wait for them. Other keys go on."
	case d.Failed > 0:
		return Refusing, fmt.Sprintf("Some events were given up: %d. Each says why; resend them once that is fixed.", d.Failed)
	case d.MostFailures > 0 && d.TriedAt.IsZero():
		return Refusing, "Some events could not be sent, and wait for another try. Each says why."
	case d.MostFailures > 0:
		return Refusing, "The last try went through, but other events have failed and wait for another try."
	case d.TriedAt.IsZero():
		return Unused, "Nothing has been forwarded yet."
	}
	return Healthy, "The last try went through."
}

// Signing says how a destination's requests are signed. It need not be saved.
func (f *Forwarder) Signing(to store.Destination) kind.Signing { return f.sender.Signing(to) }

// change applies something to an outbox's lane, if it still has one.
func (f *Forwarder) change(outbox int64, apply func(*lane)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if l := f.lane(outbox); l != nil {
		apply(l)
	}
	f.queue.Wake()
}
