package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// The events whose stories have lost another event to an erasure, so that those can say that they are partial.
func init() {
	m.Register(execute(`
		CREATE TABLE beside_erased (seq INTEGER PRIMARY KEY);
		CREATE TRIGGER events_delete_beside_erased AFTER DELETE ON events BEGIN
			DELETE FROM beside_erased WHERE seq = old.seq;
		END;
	`), irreversible)
}
