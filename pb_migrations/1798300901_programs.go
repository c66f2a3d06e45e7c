package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// What programs need: tokens, and a way to tell whether a cursor belongs to this log.
func init() {
	m.Register(execute(`
		-- Only a token's hash is stored, so a copy of the database lets nobody in.
		CREATE TABLE tokens (
			id         TEXT PRIMARY KEY,
			hash       TEXT NOT NULL UNIQUE,
			name       TEXT NOT NULL,
			admin      INTEGER NOT NULL,
			bodies     INTEGER NOT NULL,
			sources    TEXT NOT NULL, -- ids as JSON, or null for all. A relation would turn a deleted source into all
			created_by TEXT NOT NULL,
			created_at INTEGER NOT NULL,
			expires_at INTEGER NOT NULL,
			used_at    INTEGER NOT NULL,
			revoked_at INTEGER NOT NULL
		) WITHOUT ROWID;

		-- Each start begins an epoch: the events after a place in the log, up to the next epoch.
		CREATE TABLE epochs (
			after    INTEGER PRIMARY KEY,
			id       INTEGER NOT NULL, -- when it began, in Unix microseconds
			restored INTEGER NOT NULL  -- later events were lost just before it
		);
		CREATE INDEX epochs_id ON epochs (id);
		INSERT INTO epochs VALUES (0, CAST(unixepoch('subsec') * 1000000 AS INTEGER), FALSE);
	`), irreversible)
}
