package store

import (
	"context"
	"database/sql"
	"time"
)

// ForwardQuarter counts a destination's tries in a quarter of an hour. Pruning leaves it as it is.
type ForwardQuarter struct {
	Start               time.Time
	Delivered, Failures int64
}

type outboxQuarter struct{ outbox, quarter int64 }

func (h ForwardQuarter) with(answer Answer) ForwardQuarter {
	if answer.Delivered {
		h.Delivered++
	} else {
		h.Failures++
	}
	return h
}

func addForwardTotals(tx *sql.Tx, totals map[outboxQuarter]ForwardQuarter) error {
	for key, more := range totals {
		if _, err := tx.Exec(`INSERT INTO forward_totals SELECT id, ?2, ?3, ?4 FROM outboxes WHERE id = ?1
			ON CONFLICT DO UPDATE SET delivered = delivered + ?3, failures = failures + ?4`,
			key.outbox, key.quarter, more.Delivered, more.Failures); err != nil {
			return err
		}
	}
	return nil
}

// ForwardQuarters returns the quarters since a time in which a destination was tried, oldest first.
func (s *Store) ForwardQuarters(ctx context.Context, outbox int64, since time.Time) ([]ForwardQuarter, error) {
	columns := func(h *ForwardQuarter) []any { return []any{when{&h.Start}, &h.Delivered, &h.Failures} }
	return all(ctx, s.reader, columns, `SELECT quarter * 900000, delivered, failures FROM forward_totals
		WHERE outbox = ? AND quarter >= ? ORDER BY quarter`, outbox, quarterOf(since))
}
