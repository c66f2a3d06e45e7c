package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// Refused requests that are kept to be checked again.
func init() {
	m.Register(execute(`
		CREATE TABLE held_requests (
			id          INTEGER PRIMARY KEY AUTOINCREMENT, -- never given twice, so an old link opens no other request
			source      TEXT NOT NULL,
			received_at INTEGER NOT NULL,
			status      INTEGER NOT NULL, -- these three are of its latest refusal
			kind        TEXT NOT NULL,
			message     TEXT NOT NULL,
			needs_check INTEGER NOT NULL, -- its source was not open when it came
			pasted      INTEGER NOT NULL, -- an admin's sample, which never becomes an event
			peer        INTEGER NOT NULL, -- hashes by which the room is shared
			shape       INTEGER NOT NULL,
			weight      INTEGER NOT NULL, -- the bytes that count against the room
			url         TEXT NOT NULL,    -- without the query
			seals       BLOB NOT NULL,    -- salted hashes of the credentials that were dropped
			size        INTEGER NOT NULL,
			body        BLOB NOT NULL     -- head and body, packed as in bodies
		);
		CREATE INDEX held_requests_source ON held_requests (source, pasted, id);
		CREATE INDEX held_requests_room ON held_requests (source, peer, shape, weight) WHERE NOT pasted;
		CREATE INDEX held_requests_age ON held_requests (received_at);

		CREATE TRIGGER sources_delete_held AFTER DELETE ON sources BEGIN
			DELETE FROM held_requests WHERE source = old.id;
		END;

		ALTER TABLE source_totals ADD COLUMN last_unheld_at INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE deliveries ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
	`), irreversible)
}
