package store

import (
	"cmp"
	"context"
	"time"

	"onceover/hooks/event/wording"
)

// SummaryState says whether the model still owes an event its line.
type SummaryState string

// The values of an event's summary_state.
const (
	SummaryPending SummaryState = "pending"
	SummaryDone    SummaryState = "done"
	SummaryFailed  SummaryState = "failed"
	SummarySkipped SummaryState = "skipped"
)

// The values of Event.SummaryBy that are no model's name.
const (
	ByAdmin   = "admin"   // a correction
	ByWording = "wording" // one of the source's own wordings
)

// Why an event's body is gone: the values of Event.Removed.
const (
	Pruned = "pruned"
	Erased = "erased"
)

// Event is the slim row that remembers an id for good.
type Event struct {
	ID           string // the record id
	Seq          int64  // its place in the log
	EventID      string // the sender's id
	SourceID     string
	Type         string
	Summary      string
	SummaryState SummaryState
	SummaryBy    string // a model's name, ByAdmin or ByWording; empty for the built-in line
	Duplicates   int64  // every delivery after the first, replays included
	Replays      int64
	Differing    int64
	CreatedAt    time.Time
	HappenedAt   time.Time // zero when the sender does not say
	Test         bool
	Flag         string
	Removed      string

	replaced string // the built-in line behind a model's, while the body is kept
}

// ByModel reports whether a model wrote the event's line.
func (e Event) ByModel() bool {
	return e.SummaryBy != "" && e.SummaryBy != ByAdmin && e.SummaryBy != ByWording
}

// ModelLabel stands beside a model's words.
const ModelLabel = "Model’s words"

// Labelled returns the line for a place that has no room for a badge, so that a model's is not taken for fact.
func (e Event) Labelled() string {
	if e.ByModel() {
		return ModelLabel + ": " + e.Summary
	}
	return e.Summary
}

// Model returns the name of the model that wrote the event's line, or "".
func (e Event) Model() string {
	if e.ByModel() {
		return e.SummaryBy
	}
	return ""
}

// WithoutModel returns the event with its built-in line in place of a model's.
func (e Event) WithoutModel() Event {
	if e.ByModel() {
		e.Summary, e.SummaryBy = cmp.Or(e.replaced, wording.BareLine(e.Type)), ""
	}
	return e
}

const eventColumns = `e.id, e.seq, e.event_id, e.source, e.type, e.summary, e.summary_state, e.summary_by,
	e.duplicate_count, e.replay_count, e.differing_count, e.created_at, e.happened_at, e.test, e.flag, e.removed,
	CASE WHEN e.summary_by IN ('', 'admin', 'wording') THEN ''
		ELSE coalesce((SELECT line FROM bodies WHERE seq = e.seq), '') END`

func (e *Event) columns() []any {
	return []any{&e.ID, &e.Seq, &e.EventID, &e.SourceID, &e.Type, &e.Summary, &e.SummaryState, &e.SummaryBy,
		&e.Duplicates, &e.Replays, &e.Differing, when{&e.CreatedAt}, when{&e.HappenedAt}, &e.Test, &e.Flag, &e.Removed,
		&e.replaced}
}

// Event returns the event with this record id.
func (s *Store) Event(ctx context.Context, id string) (Event, error) {
	return one(ctx, s.reader, (*Event).columns,
		`SELECT `+eventColumns+` FROM events e WHERE e.id = ? AND `+visible(ctx, "e.source"), id)
}

// EventAt returns the event with this seq.
func (s *Store) EventAt(ctx context.Context, seq int64) (Event, error) {
	return one(ctx, s.reader, (*Event).columns,
		`SELECT `+eventColumns+` FROM events e WHERE e.seq = ? AND `+visible(ctx, "e.source"), seq)
}

// EventsAt returns the events with these seqs, from the end of the log.
func (s *Store) EventsAt(ctx context.Context, seqs []int64) ([]Event, error) {
	return all(ctx, s.reader, (*Event).columns, `SELECT `+eventColumns+` FROM events e INDEXED BY events_seq
		WHERE e.seq IN `+listed+` AND `+visible(ctx, "e.source")+` ORDER BY e.seq DESC`, seqList(seqs))
}

// EventsWithID returns the events to which senders gave this id, of which each source has one at most. It stops at 20.
func (s *Store) EventsWithID(ctx context.Context, eventID string) ([]Event, error) {
	return all(ctx, s.reader, (*Event).columns, `SELECT `+eventColumns+` FROM events e INDEXED BY events_event_id
		WHERE e.event_id = ? AND `+visible(ctx, "e.source")+` LIMIT 20`, eventID)
}

// MostRepeated returns the events with the most duplicates.
func (s *Store) MostRepeated(ctx context.Context, limit int) ([]Event, error) {
	return all(ctx, s.reader, (*Event).columns, `SELECT `+eventColumns+` FROM events e INDEXED BY events_most_repeated
		WHERE e.duplicate_count > 0 AND `+visible(ctx, "e.source")+`
		ORDER BY e.duplicate_count DESC, e.seq DESC LIMIT ?`, limit)
}

// EventAudit returns the audit entry of something done to an event. It names the event by its record id, since
// even the sender's id for it could be a customer's address.
func (s *Store) EventAudit(ctx context.Context, event Event, kind AuditKind, action string) AuditEntry {
	source, _ := one(ctx, s.reader, value[string], // without its name, the source's id will do
		`SELECT coalesce(nullif(name, ''), slug) FROM sources WHERE id = ?`, event.SourceID)
	subject := event.ID + " from " + cmp.Or(source, event.SourceID)
	return AuditEntry{Kind: kind, Action: action, Subject: subject, Link: "/events/" + event.ID}
}
