package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// What catch-up knows of each source. No row holds anything of an event's content.
func init() {
	m.Register(func(app core.App) error {
		sources, err := app.FindCollectionByNameOrId("sources")
		if err != nil {
			return err
		}
		sources.Fields.Add(&core.TextField{Name: "api_key", System: true, Hidden: true})
		if err := app.Save(sources); err != nil {
			return err
		}
		return execute(catchUpSchema)(app)
	}, irreversible)
}

const catchUpSchema = `
	CREATE TABLE catch_ups (
		source        TEXT PRIMARY KEY,
		progress      TEXT NOT NULL DEFAULT '{}',
		request       INTEGER NOT NULL DEFAULT 0, -- counts up; the progress says which was last taken on
		request_since INTEGER NOT NULL DEFAULT 0,
		recovered     INTEGER NOT NULL DEFAULT 0,
		other_version INTEGER NOT NULL DEFAULT 0, -- of the recovered
		unexplained_at INTEGER NOT NULL DEFAULT 0 -- when an event was last found missing that no outage explains
	) WITHOUT ROWID;

	CREATE TABLE missing_events (
		source      TEXT NOT NULL,
		event_id    TEXT NOT NULL,
		type        TEXT NOT NULL,
		at          INTEGER NOT NULL,
		ref         TEXT NOT NULL, -- what the sender's API calls it
		unexplained INTEGER NOT NULL,
		due         INTEGER NOT NULL,
		state       TEXT NOT NULL DEFAULT 'wanted', -- or 'given up', or 'dismissed'
		tries       INTEGER NOT NULL DEFAULT 0,
		way         TEXT NOT NULL DEFAULT '',
		reason      TEXT NOT NULL DEFAULT '',
		UNIQUE (source, event_id)
	);
	CREATE INDEX missing_events_due ON missing_events (source, state, due);

	CREATE TRIGGER sources_delete_catch_up AFTER DELETE ON sources BEGIN
		DELETE FROM catch_ups WHERE source = old.id;
		DELETE FROM missing_events WHERE source = old.id;
	END;

	ALTER TABLE deliveries ADD COLUMN fetched TEXT NOT NULL DEFAULT '';

	-- A deleted event would look like one that never came. These senders' ids say nothing about a person.
	CREATE TRIGGER events_tombstone_id AFTER DELETE ON events
	WHEN (SELECT api_key != '' OR preset IN ('github', 'paddle', 'stripe') FROM sources WHERE id = old.source) BEGIN
		REPLACE INTO removals (kind, key, source, event_id) VALUES ('event ids', old.id, old.source, old.event_id);
	END;
	CREATE INDEX removals_event_id ON removals (event_id, source) WHERE event_id != '';
`
