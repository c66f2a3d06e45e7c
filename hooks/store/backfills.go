package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// Backfill is a cursor that forwards the stored events which pass a filter, oldest first.
type Backfill struct {
	Outbox    int64
	Resend    Resend // marks the forwards that it adds
	StartedAt time.Time
	Filter    Filter // stored as JSON, so its fields keep their names
	Cursor    int64
	UpTo      int64 // the end of the log when it was asked for
	Counted   bool  // Total is known
	Total     int64 // the events that it will offer to the destination's filter
	Seen      int64 // those of them that are behind the cursor
	Cancelled bool

	// Owed counts the events that it gave no forward, since they still had one to be sent.
	Owed int64

	Pending, Delivered, Failed, Skipped int64 // its forwards
}

// LeftOut counts the events that the destination's rules did not take after all.
func (b Backfill) LeftOut() int64 {
	return b.Seen - b.Owed - b.Pending - b.Delivered - b.Failed - b.Skipped
}

// Running reports whether it has events left to add or to send.
func (b Backfill) Running() bool { return b.Cursor < b.UpTo || b.Pending > 0 }

const backfillsFrom = `SELECT outbox, again, started_at, filter, cursor, up_to,
	total >= 0, max(total, 0), seen, cancelled, owed, pending, delivered, failed, skipped FROM backfills `

func (b *Backfill) columns() []any {
	return []any{&b.Outbox, &b.Resend, when{&b.StartedAt}, decoded[Filter]{&b.Filter}, &b.Cursor, &b.UpTo,
		&b.Counted, &b.Total, &b.Seen, &b.Cancelled, &b.Owed, &b.Pending, &b.Delivered, &b.Failed, &b.Skipped}
}

// Backfills returns an outbox's backfills that are running or began since a time, newest first.
func (s *Store) Backfills(ctx context.Context, outbox int64, since time.Time) ([]Backfill, error) {
	return all(ctx, s.reader, (*Backfill).columns,
		backfillsFrom+`WHERE outbox = ? AND (cursor < up_to OR pending > 0 OR started_at >= ?) ORDER BY started_at DESC`,
		outbox, millis(since))
}

// Backfill returns one, or ErrNotFound.
func (s *Store) Backfill(ctx context.Context, outbox int64, resend Resend) (Backfill, error) {
	return one(ctx, s.reader, (*Backfill).columns, backfillsFrom+`WHERE outbox = ? AND again = ?`, outbox, resend)
}

// BackfillsToAdvance returns the backfills that have events left to add, and at most so many forwards waiting.
func (s *Store) BackfillsToAdvance(ctx context.Context, waiting int) ([]Backfill, error) {
	return all(ctx, s.reader, (*Backfill).columns, backfillsFrom+`WHERE cursor < up_to AND pending <= ?`, waiting)
}

// StartBackfill adds a backfill of the events that are stored now, up to the filter's Before.
func (s *Store) StartBackfill(outbox int64, filter Filter, keepIDs bool) (resend Resend, err error) {
	text, err := json.Marshal(filter)
	if err != nil {
		return resend, err
	}
	now := s.Clock.Now()
	resend.KeepsIDs = keepIDs
	err = s.write(func(tx *sql.Tx) error {
		row := tx.QueryRow(`SELECT max(?, coalesce(max(abs(again)), 0) + 1) FROM backfills WHERE outbox = ?`,
			now.UnixMicro(), outbox)
		if err := row.Scan(&resend.Number); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT INTO backfills (outbox, again, started_at, filter, up_to)
			SELECT ?1, ?2, ?3, ?4, iif(?5, min(seq, ?5 - 1), seq) FROM log_end`,
			outbox, resend, millis(now), string(text), filter.Before)
		return err
	})
	return resend, err
}

// StartFirstBackfill gives a destination the events that arrived since a time and before its own cursor. Call it
// in the transaction that creates the destination.
func StartFirstBackfill(txApp core.App, destinationID string, since, now time.Time) error {
	text, err := json.Marshal(Filter{From: since})
	if err != nil {
		return err
	}
	_, err = executorOf(txApp).Exec(`INSERT INTO backfills (outbox, again, started_at, filter, up_to)
		SELECT id, ?, ?, ?, routed FROM outboxes WHERE destination = ?`,
		Resend{Number: 1, KeepsIDs: true}, millis(now), string(text), destinationID)
	return err
}

// Candidates reads the newest events that pass a filter, and returns those that still have
// their bodies, oldest first. oldest is the last one read, or 0 when there were none.
func (s *Store) Candidates(ctx context.Context, filter Filter, limit int) (found []Unrouted, oldest int64, err error) {
	events, err := s.Events(ctx, filter, limit)
	if err != nil || len(events) == 0 {
		return nil, 0, err
	}
	seqs := make(seqList, len(events))
	for i, event := range events {
		seqs[i] = event.Seq
	}
	found, err = all(ctx, s.reader, (*Unrouted).columns,
		unroutedFrom+`WHERE e.seq IN `+listed+` AND e.removed = '' ORDER BY e.seq`, seqs)
	return found, seqs[len(seqs)-1], err
}

// LogAhead returns the place in the log so many events after another, or upTo if that comes first.
func (s *Store) LogAhead(ctx context.Context, after, upTo int64, events int) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT coalesce((
		SELECT seq FROM events INDEXED BY events_seq WHERE seq > ?1 AND seq <= ?2 ORDER BY seq LIMIT 1 OFFSET ?3), ?2)`,
		after, upTo, events-1)
}

// AdvanceBackfill adds forwards, retries those of the events that are owed, and stores the Cursor, Total and Seen of
// next, all or nothing. It does nothing to a backfill that is no longer where it was read.
func (s *Store) AdvanceBackfill(read, next Backfill, add NewForwards, owed []int64) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		const row = ` WHERE outbox = ?1 AND again = ?2`
		moved, err := affected(tx.Exec(`UPDATE backfills SET cursor = ?4, total = ?5, seen = ?6, owed = owed + ?7,
			filter = iif(?4 < up_to, filter, '{}')`+row+` AND cursor = ?3`,
			read.Outbox, read.Resend, read.Cursor, next.Cursor, next.Total, next.Seen, len(owed)))
		if err != nil || moved == 0 {
			return err
		}
		if err := retryOwed(tx, read.Outbox, owed, s.Clock.Now()); err != nil {
			return err
		}
		added, err := addForwards(tx, ForwardKey{Outbox: read.Outbox, Resend: read.Resend},
			Routing{NewForwards: add}, s.Clock.Now())
		if err == nil && added > 0 {
			_, err = tx.Exec(`UPDATE backfills SET pending = pending + ?3`+row, read.Outbox, read.Resend, added)
		}
		return err
	})
}

// CancelBackfill stops the cursor, and skips the few forwards that it had added and not yet sent. It returns
// ErrNotFound unless the backfill was running.
func (s *Store) CancelBackfill(outbox int64, resend Resend) error {
	return s.write(func(tx *sql.Tx) error {
		upTo, err := one(context.Background(), tx, value[int64], `
			UPDATE backfills SET cancelled = TRUE, cursor = up_to, filter = '{}'
			WHERE outbox = ? AND again = ? AND (cursor < up_to OR pending > 0) RETURNING up_to`, outbox, resend)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE forwards INDEXED BY forwards_state SET state = 'skipped', failures = 0
			WHERE outbox = ? AND state = 'pending' AND again = ? AND seq <= ?`, outbox, resend, upTo)
		return err
	})
}
