package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// The events that a background job has passed over. A row holds nothing of an event's content.
func init() {
	m.Register(execute(`
		CREATE TABLE dead_letters (
			seq   INTEGER NOT NULL,
			job   TEXT NOT NULL,
			cause TEXT NOT NULL,
			state TEXT NOT NULL, -- open, retrying or dismissed
			at    INTEGER NOT NULL,
			PRIMARY KEY (seq, job)
		) WITHOUT ROWID;

		CREATE TRIGGER events_delete_dead_letters AFTER DELETE ON events BEGIN
			DELETE FROM dead_letters WHERE seq = old.seq;
		END;
	`), irreversible)
}
