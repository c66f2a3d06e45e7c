package store

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/platform/worker"
)

// DeadLetterState is what has become of a dead letter.
type DeadLetterState string

// The states. A job passes over an event in all but DeadLetterRetrying.
const (
	DeadLetterOpen      DeadLetterState = "open"
	DeadLetterRetrying  DeadLetterState = "retrying"
	DeadLetterDismissed DeadLetterState = "dismissed"
)

// DeadLetterKey is one job's work on one event.
type DeadLetterKey struct {
	Job string
	Seq int64
}

// DeadLetter is an event that a job has passed over.
type DeadLetter struct {
	DeadLetterKey
	Cause worker.Cause
	State DeadLetterState
	At    time.Time
	// EventID is the event's record id.
	EventID, SourceID string
	// Removed says that the body is pruned or erased, so nothing is left to try again.
	Removed bool
}

// DeadLetters returns them all, newest event first.
func (s *Store) DeadLetters(ctx context.Context) ([]DeadLetter, error) {
	return all(ctx, s.reader, func(d *DeadLetter) []any {
		return []any{&d.Job, &d.Seq, &d.Cause, &d.State, when{&d.At}, &d.EventID, &d.SourceID, &d.Removed}
	}, `SELECT d.job, d.seq, d.cause, d.state, d.at, e.id, e.source, e.removed != ''
		FROM dead_letters d CROSS JOIN events e INDEXED BY events_seq ON e.seq = d.seq ORDER BY d.seq DESC, d.job`)
}

// AddDeadLetter adds one, or opens it again.
func (s *Store) AddDeadLetter(key DeadLetterKey, cause worker.Cause) error {
	_, err := s.exec(`REPLACE INTO dead_letters (seq, job, cause, state, at) VALUES (?, ?, ?, ?, ?)`,
		key.Seq, key.Job, cause, DeadLetterOpen, millis(s.Clock.Now()))
	return err
}

// RemoveDeadLetter does nothing if there is none.
func (s *Store) RemoveDeadLetter(key DeadLetterKey) error {
	_, err := s.exec(`DELETE FROM dead_letters WHERE seq = ? AND job = ?`, key.Seq, key.Job)
	return err
}

// CloseDeadLetters gives a state to the open dead letters of one event or, with 0, of all. It returns how many.
func (s *Store) CloseDeadLetters(seq int64, state DeadLetterState) (int64, error) {
	return s.exec(`UPDATE dead_letters SET state = ?2 WHERE state = 'open' AND ?1 IN (0, seq)
		AND (SELECT removed = '' FROM events INDEXED BY events_seq WHERE events.seq = dead_letters.seq)`, seq, state)
}

// LogReader is the name of a job's cursor.
type LogReader string

// The readers that have one.
const (
	SearchReader    LogReader = "search"
	TypesReader     LogReader = "types"
	AttentionReader LogReader = "attention"
)

// OldestUnread returns a [worker.Job]'s Oldest for a reader of the log.
func (s *Store) OldestUnread(reader LogReader) func(context.Context) (time.Time, error) {
	return func(ctx context.Context) (time.Time, error) {
		return s.firstAfter(ctx, `SELECT seq FROM cursors WHERE name = ?`, reader)
	}
}

// OldestUnrouted is the same for the router, which has a cursor for each destination.
func (s *Store) OldestUnrouted(ctx context.Context) (time.Time, error) {
	return s.firstAfter(ctx, `SELECT min(routed) FROM outboxes WHERE destination IN (SELECT id FROM destinations)`)
}

// OldestUntriaged is the same for the job that ranks pending summaries, which reads no other events.
func (s *Store) OldestUntriaged(ctx context.Context) (time.Time, error) {
	return s.firstAfter(ctx, `SELECT min(seq) - 1 FROM events INDEXED BY events_summary_state
		WHERE summary_state = 'pending' AND seq > `+triagedSQL)
}

// firstAfter returns when the event after a cursor arrived, or the zero time with none.
func (s *Store) firstAfter(ctx context.Context, cursor string, args ...any) (time.Time, error) {
	at, err := one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} },
		`SELECT created_at FROM events INDEXED BY events_seq WHERE seq > (`+cursor+`) ORDER BY seq LIMIT 1`, args...)
	if errors.Is(err, ErrNotFound) {
		return at, nil
	}
	return at, err
}
