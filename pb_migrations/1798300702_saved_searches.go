package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// Each account's saved searches. One holds only the feed's parameters, so what it finds is decided when it is used.
func init() {
	m.Register(execute(`
		CREATE TABLE saved_searches (
			account TEXT NOT NULL, -- an admin's or a viewer's record id
			name    TEXT NOT NULL COLLATE NOCASE,
			id      TEXT NOT NULL,
			query   TEXT NOT NULL,
			PRIMARY KEY (account, name)
		) WITHOUT ROWID;

		CREATE TRIGGER users_delete_searches AFTER DELETE ON users BEGIN
			DELETE FROM saved_searches WHERE account = old.id;
		END;

		CREATE TRIGGER superusers_delete_searches AFTER DELETE ON _superusers BEGIN
			DELETE FROM saved_searches WHERE account = old.id;
		END;
	`), irreversible)
}
