package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// A rewording counts its restarts. Its cursor held the time for that purpose; such a cursor lies past the end of
// the log, and still means "from the newest event".
func init() {
	m.Register(execute(`ALTER TABLE rewordings ADD COLUMN restarts INTEGER NOT NULL DEFAULT 0`), irreversible)
}
