package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// What a resend did with each event, which forwards were routed by earlier rules, saved searches that follow a new
// slug, a pattern for events with no type, and the API's answers to requests with an Idempotency-Key.
func init() {
	m.Register(execute(`
		ALTER TABLE backfills ADD COLUMN skipped INTEGER NOT NULL DEFAULT 0; -- or erased before they went
		ALTER TABLE backfills ADD COLUMN owed INTEGER NOT NULL DEFAULT 0; -- events that had a forward still to be sent
		CREATE TRIGGER forwards_count_skipped AFTER UPDATE OF state ON forwards
		WHEN new.again != 0 AND (new.state IN ('skipped', 'cancelled')) != (old.state IN ('skipped', 'cancelled')) BEGIN
			UPDATE backfills SET skipped = skipped + iif(new.state IN ('skipped', 'cancelled'), 1, -1)
			WHERE outbox = new.outbox AND again = new.again;
		END;

		-- The end of the log when the destination's rules last changed.
		ALTER TABLE outboxes ADD COLUMN ruled INTEGER NOT NULL DEFAULT 0;
		CREATE TRIGGER destinations_note_rules AFTER UPDATE ON destinations
		WHEN new.source != old.source OR new."when" != old."when"
			OR coalesce(nullif(new.types, 'null'), '[]') != coalesce(nullif(old.types, 'null'), '[]') BEGIN
			UPDATE outboxes SET ruled = (SELECT coalesce(max(seq), 0) FROM events) WHERE destination = new.id;
			-- Other sources' events that came before the change are passed over, as the router would have done.
			UPDATE outboxes SET routed = max(routed, ruled) WHERE destination = new.id AND old.source != ''
				AND NOT EXISTS (SELECT 1 FROM events WHERE source = old.source AND seq > routed);
		END;

		CREATE TRIGGER sources_rename_in_searches AFTER UPDATE OF slug ON sources WHEN new.slug != old.slug BEGIN
			UPDATE saved_searches SET query = trim(replace('&' || query || '&',
				'&source=' || old.slug || '&', '&source=' || new.slug || '&'), '&');
		END;
		CREATE TRIGGER destinations_rename_in_searches AFTER UPDATE OF slug ON destinations WHEN new.slug != old.slug BEGIN
			UPDATE saved_searches SET query = trim(replace('&' || query || '&',
				'&destination=' || old.slug || '&', '&destination=' || new.slug || '&'), '&');
		END;

		-- The model was asked about events with no type, and what it proposed is not for every type.
		UPDATE wordings SET type = '(none)' WHERE type = '*' AND state = 'proposed' AND "by" != 'admin';
		UPDATE OR IGNORE wording_requests SET type = '(none)' WHERE type = '*';

		CREATE TABLE api_answers (
			key     BLOB PRIMARY KEY, -- both are hashes
			request BLOB NOT NULL,
			at      INTEGER NOT NULL,
			answer  TEXT NOT NULL DEFAULT '' -- empty until the request has ended
		) WITHOUT ROWID;
		CREATE INDEX api_answers_at ON api_answers (at);
	`), irreversible)
}
