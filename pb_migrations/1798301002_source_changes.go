package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// What a source's page needs to tell a change that can end refusals from one that cannot.
func init() {
	m.Register(execute(`
		CREATE TABLE source_changes (
			source      TEXT PRIMARY KEY,
			settings_at TEXT NOT NULL DEFAULT '', -- the last change to how requests are checked or read
			moved_at    TEXT NOT NULL DEFAULT '',
			former_slug TEXT NOT NULL DEFAULT ''
		) WITHOUT ROWID;
		INSERT INTO source_changes (source, settings_at) SELECT id, updated_at FROM sources;

		CREATE TRIGGER sources_note_settings AFTER UPDATE ON sources
		WHEN (new.preset, new.secret, new.archived, new.max_per_minute) IS NOT (old.preset, old.secret, old.archived, old.max_per_minute)
			OR new.previous_secret NOT IN ('', old.previous_secret)
			OR json_remove(new.options, '$.dedupe', '$.secret_keys') IS NOT json_remove(old.options, '$.dedupe', '$.secret_keys') BEGIN
			INSERT INTO source_changes (source, settings_at) VALUES (new.id, new.updated_at) ON CONFLICT DO UPDATE SET settings_at = new.updated_at;
		END;

		CREATE TRIGGER sources_note_move AFTER UPDATE OF slug ON sources WHEN new.slug != old.slug BEGIN
			INSERT INTO source_changes (source, moved_at, former_slug) VALUES (new.id, new.updated_at, old.slug)
				ON CONFLICT DO UPDATE SET moved_at = new.updated_at, former_slug = old.slug;
		END;

		CREATE TRIGGER sources_forget_changes AFTER DELETE ON sources BEGIN
			DELETE FROM source_changes WHERE source = old.id;
		END;

		ALTER TABLE source_totals ADD COLUMN secret_used_at INTEGER NOT NULL DEFAULT 0;
		UPDATE source_totals SET secret_used_at = last_delivery_at
			WHERE last_delivery_at > max(previous_secret_used_at, (SELECT unixepoch(updated_at) * 1000 FROM sources WHERE id = source));

		CREATE TRIGGER sources_new_secret AFTER UPDATE OF secret ON sources WHEN new.secret != old.secret BEGIN
			UPDATE source_totals SET secret_used_at = 0 WHERE source = new.id;
		END;
	`), irreversible)
}
