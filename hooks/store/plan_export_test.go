package store

import "database/sql"

// OnDB returns a store that reads and writes through db, which is the file at path.
func OnDB(db *sql.DB, path string) *Store { return open(db, db, path) }
