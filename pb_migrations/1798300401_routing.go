package migrations

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// A destination's filter, shape, pace and order; backfills; and the record of each try.
func init() {
	m.Register(func(app core.App) error {
		destinations, err := app.FindCollectionByNameOrId("destinations")
		if err != nil {
			return err
		}
		format := destinations.Fields.GetByName("format").(*core.SelectField)
		format.Values = append(format.Values, "original", "discord", "teams", "ntfy", "email")
		destinations.Fields.Add(
			&core.TextField{Name: "slug", System: true, Max: 64},
			&core.TextField{Name: "when", System: true, Max: 10000},
			&core.TextField{Name: "body", System: true, Max: 10000},
			&core.JSONField{Name: "headers", System: true, Hidden: true, MaxSize: 16 << 10},
			&core.NumberField{Name: "max_per_minute", System: true, OnlyInt: true, Min: new(0.0), Max: new(1e6)},
			&core.NumberField{Name: "concurrency", System: true, OnlyInt: true, Min: new(0.0), Max: new(64.0)},
			&core.BoolField{Name: "in_order", System: true},
			&core.DateField{Name: "start_at", System: true},
		)
		destinations.AddIndex("destinations_slug", true, "slug", "slug != ''")
		if err := app.Save(destinations); err != nil {
			return err
		}
		if err := nameDestinations(app); err != nil {
			return err
		}
		return execute(routingSQL)(app)
	}, irreversible)
}

func nameDestinations(app core.App) error {
	var rows []struct {
		ID   string `db:"id"`
		Name string `db:"name"`
		URL  string `db:"url"`
	}
	if err := app.DB().NewQuery(`SELECT id, name, url FROM destinations ORDER BY rowid`).All(&rows); err != nil {
		return err
	}
	words := func(text string) string {
		return strings.Join(regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(text), -1), "-")
	}
	taken := map[string]bool{}
	for _, row := range rows {
		host := ""
		if u, err := url.Parse(row.URL); err == nil {
			host = u.Hostname()
		}
		stem := fmt.Sprintf("%.50s", cmp.Or(words(row.Name), words(host), "destination"))
		slug := stem
		for n := 2; taken[slug]; n++ {
			slug = fmt.Sprint(stem, "-", n)
		}
		taken[slug] = true
		if _, err := app.DB().Update("destinations", dbx.Params{"slug": slug}, dbx.HashExp{"id": row.ID}).Execute(); err != nil {
			return err
		}
	}
	return nil
}

const routingSQL = `
	-- A forward's state may now also be 'skipped' or 'filtered', and its again negative.
	ALTER TABLE forwards ADD COLUMN undecided   INTEGER NOT NULL DEFAULT 0; -- the filter is run when it is sent
	ALTER TABLE forwards ADD COLUMN hastened    INTEGER NOT NULL DEFAULT 0; -- a recovery has cut its wait short once
	ALTER TABLE forwards ADD COLUMN batch_first INTEGER NOT NULL DEFAULT 0; -- the seqs between which forwards share its request
	ALTER TABLE forwards ADD COLUMN batch_last  INTEGER NOT NULL DEFAULT 0;

	-- A batch's tries are filed under its first forward.
	CREATE TABLE forward_tries (
		seq        INTEGER NOT NULL,
		outbox     INTEGER NOT NULL,
		again      INTEGER NOT NULL,
		number     INTEGER NOT NULL,
		started_at INTEGER NOT NULL,
		took       INTEGER NOT NULL,
		status     INTEGER NOT NULL,
		answer     TEXT NOT NULL,
		reply      TEXT NOT NULL,
		head       TEXT NOT NULL,    -- as sent, with secrets hidden
		body       BLOB,             -- what was sent that is not the event's own
		rest       TEXT NOT NULL,    -- what followed that: 'payload', 'original', 'cut' or nothing
		PRIMARY KEY (seq, outbox, again, number)
	) WITHOUT ROWID;
	CREATE TRIGGER forwards_delete_tries AFTER DELETE ON forwards WHEN old.tries > 0 OR old.batch_first > 0 BEGIN
		DELETE FROM forward_tries WHERE seq = old.seq AND outbox = old.outbox AND again = old.again;
	END;

	CREATE TABLE forward_totals (
		outbox    INTEGER NOT NULL,
		quarter   INTEGER NOT NULL, -- quarter hours since 1970, so that they add up to any zone's days
		delivered INTEGER NOT NULL,
		failures  INTEGER NOT NULL,
		PRIMARY KEY (outbox, quarter)
	) WITHOUT ROWID;

	-- A cursor over stored events. Its forwards carry its again.
	CREATE TABLE backfills (
		outbox     INTEGER NOT NULL,
		again      INTEGER NOT NULL,
		started_at INTEGER NOT NULL,
		filter     TEXT NOT NULL,              -- JSON
		cursor     INTEGER NOT NULL DEFAULT 0,
		up_to      INTEGER NOT NULL,           -- the end of the log when it was asked for
		total      INTEGER NOT NULL DEFAULT -1, -- until it has been counted
		seen       INTEGER NOT NULL DEFAULT 0, -- of total
		pending    INTEGER NOT NULL DEFAULT 0,
		delivered  INTEGER NOT NULL DEFAULT 0,
		failed     INTEGER NOT NULL DEFAULT 0,
		cancelled  INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (outbox, again)
	) WITHOUT ROWID;
	CREATE TRIGGER forwards_count_backfill AFTER UPDATE OF state ON forwards
	WHEN new.again != 0 AND new.state != old.state BEGIN
		UPDATE backfills SET
			pending   = pending   + (new.state = 'pending')   - (old.state = 'pending'),
			delivered = delivered + (new.state = 'delivered') - (old.state = 'delivered'),
			failed    = failed    + (new.state = 'failed')    - (old.state = 'failed')
		WHERE outbox = new.outbox AND again = new.again;
	END;
	CREATE TRIGGER forwards_uncount_backfill AFTER DELETE ON forwards WHEN old.again != 0 AND old.state = 'pending' BEGIN
		UPDATE backfills SET pending = pending - 1 WHERE outbox = old.outbox AND again = old.again;
	END;

	-- A trigger must name no view, such as log_end: PocketBase drops the views while it gives a field several values.
	DROP TRIGGER destinations_open_outbox;
	CREATE TRIGGER destinations_open_outbox AFTER INSERT ON destinations BEGIN
		INSERT INTO outboxes (destination, routed)
		VALUES (new.id, max((SELECT coalesce(max(seq), 0) FROM events), (SELECT seq FROM cursors WHERE name = 'deleted')));
		INSERT INTO backfills (outbox, again, started_at, filter, up_to)
		SELECT id, -1, CAST(unixepoch(new.created_at, 'subsec') * 1000 AS INTEGER), json_object('From', replace(new.start_at, ' ', 'T')), routed
		FROM outboxes WHERE destination = new.id AND new.start_at != '';
	END;
`
