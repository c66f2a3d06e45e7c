package migrations

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// A tombstone for each thing that a restore must not bring back. Triggers write them, so that
// the pages, the dashboard and the commands are covered alike.
func init() {
	m.Register(func(app core.App) error {
		if err := keepAccountDates(app); err != nil {
			return err
		}
		return execute(removalsSchema + accountTombstones("users") + accountTombstones("_superusers"))(app)
	}, irreversible)
}

const removalsSchema = `
	CREATE TABLE removals (
		kind     TEXT NOT NULL, -- the table that lost a row, or 'erased', 'version' or 'unrecorded'
		key      TEXT NOT NULL,
		source   TEXT NOT NULL DEFAULT '', -- of an event
		event_id TEXT NOT NULL DEFAULT '', -- of an erased event, until it is deleted
		up_to    INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (kind, key)
	) WITHOUT ROWID;

	-- This inbox, known by its first start, wrote no tombstones up to the last moment that it knows of.
	INSERT INTO removals (kind, key, up_to) SELECT 'unrecorded', started_at, max(
		(SELECT seen_at FROM uptime ORDER BY id DESC LIMIT 1), coalesce((SELECT at FROM audit ORDER BY id DESC LIMIT 1), 0))
	FROM uptime ORDER BY id LIMIT 1;

	CREATE TRIGGER events_tombstone AFTER DELETE ON events BEGIN
		REPLACE INTO removals (kind, key, source) VALUES ('events', old.id, old.source);
		REPLACE INTO removals (kind, key, source) SELECT 'erased', old.id, old.source WHERE old.removed = 'erased';
	END;
	CREATE TRIGGER notes_tombstone AFTER DELETE ON notes BEGIN
		REPLACE INTO removals (kind, key) VALUES ('notes', old.id || ' ' || old.written_at);
	END;
	CREATE TRIGGER notes_text_tombstone AFTER UPDATE OF text ON notes WHEN new.text = '' BEGIN
		REPLACE INTO removals (kind, key) VALUES ('notes', old.id || ' ' || old.written_at);
	END;
	CREATE TRIGGER invitations_tombstone AFTER DELETE ON invitations BEGIN
		REPLACE INTO removals (kind, key) VALUES ('invitations', old.token_hash);
	END;
	-- REPLACE runs no trigger for the row that it deletes.
	CREATE TRIGGER invitations_replaced_tombstone BEFORE INSERT ON invitations BEGIN
		REPLACE INTO removals (kind, key) SELECT 'invitations', token_hash FROM invitations
		WHERE email = new.email AND token_hash != new.token_hash;
	END;
	CREATE TRIGGER external_auths_tombstone AFTER DELETE ON _externalAuths BEGIN
		REPLACE INTO removals (kind, key) VALUES ('_externalAuths', old.id);
	END;
`

func accountTombstones(table string) string {
	return fmt.Sprintf(`
		CREATE TRIGGER %[1]s_tombstone AFTER DELETE ON %[1]s BEGIN
			REPLACE INTO removals (kind, key) VALUES ('%[1]s', old.id);
		END;
		CREATE TRIGGER %[1]s_version_tombstone AFTER UPDATE ON %[1]s WHEN new.updated != old.updated BEGIN
			REPLACE INTO removals (kind, key) VALUES ('version', old.id || ' ' || old.updated);
		END;`, table)
}

// keepAccountDates keeps the dashboard from dropping two fields of users that a restore now goes by.
func keepAccountDates(app core.App) error {
	users, err := app.FindCollectionByNameOrId("users")
	if err != nil {
		return err
	}
	for _, field := range []*core.AutodateField{{Name: "created", OnCreate: true}, {Name: "updated", OnCreate: true, OnUpdate: true}} {
		if users.Fields.GetByName(field.Name) == nil {
			users.Fields.Add(field)
		}
		users.Fields.GetByName(field.Name).SetSystem(true)
	}
	return app.SaveNoValidate(users)
}
