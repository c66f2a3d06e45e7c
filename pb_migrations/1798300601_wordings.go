package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// Wordings, the order in which the model's calls are spent, corrections, and the settings page.
func init() {
	m.Register(func(app core.App) error {
		sources, err := app.FindCollectionByNameOrId("sources")
		if err != nil {
			return err
		}
		sources.Fields.Add(&core.JSONField{Name: "model_types", System: true, MaxSize: 64 << 10})
		if err := app.Save(sources); err != nil {
			return err
		}
		if err := app.Save(wordingsCollection(sources.Id)); err != nil {
			return err
		}
		return execute(wordingsSQL)(app)
	}, irreversible)
}

func wordingsCollection(sourcesID string) *core.Collection {
	c := core.NewBaseCollection("wordings")
	c.Fields.Add(
		&core.RelationField{Name: "source", System: true, Required: true, CollectionId: sourcesID, MaxSelect: 1, CascadeDelete: true},
		&core.TextField{Name: "type", System: true, Required: true, Presentable: true, Max: 301},
		&core.TextField{Name: "template", System: true, Required: true},
		&core.SelectField{Name: "state", System: true, MaxSelect: 1, Values: []string{"proposed", "active", "rejected"}},
		// The model's name, or "admin".
		&core.TextField{Name: "by", System: true, Max: 300},
		// Set, a change leaves the lines of stored events alone.
		&core.BoolField{Name: "new_only", System: true},
		&core.AutodateField{Name: "created_at", System: true, OnCreate: true},
		&core.AutodateField{Name: "updated_at", System: true, OnCreate: true, OnUpdate: true},
	)
	c.AddIndex("wordings_type", false, "source, type", "")
	return c
}

const wordingsSQL = `
	-- Stored events get their lines anew, from the newest down.
	CREATE TABLE rewordings (
		source  TEXT NOT NULL,
		type    TEXT NOT NULL,
		below   INTEGER NOT NULL,
		changed INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (source, type)
	) WITHOUT ROWID;

	-- The types that have only the general line, for which the model may be asked for a wording.
	CREATE TABLE wording_requests (
		source   TEXT NOT NULL,
		type     TEXT NOT NULL COLLATE NOCASE, -- * for events without one
		events   INTEGER NOT NULL DEFAULT 0,
		asked_at INTEGER NOT NULL DEFAULT 0,   -- when an admin asked
		due      INTEGER NOT NULL DEFAULT 0,
		attempts INTEGER NOT NULL DEFAULT 0,
		open     INTEGER NOT NULL DEFAULT 1,
		cause    TEXT NOT NULL DEFAULT '',     -- why no proposal came of it
		PRIMARY KEY (source, type)
	) WITHOUT ROWID;
	CREATE INDEX wording_requests_open ON wording_requests (asked_at, events) WHERE open;

	-- Pending events up to the cursor 'triage' that go before the rest: 1 is a problem, 2 has only the general line.
	CREATE TABLE summary_ranks (rank INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (rank, seq)) WITHOUT ROWID;
	INSERT INTO cursors VALUES ('triage', 0);

	-- Why a skipped event did not go to a model that was set.
	CREATE TABLE summary_skips (seq INTEGER PRIMARY KEY, reason INTEGER NOT NULL);

	-- What an admin's correction replaced. An empty line stands for the built-in one.
	CREATE TABLE summary_corrections (seq INTEGER PRIMARY KEY, line TEXT NOT NULL, author TEXT NOT NULL, state TEXT NOT NULL);

	ALTER TABLE summary_tries ADD COLUMN line TEXT NOT NULL DEFAULT '';

	-- Where the calls of model_usage went.
	CREATE TABLE model_calls (
		day     INTEGER NOT NULL,
		purpose TEXT NOT NULL,
		source  TEXT NOT NULL,
		type    TEXT NOT NULL,
		calls   INTEGER NOT NULL,
		PRIMARY KEY (day, purpose, source, type)
	) WITHOUT ROWID;

	-- What the settings page saved, by the name of the variable that overrides it.
	CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

	CREATE TRIGGER events_delete_triage AFTER DELETE ON events BEGIN
		DELETE FROM summary_ranks WHERE rank IN (1, 2) AND seq = old.seq;
		DELETE FROM summary_skips WHERE seq = old.seq;
		DELETE FROM summary_corrections WHERE seq = old.seq;
	END;

	CREATE TRIGGER sources_delete_wordings AFTER DELETE ON sources BEGIN
		DELETE FROM wording_requests WHERE source = old.id;
		DELETE FROM rewordings WHERE source = old.id;
	END;
`
