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
	Size           int64 // of its body
	Envelope       int64 // the same for all items of one batch; 0 for an event that came alone
	AwaitsSummary  bool
}

const unroutedColumns = `SELECT e.seq, e.source, e.type, ` + checkedSQL + `,
	coalesce(b.size, length(b.body), 0), coalesce(b.envelope, 0), e.summary_state = 'pending'`

const unroutedFrom = unroutedColumns + ` FROM events e INDEXED BY events_seq LEFT JOIN bodies b ON b.seq = e.seq `

func (u *Unrouted) columns() []any {
	return []any{&u.Seq, &u.SourceID, &u.Type, &u.Checked, &u.Size, &u.Envelope, &u.AwaitsSummary}
}

const unroutedSQL = unroutedFrom + `WHERE e.seq > ? AND e.seq <= ? ORDER BY e.seq LIMIT ?`

// Unrouted returns the first events after a cursor, up to a place in the log.
func (s *Store) Unrouted(ctx context.Context, after, upTo int64, limit int) ([]Unrouted, error) {
	return all(ctx, s.reader, (*Unrouted).columns, unroutedSQL, after, upTo, limit)
}

// UnroutedOf is [Store.Unrouted] for one source, or with "" for all.
func (s *Store) UnroutedOf(ctx context.Context, sourceID string, after, upTo int64, limit int) ([]Unrouted, error) {
	if sourceID == "" {
		return s.Unrouted(ctx, after, upTo, limit)
	}
	return all(ctx, s.reader, (*Unrouted).columns, unroutedColumns+`
		FROM events e INDEXED BY events_source LEFT JOIN bodies b ON b.seq = e.seq
		WHERE e.source = ? AND e.seq > ? AND e.seq <= ? ORDER BY e.seq LIMIT ?`, sourceID, after, upTo, limit)
}

// UnroutedRange returns the log beyond the last of the router's cursors. With none, First is after Last.
func (s *Store) UnroutedRange(ctx context.Context) (Range, error) {
	end, err := s.LogEnd(ctx)
	if err != nil {
		return Range{}, err
	}
	least, err := one(ctx, s.reader, value[int64],
		`SELECT coalesce(min(routed), ?) FROM outboxes WHERE +destination IS NOT NULL`, end)
	return Range{least + 1, end}, err
}

// PassOverOthers moves to a place in the log the cursors that have only other sources' events before it.
func (s *Store) PassOverOthers(end int64) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE outboxes SET routed = ?1 WHERE routed < ?1 AND EXISTS (
			SELECT 1 FROM destinations d WHERE d.id = destination AND d.source != '' AND NOT EXISTS (
				SELECT 1 FROM events INDEXED BY events_source WHERE source = d.source AND seq > routed AND seq <= ?1))`, end)
		return err
	})
}

// BatchEnd returns the place in the log of the last new event that came with this one.
func (s *Store) BatchEnd(ctx context.Context, seq int64) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT coalesce(max(item.value), ?1)
		FROM bodies b CROSS JOIN envelopes v ON v.id = b.envelope, json_each(CAST(v.items AS TEXT)) item
		WHERE b.seq = ?1`, seq)
}

// NewForwards are the forwards that one destination gets of a range of the log.
type NewForwards struct {
	Alone []int64
	// Batches each go in one request, and are in the log's order.
	Batches [][]int64
	// Undecided are those among them that the filter must still be run on.
	Undecided []int64
	// Keyed are those that go alone and have a key.
	Keyed []Keyed
}

// Routing moves one destination's cursor.
type Routing struct {
	Outbox   int64
	From, To int64 // its cursor before and after
	NewForwards
	// Wait is how long a forward may wait for its event's summary. It becomes due as soon as the summary ends.
	Wait     time.Duration
	Debounce Debounce
	Answers  bool // the destination does
}

// Route adds forwards and moves the cursors past their events, all or nothing.
// A destination that has been deleted, or whose cursor has moved, is left out.
func (s *Store) Route(routings []Routing) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		for _, r := range routings {
			if err := route(tx, r, s.Clock.Now()); err != nil {
				return err
			}
		}
		return nil
	})
}

func route(tx *sql.Tx, r Routing, now time.Time) error {
	moved, err := affected(tx.Exec(`UPDATE outboxes SET routed = ? WHERE id = ? AND routed = ? AND destination IS NOT NULL`,
		r.To, r.Outbox, r.From))
	if err != nil || moved == 0 {
		return err
	}
	_, err = addForwards(tx, ForwardKey{Outbox: r.Outbox}, r, now)
	if err == nil && r.Answers {
		_, err = tx.Exec(holdQuestionsSQL, seqList(r.Alone), r.Outbox, AnswerHold.Milliseconds())
	}
	return err
}

// addForwards adds forwards with the outbox and resend of a key, and returns how many.
func addForwards(tx *sql.Tx, k ForwardKey, n Routing, now time.Time) (added int64, err error) {
	for i, seqs := range append([][]int64{n.Alone}, n.Batches...) {
		if len(seqs) == 0 {
			continue
		}
		var batch Range
		if i > 0 {
			batch = Range{seqs[0], seqs[len(seqs)-1]}
		}
		more, err := affected(tx.Exec(`
			INSERT OR IGNORE INTO forwards (seq, outbox, again, due, batch_first, batch_last)
			SELECT seq, ?2, ?3, ?4 + iif(summary_state = 'pending', ?5, 0), ?6, ?7
			FROM events WHERE seq IN `+listed+` AND removed = ''`,
			seqList(seqs), k.Outbox, k.Resend, millis(now), n.Wait.Milliseconds(), batch.First, batch.Last))
		if err != nil {
			return 0, err
		}
		added += more
	}
	if len(n.Undecided) > 0 {
		_, err := tx.Exec(`UPDATE forwards SET undecided = TRUE WHERE seq IN `+listed+` AND +outbox = ?2 AND +again = ?3`,
			seqList(n.Undecided), k.Outbox, k.Resend)
		if err != nil {
			return 0, err
		}
	}
	if added == 0 {
		return 0, nil
	}
	if _, err := tx.Exec(countForwardsSQL, added, k.Outbox); err != nil {
		return 0, err
	}
	return added, lineUp(tx, k, n.Keyed, n.Debounce, now)
}

// Whoever inserts forwards counts them; a trigger for each would double the cost.
const countForwardsSQL = `UPDATE outboxes SET pending = pending + ? WHERE id = ?`
