package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// How many of an hour's duplicates came from its 15th, 30th and 45th minute on,
// for the time zones whose days start then. Events have an index by time instead.
func init() {
	m.Register(execute(`
		ALTER TABLE hourly_totals ADD COLUMN duplicates_15 INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE hourly_totals ADD COLUMN duplicates_30 INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE hourly_totals ADD COLUMN duplicates_45 INTEGER NOT NULL DEFAULT 0;
	`), irreversible)
}
