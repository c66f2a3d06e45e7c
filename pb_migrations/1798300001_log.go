package migrations

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// An event's seq becomes its place in the log: one more than the event before,
// whatever the time. Release 1's were times in microseconds; they keep their
// values, and the log goes on from the highest.
//
// Like all that follow release 1, this migration reads no table that grows with
// the events, so a large inbox starts at once. hooks/convert does the rest.
func init() {
	m.Register(func(app core.App) error {
		var last int64
		if err := app.DB().NewQuery(`SELECT coalesce(max(seq), 0) FROM events`).Row(&last); err != nil {
			return err
		}
		return execute(fmt.Sprintf(logSQL, last))(app)
	}, irreversible)
}

const logSQL = `
	-- Places in the log: 'search' is the last event that the indexer has read, and
	-- 'deleted' the highest that was deleted, which no later event may take again.
	CREATE TABLE cursors (name TEXT PRIMARY KEY, seq INTEGER NOT NULL) WITHOUT ROWID;
	INSERT INTO cursors VALUES ('search', %[1]d), ('deleted', 0);

	CREATE VIEW log_end AS
	SELECT max((SELECT coalesce(max(seq), 0) FROM events), (SELECT seq FROM cursors WHERE name = 'deleted')) AS seq;

	-- Each destination has its own cursor, which starts at the end of the log.
	ALTER TABLE outboxes ADD COLUMN routed INTEGER NOT NULL DEFAULT 0;
	UPDATE outboxes SET routed = %[1]d;
	DROP TRIGGER destinations_open_outbox;
	CREATE TRIGGER destinations_open_outbox AFTER INSERT ON destinations BEGIN
		INSERT INTO outboxes (destination, routed) SELECT new.id, seq FROM log_end;
	END;

	-- delivered now counts every forward that ever was, and expired those that were pruned after they had failed.
	ALTER TABLE outboxes ADD COLUMN expired INTEGER NOT NULL DEFAULT 0;
	DROP TRIGGER forwards_uncount;
	CREATE TRIGGER forwards_uncount AFTER DELETE ON forwards WHEN old.state IN ('pending', 'failed') BEGIN
		UPDATE outboxes SET pending = pending - (old.state = 'pending'), failed = failed - (old.state = 'failed') WHERE id = old.outbox;
	END;

	-- The stretch of the log that holds an hour's events, so that a period is found
	-- without a scan. In release 1, a seq could be a little later than its event.
	ALTER TABLE hourly_totals ADD COLUMN first_seq INTEGER;
	ALTER TABLE hourly_totals ADD COLUMN last_seq INTEGER;
	UPDATE hourly_totals SET first_seq = hour * 3600000000, last_seq = min((hour + 1) * 3600000000 + 2000000, %[1]d) WHERE events > 0;

	-- What deleting took from events and duplicates, for counters that must never fall.
	ALTER TABLE source_totals ADD COLUMN deleted_events INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE source_totals ADD COLUMN deleted_duplicates INTEGER NOT NULL DEFAULT 0;

	DROP TRIGGER events_uncount;
	CREATE TRIGGER events_uncount BEFORE DELETE ON events BEGIN
		UPDATE cursors SET seq = max(seq, old.seq) WHERE name = 'deleted';

		UPDATE source_totals SET
			events     = events - 1,
			duplicates = duplicates - old.duplicate_count,
			replays    = replays - old.replay_count,
			differing  = differing - old.differing_count,
			pending    = pending - (old.summary_state = 'pending'),
			done       = done    - (old.summary_state = 'done'),
			failed     = failed  - (old.summary_state = 'failed'),
			skipped    = skipped - (old.summary_state = 'skipped'),
			deleted_events     = deleted_events + 1,
			deleted_duplicates = deleted_duplicates + old.duplicate_count
		WHERE source = old.source;

		-- Release 1 counted an event in the hour of its seq.
		UPDATE hourly_totals SET events = events - 1
		WHERE hour = iif(old.seq <= %[1]d, old.seq / 3600000000, unixepoch(old.created_at) / 3600) AND source = old.source;

		-- The latest delivery stands for all those that were not kept.
		UPDATE hourly_totals SET duplicates = max(0, duplicates - kept.count)
		FROM (
			SELECT received_at / 3600000 AS hour, sum(number - slot + 1) AS count
			FROM deliveries WHERE seq = old.seq AND slot > 1 GROUP BY 1
		) AS kept
		WHERE hourly_totals.hour = kept.hour AND source = old.source;
	END;

	-- Release 1's events are converted newest first. below is where that goes on, and 0 at the end.
	CREATE TABLE conversion (below INTEGER NOT NULL, total INTEGER NOT NULL, done INTEGER NOT NULL);
	INSERT INTO conversion SELECT iif(%[1]d > 0, %[1]d + 1, 0), coalesce(sum(events), 0), 0 FROM source_totals;
`
