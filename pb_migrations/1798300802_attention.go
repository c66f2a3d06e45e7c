package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// What needs attention: expectations, each source's problem types, the list itself, and people's notes.
func init() {
	m.Register(func(app core.App) error {
		sources, err := app.FindCollectionByNameOrId("sources")
		if err != nil {
			return err
		}
		sources.Fields.Add(
			&core.JSONField{Name: "problem_types", System: true, MaxSize: 16 << 10},
			&core.BoolField{Name: "alert_problems", System: true},
		)
		if err := app.Save(sources); err != nil {
			return err
		}
		if err := app.Save(expectationsCollection(sources.Id)); err != nil {
			return err
		}
		return execute(attentionSQL)(app)
	}, irreversible)
}

func expectationsCollection(sourcesID string) *core.Collection {
	c := core.NewBaseCollection("expectations")
	c.Fields.Add(
		&core.TextField{Name: "slug", System: true, Max: 64},
		&core.TextField{Name: "name", System: true, Presentable: true, Max: 120},
		&core.RelationField{Name: "source", System: true, CollectionId: sourcesID, MaxSelect: 1},
		&core.JSONField{Name: "types", System: true, MaxSize: 16 << 10},
		&core.RelationField{Name: "then_source", System: true, CollectionId: sourcesID, MaxSelect: 1},
		&core.JSONField{Name: "then_types", System: true, MaxSize: 16 << 10},
		&core.NumberField{Name: "within_minutes", System: true, OnlyInt: true},
		&core.BoolField{Name: "alert", System: true},
		&core.BoolField{Name: "paused", System: true},
		&core.AutodateField{Name: "created_at", System: true, OnCreate: true},
		&core.AutodateField{Name: "updated_at", System: true, OnCreate: true, OnUpdate: true},
	)
	c.AddIndex("expectations_slug", true, "slug", "")
	return c
}

const attentionSQL = `
	-- One reason why an event needs attention, or did, or soon may.
	CREATE TABLE attention (
		seq        INTEGER NOT NULL,
		kind       TEXT NOT NULL,              -- 'problem', 'expectation' or 'forward'
		about      TEXT NOT NULL DEFAULT '',   -- the expectation's id, or the outbox's
		source     TEXT NOT NULL,
		state      TEXT NOT NULL,              -- 'waiting', 'open', 'handled' or 'settled'
		opened_at  INTEGER NOT NULL DEFAULT 0,
		check_at   INTEGER NOT NULL DEFAULT 0, -- when its story is next read; 1 for at once, 0 for never
		settled_by INTEGER NOT NULL DEFAULT 0, -- the seq of that event
		announce   INTEGER NOT NULL DEFAULT 0, -- an alert is owed
		PRIMARY KEY (seq, kind, about)
	) WITHOUT ROWID;
	CREATE INDEX attention_state ON attention (state, seq, source);
	CREATE INDEX attention_about ON attention (kind, about, state);
	CREATE INDEX attention_check ON attention (check_at) WHERE check_at > 0;
	CREATE INDEX attention_announce ON attention (opened_at) WHERE announce AND state = 'open';

	-- An expectation that is met in time leaves no entry, only this count.
	CREATE TABLE expectation_totals (expectation TEXT PRIMARY KEY, met INTEGER NOT NULL) WITHOUT ROWID;

	CREATE TABLE notes (
		id         INTEGER PRIMARY KEY AUTOINCREMENT,
		seq        INTEGER NOT NULL,
		mark       TEXT NOT NULL, -- 'handled', 'reopened', or '' for a note alone
		account    TEXT NOT NULL,
		author     TEXT NOT NULL, -- the name at that time, which outlives the account
		written_at INTEGER NOT NULL,
		text       TEXT NOT NULL
	);
	CREATE INDEX notes_seq ON notes (seq);

	-- 'attention' goes up the log from here, and 'attention_past' down: it is the next event to read.
	INSERT INTO cursors SELECT 'attention', seq FROM log_end;
	INSERT INTO cursors SELECT 'attention_past', seq FROM log_end;

	CREATE TRIGGER events_delete_attention AFTER DELETE ON events BEGIN
		DELETE FROM attention WHERE seq = old.seq;
		DELETE FROM notes WHERE seq = old.seq;
	END;

	CREATE TRIGGER expectations_delete_attention AFTER DELETE ON expectations BEGIN
		DELETE FROM attention WHERE kind = 'expectation' AND about = old.id;
		DELETE FROM expectation_totals WHERE expectation = old.id;
	END;

	CREATE TRIGGER expectations_change_attention AFTER UPDATE ON expectations
	WHEN (new.source, new.types, new.then_source, new.then_types, new.within_minutes, new.paused)
		!= (old.source, old.types, old.then_source, old.then_types, old.within_minutes, old.paused) BEGIN
		UPDATE attention SET check_at = 1 WHERE kind = 'expectation' AND about = new.id AND state IN ('waiting', 'open');
	END;

	-- The entries of the kind 'forward' are an index of the forwards that were given up.
	CREATE TRIGGER forwards_open_attention AFTER UPDATE OF state ON forwards
	WHEN new.state = 'failed' AND old.state != 'failed' BEGIN
		INSERT INTO attention (seq, kind, about, source, state, opened_at)
		SELECT seq, 'forward', new.outbox, source, 'open', CAST(unixepoch('subsec') * 1000 AS INTEGER) FROM events WHERE seq = new.seq
		ON CONFLICT DO UPDATE SET state = 'open', opened_at = excluded.opened_at;
	END;

	CREATE TRIGGER forwards_close_attention AFTER UPDATE OF state ON forwards
	WHEN old.state = 'failed' AND new.state != 'failed' OR new.again > 0 AND new.state = 'delivered' BEGIN
		DELETE FROM attention WHERE seq = new.seq AND kind = 'forward' AND about = CAST(new.outbox AS TEXT) AND (new.state = 'delivered'
			OR NOT EXISTS (SELECT 1 FROM forwards WHERE seq = new.seq AND outbox = new.outbox AND +state = 'failed'));
	END;

	CREATE TRIGGER forwards_delete_attention AFTER DELETE ON forwards WHEN old.state = 'failed' BEGIN
		DELETE FROM attention WHERE seq = old.seq AND kind = 'forward' AND about = CAST(old.outbox AS TEXT)
			AND NOT EXISTS (SELECT 1 FROM forwards WHERE seq = old.seq AND outbox = old.outbox AND +state = 'failed');
	END;
`
