package store

import (
	"context"
	"database/sql"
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

// endWaitsSQL makes due the forwards whose wait was set after now. One that has not been tried waits only for its summary.
const endWaitsSQL = `
	UPDATE forwards SET due = ?1, tried_at = min(tried_at, ?1) WHERE (seq, outbox, again) IN (
		SELECT f.seq, f.outbox, f.again FROM outboxes o CROSS JOIN destinations d ON d.id = o.destination
		CROSS JOIN forwards f INDEXED BY forwards_due ON f.outbox = o.id AND f.state = 'pending' AND f.due > ?2
		WHERE iif(f.failures > 0, f.tried_at > ?2, f.due > ?2 + d.wait_seconds * 1000) LIMIT ?3)`

// EndFutureWaits takes one step of repairing the times that were stored while the clock was ahead: a wait
// that began in the future ends, and a time in the future becomes now. It reports whether more is left.
func (s *Store) EndFutureWaits() (more bool, err error) {
	const slack, step = 5 * time.Second, 1000
	now := s.Clock.Now()
	err = s.writeUnsynced(func(tx *sql.Tx) error {
		ended, err := affected(tx.Exec(endWaitsSQL, millis(now), millis(now.Add(slack)), step))
		more = ended == step
		if err != nil || more {
			return err
		}
		_, err = tx.Exec(`
			UPDATE outboxes SET resume_at = 0, tried_at = ?1, failing_since = min(failing_since, ?1), delivered_at = min(delivered_at, ?1) WHERE tried_at > ?2;
			UPDATE summary_queue SET due = 0 WHERE lease = '' AND EXISTS (SELECT 1 FROM summary_tries WHERE seq = summary_queue.seq AND started_at > ?2);
			UPDATE source_totals SET last_delivery_at = min(last_delivery_at, ?1), last_refusal_at = min(last_refusal_at, ?1),
				secret_used_at = min(secret_used_at, ?1), previous_secret_used_at = min(previous_secret_used_at, ?1)
			WHERE max(last_delivery_at, last_refusal_at, previous_secret_used_at) > ?2`, millis(now), millis(now.Add(slack)))
		return err
	})
	return more, err
}
