package forward

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

// Test sends a made-up event, even to a paused destination. Its answer counts
// toward the destination's health like any other, and a success releases the backlog.
func (f *Forwarder) Test(ctx context.Context, destinationID string) (store.Answer, error) {
	d, err := f.Destination(ctx, destinationID)
	if err != nil {
		return store.Answer{}, err
	}
	answer, err := f.sendTest(ctx, d.Destination)
	if err != nil {
		return answer, err
	}
	detail := ""
	if !answer.Delivered {
		detail = "it failed"
	}
	f.audit(ctx, "Sent a test to", d, detail)
	return answer, nil
}

func (f *Forwarder) sendTest(ctx context.Context, to store.Destination) (store.Answer, error) {
	r, err := f.testRequest(ctx, to)
	if failure, ok := errors.AsType[kind.Unsendable](err); ok {
		return failure.Answer(to), nil
	}
	if err != nil {
		return store.Answer{}, err
	}
	result, err := f.sender.Send(ctx, r)
	if err == nil && ctx.Err() == nil {
		f.change(to.Outbox, func(l *lane) {
			l.noteTest(result, f.now())
			l.keepGap(f.now())
		})
	}
	return result.Answer(), err
}

// testRequest is one that no app acts on. In the sender's name, it is the preset's test.
func (f *Forwarder) testRequest(ctx context.Context, to store.Destination) (*kind.Request, error) {
	event := store.Outgoing{
		SourceSlug: "onceover", Body: store.Body{Bytes: []byte("{}")}, CreatedAt: f.now(), Test: true,
		EventID: "test_" + rand.Text(), Type: preset.TestType, Summary: "A test from Onceover.",
	}
	if kind.Of(to.Format).AsSender {
		probe, err := f.probe(ctx, to.SourceID)
		if err != nil {
			return nil, err
		}
		event.SourceID = to.SourceID
		event.Body = store.Body{ContentType: probe.Header.Get("Content-Type"), Checked: true, Bytes: probe.Body}
		headers := map[string]string{}
		for name := range probe.Header {
			headers[name] = probe.Header.Get(name)
		}
		maps.Copy(headers, to.Headers)
		to.Headers = headers
	}
	id := webhookID(event.Event, to.ID, store.Resend{})
	r, err := f.sender.Compose(ctx, to, id, []store.Outgoing{event})
	if errors.As(err, new(kind.Unsendable)) && to.Body != "" {
		to.Body = "" // it was written for real payloads, and a test has none
		return f.sender.Compose(ctx, to, id, []store.Outgoing{event})
	}
	return r, err
}

// probe is a test in the form that the source's sender would give it.
func (f *Forwarder) probe(ctx context.Context, sourceID string) (preset.Request, error) {
	source := f.deps.Source(sourceID)
	if source == nil {
		return preset.Request{}, kind.ErrNoSource
	}
	latest, err := f.latestBody(ctx, sourceID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return preset.Request{}, fmt.Errorf("read the source's latest event: %w", err)
	}
	return source.Preset.Probe(preset.Example{Now: f.now()}, latest), nil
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
