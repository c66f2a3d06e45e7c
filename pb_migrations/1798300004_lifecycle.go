package migrations

import (
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// The summary queue moves beside events, and the triggers that moved work along
// give way to hooks/store/lifecycle.go. Those for totals and cascades stay.
func init() {
	m.Register(func(app core.App) error {
		if err := execute(lifecycleSQL)(app); err != nil {
			return err
		}
		return retireQueueFields(app)
	}, irreversible)
}

const lifecycleSQL = `
	-- A pending event has a row only once it has been asked for or tried.
	CREATE TABLE summary_queue (
		seq      INTEGER PRIMARY KEY,
		asked_at INTEGER NOT NULL DEFAULT 0,  -- when an admin asked for this one event
		run      TEXT NOT NULL DEFAULT '',    -- the run that queued it
		due      INTEGER NOT NULL DEFAULT 0,
		attempts INTEGER NOT NULL DEFAULT 0,
		lease    TEXT NOT NULL DEFAULT ''
	);
	-- Release 1's summary_asked was a time, or 1 or 2 for a run over skipped or failed events.
	INSERT INTO summary_queue (seq, asked_at, run, attempts)
	SELECT seq, iif(summary_asked > 2, summary_asked, 0), CASE summary_asked WHEN 1 THEN 'skipped' WHEN 2 THEN 'failed' ELSE '' END, summary_attempts
	FROM events INDEXED BY events_summary_asked WHERE summary_asked > 0 AND summary_state = 'pending';

	-- "Summarise all again", of the events in one state. They are queued a few at a time, newest first.
	CREATE TABLE summary_runs (
		state    TEXT PRIMARY KEY,
		asked_at INTEGER NOT NULL,
		up_to    INTEGER NOT NULL, -- the end of the log when it was asked for
		total    INTEGER NOT NULL,
		below    INTEGER NOT NULL, -- the seq at which queueing goes on; 0 when it is over
		queued   INTEGER NOT NULL
	) WITHOUT ROWID;
	INSERT INTO summary_runs SELECT state, asked_at, min(asked_at * 1000, (SELECT seq FROM log_end)), total, below, queued FROM summary_requests;

	DROP TRIGGER events_leave_request;
	DROP TRIGGER events_remove_summary;
	DROP TRIGGER events_release_forwards;
	DROP TRIGGER events_erase_forwards;
	DROP TRIGGER events_delete_summary;
	DROP TABLE summary_requests;
	DROP INDEX events_summary_asked;
	DROP INDEX events_summary_leased;

	CREATE TRIGGER events_delete_summary AFTER DELETE ON events BEGIN
		DELETE FROM summary_tries WHERE seq = old.seq;
		DELETE FROM summary_queue WHERE seq = old.seq;
		UPDATE summary_bodiless SET events = events - 1
		WHERE old.removed != '' AND source = old.source AND state = old.summary_state;
	END;
`

// retireQueueFields takes the queue's fields out of the collection, and leaves
// their columns unused in the table. Saving the collection would drop them,
// which rewrites every row and rebuilds every index.
func retireQueueFields(app core.App) error {
	events, err := app.FindCollectionByNameOrId("events")
	if err != nil {
		return err
	}
	for _, field := range []string{"summary_due", "summary_attempts", "summary_asked", "summary_lease"} {
		events.Fields.RemoveByName(field)
	}
	events.RemoveIndex("events_summary_asked")
	events.RemoveIndex("events_summary_leased")
	if _, err := app.DB().Update("_collections", dbx.Params{"fields": events.Fields, "indexes": events.Indexes}, dbx.HashExp{"id": events.Id}).Execute(); err != nil {
		return err
	}
	return app.ReloadCachedCollections()
}
