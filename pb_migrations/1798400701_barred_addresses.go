package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// An allowed domain does not admit an address whose account was removed, or whose invitation was withdrawn.
func init() {
	m.Register(execute(`CREATE TABLE barred_addresses (email TEXT PRIMARY KEY) WITHOUT ROWID`), irreversible)
}
