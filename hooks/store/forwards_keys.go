package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"
)

// The owed forwards of one key stand in a line, in the order in which they were added. Only the first has a due time,
// so reading what is due never passes over those that a failure holds. However the first ends, a trigger gives the
// next its time.

// LongestDebounce is after how many of its quiet periods a key that never goes quiet is sent all the same.
const LongestDebounce = 10

// Keyed is a new forward that stands in its key's line.
type Keyed struct {
	Seq, Key int64
	// Debounced says that it may take the place of another of its key, and lose its own.
	Debounced bool
}

// Debounce is how a destination's new forwards replace those that wait.
type Debounce struct {
	Quiet time.Duration
	// InHand are the events that may be on their way already.
	InHand []int64
}

const (
	joinLineSQL = `INSERT INTO forward_lines (outbox, key, seq, again, due)
		SELECT outbox, ?4, seq, again, due FROM forwards
		WHERE seq = ?1 AND outbox = ?2 AND again = ?3 AND place = 0 AND +state = 'pending'`
	standInLineSQL = `UPDATE forwards SET key = ?4, place = ?5, not_before = ?6, due = iif(
			(SELECT min(place) FROM forward_lines WHERE outbox = ?2 AND key = ?4) < ?5, -1, max(due, ?6))
		WHERE seq = ?1 AND outbox = ?2 AND again = ?3`
	supersedeSQL = `UPDATE forwards SET state = 'superseded', failures = 0, key = ?3
		WHERE seq = ?1 AND outbox = ?2 AND again = 0 AND +state IN ('pending', 'failed')`
)

// lineUp puts forwards that have just been added into their keys' lines.
func lineUp(tx *sql.Tx, k ForwardKey, list []Keyed, d Debounce, now time.Time) error {
	for _, f := range list {
		notBefore := now
		if f.Debounced && d.Quiet > 0 {
			var err error
			if notBefore, err = d.apply(tx, k.Outbox, f, now); err != nil {
				return err
			}
		}
		joined, err := tx.Exec(joinLineSQL, f.Seq, k.Outbox, k.Resend, f.Key)
		if n, err := affected(joined, err); err != nil {
			return err
		} else if n == 0 {
			continue
		}
		place, _ := joined.LastInsertId() // SQLite always has it
		if _, err := tx.Exec(standInLineSQL, f.Seq, k.Outbox, k.Resend, f.Key, place, millis(notBefore)); err != nil {
			return err
		}
	}
	return nil
}

// apply supersedes whichever happened first: a new forward, or its key's latest. It returns when the new one may go.
func (d Debounce) apply(tx *sql.Tx, outbox int64, f Keyed, now time.Time) (time.Time, error) {
	type times struct {
		latest                           int64
		happened, arrived, before, since time.Time
	}
	t, err := one(context.Background(), tx, func(t *times) []any {
		return []any{when{&t.happened}, when{&t.arrived}, &t.latest, when{&t.before}, when{&t.since}}
	}, `SELECT e.happened_at, e.created_at, coalesce(l.seq, 0), coalesce(l.happened_at, 0), coalesce(l.since, 0)
		FROM events e LEFT JOIN forward_latest l ON l.outbox = ?2 AND l.key = ?3 WHERE e.seq = ?1 AND e.removed = ''`,
		f.Seq, outbox, f.Key)
	if errors.Is(err, ErrNotFound) {
		return now, nil
	} else if err != nil {
		return now, err
	}
	// One event that is dated next year must not supersede all that follow it.
	if t.happened.IsZero() || t.happened.After(t.arrived) {
		t.happened = t.arrived
	}
	if t.happened.Before(t.before) && !IsAhead(t.before, now) {
		_, err := tx.Exec(supersedeSQL, f.Seq, outbox, f.Key)
		return now, err
	}
	since := now
	if t.latest != 0 && !slices.Contains(d.InHand, t.latest) {
		replaced, err := changeForwards(tx, outbox, supersedeSQL, t.latest, outbox, f.Key)
		if err != nil {
			return now, err
		}
		if replaced > 0 {
			since = NotAhead(t.since, now)
		}
	}
	_, err = tx.Exec(`REPLACE INTO forward_latest VALUES (?, ?, ?, ?, ?)`,
		outbox, f.Key, f.Seq, millis(t.happened), millis(since))
	return slices.MinFunc([]time.Time{now.Add(d.Quiet), since.Add(LongestDebounce * d.Quiet)}, time.Time.Compare), err
}

// DissolveLines takes one step of letting go the forwards of destinations that no longer go by keys. It reports
// whether there were any.
func (s *Store) DissolveLines(ctx context.Context) (worked bool, err error) {
	places, err := all(ctx, s.reader, value[int64], `
		SELECT l.place FROM destinations d CROSS JOIN outboxes o ON o.destination = d.id
		CROSS JOIN forward_lines l INDEXED BY forward_lines_key ON l.outbox = o.id
		WHERE d.key = '' OR NOT d.in_order AND d.debounce_seconds = 0 LIMIT ?`, forwardsPerStep)
	if err != nil || len(places) == 0 {
		return false, err
	}
	// Each is deleted when it is the first of its line, and so has been given its time.
	_, err = s.exec(`DELETE FROM forward_lines WHERE place IN `+listed, seqList(places))
	return true, err
}
