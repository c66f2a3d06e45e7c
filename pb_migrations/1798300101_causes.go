package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// Why an outage began, and which causes an alert has already announced.
func init() {
	m.Register(execute(`
		ALTER TABLE uptime ADD COLUMN fault TEXT NOT NULL DEFAULT '';
		ALTER TABLE alerts ADD COLUMN causes TEXT NOT NULL DEFAULT '';
	`), irreversible)
}
