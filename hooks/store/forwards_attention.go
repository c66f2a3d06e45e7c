package store

import (
	"context"
	"database/sql"
	"time"
)

// An event needs attention while a forward of it is given up. Whatever moves a forward into or out of the state
// failed keeps those entries right, in the same transaction.

const openForwardEntriesSQL = `
	INSERT INTO attention (seq, kind, about, source, state, opened_at)
	SELECT seq, 'forward', ?3, source, 'open', ?6 FROM events INDEXED BY events_seq
	WHERE seq IN (SELECT seq FROM forwards WHERE ` + sameRequestSQL + ` AND +state = 'failed')
	ON CONFLICT DO UPDATE SET state = 'open', opened_at = excluded.opened_at`

const closeForwardEntriesSQL = `
	DELETE FROM attention WHERE seq IN ` + listed + ` AND +kind = 'forward' AND +about = CAST(?2 AS TEXT)
		AND NOT EXISTS (SELECT 1 FROM forwards WHERE seq = attention.seq AND +outbox = ?2 AND +state = 'failed')`

// changeForwards runs a statement that may take forwards of one outbox out of the state failed, and closes the
// entries of the events that have none left. It returns how many forwards changed.
func changeForwards(tx *sql.Tx, outbox int64, statement string, args ...any) (int, error) {
	seqs, err := all(context.Background(), tx, value[int64], statement+` RETURNING seq`, args...)
	if err != nil || len(seqs) == 0 {
		return 0, err
	}
	_, err = tx.Exec(closeForwardEntriesSQL, seqList(seqs), outbox)
	return len(seqs), err
}

// updateForwardEntries follows a result that has just been stored. An ordinary delivery costs it nothing.
func updateForwardEntries(tx *sql.Tx, r ForwardResult, now time.Time) error {
	request := sameRequest(r.ForwardKey, r.Batch)
	if r.State == ForwardFailed {
		_, err := tx.Exec(openForwardEntriesSQL, append(request, millis(now))...)
		return err
	}
	if r.Batch.First == 0 {
		return nil
	}
	// A batch's request also takes along those of its items that were still failed.
	seqs, err := all(context.Background(), tx, value[int64], `SELECT seq FROM forwards WHERE `+sameRequestSQL, request...)
	if err == nil {
		_, err = tx.Exec(closeForwardEntriesSQL, seqList(seqs), r.Outbox)
	}
	return err
}
