package forward

import (
	"context"
	"errors"
	"slices"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/store"
)

// Report is a forward as programs get it.
type Report struct {
	Destination string             `json:"destination"`
	State       store.ForwardState `json:"state"`
	Note        string             `json:"note"`
	WebhookID   string             `json:"webhook_id"`
	Resend      bool               `json:"resend"`
	NextTry     time.Time          `json:"next_try_at,omitzero"`
	// Tries are the latest ten, oldest first.
	Tries []TryReport `json:"tries"`
}

// TryReport is one request of a [Report].
type TryReport struct {
	Number    int       `json:"number"`
	At        time.Time `json:"started_at"`
	Millis    int64     `json:"took_ms"`
	Delivered bool      `json:"delivered"`
	Status    int       `json:"status"`
	Answer    string    `json:"answer"`
	Reply     string    `json:"reply"`
}

// MissReport is a destination that did not get an event.
type MissReport struct {
	Destination string `json:"destination"`
	Why         string `json:"why"`
	// Coming says that the router has yet to reach the event.
	Coming bool `json:"coming"`
}

// Reports is [Forwarder.Of] for programs.
func (f *Forwarder) Reports(ctx context.Context, event store.Event) ([]Report, []MissReport, error) {
	reports, missed := []Report{}, []MissReport{}
	forwards, misses, err := f.Of(ctx, event)
	for _, forward := range forwards {
		report, err := f.Report(ctx, forward)
		if err != nil {
			return nil, nil, err
		}
		reports = append(reports, report)
	}
	for _, miss := range misses {
		missed = append(missed, MissReport{miss.DestinationSlug, miss.Why, miss.Why == aboutToBe})
	}
	return reports, missed, err
}

// Report adds a forward's tries.
func (f *Forwarder) Report(ctx context.Context, forward Forward) (Report, error) {
	report := Report{Destination: forward.DestinationSlug, State: forward.State, Note: forward.Note,
		WebhookID: forward.WebhookID, Resend: !forward.Resend.IsZero(), NextTry: forward.NextTry.UTC(), Tries: []TryReport{}}
	tries, err := f.store.ForwardTries(ctx, forward.Forward)
	for _, t := range slices.Backward(tries) {
		report.Tries = append(report.Tries, TryReport{t.Number, t.StartedAt, t.Took.Milliseconds(),
			t.Answer.Delivered, t.Answer.Status, t.Answer.Text, t.Answer.Reply})
	}
	return report, err
}

// Message returns a stored event's standard message. Its payload is null once it is pruned or erased.
func (f *Forwarder) Message(ctx context.Context, reader Reader, event store.Event) (kind.Message, error) {
	outgoing, err := f.store.Outgoing(ctx, event.Seq, true)
	if errors.Is(err, store.ErrNotFound) {
		outgoing, err = f.WithoutBody(event), nil
	}
	return kind.NewMessage(reader.Address, outgoing, reader.WholeBodies), err
}

// WithoutBody returns an event as [kind.HeadOf] takes it.
func (f *Forwarder) WithoutBody(event store.Event) store.Outgoing {
	outgoing := store.Outgoing{Event: event}
	if from := f.deps.Source(event.SourceID); from != nil {
		outgoing.SourceSlug = from.Slug
	}
	return outgoing
}
