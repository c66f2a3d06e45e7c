package store

import (
	"context"
	"math"
	"time"
)

// The log is the events in the order of their commits. An event's seq is its
// place there, and is never given twice. A cursor is the last seq that its reader
// has dealt with; it moves in the transaction that stores what was derived.

const logEndSQL = `SELECT seq FROM log_end`

// LogEnd returns the seq of the latest event.
func (s *Store) LogEnd(ctx context.Context) (int64, error) {
	return one(ctx, s.reader, value[int64], logEndSQL)
}

// Range is a part of the log, with both ends included.
type Range struct{ First, Last int64 }

// RangeOf returns a range that holds every event received in a period, of
// which to is excluded. It may hold others too, since times need not rise along
// the log. A zero time leaves that end open.
func (s *Store) RangeOf(ctx context.Context, from, to time.Time) (Range, error) {
	if from.IsZero() && to.IsZero() {
		return Range{Last: math.MaxInt64}, nil
	}
	last := int64(math.MaxInt64)
	if !to.IsZero() {
		last = hourOf(to.Add(-time.Millisecond))
	}
	return one(ctx, s.reader, func(r *Range) []any { return []any{&r.First, &r.Last} },
		`SELECT coalesce(min(first_seq), 1), coalesce(max(last_seq), 0) FROM hourly_totals WHERE hour BETWEEN ? AND ?`,
		hourOf(from), last)
}
