package forward

import (
	"context"
	"errors"
	"slices"
	"time"

	"onceover/hooks/memory"
	"onceover/hooks/payload"
	"onceover/hooks/redact"
	"onceover/hooks/route"
	"onceover/hooks/store"
)

const (
	previewed   = 200
	previewTime = 3 * time.Second
	shownBody   = 32 << 10
	shownFields = 300
)

// Shown is a request as people may see it, with its secrets hidden.
type Shown struct {
	Head, Body string
	Cut        bool
}

// Preview is what settings that are not saved yet would do with the latest stored events.
type Preview struct {
	Of, Matches, Failures int64
	// Failure is the first of them, and FailedOn its event.
	Failure  store.Answer
	FailedOn store.Event
	// Request is the one for the newest match, Event.
	Request Shown
	Event   store.Event
	// Fields are paths in the newest payloads, for a condition.
	Fields []string
}

// Preview sends nothing. It looks at fewer events if the expressions are slow.
func (f *Forwarder) Preview(ctx context.Context, draft store.Destination) (p Preview, err error) {
	events, _, err := f.store.Candidates(ctx, store.Filter{SourceID: draft.SourceID}, previewed)
	if err != nil {
		return p, err
	}
	started := time.Now()
	for _, logged := range slices.Backward(events) {
		if time.Since(started) > previewTime {
			break
		}
		if p.Of++; verdict(draft, logged) != route.Forward {
			continue
		}
		event, err := f.store.Outgoing(ctx, logged.Seq, true)
		if err == nil {
			err = f.previewOne(ctx, draft, event, &p)
		}
		memory.Release(ctx)
		if failure, failed := errors.AsType[unsendable](err); failed {
			if p.Failures++; p.Failures == 1 {
				p.Failure, p.FailedOn = notSent(draft, failure), event.Event
			}
		} else if err != nil && !errors.Is(err, store.ErrNotFound) {
			return p, err
		}
	}
	return p, nil
}

func (f *Forwarder) previewOne(ctx context.Context, draft store.Destination, event store.Outgoing, p *Preview) error {
	const withFields = 5
	if p.Of <= withFields || len(p.Fields) == 0 {
		p.Fields = route.Fields(p.Fields, payloadOf(event.Body.Read()), shownFields)
	}
	if draft.When != "" {
		message, _ := f.standardMessage(event)
		if passes, err := f.expressions.passes(ctx, draft.When, message); err != nil || !passes {
			return err
		}
	}
	if p.Matches == 0 || draft.Body != "" {
		r, err := f.compose(ctx, draft, webhookID(event.Event, draft.ID, 0), []store.Outgoing{event})
		if err != nil {
			return err
		}
		if p.Matches == 0 {
			body := payload.ReadBody(r.body, r.header.Get("Content-Type"))
			if r.header.Get("Content-Encoding") != "" {
				body = event.Body.Read()
			}
			p.Event, p.Request = event.Event, show(r.sent.Head, body, event.Body)
		}
	}
	p.Matches++
	return nil
}

// Try is one request of a forward, as the pages show it.
type Try struct {
	store.ForwardTry
	Request Shown
}

// Tries returns a forward's latest tries, newest first.
func (f *Forwarder) Tries(ctx context.Context, forward Forward) ([]Try, error) {
	rows, err := f.store.ForwardTries(ctx, forward.Forward)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	body, err := f.store.Body(ctx, forward.Seq)
	if err != nil {
		return nil, ignoreNotFound(err)
	}
	tries := make([]Try, len(rows))
	for i, row := range rows {
		tries[i].ForwardTry = row
		switch sent := row.Sent; {
		case i > 0 && sent.Rest == rows[i-1].Sent.Rest && slices.Equal(sent.Body, rows[i-1].Sent.Body):
			tries[i].Request = tries[i-1].Request
			tries[i].Request.Head = sent.Head
		case sent.Rest == store.RestOriginal:
			tries[i].Request = show(sent.Head, body.Read(), body)
		case sent.Rest == store.RestPayload:
			tries[i].Request = show(sent.Head, payload.ReadBody(slices.Concat(sent.Body, payloadOf(body.Read()), []byte("}")), ""), body)
		default:
			tries[i].Request = show(sent.Head, payload.ReadBody(sent.Body, ""), body)
			tries[i].Request.Cut = sent.Rest == store.RestCut
		}
	}
	return tries, nil
}

func ignoreNotFound(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// show also hides the secret keys of the source whose event the body was made of.
func show(head string, body payload.Body, of store.Body) Shown {
	body.SecretKeys = of.SecretKeys
	text, cut := redact.Show(body, shownBody)
	return Shown{Head: head, Body: text, Cut: cut}
}
