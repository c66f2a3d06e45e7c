package store

import (
	"context"
	"database/sql"
	"time"
)

// ForwardState says whether work remains on a forward.
type ForwardState string

// The values of a forward's state.
const (
	ForwardPending   ForwardState = "pending"
	ForwardDelivered ForwardState = "delivered"
	ForwardFailed    ForwardState = "failed"    // its tries are used up
	ForwardCancelled ForwardState = "cancelled" // its event's body is gone
)

// ForwardKey names one forward.
type ForwardKey struct {
	Seq    int64
	Outbox int64
	Again  int64 // when an admin asked for it, in microseconds; 0 for the one that the router made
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
}

const forwardColumns = `f.seq, f.outbox, f.again, f.state, f.due, f.tries, f.tried_at, f.status, f.answer, f.reply, ` + eventColumns

func (f *Forward) columns() []any {
	return append([]any{&f.Seq, &f.Outbox, &f.Again, &f.State, when{&f.Due}, &f.Tries, when{&f.TriedAt},
		&f.Answer.Status, &f.Answer.Text, &f.Answer.Reply}, f.Event.columns()...)
}

const forwardsOfSQL = `SELECT ` + forwardColumns + ` FROM forwards f CROSS JOIN events e ON e.seq = f.seq
	WHERE f.seq = ? ORDER BY f.outbox, f.again`

// ForwardsOf returns an event's forwards. For a while, some may be to a deleted destination.
func (s *Store) ForwardsOf(ctx context.Context, seq int64) ([]Forward, error) {
	return all(ctx, s.reader, (*Forward).columns, forwardsOfSQL, seq)
}

const forwardsInSQL = `SELECT ` + forwardColumns + ` FROM forwards f INDEXED BY forwards_state CROSS JOIN events e ON e.seq = f.seq
	WHERE f.outbox = ? AND f.state = ? ORDER BY f.seq DESC LIMIT ?`

// ForwardsIn returns the forwards of an outbox's newest events that are in this state.
func (s *Store) ForwardsIn(ctx context.Context, outbox int64, state ForwardState, limit int) ([]Forward, error) {
	return all(ctx, s.reader, (*Forward).columns, forwardsInSQL, outbox, string(state), limit)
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
