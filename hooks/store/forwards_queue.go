package store

import (
	"context"
	"database/sql"
	"time"
)

// DueForward is a forward that may be tried now.
type DueForward struct {
	ForwardKey
	Failures int
	Size     int64 // of the event's body
}

const dueForwardColumns = `f.seq, f.outbox, f.again, f.failures, coalesce((SELECT coalesce(size, length(body)) FROM bodies WHERE seq = f.seq), 0)`

func (f *DueForward) columns() []any { return []any{&f.Seq, &f.Outbox, &f.Again, &f.Failures, &f.Size} }

const dueForwardsSQL = `SELECT ` + dueForwardColumns + ` FROM forwards f INDEXED BY forwards_due
	WHERE f.outbox = ? AND f.state = 'pending' AND f.due <= ? ORDER BY f.due LIMIT ?`

// DueForwards returns the forwards of an outbox that have been due for longest.
// It changes nothing, so whatever a killed process had in hand is simply still due.
func (s *Store) DueForwards(ctx context.Context, outbox int64, now time.Time, limit int) ([]DueForward, error) {
	return all(ctx, s.reader, (*DueForward).columns, dueForwardsSQL, outbox, millis(now), limit)
}

func dueAtEndSQL(order string) string {
	return `SELECT ` + dueForwardColumns + ` FROM (
			SELECT seq, outbox, again, failures, due FROM forwards INDEXED BY forwards_state
			WHERE outbox = ? AND state = 'pending' ORDER BY seq ` + order + ` LIMIT 32
		) f WHERE f.due <= ? ORDER BY f.seq ` + order + ` LIMIT 1`
}

// DueAtEnd returns a due forward from among the backlog's oldest or newest few, if there is one.
func (s *Store) DueAtEnd(ctx context.Context, outbox int64, now time.Time, newest bool) ([]DueForward, error) {
	order := "ASC"
	if newest {
		order = "DESC"
	}
	return all(ctx, s.reader, (*DueForward).columns, dueAtEndSQL(order), outbox, millis(now))
}

const nextForwardSQL = `SELECT min(due) FROM forwards INDEXED BY forwards_due WHERE outbox = ? AND state = 'pending' AND due > ?`

// NextForward returns the first due time after now, or the zero time.
func (s *Store) NextForward(ctx context.Context, outbox int64, now time.Time) (time.Time, error) {
	return one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} }, nextForwardSQL, outbox, millis(now))
}

// Outgoing is an event as a destination gets it.
type Outgoing struct {
	Whole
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

// ForwardResult is a forward's new state.
type ForwardResult struct {
	ForwardKey
	State    ForwardState
	Due      time.Time
	Failures int
	TriedAt  time.Time // zero when nothing was sent
	Answer   Answer
}

// StandingChange is a destination's new standing.
type StandingChange struct {
	Outbox int64
	Standing
	Pause bool
}

// SaveForwards stores many results with one sync. A forward that was cancelled
// meanwhile stays so, and keeps no reply that might quote an erased event.
func (s *Store) SaveForwards(results []ForwardResult, changes []StandingChange) error {
	return s.write(func(tx *sql.Tx) error {
		finish, err := tx.Prepare(`
			UPDATE forwards SET state = ?1, due = ?2, failures = ?3, tries = tries + (?4 > 0), tried_at = max(tried_at, ?4),
				status = ?5, answer = ?6, reply = ?7
			WHERE seq = ?8 AND outbox = ?9 AND again = ?10 AND state = 'pending'`)
		if err != nil {
			return err
		}
		defer finish.Close()
		for _, r := range results {
			if _, err := finish.Exec(string(r.State), millis(r.Due), r.Failures, millis(r.TriedAt),
				r.Answer.Status, r.Answer.Text, r.Answer.Reply, r.Seq, r.Outbox, r.Again); err != nil {
				return err
			}
		}
		for _, change := range changes {
			if err := saveStanding(tx, change); err != nil {
				return err
			}
		}
		return nil
	})
}

func saveStanding(tx *sql.Tx, c StandingChange) error {
	_, err := tx.Exec(`
		UPDATE outboxes SET streak = ?, failing_since = ?, resume_at = ?, gone = ?, tried_at = ?, delivered_at = ?, answer = ? WHERE id = ?`,
		c.Streak, millis(c.FailingSince), millis(c.ResumeAt), c.Gone, millis(c.TriedAt), millis(c.DeliveredAt), c.LastAnswer, c.Outbox)
	if err == nil && c.Pause {
		_, err = tx.Exec(`UPDATE destinations SET paused = TRUE WHERE id = (SELECT destination FROM outboxes WHERE id = ?)`, c.Outbox)
	}
	return err
}
