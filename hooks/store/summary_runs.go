package store

import (
	"context"
	"database/sql"
	"math"
	"time"
)

const (
	// summaryStep is how many events one transaction moves into or out of the queue.
	summaryStep = 100
	// summaryScan is how many events one step reads to find those.
	summaryScan = 2000
)

// Summarisable counts the failed or the skipped events that may be shown to the model.
func (s *Store) Summarisable(ctx context.Context, state SummaryState) (int64, error) {
	return one(ctx, s.reader, value[int64], `
		SELECT coalesce(sum(CASE ?1 WHEN 'failed' THEN t.failed WHEN 'skipped' THEN t.skipped END - coalesce(b.events, 0)), 0)
		FROM source_totals t JOIN sources s ON s.id = t.source AND NOT s.skip_model
		LEFT JOIN summary_bodiless b ON b.source = t.source AND b.state = ?1`, string(state))
}

// SummaryRun is the progress of summarising all failed or all skipped events again.
type SummaryRun struct {
	State    SummaryState
	AskedAt  time.Time
	Total    int64
	Finished int64 // with a new line or without
	Running  bool

	below, waiting int64
}

// SummaryRuns returns the latest run for each state, failed first.
func (s *Store) SummaryRuns(ctx context.Context) ([]SummaryRun, error) {
	return all(ctx, s.reader, func(r *SummaryRun) []any {
		return []any{&r.State, when{&r.AskedAt}, &r.Total, &r.Finished, &r.Running, &r.below, &r.waiting}
	}, `SELECT state, asked_at, iif(below, max(total, queued), queued), queued - waiting, below OR waiting, below, waiting
		FROM (SELECT *, (SELECT count(*) FROM summary_queue WHERE run = state) AS waiting FROM summary_runs) ORDER BY state`)
}

// StartSummaryRun records a run over count failed or skipped events, which takes
// in what an earlier one has queued. It changes none of them: QueueSummaryRuns does.
func (s *Store) StartSummaryRun(state SummaryState, count int64, now time.Time) error {
	_, err := s.exec(`
		REPLACE INTO summary_runs (state, asked_at, up_to, total, below, queued)
		SELECT ?1, ?2, seq, ?3 + waiting, seq + 1, waiting
		FROM log_end, (SELECT count(*) AS waiting FROM summary_queue WHERE run = ?1)`,
		string(state), millis(now), count)
	return err
}

// EndSummaryRun queues no more of a run's events.
func (s *Store) EndSummaryRun(state SummaryState) error {
	_, err := s.exec(`UPDATE summary_runs SET below = 0 WHERE state = ?`, string(state))
	return err
}

// QueueSummaryRuns takes one step of a run that is short of queued events, and reports whether there was one.
func (s *Store) QueueSummaryRuns(ctx context.Context) (bool, error) {
	runs, err := s.SummaryRuns(ctx)
	for _, r := range runs {
		if r.below > 0 && r.waiting < summaryStep/2 {
			return true, s.queueRun(ctx, r)
		}
	}
	return false, err
}

func (s *Store) queueRun(ctx context.Context, r SummaryRun) error {
	seqs, below, err := s.scanSummaries(ctx, r.State, summarisable+` AND summary_by != 'admin'`, r.below)
	if err != nil {
		return err
	}
	return s.write(func(tx *sql.Tx) error {
		// A run that was ended or begun anew since it was read is left alone, as is an event that has moved on.
		if same, err := affected(tx.Exec(`UPDATE summary_runs SET below = ? WHERE state = ? AND below = ?`, below, string(r.State), r.below)); same == 0 {
			return err
		}
		seqs, err := all(ctx, tx, value[int64], `SELECT seq FROM events WHERE seq IN `+listed+` AND +summary_state = ?2`,
			seqs, string(r.State))
		if err != nil {
			return err
		}
		queued, err := startSummaries(tx, seqs, time.Time{}, r.State)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE summary_runs SET queued = queued + ? WHERE state = ?`, queued, string(r.State))
		return err
	})
}

// SkipBarred takes one step of clearing the queue of the events of sources that
// skip the model. It starts at below 0, and returns below for the next step.
func (s *Store) SkipBarred(ctx context.Context, below int64) (next int64, stepped bool, err error) {
	barred, err := one(ctx, s.reader, value[bool], `
		SELECT EXISTS (SELECT 1 FROM sources s JOIN source_totals t ON t.source = s.id WHERE s.skip_model AND t.pending > 0)`)
	if err != nil || !barred {
		return 0, false, err
	}
	if below == 0 {
		below = math.MaxInt64
	}
	seqs, next, err := s.scanSummaries(ctx, SummaryPending, "NOT "+summarisable, below)
	if err != nil || len(seqs) == 0 {
		return next, next > 0 || below != math.MaxInt64, err
	}
	return next, true, s.writeUnsynced(func(tx *sql.Tx) error { return skipBarred(tx, seqs, s.Clock.Now()) })
}

// skipBarred ends the wait of those of the events that may not be shown to the model.
func skipBarred(tx *sql.Tx, seqs seqList, now time.Time) error {
	barred, err := all(context.Background(), tx, value[int64],
		`SELECT seq FROM events WHERE seq IN `+listed+` AND NOT `+summarisable, seqs)
	if err != nil {
		return err
	}
	return skipSummaries(tx, barred, SkippedSource, now)
}

// scanSummaries finds a step's worth of events in a state that meet a condition,
// newest first. next is where to go on, or 0 at the end.
func (s *Store) scanSummaries(
	ctx context.Context, state SummaryState, condition string, below int64,
) (seqs seqList, next int64, err error) {
	rows, err := s.reader.QueryContext(ctx, `SELECT seq, `+condition+` FROM events INDEXED BY events_summary_state
		WHERE summary_state = ? AND seq < ? ORDER BY seq DESC`, string(state), below)
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	for read := 1; rows.Next(); read++ {
		var meets bool
		if err := rows.Scan(&next, &meets); err != nil {
			return nil, 0, err
		}
		if meets {
			seqs = append(seqs, next)
		}
		if len(seqs) == summaryStep || read == summaryScan {
			return seqs, next, nil
		}
	}
	return seqs, 0, rows.Err()
}
