package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// since is when an expectation's time began to run, which is its event's arrival unless the clock was ahead then.
// unchecked marks an entry whose time ran out while its story was too long to read.
func init() {
	m.Register(execute(`
		ALTER TABLE attention ADD COLUMN since INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE attention ADD COLUMN unchecked INTEGER NOT NULL DEFAULT 0;
	`), irreversible)
}
