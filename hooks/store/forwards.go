package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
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
	// ForwardSuperseded is debounced: an event of its key that happened later goes in its place.
	ForwardSuperseded ForwardState = "superseded"
	// ForwardStale is a request that the app did not answer while that was of use to its sender.
	ForwardStale ForwardState = "stale"
	// ForwardFailing is never stored. A list takes it for those pending ones that a failure keeps waiting.
	ForwardFailing ForwardState = "failing"
)

// ForwardKey names one forward.
type ForwardKey struct {
	Seq    int64
	Outbox int64
	Resend Resend
}

// Name tells a forward from the others of its destination, in a URL.
func (k ForwardKey) Name() string { return fmt.Sprintf("%d_%s", k.Seq, k.Resend) }

// ParseForwardKey reads a [ForwardKey.Name]. A damaged one names nothing.
func ParseForwardKey(name string) ForwardKey {
	before, after, _ := strings.Cut(name, "_")
	seq, seqErr := strconv.ParseInt(before, 10, 64)
	resend, err := ParseResend(after)
	if seqErr != nil || err != nil {
		return ForwardKey{}
	}
	return ForwardKey{Seq: seq, Resend: resend}
}

// Answer is what came of one try.
type Answer struct {
	Delivered bool
	Status    int    // 0 when no HTTP answer came
	Text      string // a sentence of ours
	Reply     string // the start of the destination's body, on one line
}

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
	// Behind says that it waits for an earlier forward of its key. NotBefore ends a wait for its key to go quiet,
	// or for its sender's call.
	Behind    bool
	NotBefore time.Time
	// LatestID is the record id of its key's latest event, if it is superseded and that is kept.
	LatestID string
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
	args := []any{cmp.Or(batch.First, k.Seq), cmp.Or(batch.Last, k.Seq), k.Outbox, k.Resend, batch.First}
	return append(args, more...)
}

const forwardColumns = `f.seq, f.outbox, f.again, f.state, max(f.due, 0), f.tries, f.tried_at,
	f.state = 'delivered', f.status, f.answer, f.reply, f.batch_first, f.batch_last, f.due < 0, f.not_before,
	iif(f.state = 'superseded', coalesce((SELECT id FROM events WHERE seq = (
		SELECT seq FROM forward_latest WHERE outbox = f.outbox AND key = f.key)), ''), ''), ` + eventColumns

func (f *Forward) columns() []any {
	return append([]any{&f.Seq, &f.Outbox, &f.Resend, &f.State, when{&f.Due}, &f.Tries, when{&f.TriedAt},
		&f.Answer.Delivered, &f.Answer.Status, &f.Answer.Text, &f.Answer.Reply,
		&f.Batch.First, &f.Batch.Last, &f.Behind, when{&f.NotBefore}, &f.LatestID}, f.Event.columns()...)
}

const forwardsOfSQL = `SELECT ` + forwardColumns + ` FROM forwards f CROSS JOIN events e ON e.seq = f.seq
	WHERE f.seq = ? ORDER BY f.outbox, f.again`

// ForwardsOf returns an event's forwards. For a while, some may be to a deleted destination.
func (s *Store) ForwardsOf(ctx context.Context, seq int64) ([]Forward, error) {
	return all(ctx, s.reader, (*Forward).columns, forwardsOfSQL, seq)
}

const forwardsInSQL = `SELECT ` + forwardColumns + `
	FROM outboxes o CROSS JOIN forwards f INDEXED BY forwards_state ON f.outbox = o.id
	CROSS JOIN events e ON e.seq = f.seq
	WHERE o.id = ? AND f.state = ? AND (f.seq, f.again) < (?, ?) AND (NOT ? OR ` + failingSQL + `)
	ORDER BY f.seq DESC, f.again DESC LIMIT ?`

// ForwardsIn returns an outbox's forwards in these states, newest event first. Pages are
// found by keyset: before is the last of the page above, or has no Seq for the first.
func (s *Store) ForwardsIn(
	ctx context.Context, before ForwardKey, states []ForwardState, limit int,
) (list []Forward, err error) {
	for _, state := range states {
		failing := state == ForwardFailing
		if failing {
			state = ForwardPending
		}
		found, err := all(ctx, s.reader, (*Forward).columns, forwardsInSQL,
			before.Outbox, string(state), cmp.Or(before.Seq, math.MaxInt64), before.Resend, failing, limit)
		if err != nil {
			return nil, err
		}
		list = append(list, found...)
	}
	slices.SortFunc(list, func(a, b Forward) int {
		return cmp.Or(cmp.Compare(b.Seq, a.Seq), cmp.Compare(b.Resend.encoded(), a.Resend.encoded()))
	})
	return list[:min(len(list), limit)], nil
}

// Forward returns one forward.
func (s *Store) Forward(ctx context.Context, k ForwardKey) (Forward, error) {
	return one(ctx, s.reader, (*Forward).columns, `SELECT `+forwardColumns+`
		FROM forwards f CROSS JOIN events e ON e.seq = f.seq
		WHERE f.seq = ? AND f.outbox = ? AND f.again = ?`, k.Seq, k.Outbox, k.Resend)
}

// AcceptForwards counts as delivered the failing forwards whose last try got this answer, and returns how many.
func (s *Store) AcceptForwards(outbox int64, answer string) (accepted int, err error) {
	err = s.write(func(tx *sql.Tx) error {
		accepted, err = changeForwards(tx, outbox, `UPDATE forwards INDEXED BY forwards_failing
			SET state = 'delivered', failures = 0, answer = 'Answered ' || status || ', which an admin counted as delivered.'
			WHERE outbox = ? AND failures > 0 AND answer = ?`, outbox, answer)
		return err
	})
	return accepted, err
}

const skipForwardSQL = `UPDATE forwards SET state = 'skipped', failures = 0
	WHERE ` + sameRequestSQL + ` AND +state IN ('pending', 'failed')`

// SkipForward gives up a forward that is waiting or has failed, with all in its request. For any other it returns
// ErrNotFound.
func (s *Store) SkipForward(f Forward) error {
	return s.write(func(tx *sql.Tx) error {
		skipped, err := changeForwards(tx, f.Outbox, skipForwardSQL, sameRequest(f.ForwardKey, f.Batch)...)
		if err == nil && skipped == 0 {
			return ErrNotFound
		}
		return err
	})
}

// owedToSQL chooses some events' forwards to one outbox that are waiting or were given up.
const owedToSQL = ` WHERE seq IN ` + listed + ` AND +outbox = ?2 AND +state IN ('pending', 'failed')`

// Owed returns those of the events, in order, that have a forward to an outbox which is waiting or was given up.
func (s *Store) Owed(ctx context.Context, outbox int64, seqs []int64) ([]int64, error) {
	return all(ctx, s.reader, value[int64], `SELECT DISTINCT seq FROM forwards`+owedToSQL+` ORDER BY seq`,
		seqList(seqs), outbox)
}

// SkipOwed gives up the forwards that [Store.Owed] finds. The other items of a batch still go.
func (s *Store) SkipOwed(outbox int64, seqs []int64) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := changeForwards(tx, outbox, `UPDATE forwards SET state = 'skipped', failures = 0`+owedToSQL,
			seqList(seqs), outbox)
		return err
	})
}

// retryOwed gives a fresh schedule to those of the forwards that [Store.Owed] finds whose last try failed.
func retryOwed(tx *sql.Tx, outbox int64, seqs seqList, now time.Time) error {
	_, err := changeForwards(tx, outbox, `UPDATE forwards SET state = 'pending', failures = 0, hastened = 0, due = ?3`+
		owedToSQL+` AND +failures > 0`, seqs, outbox, millis(now))
	return err
}
