package store

import (
	"context"
	"database/sql"
	"time"
)

// ForwardHour counts one hour's tries of a destination. Pruning leaves it as it is.
type ForwardHour struct {
	Start               time.Time
	Delivered, Failures int64
}

type outboxHour struct{ outbox, hour int64 }

func (h ForwardHour) with(answer Answer) ForwardHour {
	if answer.OK() {
		h.Delivered++
	} else {
		h.Failures++
	}
	return h
}

func addForwardTotals(tx *sql.Tx, totals map[outboxHour]ForwardHour) error {
	for key, more := range totals {
		if _, err := tx.Exec(`INSERT INTO forward_totals SELECT id, ?2, ?3, ?4 FROM outboxes WHERE id = ?1
			ON CONFLICT DO UPDATE SET delivered = delivered + ?3, failures = failures + ?4`, key.outbox, key.hour, more.Delivered, more.Failures); err != nil {
			return err
		}
	}
	return nil
}

// ForwardHours returns the hours since a time in which a destination was tried, oldest first.
func (s *Store) ForwardHours(ctx context.Context, outbox int64, since time.Time) ([]ForwardHour, error) {
	return all(ctx, s.reader, func(h *ForwardHour) []any { return []any{when{&h.Start}, &h.Delivered, &h.Failures} },
		`SELECT hour * 3600000, delivered, failures FROM forward_totals WHERE outbox = ? AND hour >= ? ORDER BY hour`, outbox, hourOf(since))
}
