package store

import (
	"cmp"
	"context"
	"database/sql"

	"onceover/hooks/platform/sqlite"
)

// acceptStatements is the SQL on the way to a sender's answer, prepared once.
type acceptStatements struct {
	logEnd, findSource                                     *sql.Stmt
	insertEvent, insertBody, insertEnvelope                *sql.Stmt
	findEvent, countDuplicate, keepDiffering, keepDelivery *sql.Stmt
	roomForDiffering, addSourceTotals, addHourlyTotals     *sql.Stmt
	releaseHeld, sameAsShared, insertQuestion              *sql.Stmt

	relayed relayedStatements
	window  windowStatements
}

const insertBodySQL = `
	INSERT INTO bodies (seq, fingerprint, line, content_type, headers, body, size, checked, envelope)
	VALUES (?, ?, ?, ?, '', ?, ?, ?, ?)`

// findEventSQL gives a known event's next delivery number, and whether a body
// differs from the first. With the first body gone, nothing differs, so an
// erased event's content cannot come back with a retry.
const findEventSQL = `
	SELECT e.seq, e.duplicate_count + 2, coalesce(b.fingerprint != ?, 0)
	FROM events e LEFT JOIN bodies b ON b.seq = e.seq
	WHERE e.event_id = ? AND e.source = ?`

func prepareAccept(db *sql.DB) (*acceptStatements, error) {
	waiting, cancel := context.WithTimeoutCause(context.Background(), sqlite.WriterTimeout, sqlite.ErrWriterHeld)
	defer cancel()
	var errs []error
	prepare := func(query string) *sql.Stmt {
		stmt, err := db.PrepareContext(waiting, query)
		errs = append(errs, cmp.Or(context.Cause(waiting), err))
		return stmt
	}
	statements := &acceptStatements{
		logEnd:     prepare(logEndSQL),
		findSource: prepare(`SELECT skip_model FROM sources WHERE id = ?`),
		insertEvent: prepare(`
			INSERT INTO events (id, seq, event_id, source, type, summary, summary_state, summary_by,
				created_at, happened_at, test, flag)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (event_id, source) DO NOTHING`),
		insertBody:     prepare(insertBodySQL),
		insertEnvelope: prepare(`INSERT INTO envelopes (id, last_seq, size, body, items) VALUES (?, ?, ?, ?, ?)`),
		findEvent:      prepare(findEventSQL),
		countDuplicate: prepare(`
			UPDATE events SET duplicate_count = duplicate_count + 1,
				replay_count = replay_count + ?, differing_count = differing_count + ?
			WHERE seq = ?`),
		// These are two statements, since one that also reads the table copies the body several times.
		roomForDiffering: prepare(`SELECT count(*) < ? AND NOT coalesce(max(fingerprint = ?), 0) FROM differing_bodies WHERE seq = ?`),
		keepDiffering:    prepare(`INSERT INTO differing_bodies (seq, fingerprint, number, content_type, body, size) VALUES (?, ?, ?, ?, ?, ?)`),
		keepDelivery: prepare(`
			REPLACE INTO deliveries (seq, slot, number, received_at, retry, replayed_by, differs, held)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?)`),
		addSourceTotals: prepare(`
			INSERT INTO source_totals (source, events, duplicates, replays, differing, pending, done, skipped,
				last_delivery_at, secret_used_at, previous_secret_used_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
				events = events + excluded.events, duplicates = duplicates + excluded.duplicates,
				replays = replays + excluded.replays, differing = differing + excluded.differing,
				pending = pending + excluded.pending, done = done + excluded.done, skipped = skipped + excluded.skipped,
				` + latestSQL(`last_delivery_at`, `excluded.last_delivery_at`, `?12`) + `,
				` + latestSQL(`last_refusal_at`, `0`, `?12`) + `,
				` + latestSQL(`secret_used_at`, `excluded.secret_used_at`, `?12`) + `,
				` + latestSQL(`previous_secret_used_at`, `excluded.previous_secret_used_at`, `?12`)),
		addHourlyTotals: prepare(`
			INSERT INTO hourly_totals (hour, source, events, duplicates,
				duplicates_15, duplicates_30, duplicates_45, first_seq, last_seq)
			VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0))
			ON CONFLICT DO UPDATE SET events = events + excluded.events, duplicates = duplicates + excluded.duplicates,
				duplicates_15 = duplicates_15 + excluded.duplicates_15, duplicates_30 = duplicates_30 + excluded.duplicates_30,
				duplicates_45 = duplicates_45 + excluded.duplicates_45,
				first_seq = coalesce(first_seq, excluded.first_seq), last_seq = coalesce(excluded.last_seq, last_seq)`),
		releaseHeld:    prepare(`DELETE FROM held_requests WHERE id = ? AND NOT pasted`),
		sameAsShared:   prepare(sameAsSharedSQL),
		insertQuestion: prepare(`INSERT INTO questions (seq, source, name, live, asked_at, stale_at) VALUES (?, ?, ?, ?, ?, ?)`),

		relayed: prepareRelayed(prepare),
		window:  prepareWindow(prepare),
	}
	return statements, cmp.Or(errs...)
}

// boundStatement is a prepared statement tied to the running transaction.
type boundStatement struct{ prepared, bound *sql.Stmt }

// bind ties each statement to the transaction once, however many events use it.
func (a *acceptance) bind(prepared *sql.Stmt) *sql.Stmt {
	for _, b := range a.bound {
		if b.prepared == prepared {
			return b.bound
		}
	}
	bound := a.tx.Stmt(prepared)
	a.bound = append(a.bound, boundStatement{prepared, bound})
	return bound
}

func (a *acceptance) exec(prepared *sql.Stmt, args ...any) (sql.Result, error) {
	return a.bind(prepared).Exec(args...)
}

func (a *acceptance) queryRow(prepared *sql.Stmt, args ...any) *sql.Row {
	return a.bind(prepared).QueryRow(args...)
}
