package store

import (
	"context"
	"database/sql"
	"time"
)

// keptTries is how many of a forward's latest tries are kept.
const keptTries = 10

// Rest says what followed the part of a request's body that was kept.
type Rest string

// The values of Sent.Rest. An event's own bytes are never stored twice.
const (
	RestPayload  Rest = "payload"  // the event's payload, and the brace that ends the standard message
	RestOriginal Rest = "original" // the sender's body
	RestCut      Rest = "cut"      // more than is kept
)

// Sent is what is kept of a request.
type Sent struct {
	Head string // the request line and the headers, with secrets hidden; empty when nothing was sent
	Body []byte
	Rest Rest
}

// ForwardTry is one request of a forward.
type ForwardTry struct {
	Number    int
	StartedAt time.Time
	Took      time.Duration
	Answer    Answer
	Sent      Sent
}

// ForwardResult is the new state of a forward, and of all that share its request.
type ForwardResult struct {
	ForwardKey
	Batch    Range
	State    ForwardState
	Due      time.Time
	Failures int
	Filtered []int64     // the events that the filter left out of the request
	Sent     []int64     // the items of a batch that were in it
	Try      *ForwardTry // nil when nothing was tried
	// Live is set for a try that the sender waited for. It has no status unless a retry is to get it too.
	Live *AppAnswer
}

// BreakerChange is a new state of a destination's circuit breaker, with what follows from it.
type BreakerChange struct {
	Outbox int64
	BreakerState
	Pause    bool
	Recovery Recovery
}

// Recovery makes due at once the forwards that failed while their destination was down, now that it works again.
type Recovery struct {
	At, Since time.Time // At is zero for none
	// Asked is set when an admin tested or changed the destination. Without it, a forward's retry is brought
	// forward only once, so that an event which is always refused does not use up its tries.
	Asked bool
}

// A reply may quote any item of a batch, and so is kept only with the try, which an erase finds. A forward that was
// skipped while its request was under way keeps that try, and is delivered if the try was.
const finishForwardSQL = `
	UPDATE forwards SET state = iif(state = 'skipped' AND ?6 != 'delivered', state, ?6), due = ?7,
		failures = iif(state = 'skipped', 0, ?8), tries = tries + (?9 > 0),
		tried_at = iif(?9 > 0, ?9, tried_at),
		status = ?10, answer = ?11, reply = iif(batch_first, '', ?12), undecided = undecided AND ?6 = 'failed'
	WHERE ` + sameRequestSQL + ` AND (` + owedSQL + `
		OR +state = 'skipped' AND ?9 > 0 AND (batch_first = 0 OR seq IN (SELECT value FROM json_each(?13))))`

// The try of an event that was erased meanwhile is not kept.
const addTrySQL = `
	INSERT INTO forward_tries SELECT ?1, ?3, ?4, max(tries), ?6, ?7, ?8, ?9,
		iif(max(state = 'cancelled'), '', ?10), ?11, ?12, ?13, ?14
	FROM forwards WHERE ` + sameRequestSQL + ` HAVING count(*) > 0 ON CONFLICT DO NOTHING`

const hastenSQL = `
	UPDATE forwards SET due = ?2, hastened = NOT ?4 WHERE (seq, outbox, again) IN (
		SELECT seq, outbox, again FROM forwards INDEXED BY forwards_failing
		WHERE outbox = ?1 AND failures > 0 AND tried_at >= ?3 AND state = 'pending'
			AND iif(?4, due > ?2, due > ?2 + 5000 AND NOT hastened) LIMIT 5000)`

// SaveForwards stores many results with one sync. A forward that was cancelled
// meanwhile stays so, and keeps no reply that might quote an erased event.
func (s *Store) SaveForwards(results []ForwardResult, changes []BreakerChange) error {
	return s.write(func(tx *sql.Tx) error {
		if err := saveResults(tx, results, s.Clock.Now()); err != nil {
			return err
		}
		for _, change := range changes {
			if err := saveBreaker(tx, change); err != nil {
				return err
			}
		}
		return nil
	})
}

func saveResults(tx *sql.Tx, results []ForwardResult, now time.Time) error {
	totals := map[outboxQuarter]ForwardQuarter{}
	for _, r := range results {
		if err := saveResult(tx, r, now); err != nil {
			return err
		}
		if r.Try != nil {
			key := outboxQuarter{r.Outbox, quarterOf(r.Try.StartedAt)}
			totals[key] = totals[key].with(r.Try.Answer)
		}
	}
	return addForwardTotals(tx, totals)
}

func saveResult(tx *sql.Tx, r ForwardResult, now time.Time) error {
	if r.Live != nil {
		if err := beginLiveResult(tx, r); err != nil {
			return err
		}
	}
	if len(r.Filtered) > 0 {
		_, err := changeForwards(tx, r.Outbox, `UPDATE forwards SET state = 'filtered', failures = 0, answer = '', reply = ''
			WHERE seq IN `+listed+` AND +outbox = ?2 AND +again = ?3 AND `+owedSQL, seqList(r.Filtered), r.Outbox, r.Resend)
		if err != nil {
			return err
		}
	}
	var try ForwardTry
	if r.Try != nil {
		try = *r.Try
	}
	changed, err := affected(tx.Exec(finishForwardSQL, sameRequest(r.ForwardKey, r.Batch, string(r.State), millis(r.Due),
		r.Failures, millis(try.StartedAt), try.Answer.Status, try.Answer.Text, try.Answer.Reply, seqList(r.Sent))...))
	if err != nil || changed == 0 {
		return err
	}
	if err := updateForwardEntries(tx, r, now); err != nil || r.Try == nil {
		return err
	}
	_, err = tx.Exec(addTrySQL, sameRequest(r.ForwardKey, r.Batch, millis(try.StartedAt), try.Took.Microseconds(),
		try.Answer.Status, try.Answer.Text, try.Answer.Reply,
		try.Sent.Head, try.Sent.Body, string(try.Sent.Rest), try.Answer.Delivered)...)
	if err != nil || r.State == ForwardDelivered {
		return err
	}
	_, err = tx.Exec(`DELETE FROM forward_tries WHERE seq = ?1 AND outbox = ?2 AND again = ?3
		AND number <= (SELECT max(number) - ?4 FROM forward_tries WHERE seq = ?1 AND outbox = ?2 AND again = ?3)`,
		r.Lead(r.Batch).Seq, r.Outbox, r.Resend, keptTries)
	return err
}

func saveBreaker(tx *sql.Tx, c BreakerChange) error {
	_, err := tx.Exec(`
		UPDATE outboxes SET streak = ?, failing_since = ?, resume_at = ?, gone = ?,
			tried_at = ?, delivered_at = ?, answer = ?, redirect = ? WHERE id = ?`,
		c.Streak, millis(c.FailingSince), millis(c.ResumeAt), c.Gone,
		millis(c.TriedAt), millis(c.DeliveredAt), c.LastAnswer, c.Redirect, c.Outbox)
	if err == nil && c.Pause {
		_, err = tx.Exec(`UPDATE destinations SET paused = TRUE WHERE id = (SELECT destination FROM outboxes WHERE id = ?)`, c.Outbox)
	}
	if r := c.Recovery; err == nil && !r.At.IsZero() {
		_, err = tx.Exec(hastenSQL, c.Outbox, millis(r.At), millis(r.Since), r.Asked)
	}
	return err
}

// ForwardTries returns a forward's latest tries, newest first. Those that an earlier release stored say only by
// their status whether they were delivered.
func (s *Store) ForwardTries(ctx context.Context, f Forward) ([]ForwardTry, error) {
	lead := f.Lead(f.Batch)
	return all(ctx, s.reader, func(t *ForwardTry) []any {
		return []any{&t.Number, when{&t.StartedAt}, &t.Took,
			&t.Answer.Delivered, &t.Answer.Status, &t.Answer.Text, &t.Answer.Reply, &t.Sent.Head, &t.Sent.Body, &t.Sent.Rest}
	}, `SELECT number, started_at, took * 1000, delivered OR status / 100 = 2, status, answer, reply, head, body, rest
		FROM forward_tries WHERE seq = ? AND outbox = ? AND again = ? ORDER BY number DESC LIMIT ?`,
		lead.Seq, lead.Outbox, lead.Resend, keptTries)
}
