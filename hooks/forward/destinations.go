package forward

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"onceover/hooks/memory"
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
	Paused   Health = "paused"
	Disabled Health = "disabled" // paused for answering 410
)

// Destination is a destination as the pages and alerts show it. Show its Title
// or ShortURL, never its URL or Secret.
type Destination struct {
	store.Destination
	Health Health
	// Note explains Health in plain sentences.
	Note string
}

// Destinations returns every destination, oldest first.
func (f *Forwarder) Destinations(ctx context.Context) ([]Destination, error) {
	rows, err := f.store.Destinations(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the destinations: %w", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	list := make([]Destination, len(rows))
	for i, row := range rows {
		if l := f.lane(row.Outbox); l != nil {
			row.Standing, row.Paused = l.standing, l.stopped()
		}
		list[i].Destination = row
		list[i].Health, list[i].Note = healthOf(row, f.now())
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

func healthOf(d store.Destination, now time.Time) (Health, string) {
	switch {
	case d.Gone:
		return Disabled, "It answered 410 Gone, so nothing more is sent. Events wait until you resume it."
	case d.Paused:
		return Paused, "Nothing is sent. Events wait until you resume it."
	case d.Streak >= width:
		return Failing, "It keeps failing, so events wait while one at a time is tried. " + d.LastAnswer
	case now.Before(d.ResumeAt) && !d.FailingSince.IsZero():
		return Failing, "It asked for a break, so events wait until then. " + d.LastAnswer
	case !d.FailingSince.IsZero():
		return Failing, "The last try failed. " + d.LastAnswer
	case d.Failed > 0:
		return Refusing, fmt.Sprintf("The last try went through, but some events were given up: %d. Retry them once the receiver is fixed.", d.Failed)
	case d.MostFailures > 0:
		return Refusing, "The last try went through, but other events have failed and wait for another try."
	case d.TriedAt.IsZero():
		return Unused, "Nothing has been forwarded yet."
	}
	return Healthy, "The last try went through."
}

// Test sends a made-up event of the type onceover.test, even to a paused
// destination. Its answer counts toward the destination's health like any other.
// The error is only for an id that cannot be found.
func (f *Forwarder) Test(ctx context.Context, destinationID string) (store.Answer, error) {
	d, err := f.Destination(ctx, destinationID)
	if err != nil {
		return store.Answer{}, err
	}
	event := store.Outgoing{
		SourceSlug: "onceover", Body: store.Body{Bytes: []byte("{}")},
		EventID: "test_" + rand.Text(), Type: "onceover.test", Summary: "A test from Onceover.", CreatedAt: f.now(), Test: true,
	}
	body, err := memory.Spool(f.store.Dir(), message(d.Format, event))
	if err != nil {
		return store.Answer{}, err
	}
	defer body.Close()
	got := f.client.post(ctx, d.Destination, webhookID(event.Event, d.ID, 0), body)
	if ctx.Err() == nil {
		f.change(d.Outbox, func(l *lane) { l.noteTest(got, f.now()) })
	}
	return got.Answer, nil
}

// RetryFailed gives a destination's failed forwards a fresh schedule, under the
// ids they had, and returns how many there are. Those that wait for a retry go
// now too. A long list is worked through in the background, across restarts.
func (f *Forwarder) RetryFailed(ctx context.Context, destinationID string) (int64, error) {
	d, err := f.Destination(ctx, destinationID)
	if err != nil {
		return 0, err
	}
	if err := f.store.RetryForwards(d.Outbox, f.now()); err != nil {
		return 0, fmt.Errorf("retry forwards: %w", err)
	}
	f.bulk.Wake()
	f.change(d.Outbox, (*lane).reopen)
	return d.Failed, nil
}

func (f *Forwarder) change(outbox int64, apply func(*lane)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if l := f.lane(outbox); l != nil {
		apply(l)
	}
	f.queue.Wake()
}
