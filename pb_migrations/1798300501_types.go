package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// An index of events by type, beside the events: one on their table would be
// built before the first answer, and written in every commit. A job fills it up
// to the cursor 'types', and the triggers keep that part true.
func init() {
	m.Register(execute(`
		CREATE TABLE types (id INTEGER PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, source TEXT NOT NULL, UNIQUE (name, source));
		CREATE TABLE event_types (type INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (type, seq)) WITHOUT ROWID;
		INSERT INTO cursors VALUES ('types', 0);

		CREATE TRIGGER event_types_delete_type AFTER DELETE ON event_types BEGIN
			DELETE FROM types WHERE id = old.type AND NOT EXISTS (SELECT 1 FROM event_types WHERE type = old.type);
		END;

		CREATE TRIGGER events_delete_type AFTER DELETE ON events BEGIN
			DELETE FROM event_types WHERE seq = old.seq AND type = (SELECT id FROM types WHERE name = old.type AND source = old.source);
		END;

		CREATE TRIGGER events_change_type AFTER UPDATE OF type, source ON events
		WHEN (new.type != old.type OR new.source != old.source) AND new.seq <= (SELECT seq FROM cursors WHERE name = 'types') BEGIN
			DELETE FROM event_types WHERE seq = old.seq AND type = (SELECT id FROM types WHERE name = old.type AND source = old.source);
			INSERT INTO types (name, source) SELECT new.type, new.source WHERE new.type != '' ON CONFLICT DO NOTHING;
			INSERT INTO event_types SELECT id, new.seq FROM types WHERE name = new.type AND source = new.source;
		END;
	`), irreversible)
}
