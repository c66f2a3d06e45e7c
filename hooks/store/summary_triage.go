package store

import (
	"context"
	"database/sql"
	"time"
)

// SkipReason says why an event did not go to a model that was set.
type SkipReason int

// The reasons. They are stored, so their numbers stay.
const (
	NotSkipped    SkipReason = iota
	SkippedSource            // its source skips the model
	SkippedType              // its source lets only other types go
	SkippedNoTurn            // the calls would never have reached it
	SkippedPreset            // its source's preset has a line for it
)

// SkipReason returns why an event was skipped, if that is known.
func (s *Store) SkipReason(ctx context.Context, seq int64) (SkipReason, error) {
	return one(ctx, s.reader, value[SkipReason], `SELECT coalesce((SELECT reason FROM summary_skips WHERE seq = ?), 0)`, seq)
}

// SkipSummary ends the wait of one event.
func (s *Store) SkipSummary(seq int64, reason SkipReason) error {
	return s.writeUnsynced(func(tx *sql.Tx) error { return skipSummaries(tx, seqList{seq}, reason, s.Clock.Now()) })
}

const triagedSQL = `(SELECT seq FROM cursors WHERE name = 'triage')`

// Untriaged returns the next pending events that have no place in the queue yet:
// at most limit, and no more once their bodies pass maxBytes.
func (s *Store) Untriaged(ctx context.Context, limit, maxBytes int) ([]EventWithBody, error) {
	seqs, err := all(ctx, s.reader, value[int64], `SELECT seq FROM events INDEXED BY events_summary_state
		WHERE summary_state = 'pending' AND seq > `+triagedSQL+` ORDER BY seq LIMIT ?`, limit)
	if err != nil || len(seqs) == 0 {
		return nil, err
	}
	return s.readWithBodies(ctx, maxBytes, `WHERE e.seq IN `+listed+` ORDER BY e.seq`, seqList(seqs))
}

// Triage is where the pending events up to a place in the log belong. Those in no list wait behind the others.
type Triage struct {
	UpTo              int64
	Problems, General []int64
	OfOtherTypes      []int64   // their sources keep them from the model
	OfPreset          []int64   // they keep their preset's line, unless an admin has asked
	Unreadable        []int64   // dead letters, whose summaries fail
	Worded            []NewLine // by a wording that intake did not have yet
	Unworded          []TypeVolume
}

// SaveTriage stores it, and moves its cursor.
func (s *Store) SaveTriage(t Triage) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		for rank, seqs := range [...]seqList{t.Problems, t.General} {
			if _, err := tx.Exec(`INSERT OR IGNORE INTO summary_ranks SELECT ?2, seq FROM events INDEXED BY events_seq
				WHERE seq IN `+listed+` AND summary_state = 'pending'`, seqs, rank+1); err != nil {
				return err
			}
		}
		for _, v := range t.Unworded {
			if err := countUnworded(tx, v); err != nil {
				return err
			}
		}
		if err := skipSummaries(tx, t.OfOtherTypes, SkippedType, s.Clock.Now()); err != nil {
			return err
		}
		if err := skipUnasked(tx, t.OfPreset, SkippedPreset, s.Clock.Now()); err != nil {
			return err
		}
		if err := reword(tx, t.Worded, s.Clock.Now()); err != nil {
			return err
		}
		if len(t.Unreadable) > 0 {
			if err := endSummaries(tx, t.Unreadable, SummaryFailed, s.Clock.Now()); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`UPDATE cursors SET seq = max(seq, ?) WHERE name = 'triage'`, t.UpTo)
		return err
	})
}

// unasked leaves out the events that an admin asked for, and those with a call under way.
const unasked = `NOT EXISTS (SELECT 1 FROM summary_queue WHERE seq = e.seq AND (asked_at > 0 OR run != '' OR lease != ''))`

// lastInLineSQL lists the waiting events, the least important first: ordinary ones, then those with only
// the general line (rank 2), then problems (rank 1).
var lastInLineSQL = [...]string{
	`SELECT seq FROM events e INDEXED BY events_summary_state WHERE summary_state = 'pending' AND seq <= ` + triagedSQL + `
		AND NOT EXISTS (SELECT 1 FROM summary_ranks WHERE rank IN (1, 2) AND seq = e.seq) AND ` + unasked + `
		ORDER BY seq LIMIT ?`,
	`SELECT seq FROM summary_ranks e WHERE rank = 2 AND ` + unasked + ` ORDER BY seq LIMIT ?`,
	`SELECT seq FROM summary_ranks e WHERE rank = 1 AND ` + unasked + ` ORDER BY seq LIMIT ?`,
}

// SkipBeyond takes one step of cutting the queue down to so many places, and reports whether it skipped any.
func (s *Store) SkipBeyond(ctx context.Context, places int64) (bool, error) {
	excess, err := one(ctx, s.reader, value[int64], `SELECT count(*) - ?1 FROM (
		SELECT 1 FROM events e INDEXED BY events_summary_state
		WHERE summary_state = 'pending' AND seq <= `+triagedSQL+` AND `+unasked+` LIMIT ?1 + ?2) AS few`, places, summaryStep)
	for i := 0; i < len(lastInLineSQL) && excess > 0 && err == nil; i++ {
		var seqs []int64
		seqs, err = all(ctx, s.reader, value[int64], lastInLineSQL[i], excess)
		if len(seqs) > 0 {
			return true, s.skipWithoutTurn(seqs)
		}
	}
	return false, err
}

// SkipOlder takes one step of skipping the events that have waited since before a time, and reports whether it
// skipped any.
func (s *Store) SkipOlder(ctx context.Context, than time.Time) (bool, error) {
	seqs, err := all(ctx, s.reader, value[int64], `SELECT seq FROM (
		SELECT seq, created_at FROM events e INDEXED BY events_summary_state
		WHERE summary_state = 'pending' AND `+unasked+` ORDER BY seq LIMIT ?) AS oldest
		WHERE created_at < ?`, summaryStep, date(than))
	if err != nil || len(seqs) == 0 {
		return false, err
	}
	return true, s.skipWithoutTurn(seqs)
}

func (s *Store) skipWithoutTurn(seqs seqList) error {
	return s.writeUnsynced(func(tx *sql.Tx) error { return skipUnasked(tx, seqs, SkippedNoTurn, s.Clock.Now()) })
}

func skipUnasked(tx *sql.Tx, seqs seqList, reason SkipReason, now time.Time) error {
	still, err := all(context.Background(), tx, value[int64],
		`SELECT seq FROM events e INDEXED BY events_seq WHERE seq IN `+listed+` AND `+unasked, seqs)
	if err != nil {
		return err
	}
	return skipSummaries(tx, still, reason, now)
}
