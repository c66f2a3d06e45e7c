package store

import (
	"context"
	"database/sql"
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
	Detail       string // the provider's words, for admins
}

// Tries returns an event's latest calls to the model, oldest first.
func (s *Store) Tries(ctx context.Context, seq int64) ([]Try, error) {
	return all(ctx, s.reader, func(t *Try) []any {
		return []any{&t.Number, when{&t.StartedAt}, span{&t.Took}, &t.Model, &t.InputTokens, &t.OutputTokens, &t.Problem, &t.Detail}
	}, `SELECT number, started_at, took_ms, model, input_tokens, output_tokens, problem, detail
		FROM summary_tries WHERE seq = ? ORDER BY number`, seq)
}

// addTry counts a try's tokens, and keeps it unless its event has lost its body.
func addTry(tx *sql.Tx, seq int64, t Try) error {
	if _, err := tx.Exec(`
		INSERT INTO summary_tries (seq, number, started_at, took_ms, model, input_tokens, output_tokens, problem, detail)
		SELECT seq, (SELECT coalesce(max(number), 0) + 1 FROM summary_tries WHERE seq = ?1), ?2, ?3, ?4, ?5, ?6, ?7, ?8
		FROM events WHERE seq = ?1 AND removed = ''`,
		seq, millis(t.StartedAt), t.Took.Milliseconds(), t.Model, t.InputTokens, t.OutputTokens, t.Problem, t.Detail); err != nil {
		return err
	}
	if _, err := tx.Exec(`DELETE FROM summary_tries WHERE seq = ?1 AND number <= (SELECT max(number) FROM summary_tries WHERE seq = ?1) - ?2`,
		seq, keptSummaryTries); err != nil {
		return err
	}
	return addUsage(tx, t.StartedAt, ModelUsage{Tokens: t.InputTokens + t.OutputTokens})
}

// ModelUsage is what the model was asked for in one UTC day.
type ModelUsage struct{ Calls, Tokens int64 }

func usageDay(t time.Time) int64 { return t.Unix() / 86400 }

// ModelUsage returns the use of the day that holds the given time.
func (s *Store) ModelUsage(ctx context.Context, day time.Time) (ModelUsage, error) {
	return one(ctx, s.reader, func(u *ModelUsage) []any { return []any{&u.Calls, &u.Tokens} },
		`SELECT coalesce(sum(calls), 0), coalesce(sum(tokens), 0) FROM model_usage WHERE day = ?`, usageDay(day))
}

// AddModelUsage adds to a day's use. Negative numbers give calls back.
func (s *Store) AddModelUsage(day time.Time, usage ModelUsage) error {
	return s.write(func(tx *sql.Tx) error { return addUsage(tx, day, usage) })
}

func addUsage(tx *sql.Tx, day time.Time, usage ModelUsage) error {
	_, err := tx.Exec(`INSERT INTO model_usage (day, calls, tokens) VALUES (?1, max(0, ?2), ?3)
		ON CONFLICT DO UPDATE SET calls = max(0, calls + ?2), tokens = tokens + ?3`, usageDay(day), usage.Calls, usage.Tokens)
	return err
}

// ModelWait is a wait that the provider asked for.
type ModelWait struct {
	Until time.Time
	Cause string
}

// ModelWait returns the last wait saved for this account, or the zero wait. One that a fast clock saved is void.
func (s *Store) ModelWait(ctx context.Context, account string) (ModelWait, error) {
	return one(ctx, s.reader, func(w *ModelWait) []any { return []any{when{&w.Until}, &w.Cause} },
		`SELECT max(until), coalesce(cause, '') FROM model_wait WHERE account = ? AND saved_at <= ?`, account, millis(s.Clock.Now()))
}

// SaveModelWait replaces the saved wait.
func (s *Store) SaveModelWait(account string, wait ModelWait) error {
	_, err := s.exec(`REPLACE INTO model_wait (id, account, until, cause, saved_at) VALUES (1, ?, ?, ?, ?)`,
		account, millis(wait.Until), wait.Cause, millis(s.Clock.Now()))
	return err
}
