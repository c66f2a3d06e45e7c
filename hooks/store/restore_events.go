package store

import (
	"context"
	"database/sql"
	"slices"
)

// dropHeld deletes the backup's held requests that are gone by now, at the sources where an event was erased or
// deleted. One of them may have become that event after the backup, and nothing is left to recognise it by.
func (m *merger) dropHeld(ctx context.Context) error {
	const key = `id || ' ' || received_at`
	stillHeld, readErr := all(ctx, m.present.reader, value[string], `SELECT `+key+` FROM held_requests`)
	_, err := m.backup.exec(`
		DELETE FROM held_requests WHERE `+key+` NOT IN `+listed+`
			AND source IN (SELECT source FROM removals WHERE kind IN ('erased', 'events'))`, textList(append(stillHeld, "")))
	if err != nil {
		return err
	}
	return readErr
}

// keepPrunedIDs keeps catch-up from bringing back an event that came after the backup and has been pruned since.
func (m *merger) keepPrunedIDs(ctx context.Context) error {
	made, err := m.backup.LastSeen(ctx)
	if err != nil {
		return err
	}
	return m.pipe(ctx, `
		SELECT id, source, event_id FROM events
		WHERE source IN (SELECT source FROM catch_ups) AND removed = 'pruned' AND created_at >= '`+date(made)+`'`,
		`REPLACE INTO removals (kind, key, source, event_id) VALUES ('event ids', ?, ?, ?)`)
}

// erasedSQL also finds an event by its sender's id: one that was sent again after a restore has another record.
const erasedSQL = `
	SELECT seq FROM removals r CROSS JOIN events e ON e.id = r.key WHERE r.kind = 'erased' AND e.removed != 'erased'
	UNION SELECT seq FROM removals r CROSS JOIN events e ON e.event_id = r.event_id AND e.source = r.source
	WHERE r.kind = 'erased' AND e.removed != 'erased'`

const deletedSQL = `SELECT seq FROM removals r CROSS JOIN events e ON e.id = r.key WHERE r.kind = 'events'`

// removeEvents erases and deletes in the backup what has a tombstone, by the code and the triggers that did so before.
func (m *merger) removeEvents(ctx context.Context, filter EnvelopeFilter) (err error) {
	b := m.backup
	m.RemovedEvents, err = one(ctx, b.reader, value[int64], `SELECT count(*) FROM (`+erasedSQL+` UNION `+deletedSQL+`)`)
	if err != nil {
		return err
	}
	erased, err := all(ctx, b.reader, value[int64], erasedSQL)
	if err != nil {
		return err
	}
	for _, seq := range erased {
		if err := b.Erase(seq, filter); err != nil {
			return err
		}
	}
	deleted, err := all(ctx, b.reader, value[int64], deletedSQL)
	if err != nil {
		return err
	}
	for seqs := range slices.Chunk(deleted, 1000) {
		if _, err := b.exec(`DELETE FROM events WHERE seq IN `+listed, seqList(seqs)); err != nil {
			return err
		}
	}
	return b.write(func(tx *sql.Tx) error {
		const removedNote = `id || ' ' || written_at IN (SELECT key FROM removals WHERE kind = 'notes')`
		_, err := tx.Exec(`
			UPDATE removals SET event_id = '' WHERE kind = 'erased' AND key IN (SELECT key FROM removals WHERE kind = 'events');
			DELETE FROM notes WHERE mark = '' AND ` + removedNote + `;
			UPDATE notes SET text = '' WHERE ` + removedNote)
		return err
	})
}
