package store

import (
	"context"
	"database/sql"
	"time"
)

// Unpruned is an event that still has a body, forwards or deliveries.
type Unpruned struct {
	Seq       int64
	CreatedAt time.Time
	HasBody   bool
	// WaitsFor is the outbox of a destination that still needs the event, or 0.
	WaitsFor int64
}

// waitsForSQL names an outbox with a pending forward of the event e, or one with a cursor that has not reached it.
const waitsForSQL = `coalesce(
	(SELECT outbox FROM forwards WHERE seq = e.seq AND +state = 'pending'),
	(SELECT id FROM outboxes WHERE routed < e.seq AND destination IS NOT NULL),
	(SELECT outbox FROM backfills WHERE cursor < e.seq AND up_to >= e.seq), 0)`

// unprunedSQL needs no cursor of its own: pruning deletes the rows that it looks for, so a pruned event is
// never read again, and a spared one is found by the next pass.
const unprunedSQL = `SELECT e.seq, e.created_at, e.removed = '', ` + waitsForSQL + ` FROM (
		SELECT seq FROM bodies WHERE seq > ?1 UNION SELECT seq FROM forwards WHERE seq > ?1
		UNION SELECT seq FROM deliveries WHERE seq > ?1
		ORDER BY 1 LIMIT ?2
	) AS kept CROSS JOIN events e INDEXED BY events_seq ON e.seq = kept.seq`

// Unpruned returns the first such events after a place in the log.
func (s *Store) Unpruned(ctx context.Context, after int64, limit int) ([]Unpruned, error) {
	columns := func(u *Unpruned) []any { return []any{&u.Seq, when{&u.CreatedAt}, &u.HasBody, &u.WaitsFor} }
	return all(ctx, s.reader, columns, unprunedSQL, after, limit)
}

// Prune removes all but the rows of events, sparing those that a destination still needs.
func (s *Store) Prune(seqs []int64) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		free, err := all(context.Background(), tx, value[int64],
			`SELECT seq FROM events e WHERE seq IN `+listed+` AND `+waitsForSQL+` = 0`, seqList(seqs))
		if err != nil {
			return err
		}
		return prune(tx, free, s.Clock.Now())
	})
}
