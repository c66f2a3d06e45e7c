package store

import (
	"context"
	"database/sql"
	"time"
)

// DueForward is a forward that may be tried now.
type DueForward struct {
	ForwardKey
	Batch    Range // holds the forwards that go in its request; zero when it goes alone
	Failures int
	Due      time.Time
	Size     int64 // of the event's body
	// Undecided says that the destination's filter has yet to be run on it.
	Undecided bool
	StaleAt   time.Time // zero for never
	Keyed     bool
	ByHand    bool // an admin chose this one event for this destination, whatever its rules

	waitBegan time.Time
}

// DueAfter reports whether the forward still has to wait at a time.
func (f DueForward) DueAfter(now time.Time) bool {
	return f.Due.After(now) && !IsAhead(f.waitBegan, now)
}

// forwardWaitBegan is a forward's last try, and no retry waits more than a day. A forward that has not failed waits
// only for its summary, for its key to go quiet, or for [AnswerHold].
const forwardWaitBegan = `iif(failures > 0, max(tried_at, due - 25 * 3600000), due - 1000 * coalesce((
	SELECT max(wait_seconds, debounce_seconds, 20 * answers) FROM destinations
	WHERE id = (SELECT destination FROM outboxes WHERE id = outbox)), 0))`

var forwardWait = wait{due: `due`, began: forwardWaitBegan}

const dueForwardColumns = `f.seq, f.outbox, f.again, f.batch_first, f.batch_last, f.failures, f.due, f.undecided,
	f.stale_at, f.key != 0,
	f.again > 0 AND NOT EXISTS (SELECT 1 FROM backfills b WHERE b.outbox = f.outbox AND b.again = f.again),
	coalesce((SELECT coalesce(size, length(body)) FROM bodies WHERE seq = f.seq), 0), ` + forwardWaitBegan

func (f *DueForward) columns() []any {
	return []any{&f.Seq, &f.Outbox, &f.Resend, &f.Batch.First, &f.Batch.Last,
		&f.Failures, when{&f.Due}, &f.Undecided, when{&f.StaleAt}, &f.Keyed, &f.ByHand, &f.Size, when{&f.waitBegan}}
}

// InSameRequest returns the forwards that go in one request with a due one, which is among them.
func (s *Store) InSameRequest(ctx context.Context, f DueForward) ([]DueForward, error) {
	if f.Batch.First == 0 {
		return []DueForward{f}, nil
	}
	return all(ctx, s.reader, (*DueForward).columns, `SELECT `+dueForwardColumns+` FROM forwards f
		WHERE `+sameRequestSQL+` AND `+owedSQL, sameRequest(f.ForwardKey, f.Batch)...)
}

const dueForwardsSQL = `SELECT ` + dueForwardColumns + ` FROM forwards f INDEXED BY forwards_due
	WHERE f.outbox = ? AND f.state = 'pending' AND f.due BETWEEN 0 AND ? ORDER BY f.due LIMIT ?`

var forwardsBegunAheadSQL = `SELECT ` + dueForwardColumns + ` FROM ` +
	forwardWait.begunAhead(`forwards INDEXED BY forwards_due WHERE outbox = ?1 AND state = 'pending'`, `?2`) + ` f LIMIT ?3`

// DueForwards returns the forwards of an outbox that have been due for longest.
// It changes nothing, so whatever a killed process had in hand is simply still due.
func (s *Store) DueForwards(ctx context.Context, outbox int64, now time.Time, limit int) ([]DueForward, error) {
	due, err := all(ctx, s.reader, (*DueForward).columns, dueForwardsSQL, outbox, millis(now), limit)
	if err != nil || len(due) == limit {
		return due, err
	}
	ahead, err := all(ctx, s.reader, (*DueForward).columns, forwardsBegunAheadSQL, outbox, millis(now), limit-len(due))
	return append(due, ahead...), err
}

func dueAtEndSQL(order string) string {
	return `SELECT ` + dueForwardColumns + ` FROM (
			SELECT * FROM forwards INDEXED BY forwards_state
			WHERE outbox = ?1 AND state = 'pending' ORDER BY seq ` + order + ` LIMIT 32
		) f WHERE due >= 0 AND ` + forwardWait.isOver(`?2`) + ` ORDER BY f.seq ` + order + ` LIMIT 1`
}

// DueAtEnd returns a due forward from among the backlog's oldest or newest few, if there is one.
func (s *Store) DueAtEnd(ctx context.Context, outbox int64, now time.Time, newest bool) ([]DueForward, error) {
	order := "ASC"
	if newest {
		order = "DESC"
	}
	return all(ctx, s.reader, (*DueForward).columns, dueAtEndSQL(order), outbox, millis(now))
}

const leastRecentlyTriedSQL = `SELECT ` + dueForwardColumns + ` FROM (
		SELECT * FROM forwards INDEXED BY forwards_due WHERE outbox = ? AND state = 'pending' AND due >= 0
		ORDER BY due LIMIT 32
	) f WHERE f.failures > 0 ORDER BY f.tried_at LIMIT 1`

// LeastRecentlyTried returns, of the forwards that are next to be retried, the one whose last try is oldest.
func (s *Store) LeastRecentlyTried(ctx context.Context, outbox int64) ([]DueForward, error) {
	return all(ctx, s.reader, (*DueForward).columns, leastRecentlyTriedSQL, outbox)
}

func firstInSQL(state ForwardState) string {
	return `SELECT seq, again FROM forwards INDEXED BY forwards_state
		WHERE outbox = ?1 AND state = '` + string(state) + `' ORDER BY seq, again LIMIT 1`
}

// headSQL finds the oldest forward that is pending or failed. It finds none while a backfill has yet to
// add earlier events.
var headSQL = `SELECT ` + dueForwardColumns + `, f.state = 'failed'
	FROM (SELECT * FROM (` + firstInSQL(ForwardPending) + `)
		UNION ALL SELECT * FROM (` + firstInSQL(ForwardFailed) + `) ORDER BY 1, 2 LIMIT 1) head
	CROSS JOIN forwards f ON (f.seq, f.outbox, f.again) = (head.seq, ?1, head.again)
	WHERE NOT EXISTS (SELECT 1 FROM backfills WHERE outbox = ?1 AND cursor < min(up_to, f.seq))`

// Head is the forward that an ordered destination must get before any other.
type Head struct {
	DueForward
	Failed bool // it has been given up, and holds the rest until it is retried or skipped
}

// Head returns an outbox's first forward that is still owed, or ErrNotFound.
func (s *Store) Head(ctx context.Context, outbox int64) (Head, error) {
	return one(ctx, s.reader, func(h *Head) []any { return append(h.columns(), &h.Failed) }, headSQL, outbox)
}

const awaitingSummarySQL = `SELECT seq FROM forwards f INDEXED BY forwards_due
	WHERE outbox = ? AND state = 'pending' AND due > ? AND due <= ? AND tries = 0 AND due > not_before
		AND NOT EXISTS (SELECT 1 FROM summary_queue WHERE seq = f.seq AND lease != '') LIMIT 1000`

// StopAwaitingSummaries makes due some forwards whose wait would end before the
// model is called again, and reports whether it found any. A call under way is waited for.
func (s *Store) StopAwaitingSummaries(ctx context.Context, outbox int64, now, modelBack time.Time) (bool, error) {
	seqs, err := all(ctx, s.reader, value[int64], awaitingSummarySQL, outbox, millis(now), millis(modelBack))
	if err != nil || len(seqs) == 0 {
		return false, err
	}
	return true, s.writeUnsynced(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE forwards SET due = max(?3, not_before) WHERE seq IN `+listed+`
			AND +outbox = ?2 AND +state = 'pending' AND tries = 0 AND due >= 0`, seqList(seqs), outbox, millis(now))
		return err
	})
}

// OutboxesWaiting returns, in order, those that have from one to most pending forwards.
func (s *Store) OutboxesWaiting(ctx context.Context, most int64) ([]int64, error) {
	return all(ctx, s.reader, value[int64], `SELECT id FROM outboxes WHERE pending BETWEEN 1 AND ? ORDER BY id`, most)
}

const nextForwardSQL = `SELECT min(due) FROM forwards INDEXED BY forwards_due WHERE outbox = ? AND state = 'pending' AND due > ?`

// NextForward returns the first due time after now, or the zero time.
func (s *Store) NextForward(ctx context.Context, outbox int64, now time.Time) (time.Time, error) {
	return one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} },
		nextForwardSQL, outbox, millis(now))
}

// Outgoing is an event as a destination gets it.
type Outgoing struct {
	EventWithBody
	SourceSlug string
}

// Outgoing reads an event just before it is sent, with or without its body. It
// returns ErrNotFound once the event is deleted, pruned or erased.
func (s *Store) Outgoing(ctx context.Context, seq int64, withBody bool) (Outgoing, error) {
	const from = ` FROM events e JOIN bodies b ON b.seq = e.seq JOIN sources s ON s.id = e.source WHERE e.seq = ?`
	columns := func(o *Outgoing) []any { return append(o.columns(), &o.SourceSlug) }
	if !withBody {
		return one(ctx, s.reader, columns, `SELECT `+eventColumns+`, s.slug`+from, seq)
	}
	event, err := one(ctx, s.reader, func(o *Outgoing) []any { return append(columns(o), o.Body.columns()...) },
		`SELECT `+eventColumns+`, s.slug, `+bodyColumns+from, seq)
	if err == nil {
		err = s.load(ctx, s.reader, seq, &event.Body)
	}
	return event, err
}
