package forward

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"

	"onceover/hooks/event/preset"
	"onceover/hooks/platform/memory"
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
	// Holding is the failing forward that an ordered destination's others wait for, or nil.
	Holding *store.Head
}

// Destinations returns every destination, oldest first.
func (f *Forwarder) Destinations(ctx context.Context) ([]Destination, error) {
	rows, err := f.store.Destinations(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the destinations: %w", err)
	}
	list := make([]Destination, len(rows))
	for i, row := range rows {
		f.mu.Lock()
		if l := f.lane(row.Outbox); l != nil {
			row.BreakerState, row.Paused = l.state, l.stopped()
		}
		f.mu.Unlock()
		list[i].Destination = row
		if row.InOrder && row.MostFailures > 0 {
			head, err := f.store.Head(ctx, row.Outbox)
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return nil, fmt.Errorf("read the destinations: %w", err)
			}
			if head.Failures > 0 {
				list[i].Holding = &head
			}
		}
		list[i].Health, list[i].Note = healthOf(list[i], f.now())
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

func healthOf(d Destination, now time.Time) (Health, string) {
	switch {
	case d.Gone:
		return Disabled, "It answered 410 Gone, so nothing more is sent. Events wait until you resume it."
	case d.Paused:
		return Paused, "Nothing is sent. Events wait until you resume it."
	case d.Holding != nil && d.Holding.Failed:
		return Failing, "Events go in order, and one has failed. The rest wait until you retry or skip it."
	case d.Holding != nil:
		return Failing, "Events go in order, so the rest wait while one is tried again. " + d.LastAnswer
	case d.Streak >= breakerThreshold:
		return Failing, "It keeps failing, so events wait while one at a time is tried. " + d.LastAnswer
	case now.Before(d.ResumeAt) && !d.FailingSince.IsZero():
		return Failing, "It asked for a break, so events wait until then. " + d.LastAnswer
	case !d.FailingSince.IsZero():
		return Failing, "The last try failed. " + d.LastAnswer
	case d.Failed > 0:
		return Refusing, fmt.Sprintf("Some events were given up: %d. Each says why; retry them once that is fixed.", d.Failed)
	case d.MostFailures > 0:
		return Refusing, "The last try went through, but other events have failed and wait for another try."
	case d.TriedAt.IsZero():
		return Unused, "Nothing has been forwarded yet."
	}
	return Healthy, "The last try went through."
}

// Test sends a made-up event, even to a paused destination. Its answer counts
// toward the destination's health like any other, and a success releases the backlog.
func (f *Forwarder) Test(ctx context.Context, destinationID string) (store.Answer, error) {
	d, err := f.Destination(ctx, destinationID)
	if err != nil {
		return store.Answer{}, err
	}
	r, err := f.testRequest(ctx, d.Destination)
	if failure, ok := errors.AsType[unsendable](err); ok {
		return notSent(d.Destination, failure), nil
	}
	if err != nil {
		return store.Answer{}, err
	}
	got, err := f.deliver(ctx, d.Destination, &r, func() {})
	if err == nil && ctx.Err() == nil {
		f.change(d.Outbox, func(l *lane) {
			l.noteTest(got, f.now())
			l.keepGap(f.now())
		})
	}
	return got.Answer, err
}

// testRequest is of the type onceover.test, which no app acts on.
func (f *Forwarder) testRequest(ctx context.Context, to store.Destination) (request, error) {
	event := store.Outgoing{
		SourceSlug: "onceover", Body: store.Body{Bytes: []byte("{}")},
		EventID: "test_" + rand.Text(), Type: "onceover.test", Summary: "A test from Onceover.", CreatedAt: f.now(), Test: true,
	}
	if to.Format == store.FormatOriginal {
		probe, err := f.probe(ctx, to.SourceID, event.Event)
		if err != nil {
			return request{}, err
		}
		event.SourceID = to.SourceID
		event.Body = store.Body{ContentType: "application/json", Checked: true, Bytes: probe.Body}
		headers := map[string]string{}
		for name := range probe.Header {
			headers[name] = probe.Header.Get(name)
		}
		maps.Copy(headers, to.Headers)
		to.Headers = headers
	}
	r, err := f.compose(ctx, to, webhookID(event.Event, to.ID, 0), []store.Outgoing{event})
	if errors.As(err, new(unsendable)) && to.Body != "" {
		to.Body = "" // it was written for real payloads, and a test has none
		return f.compose(ctx, to, r.id, []store.Outgoing{event})
	}
	return r, err
}

// probe is a test in the form that the source's sender would give it.
func (f *Forwarder) probe(ctx context.Context, sourceID string, test store.Event) (preset.Request, error) {
	source := f.deps.Source(sourceID)
	if source == nil {
		return preset.Request{}, unsendable{"The request could not be signed.", errNoSource}
	}
	latest, err := f.latestBody(ctx, sourceID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return preset.Request{}, fmt.Errorf("read the source's latest event: %w", err)
	}
	return source.Preset.Probe(test.EventID, test.Type, latest), nil
}

func (f *Forwarder) latestBody(ctx context.Context, sourceID string) ([]byte, error) {
	recent, err := f.store.RecentEvents(ctx, sourceID, 1)
	if err != nil || len(recent) == 0 {
		return nil, err
	}
	event, err := f.store.Event(ctx, recent[0].ID)
	if err != nil {
		return nil, err
	}
	body, err := f.store.BodyUpTo(ctx, event.Seq, memory.Large)
	return body.Bytes, err
}

// Retry gives a destination's failed forwards a fresh schedule, under the ids they had. Those
// that wait for a retry or behind the circuit breaker go now too. A long list is
// worked through in the background, across restarts.
func (f *Forwarder) Retry(d Destination) error {
	if err := f.store.RetryForwards(d.Outbox, f.now()); err != nil {
		return fmt.Errorf("retry forwards: %w", err)
	}
	f.bulk.Wake()
	f.change(d.Outbox, func(l *lane) { l.reset(f.now()) })
	return nil
}

func (f *Forwarder) change(outbox int64, apply func(*lane)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if l := f.lane(outbox); l != nil {
		apply(l)
	}
	f.queue.Wake()
}
