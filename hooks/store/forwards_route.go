package store

import (
	"context"
	"database/sql"
	"time"
)

// Unrouted is an event as the router reads it.
type Unrouted struct {
	Seq            int64
	SourceID, Type string
	Checked        bool
}

const unroutedSQL = `SELECT e.seq, e.source, e.type, ` + checkedSQL + `
	FROM events e INDEXED BY events_seq LEFT JOIN bodies b ON b.seq = e.seq WHERE e.seq > ? AND e.seq <= ? ORDER BY e.seq LIMIT ?`

// Unrouted returns the first events after a cursor, up to a place in the log.
func (s *Store) Unrouted(ctx context.Context, after, upTo int64, limit int) ([]Unrouted, error) {
	return all(ctx, s.reader, func(u *Unrouted) []any { return []any{&u.Seq, &u.SourceID, &u.Type, &u.Checked} }, unroutedSQL, after, upTo, limit)
}

// Routing is what one destination gets of a stretch of the log.
type Routing struct {
	Outbox   int64
	From, To int64 // its cursor before and after
	Seqs     []int64
	// Wait is the deadline for a pending summary, whose end brings the forward on sooner.
	Wait time.Duration
}

// Route adds forwards and moves the cursors past their events, all or nothing.
// A destination that has been deleted, or whose cursor has moved, is left out.
func (s *Store) Route(routings []Routing) error {
	return s.derive(func(tx *sql.Tx) error {
		for _, r := range routings {
			if err := route(tx, r, s.Clock.Now()); err != nil {
				return err
			}
		}
		return nil
	})
}

func route(tx *sql.Tx, r Routing, now time.Time) error {
	moved, err := affected(tx.Exec(`UPDATE outboxes SET routed = ? WHERE id = ? AND routed = ? AND destination IS NOT NULL`, r.To, r.Outbox, r.From))
	if err != nil || moved == 0 || len(r.Seqs) == 0 {
		return err
	}
	added, err := affected(tx.Exec(`
		INSERT OR IGNORE INTO forwards (seq, outbox, due)
		SELECT seq, ?2, ?3 + iif(summary_state = 'pending', ?4, 0) FROM events WHERE seq IN `+listed+` AND removed = ''`,
		seqList(r.Seqs), r.Outbox, millis(now), r.Wait.Milliseconds()))
	if err != nil {
		return err
	}
	_, err = tx.Exec(countForwardsSQL, added, r.Outbox)
	return err
}

// Whoever inserts forwards counts them; a trigger for each would double the cost.
const countForwardsSQL = `UPDATE outboxes SET pending = pending + ? WHERE id = ?`
