package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// keptSummaryTries bounds the tries kept for one event.
const keptSummaryTries = 20

// Try is one call to the model for one event.
type Try struct {
	Number       int64
	StartedAt    time.Time
	Took         time.Duration
	Model        string
	InputTokens  int64
	OutputTokens int64
	Problem      string // a sentence of ours, safe for viewers; empty for a success
	Detail       string // the provider's words, or why Line was not used; for admins
	Line         string // what the model wrote, used or not
	Free         bool   // it uses none of the day's calls; not stored
}

// Tries returns an event's latest calls to the model, oldest first.
func (s *Store) Tries(ctx context.Context, seq int64) ([]Try, error) {
	return all(ctx, s.reader, (*Try).columns,
		`SELECT `+tryColumns+` FROM summary_tries t WHERE seq = ? ORDER BY number`, seq)
}

const tryColumns = `t.number, t.started_at, t.took_ms, t.model, t.input_tokens, t.output_tokens, t.problem, t.detail, t.line`

func (t *Try) columns() []any {
	return []any{&t.Number, when{&t.StartedAt}, span{&t.Took}, &t.Model, &t.InputTokens,
		&t.OutputTokens, &t.Problem, &t.Detail, &t.Line}
}

// addTry keeps a try unless its event has lost its body.
func addTry(tx *sql.Tx, seq int64, t Try) error {
	if _, err := tx.Exec(`
		INSERT INTO summary_tries
			(seq, number, started_at, took_ms, model, input_tokens, output_tokens, problem, detail, line)
		SELECT seq, (SELECT coalesce(max(number), 0) + 1 FROM summary_tries WHERE seq = ?1), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9
		FROM events WHERE seq = ?1 AND removed = ''`,
		seq, millis(t.StartedAt), t.Took.Milliseconds(), t.Model, t.InputTokens,
		t.OutputTokens, t.Problem, t.Detail, t.Line); err != nil {
		return err
	}
	_, err := tx.Exec(`DELETE FROM summary_tries WHERE seq = ?1 AND number <= (SELECT max(number) FROM summary_tries WHERE seq = ?1) - ?2`,
		seq, keptSummaryTries)
	return err
}

// Tried is an event with its last call to the model.
type Tried struct {
	Event
	Try Try
}

const triedFrom = `SELECT ` + eventColumns + `, ` + tryColumns

const lastTry = ` t.number = (SELECT max(number) FROM summary_tries WHERE seq = t.seq) `

func (t *Tried) columns() []any {
	return slices.Concat(t.Event.columns(), t.Try.columns())
}

// triesLookedAt bounds the search for the lists below.
const triesLookedAt = 5000

// ModelLines returns the newest events whose line a model wrote.
func (s *Store) ModelLines(ctx context.Context, limit int) ([]Tried, error) {
	return s.tried(ctx, `t.problem = '' AND e.summary_by = t.model`, limit)
}

// FailedLines returns the newest events for which the model gave no usable line.
func (s *Store) FailedLines(ctx context.Context, limit int) ([]Tried, error) {
	return s.tried(ctx, `e.summary_state = 'failed'`, limit)
}

func (s *Store) tried(ctx context.Context, where string, limit int) ([]Tried, error) {
	return all(ctx, s.reader, (*Tried).columns, triedFrom+`
		FROM (SELECT * FROM summary_tries WHERE seq > 0 ORDER BY seq DESC LIMIT ?) AS t
		CROSS JOIN events e INDEXED BY events_seq ON e.seq = t.seq WHERE`+lastTry+`AND `+where+`
		ORDER BY t.seq DESC LIMIT ?`, triesLookedAt, limit)
}
