package store

import (
	"context"
	"database/sql"
	"time"
)

// Purpose is why the model was called.
type Purpose string

// The purposes, in the order in which they get a short budget's calls.
const (
	ForPerson  Purpose = "asked"
	ForWording Purpose = "wording"
	ForProblem Purpose = "problem"
	ForGeneral Purpose = "general" // an event with only the general line
	ForOther   Purpose = "other"
	ForTest    Purpose = "test"
)

// Use is what a call was spent on.
type Use struct {
	Purpose        Purpose
	SourceID, Type string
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
func (s *Store) AddModelUsage(day time.Time, use Use, usage ModelUsage) error {
	commit := s.writeUnsynced
	if usage.Calls > 0 {
		commit = s.write // or a power cut could overspend the day
	}
	return commit(func(tx *sql.Tx) error { return addUsage(tx, day, use, usage) })
}

// keptCallDays is how long it is kept where the calls went.
const keptCallDays = 60

func addUsage(tx *sql.Tx, day time.Time, use Use, usage ModelUsage) error {
	_, err := tx.Exec(`
		INSERT INTO model_usage (day, calls, tokens) VALUES (?1, max(0, ?2), ?3)
		ON CONFLICT DO UPDATE SET calls = max(0, calls + ?2), tokens = tokens + ?3;
		INSERT INTO model_calls VALUES (?1, ?4, ?5, ?6, max(0, ?2)) ON CONFLICT DO UPDATE SET calls = max(0, calls + ?2);
		DELETE FROM model_calls WHERE day < ?1 - ?7`,
		usageDay(day), usage.Calls, usage.Tokens, string(use.Purpose), use.SourceID, use.Type, keptCallDays)
	return err
}

// Calls counts the calls for one use.
type Calls struct {
	Use
	Calls int64
}

// ModelCalls returns where a day's calls went, the most first.
func (s *Store) ModelCalls(ctx context.Context, day time.Time) ([]Calls, error) {
	return all(ctx, s.reader, func(c *Calls) []any { return []any{&c.Purpose, &c.SourceID, &c.Type, &c.Calls} },
		`SELECT purpose, source, type, calls FROM model_calls WHERE day = ? AND calls > 0 ORDER BY calls DESC`, usageDay(day))
}

// WorkedSince returns the start of the earliest of the last so many whole days on
// which the model was called for more than a test. With fewer, it is zero.
func (s *Store) WorkedSince(ctx context.Context, now time.Time, days int) (time.Time, error) {
	return one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} }, `SELECT (
		SELECT day * 86400000 FROM model_calls WHERE day < ? AND purpose != 'test' AND calls > 0 GROUP BY day
		ORDER BY day DESC LIMIT 1 OFFSET ?)`,
		usageDay(now), days-1)
}

// ModelWait is a wait that the provider asked for.
type ModelWait struct {
	Until time.Time
	Cause string
}

// ModelWait returns the last wait saved for this account, or the zero wait. One that a fast clock saved is void.
func (s *Store) ModelWait(ctx context.Context, account string) (ModelWait, error) {
	return one(ctx, s.reader, func(w *ModelWait) []any { return []any{when{&w.Until}, &w.Cause} },
		`SELECT max(until), coalesce(cause, '') FROM model_wait WHERE account = ?1 AND NOT `+aheadSQL(`saved_at`, `?2`),
		account, millis(s.Clock.Now()))
}

// SaveModelWait replaces the saved wait.
func (s *Store) SaveModelWait(account string, wait ModelWait) error {
	_, err := s.exec(`REPLACE INTO model_wait (id, account, until, cause, saved_at) VALUES (1, ?, ?, ?, ?)`,
		account, millis(wait.Until), wait.Cause, millis(s.Clock.Now()))
	return err
}
