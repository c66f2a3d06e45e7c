package store

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"time"
)

// ForwardState says whether work remains on a forward.
type ForwardState string

// The values of a forward's state.
const (
	ForwardPending   ForwardState = "pending"
	ForwardDelivered ForwardState = "delivered"
	ForwardFailed    ForwardState = "failed"    // its tries are used up, or its request cannot be made
	ForwardCancelled ForwardState = "cancelled" // its event's body is gone
	ForwardSkipped   ForwardState = "skipped"   // by an admin
	ForwardFiltered  ForwardState = "filtered"  // by a filter that was run when it was to be sent
)

// ForwardKey names one forward.
type ForwardKey struct {
	Seq    int64
	Outbox int64
	// Again tells apart several forwards of one event to one destination. It is 0 for the router's. For one
	// that an admin asked for it is the time in microseconds: positive if the receiver is to see a new id, and
	// negative if it is to see the id of the router's forward.
	Again int64
}

// Answer is what came of one try.
type Answer struct {
	Status int    // 0 when no HTTP answer came
	Text   string // a sentence of ours
	Reply  string // the start of the destination's body, on one line
}

// OK reports whether the destination took the request.
func (a Answer) OK() bool { return a.Status/100 == 2 }

// Forward is one event's trip to one destination.
type Forward struct {
	ForwardKey
	Event   Event
	State   ForwardState
	Due     time.Time
	Tries   int
	TriedAt time.Time
	Answer  Answer // of the last try
	Batch   Range
}

// Lead returns the key of the first forward in a batch, or k itself outside one. All forwards in one
// request use their lead's id and its record of tries.
func (k ForwardKey) Lead(batch Range) ForwardKey {
	k.Seq = cmp.Or(batch.First, k.Seq)
	return k
}

// sameRequestSQL chooses the forwards that go in one request. sameRequest gives its five arguments.
const sameRequestSQL = `seq BETWEEN ?1 AND ?2 AND +outbox = ?3 AND +again = ?4 AND batch_first = ?5`

// owedSQL is true of a forward that is still to be sent. That includes a failed item of a batch: a retry
// is applied in steps, and a batch must go whole even if only some of its items are pending again.
const owedSQL = `(+state = 'pending' OR +state = 'failed' AND batch_first > 0)`

func sameRequest(k ForwardKey, batch Range, more ...any) []any {
	return append([]any{cmp.Or(batch.First, k.Seq), cmp.Or(batch.Last, k.Seq), k.Outbox, k.Again, batch.First}, more...)
}

const forwardColumns = `f.seq, f.outbox, f.again, f.state, f.due, f.tries, f.tried_at, f.status, f.answer, f.reply, f.batch_first, f.batch_last, ` + eventColumns

func (f *Forward) columns() []any {
	return append([]any{&f.Seq, &f.Outbox, &f.Again, &f.State, when{&f.Due}, &f.Tries, when{&f.TriedAt},
		&f.Answer.Status, &f.Answer.Text, &f.Answer.Reply, &f.Batch.First, &f.Batch.Last}, f.Event.columns()...)
}

const forwardsOfSQL = `SELECT ` + forwardColumns + ` FROM forwards f CROSS JOIN events e ON e.seq = f.seq
	WHERE f.seq = ? ORDER BY f.outbox, f.again`

// ForwardsOf returns an event's forwards. For a while, some may be to a deleted destination.
func (s *Store) ForwardsOf(ctx context.Context, seq int64) ([]Forward, error) {
	return all(ctx, s.reader, (*Forward).columns, forwardsOfSQL, seq)
}

const forwardsInSQL = `SELECT ` + forwardColumns + ` FROM forwards f INDEXED BY forwards_state CROSS JOIN events e ON e.seq = f.seq
	WHERE f.outbox = ? AND f.state = ? AND (f.seq, f.again) < (?, ?) ORDER BY f.seq DESC, f.again DESC LIMIT ?`

// ForwardsIn returns an outbox's forwards in these states, newest event first. Pages are
// found by keyset: before is the last of the page above, or has no Seq for the first.
func (s *Store) ForwardsIn(ctx context.Context, before ForwardKey, states []ForwardState, limit int) (list []Forward, err error) {
	for _, state := range states {
		found, err := all(ctx, s.reader, (*Forward).columns, forwardsInSQL, before.Outbox, string(state), cmp.Or(before.Seq, math.MaxInt64), before.Again, limit)
		if err != nil {
			return nil, err
		}
		list = append(list, found...)
	}
	slices.SortFunc(list, func(a, b Forward) int { return cmp.Or(cmp.Compare(b.Seq, a.Seq), cmp.Compare(b.Again, a.Again)) })
	return list[:min(len(list), limit)], nil
}

// Forward returns one forward.
func (s *Store) Forward(ctx context.Context, k ForwardKey) (Forward, error) {
	return one(ctx, s.reader, (*Forward).columns, `SELECT `+forwardColumns+` FROM forwards f CROSS JOIN events e ON e.seq = f.seq
		WHERE f.seq = ? AND f.outbox = ? AND f.again = ?`, k.Seq, k.Outbox, k.Again)
}

const skipForwardSQL = `UPDATE forwards SET state = 'skipped', failures = 0 WHERE ` + sameRequestSQL + ` AND +state IN ('pending', 'failed')`

// SkipForward gives up a forward that is waiting or has failed, with all in its request.
func (s *Store) SkipForward(f Forward) error {
	_, err := s.exec(skipForwardSQL, sameRequest(f.ForwardKey, f.Batch)...)
	return err
}

// ForwardAgain adds a forward that is due at once. It returns ErrNotFound when
// the event's body or the destination is gone.
func (s *Store) ForwardAgain(seq, outbox int64, now time.Time) error {
	return s.write(func(tx *sql.Tx) error {
		added, err := affected(tx.Exec(`
			INSERT INTO forwards (seq, outbox, again, due)
			SELECT b.seq, o.id, max(?3, (SELECT coalesce(max(again), 0) + 1 FROM forwards WHERE seq = ?1)), ?4
			FROM bodies b, outboxes o WHERE b.seq = ?1 AND o.id = ?2 AND o.destination IS NOT NULL`,
			seq, outbox, now.UnixMicro(), millis(now)))
		if err != nil {
			return err
		}
		if added == 0 {
			return ErrNotFound
		}
		_, err = tx.Exec(countForwardsSQL, added, outbox)
		return err
	})
}
