package store

import (
	"context"
	"database/sql"
	"time"
)

// forwardsPerStep keeps a step of bulk work to a few milliseconds.
const forwardsPerStep = 200

const requeueForwardsSQL = `
	UPDATE forwards SET state = 'pending', failures = 0, hastened = 0, due = ?2 WHERE (seq, outbox, again) IN (
		SELECT seq, outbox, again FROM forwards INDEXED BY forwards_failing
		WHERE outbox = ?1 AND failures > 0 AND tried_at <= ?2 LIMIT ?3)`

const clearForwardsSQL = `
	DELETE FROM forwards WHERE (seq, outbox, again) IN (
		SELECT seq, outbox, again FROM forwards INDEXED BY forwards_state WHERE outbox = ? LIMIT ?)`

// RetryForwards makes due every forward of an outbox whose last try failed, with
// a fresh schedule. It takes the first step and leaves the rest to CleanUpForwards.
func (s *Store) RetryForwards(outbox int64, now time.Time) error {
	return s.write(func(tx *sql.Tx) error { return requeueForwards(tx, outbox, millis(now)) })
}

func requeueForwards(tx *sql.Tx, outbox, askedAt int64) error {
	changed, err := changeForwards(tx, outbox, requeueForwardsSQL, outbox, askedAt, forwardsPerStep)
	if err != nil {
		return err
	}
	if changed < forwardsPerStep {
		askedAt = 0
	}
	_, err = tx.Exec(`UPDATE outboxes SET retry_asked_at = ? WHERE id = ?`, askedAt, outbox)
	return err
}

func clearForwards(tx *sql.Tx, outbox int64) error {
	changed, err := changeForwards(tx, outbox, clearForwardsSQL, outbox, forwardsPerStep)
	if err == nil && changed < forwardsPerStep {
		_, err = tx.Exec(`
			DELETE FROM outboxes WHERE id = ?1;
			DELETE FROM backfills WHERE outbox = ?1;
			DELETE FROM forward_totals WHERE outbox = ?1`, outbox)
	}
	return err
}

// CleanUpForwards takes one step of a retry, or of clearing away a deleted
// destination's forwards. It reports whether there was anything to do.
func (s *Store) CleanUpForwards(ctx context.Context) (worked bool, err error) {
	waiting, err := all(ctx, s.reader, value[int64], `
		SELECT id FROM outboxes WHERE destination IS NULL OR retry_asked_at > 0 ORDER BY destination IS NULL LIMIT 1`)
	if err != nil || len(waiting) == 0 {
		return false, err
	}
	return true, s.write(func(tx *sql.Tx) error {
		var deleted bool
		var askedAt int64
		row := tx.QueryRow(`SELECT destination IS NULL, retry_asked_at FROM outboxes WHERE id = ?`, waiting[0])
		if err := row.Scan(&deleted, &askedAt); err != nil {
			return err
		}
		if deleted {
			return clearForwards(tx, waiting[0])
		}
		return requeueForwards(tx, waiting[0], askedAt)
	})
}
