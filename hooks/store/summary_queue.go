package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"
)

// DueSummaries are the candidates for the next call to the model, one of each kind. Each is a seq, or 0 for none.
type DueSummaries struct {
	Asked   int64 // the one that an admin last asked for
	Problem int64 // this and the next two are the newest of their kind
	General int64
	Newest  int64
	OfRun   int64 // the next of a run
	// RunUpTo is where the log ended when that run was asked for.
	RunUpTo int64
	// Later is when an event that is leased or backing off is due, or zero.
	Later time.Time
}

// summaryDue holds for a row of summary_queue that is due at the time ?1. A retry's wait began with the last try.
// A lease ends with its call or at the next start, whatever the clock says.
var summaryDue = wait{
	due:   `due`,
	began: `iif(lease = '', coalesce((SELECT max(started_at) FROM summary_tries WHERE seq = summary_queue.seq), 0), 0)`,
}.isOver(`?1`)

// notBackingOff leaves out events that wait for a retry. They are few, since an outage pauses the worker
// after a handful.
var notBackingOff = `NOT EXISTS (SELECT 1 FROM summary_queue WHERE seq = e.seq AND NOT ` + summaryDue + `)`

var dueSummariesSQL = `SELECT
	coalesce((SELECT seq FROM summary_queue WHERE asked_at > 0 AND ` + summaryDue + `
		ORDER BY asked_at DESC, seq DESC LIMIT 1), 0),
	coalesce((SELECT seq FROM summary_ranks e WHERE rank = 1 AND ` + notBackingOff + ` ORDER BY seq DESC LIMIT 1), 0),
	coalesce((SELECT seq FROM summary_ranks e WHERE rank = 2 AND ` + notBackingOff + ` ORDER BY seq DESC LIMIT 1), 0),
	coalesce((SELECT seq FROM events e INDEXED BY events_summary_state
	WHERE summary_state = 'pending' AND seq <= ` + triagedSQL + `
		AND ` + notBackingOff + ` ORDER BY seq DESC LIMIT 1), 0),
	coalesce(run.seq, 0), coalesce(run.up_to, 0),
	(SELECT min(due) FROM summary_queue WHERE due > ?1)
	FROM (SELECT 1) LEFT JOIN (
		SELECT seq, r.up_to FROM summary_queue JOIN summary_runs r ON r.state = run WHERE ` + summaryDue + `
		ORDER BY r.state, seq DESC LIMIT 1
	) AS run`

// DueSummaries returns the events among which the worker chooses.
func (s *Store) DueSummaries(ctx context.Context, now time.Time) (DueSummaries, error) {
	return one(ctx, s.reader, func(d *DueSummaries) []any {
		return []any{&d.Asked, &d.Problem, &d.General, &d.Newest, &d.OfRun, &d.RunUpTo, when{&d.Later}}
	}, dueSummariesSQL, millis(now))
}

// DueProblem is the problems of one source's type that wait for the model.
type DueProblem struct {
	Newest  int64 // a seq
	Waiting int64
	Calls   int64 // that the type's problems have had today
}

// DueProblems returns the types that have due problems, those that have had the fewest calls first.
func (s *Store) DueProblems(ctx context.Context, now time.Time) ([]DueProblem, error) {
	return all(ctx, s.reader, func(p *DueProblem) []any { return []any{&p.Newest, &p.Waiting, &p.Calls} }, `
		SELECT max(r.seq), count(*), coalesce((SELECT calls FROM model_calls
			WHERE day = ?2 AND purpose = 'problem' AND source = e.source AND type = e.type), 0)
		FROM summary_ranks r CROSS JOIN events e INDEXED BY events_seq ON e.seq = r.seq
		WHERE r.rank = 1 AND `+notBackingOff+` GROUP BY e.source, e.type ORDER BY 3, 1 DESC`, millis(now), usageDay(now))
}

// AskSummary queues an event that an admin asked for at a time or, with the zero time, like any other. ErrNotFound
// means that it may not be shown to the model.
func (s *Store) AskSummary(seq int64, at time.Time) error {
	return s.write(func(tx *sql.Tx) error {
		started, err := startSummaries(tx, seqList{seq}, at, "")
		if err == nil && started == 0 {
			return ErrNotFound
		}
		return err
	})
}

// SummaryLease is the right to finish one event's summary. It lapses when the
// event is edited, removed or leased again.
type SummaryLease struct {
	Seq      int64
	Attempts int // calls that have counted against the event so far
	token    string
}

// LeaseSummary takes a due event off the queue until the given time, and counts
// its call. ErrNotFound means that the event no longer waits for the model.
func (s *Store) LeaseSummary(seq int64, use Use, now, until time.Time) (SummaryLease, error) {
	lease := SummaryLease{Seq: seq, token: rand.Text()}
	leased := false
	err := s.write(func(tx *sql.Tx) error {
		err := tx.QueryRow(`
			INSERT INTO summary_queue (seq, lease, due) SELECT seq, ?2, ?3 FROM events
			WHERE seq = ?4 AND summary_state = 'pending' AND `+summarisable+`
			ON CONFLICT DO UPDATE SET lease = excluded.lease, due = excluded.due WHERE `+summaryDue+` RETURNING attempts`,
			millis(now), lease.token, millis(until), seq).Scan(&lease.Attempts)
		if errors.Is(err, sql.ErrNoRows) {
			return skipBarred(tx, seqList{seq}, now)
		}
		if err != nil {
			return err
		}
		leased = true
		return addUsage(tx, now, use, ModelUsage{Calls: 1})
	})
	if err == nil && !leased {
		err = ErrNotFound
	}
	return lease, err
}

// RenewSummary extends a lease before a further call. ErrNotFound means that it
// has lapsed, or that the event may no longer be shown to the model.
func (s *Store) RenewSummary(lease SummaryLease, until time.Time) error {
	return s.execFound(`UPDATE summary_queue SET due = ?1 WHERE seq = ?2 AND lease = ?3
		AND EXISTS (SELECT 1 FROM events WHERE seq = ?2 AND `+summarisable+`)`, millis(until), lease.Seq, lease.token)
}

// SummaryOutcome is what becomes of a leased event.
type SummaryOutcome struct {
	State   SummaryState
	Line    string    // with SummaryDone
	By      string    // with SummaryDone
	Due     time.Time // with SummaryPending; zero for at once
	Charged int       // the calls that count against the event
	Tries   []Try
}

// FinishSummary gives a lease back. The event changes only if the lease still
// holds, and keeps its old line unless there is a new one.
func (s *Store) FinishSummary(lease SummaryLease, outcome SummaryOutcome) error {
	return s.write(func(tx *sql.Tx) error {
		for _, try := range outcome.Tries {
			if err := addTry(tx, lease.Seq, try); err != nil {
				return err
			}
		}
		held, err := affected(tx.Exec(`UPDATE summary_queue SET lease = '', due = ?, attempts = attempts + ? WHERE seq = ? AND lease = ?`,
			millis(outcome.Due), outcome.Charged, lease.Seq, lease.token))
		if err != nil || held == 0 || outcome.State == SummaryPending {
			return err
		}
		if outcome.State == SummaryDone {
			if err := writeSummary(tx, lease.Seq, outcome.Line, outcome.By); err != nil {
				return err
			}
		}
		return endSummaries(tx, seqList{lease.Seq}, outcome.State, s.Clock.Now())
	})
}

// ForgiveSummaries gives events back the attempts that failed during what turned out to be the model's
// outage. An event gets one back for each time that it is listed.
func (s *Store) ForgiveSummaries(seqs []int64) error {
	_, err := s.exec(`UPDATE summary_queue
		SET attempts = max(0, attempts - (SELECT count(*) FROM json_each(?1) WHERE value = seq))
		WHERE seq IN `+listed, seqList(seqs))
	return err
}

// FreeSummaryLeases makes due again what a killed process was working on.
func (s *Store) FreeSummaryLeases() error {
	_, err := s.exec(`UPDATE summary_queue SET lease = '', due = 0 WHERE lease != ''`)
	return err
}

const oldestWaitingSQL = `SELECT min(since) FROM (
	SELECT (SELECT CAST(unixepoch(created_at, 'subsec') * 1000 + 0.5 AS INTEGER)
	FROM events e INDEXED BY events_summary_state WHERE summary_state = 'pending'
		AND NOT EXISTS (SELECT 1 FROM summary_queue WHERE seq = e.seq AND (asked_at > 0 OR run != ''))
		ORDER BY seq LIMIT 1) AS since
	UNION ALL SELECT min(asked_at) FROM summary_queue WHERE asked_at > 0
	UNION ALL SELECT min(asked_at) FROM summary_runs WHERE state IN (SELECT run FROM summary_queue))`

// OldestWaiting returns since when the longest-waiting event has waited for the
// model: its arrival, or the admin's request. It is zero for an empty queue.
func (s *Store) OldestWaiting(ctx context.Context) (time.Time, error) {
	return one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} }, oldestWaitingSQL)
}
