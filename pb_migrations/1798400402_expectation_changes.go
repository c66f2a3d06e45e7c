package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// Saving an expectation now asks for its entries to be checked again.
func init() {
	m.Register(execute(`DROP TRIGGER expectations_change_attention`), irreversible)
}
