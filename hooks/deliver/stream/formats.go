package stream

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/event/preset"
	"onceover/hooks/store"
)

// messages writes the answer of /stream.
type messages struct {
	reader forward.Reader
	text   []byte
}

func (m *messages) add(_ context.Context, events []store.Outgoing) error {
	if len(m.text) > 0 {
		m.text = append(m.text, ',')
	}
	m.text = append(m.text, m.reader.Message(events[0])...)
	return nil
}

func (m *messages) size() int { return len(m.text) }

func (m *messages) finish(next string) ([]byte, error) {
	return fmt.Appendf(make([]byte, 0, len(m.text)+64), `{"events":[%s],"next":%q}`, m.text, next), nil
}

// Originals is the answer of /stream/original.
type Originals struct {
	Source   Signer   `json:"source"`
	After    string   `json:"after"` // the cursor just before them
	Requests []Pulled `json:"requests"`
	Next     string   `json:"next"`
}

// Signer is what it takes to sign as a source's sender, but for the secret.
type Signer struct {
	Slug    string         `json:"slug"`
	Preset  string         `json:"preset"`
	Options preset.Options `json:"options"`
}

// Pulled is what brought one event, or the new events of one batch.
type Pulled struct {
	Cursor string        `json:"cursor"` // just after its events
	Events []PulledEvent `json:"events"`
	// Original is nil when it is withheld from the reader.
	Original *forward.Original `json:"original"`
}

// PulledEvent names one event of a request.
type PulledEvent struct {
	EventID    string    `json:"event_id"`
	Type       string    `json:"type"`
	Summary    string    `json:"summary"`
	SummaryBy  string    `json:"summary_by,omitempty"` // only a model
	ReceivedAt time.Time `json:"received_at"`
}

type originals struct {
	service *Service
	reader  forward.Reader
	answer  Originals
	bytes   int
}

func (s *Service) newOriginals(ctx context.Context, q query, start int64) (*originals, error) {
	after, err := s.cursorAt(ctx, start)
	source := Signer{Slug: q.original.Slug, Preset: q.original.PresetName, Options: q.original.Options}
	source.Options.VerifyToken, source.Options.CatchUp = "", preset.CatchUp{}
	answer := Originals{Source: source, After: after, Requests: []Pulled{}}
	return &originals{service: s, reader: q.reader, answer: answer}, err
}

func (o *originals) add(ctx context.Context, events []store.Outgoing) (err error) {
	var r Pulled
	for _, event := range events {
		r.Events = append(r.Events, PulledEvent{event.EventID, event.Type, event.Summary, event.Model(), event.CreatedAt})
		o.bytes += len(event.Body.Bytes)
	}
	if r.Original, err = o.service.inbox.Forwarder.Original(ctx, o.reader, events); err != nil {
		return err
	}
	if r.Cursor, err = o.service.cursorAt(ctx, events[len(events)-1].Seq); err != nil {
		return err
	}
	o.answer.Requests = append(o.answer.Requests, r)
	return nil
}

func (o *originals) size() int { return o.bytes }

func (o *originals) finish(next string) ([]byte, error) {
	o.answer.Next = next
	return json.Marshal(o.answer)
}
