package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// Order and debouncing for each key, and the app's own answers.
func init() {
	m.Register(func(app core.App) error {
		destinations, err := app.FindCollectionByNameOrId("destinations")
		if err != nil {
			return err
		}
		destinations.Fields.Add(
			&core.TextField{Name: "key", System: true, Max: 4 << 10},
			&core.NumberField{Name: "debounce_seconds", System: true, OnlyInt: true, Min: new(0.0), Max: new(3600.0)},
			&core.BoolField{Name: "answers", System: true},
		)
		if err := app.Save(destinations); err != nil {
			return err
		}
		return execute(keysAndAnswers)(app)
	}, irreversible)
}

const keysAndAnswers = `
	ALTER TABLE forwards ADD COLUMN key        INTEGER NOT NULL DEFAULT 0; -- a hash
	ALTER TABLE forwards ADD COLUMN place      INTEGER NOT NULL DEFAULT 0; -- in forward_lines
	ALTER TABLE forwards ADD COLUMN not_before INTEGER NOT NULL DEFAULT 0; -- the end of its summary does not bring due before this
	ALTER TABLE forwards ADD COLUMN stale_at   INTEGER NOT NULL DEFAULT 0; -- from then on it is not sent; 0 for never

	-- The forwards that have a key and are still owed. Only the first of each key has a due time. That of the others is
	-- -1, and kept here.
	CREATE TABLE forward_lines (
		place INTEGER PRIMARY KEY AUTOINCREMENT,
		outbox INTEGER NOT NULL, key INTEGER NOT NULL, seq INTEGER NOT NULL, again INTEGER NOT NULL, due INTEGER NOT NULL
	);
	CREATE INDEX forward_lines_key ON forward_lines (outbox, key);

	-- Of each debounced key, the event that happened last, and since when the key has had one waiting.
	CREATE TABLE forward_latest (
		outbox INTEGER, key INTEGER, seq INTEGER NOT NULL, happened_at INTEGER NOT NULL, since INTEGER NOT NULL,
		PRIMARY KEY (outbox, key)
	) WITHOUT ROWID;

	CREATE TRIGGER forwards_leave_line AFTER UPDATE OF state ON forwards
	WHEN old.place != 0 AND new.state NOT IN ('pending', 'failed') BEGIN
		DELETE FROM forward_lines WHERE place = old.place;
	END;

	CREATE TRIGGER forwards_delete_line AFTER DELETE ON forwards WHEN old.key != 0 BEGIN
		DELETE FROM forward_lines WHERE place = old.place;
		DELETE FROM forward_latest WHERE outbox = old.outbox AND key = old.key AND seq = old.seq AND old.again = 0;
	END;

	CREATE TRIGGER forward_lines_advance AFTER DELETE ON forward_lines BEGIN
		UPDATE forwards SET due = max(not_before, (
			SELECT iif(e.summary_state = 'pending', l.due, 0) FROM forward_lines l, events e
			WHERE l.place = forwards.place AND e.seq = l.seq UNION ALL SELECT 0 LIMIT 1))
		WHERE due < 0 AND (seq, outbox, again) = (
			SELECT seq, outbox, again FROM forward_lines WHERE outbox = old.outbox AND key = old.key ORDER BY place LIMIT 1);
	END;

	-- The requests whose senders wait for an app's own answer. live says that their source had a destination that
	-- answers. status is 0 until the answer is stored.
	CREATE TABLE questions (
		seq      INTEGER PRIMARY KEY,
		source   TEXT NOT NULL,
		name     TEXT NOT NULL,
		live     INTEGER NOT NULL,
		asked_at INTEGER NOT NULL,
		stale_at INTEGER NOT NULL,
		status   INTEGER NOT NULL DEFAULT 0,
		headers  TEXT NOT NULL DEFAULT 'null',
		body     BLOB
	);
	CREATE INDEX questions_unanswered ON questions (source) WHERE NOT live;

	CREATE TRIGGER events_delete_questions AFTER DELETE ON events BEGIN
		DELETE FROM questions WHERE seq = old.seq;
	END;
`
