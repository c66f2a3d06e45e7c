package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// Where and when the daily digest goes, and how the last one fared. The table has one row.
func init() {
	m.Register(execute(`
		CREATE TABLE digest (
			destination TEXT NOT NULL DEFAULT '',      -- a chat or e-mail destination's id
			mailto      TEXT NOT NULL DEFAULT '',      -- or addresses of its own; with neither it is off
			minute      INTEGER NOT NULL DEFAULT 480,  -- of the day
			zone        TEXT NOT NULL DEFAULT '',
			set_at      INTEGER NOT NULL DEFAULT 0,
			sent_day    TEXT NOT NULL DEFAULT '',      -- the day that the last one was about
			sent_at     INTEGER NOT NULL DEFAULT 0,
			failure     TEXT NOT NULL DEFAULT ''
		);
		INSERT INTO digest DEFAULT VALUES;
	`), irreversible)
}
