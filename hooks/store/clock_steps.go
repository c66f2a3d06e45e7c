package store

import (
	"context"
	"time"
)

// recordedTimeSQL adds up the gaps between periods of up-time that lie within the period, and that came
// after an admin last confirmed the clock.
const recordedTimeSQL = `
	SELECT (SELECT seen_at FROM uptime ORDER BY id DESC LIMIT 1),
		max(0, coalesce(sum(after.started_at - before.seen_at), 0))
	FROM uptime before JOIN uptime after ON after.id = before.id + 1
	WHERE abs(after.started_at - before.seen_at) > ?1 AND before.id >= (
		SELECT coalesce(max(id), 0) FROM uptime
		WHERE clock_confirmed OR started_at <= (SELECT seen_at FROM uptime ORDER BY id DESC LIMIT 1) - ?2)`

// RecordedTime is the current time according to the uptime table, which retention trusts more than the system's clock.
type RecordedTime struct {
	Latest time.Time // of the last heartbeat; zero with none
	// Unconfirmed is how far long gaps have taken it forward. A long outage and a wrong clock look the same.
	Unconfirmed time.Duration
}

// RecordedTime adds up the gaps longer than tolerance within the last period.
func (s *Store) RecordedTime(ctx context.Context, period, tolerance time.Duration) (RecordedTime, error) {
	return one(ctx, s.reader, func(t *RecordedTime) []any { return []any{when{&t.Latest}, span{&t.Unconfirmed}} },
		recordedTimeSQL, tolerance.Milliseconds(), period.Milliseconds())
}

// ConfirmClock records an admin's word that the clock is right.
func (s *Store) ConfirmClock() error {
	_, err := s.exec(`UPDATE uptime SET clock_confirmed = TRUE WHERE id = (SELECT max(id) FROM uptime)`)
	return err
}
