package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// The whole request is kept, compressed. With size set, a row's body is packed:
// the request's head, then size bytes of the event. With size NULL, it is as
// release 1 wrote it: the bytes alone, and a few headers in their own column.
func init() {
	m.Register(execute(`
		ALTER TABLE bodies ADD COLUMN size INTEGER;
		ALTER TABLE bodies ADD COLUMN checked INTEGER; -- whether the request passed a check
		ALTER TABLE bodies ADD COLUMN envelope INTEGER; -- for an item of a batch, whose head is kept there
		ALTER TABLE differing_bodies ADD COLUMN size INTEGER;

		-- A batch without its items. Its new events lie in the log from id to last_seq.
		CREATE TABLE envelopes (
			id       INTEGER PRIMARY KEY,
			last_seq INTEGER NOT NULL,
			size     INTEGER NOT NULL,
			body     BLOB NOT NULL, -- packed
			items    TEXT NOT NULL  -- a JSON array with each item's seq, negative for a duplicate
		);

		CREATE TRIGGER bodies_delete_envelope AFTER DELETE ON bodies WHEN old.envelope IS NOT NULL BEGIN
			DELETE FROM envelopes WHERE id = old.envelope
			AND NOT EXISTS (SELECT 1 FROM bodies WHERE seq BETWEEN envelopes.id AND envelopes.last_seq);
		END;
	`), irreversible)
}
