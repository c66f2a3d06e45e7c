package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// Which purge the file was last scrubbed after. An inbox that has erased anything is scrubbed once after the upgrade.
func init() {
	m.Register(execute(`ALTER TABLE search_purge ADD COLUMN scrubbed INTEGER NOT NULL DEFAULT 0`), irreversible)
}
