package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// Every change to a stored event's summary or content is made in this file,
// with all that follows from it. docs/contributing.md draws the states. Triggers
// only keep the totals, and clear up after an event that is deleted.

// ErasedSummary is the line of an event whose content was erased.
const ErasedSummary = "The content of this event was erased."

// summarisable holds for a row of events that may be shown to the model.
const summarisable = `(removed = '' AND source NOT IN (SELECT id FROM sources WHERE skip_model))`

// execer is a transaction of ours or of PocketBase's.
type execer interface {
	Exec(query string, args ...any) (sql.Result, error)
}

// startSummaries makes pending those of the events that may be shown to the
// model, and returns how many they are. A call under way is left to finish.
func startSummaries(tx execer, seqs seqList, askedAt time.Time, run SummaryState) (int64, error) {
	if _, err := tx.Exec(`
		DELETE FROM summary_skips WHERE seq IN `+listed+`;
		INSERT INTO summary_queue (seq, asked_at, run)
		SELECT seq, ?2, ?3 FROM events WHERE seq IN `+listed+` AND `+summarisable+`
		ON CONFLICT DO UPDATE SET asked_at = excluded.asked_at, run = excluded.run,
			attempts = 0, due = iif(lease = '', 0, due)`,
		seqs, millis(askedAt), string(run)); err != nil {
		return 0, err
	}
	return affected(tx.Exec(`UPDATE events SET summary_state = 'pending' WHERE seq IN `+listed+` AND `+summarisable, seqs))
}

// endSummaries gives the pending ones among the events their final state.
func endSummaries(tx execer, seqs seqList, state SummaryState, now time.Time) error {
	if _, err := tx.Exec(`UPDATE events INDEXED BY events_seq SET summary_state = ?2 WHERE seq IN `+listed+` AND summary_state = 'pending'`,
		seqs, string(state)); err != nil {
		return err
	}
	return leaveQueue(tx, seqs, now)
}

// skipSummaries ends the wait of the pending ones among the events, and keeps the reason.
func skipSummaries(tx execer, seqs seqList, reason SkipReason, now time.Time) error {
	if len(seqs) == 0 {
		return nil
	}
	if _, err := tx.Exec(`REPLACE INTO summary_skips SELECT seq, ?2 FROM events INDEXED BY events_seq WHERE seq IN `+listed+` AND summary_state = 'pending'`,
		seqs, int(reason)); err != nil {
		return err
	}
	return endSummaries(tx, seqs, SummarySkipped, now)
}

// leaveQueue ends the events' leases, so that a call under way writes nothing
// back, and lets go the forwards that were waiting for their summaries.
func leaveQueue(tx execer, seqs seqList, now time.Time) error {
	_, err := tx.Exec(`
		DELETE FROM summary_queue WHERE seq IN `+listed+`;
		DELETE FROM summary_ranks WHERE rank IN (1, 2) AND seq IN `+listed+`;
		UPDATE forwards SET due = max(?2, not_before) WHERE seq IN `+listed+` AND +state = 'pending'
			AND tries = 0 AND due > ?2`,
		seqs, millis(now))
	return err
}

// writeSummary replaces an event's line, and with it any correction.
func writeSummary(tx execer, seq int64, line, by string) error {
	if _, err := tx.Exec(`
		UPDATE events SET summary = ?2, summary_by = ?3 WHERE seq = ?1;
		DELETE FROM summary_corrections WHERE seq = ?1`, seq, line, by); err != nil {
		return err
	}
	return reindex(tx, seqList{seq})
}

// reword gives events their built-in lines anew. A wording's line replaces any but a
// correction, and ends the wait for the model. Any other replaces only a wording's.
func reword(tx *sql.Tx, lines []NewLine, now time.Time) error {
	var changed seqList
	for _, l := range lines {
		by, state := "", SummarySkipped
		if l.Worded {
			by, state = ByWording, SummaryDone
		}
		if _, err := tx.Exec(`UPDATE bodies SET line = ?2 WHERE seq = ?1 AND line != ?2`, l.Seq, l.Line); err != nil {
			return err
		}
		n, err := affected(tx.Exec(`UPDATE events SET summary = ?2, summary_by = ?3, summary_state = ?4
			WHERE seq = ?1 AND removed = '' AND summary_by != 'admin' AND (?3 != '' OR summary_by = 'wording')`,
			l.Seq, l.Line, by, string(state)))
		if err != nil {
			return err
		}
		if n > 0 {
			changed = append(changed, l.Seq)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	if _, err := tx.Exec(`DELETE FROM summary_skips WHERE seq IN `+listed, changed); err != nil {
		return err
	}
	if err := leaveQueue(tx, changed, now); err != nil {
		return err
	}
	return reindex(tx, changed)
}

func reindex(tx execer, seqs seqList) error {
	_, err := tx.Exec(`INSERT OR IGNORE INTO search_queue (seq) SELECT seq FROM events WHERE seq IN `+listed+` AND removed = ''`, seqs)
	return err
}

// Correction is the line that an admin's correction replaced.
type Correction struct {
	Line, By string
	State    SummaryState
}

// Edit is what an admin changed of an event, as a record.
type Edit struct {
	Seq      int64
	Text     bool         // its type or summary
	State    SummaryState // the new one; empty if it is the same
	Replaced *Correction  // nil unless the summary changed
}

func executorOf(txApp core.App) execer {
	return txApp.NonconcurrentDB().(*dbx.Tx).Builder.(*dbx.SqliteBuilder).Executor()
}

// Edited does what follows from an edit, in the transaction that saved it.
func (s *Store) Edited(txApp core.App, edit Edit) error {
	tx := executorOf(txApp)
	seqs := seqList{edit.Seq}
	if edit.Text {
		if err := reindex(tx, seqs); err != nil {
			return err
		}
	}
	// A second correction is undone together with the first.
	if was := edit.Replaced; was != nil {
		if _, err := tx.Exec(`INSERT OR IGNORE INTO summary_corrections VALUES (?1, iif(?3 = 'admin', '', ?2), ?3, ?4)`,
			edit.Seq, was.Line, was.By, string(was.State)); err != nil {
			return err
		}
	}
	switch edit.State {
	case "":
		return nil
	case SummaryPending:
		_, err := startSummaries(tx, seqs, s.Clock.Now(), "")
		return err
	}
	return leaveQueue(tx, seqs, s.Clock.Now())
}

// UndoCorrection brings back the line that an admin replaced: the model's, or else builtIn.
// ErrNotFound means that the event's line is no correction, or that neither is known.
func (s *Store) UndoCorrection(builtIn NewLine) error {
	return s.write(func(tx *sql.Tx) error {
		was, err := one(context.Background(), tx, func(c *Correction) []any { return []any{&c.Line, &c.By, &c.State} }, `
			SELECT coalesce(c.line, ''), coalesce(c.author, ''), coalesce(c.state, '')
			FROM events e LEFT JOIN summary_corrections c ON c.seq = e.seq
			WHERE e.seq = ? AND e.summary_by = 'admin'`, builtIn.Seq)
		switch {
		case err != nil:
			return err
		case Event{SummaryBy: was.By}.ByModel():
			was.State = SummaryDone
		case builtIn.Worded:
			was = Correction{Line: builtIn.Line, By: ByWording, State: SummaryDone}
		case was.State == SummaryFailed:
			was.Line = cmp.Or(builtIn.Line, was.Line)
			was.By = ""
		default:
			was = Correction{Line: cmp.Or(builtIn.Line, was.Line), State: SummarySkipped}
		}
		if was.Line == "" {
			return ErrNotFound
		}
		if err := writeSummary(tx, builtIn.Seq, was.Line, was.By); err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE events SET summary_state = ? WHERE seq = ?`, string(was.State), builtIn.Seq)
		if err != nil {
			return err
		}
		return leaveQueue(tx, seqList{builtIn.Seq}, s.Clock.Now())
	})
}

// removeContent is what erasing and pruning share. What a model's provider or a
// destination replied may quote the body, and so goes too.
func removeContent(tx execer, seqs seqList, now time.Time) error {
	if err := endSummaries(tx, seqs, SummarySkipped, now); err != nil {
		return err
	}
	_, err := tx.Exec(`
		DELETE FROM bodies WHERE seq IN `+listed+`;
		DELETE FROM differing_bodies WHERE seq IN `+listed+`;
		DELETE FROM questions WHERE seq IN `+listed+`;
		DELETE FROM summary_tries WHERE seq IN `+listed+`;
		DELETE FROM summary_skips WHERE seq IN `+listed+`;
		DELETE FROM search_queue WHERE seq IN `+listed+`;
		DELETE FROM event_references WHERE seq IN `+listed+`;
		DELETE FROM search WHERE rowid IN `+listed+`;
		DELETE FROM search_v1 WHERE rowid IN `+listed, seqs)
	return err
}

// prune leaves only the rows of events that no forward is waiting for.
func prune(tx execer, seqs seqList, now time.Time) error {
	if err := removeContent(tx, seqs, now); err != nil {
		return err
	}
	_, err := tx.Exec(`
		UPDATE events SET removed = 'pruned' WHERE seq IN `+listed+` AND removed = '';
		UPDATE outboxes SET expired = expired + (
			SELECT count(*) FROM forwards WHERE seq IN `+listed+` AND outbox = outboxes.id AND state = 'failed')
		WHERE failed > 0;
		DELETE FROM forwards WHERE seq IN `+listed+`;
		DELETE FROM attention WHERE seq IN `+listed+` AND +kind = 'forward';
		DELETE FROM deliveries WHERE seq IN `+listed, seqs)
	return err
}

// Erase removes an event's content for good: its request, summary, notes, references and search
// entry, and what its sender said about each delivery. Its id, type, times and
// counts stay, so a retry is still a duplicate, and its amounts stay in totals. The index holds its words, where
// no search finds them, until [Store.PurgeStep] is through. It returns
// ErrNotFound for an unknown seq; erasing twice does no harm.
func (s *Store) Erase(seq int64, filter EnvelopeFilter) error {
	if err := s.eraseCopies(seq); err != nil {
		return err
	}
	return s.write(func(tx *sql.Tx) error {
		if err := s.filterEnvelope(tx, seq, filter); err != nil {
			return err
		}
		if err := removeContent(tx, seqList{seq}, s.Clock.Now()); err != nil {
			return err
		}
		found, err := affected(tx.Exec(`UPDATE events SET removed = ?, summary = ?, summary_by = '', summary_state = 'skipped' WHERE seq = ?`,
			Erased, ErasedSummary, seq))
		if err != nil {
			return err
		}
		if found == 0 {
			return ErrNotFound
		}
		_, err = tx.Exec(`
			DELETE FROM summary_corrections WHERE seq = ?1;
			UPDATE deliveries SET retry = '' WHERE seq = ?1;
			UPDATE money_reports SET object = '', order_name = '' WHERE seq = ?1;
			DELETE FROM notes WHERE seq = ?1;
			DELETE FROM attention WHERE seq = ?1;
			DELETE FROM forward_tries WHERE (seq, outbox, again) IN (
				SELECT iif(batch_first, batch_first, seq), outbox, again FROM forwards WHERE seq = ?1);
			UPDATE forwards SET state = iif(state = 'delivered', state, 'cancelled'), failures = 0, answer = '', reply = ''
			WHERE seq = ?1;
			`+askPurgeSQL, seq)
		return err
	})
}
