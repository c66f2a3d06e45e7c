package store

import (
	"context"

	"onceover/hooks/platform/sqlite"
)

// AppliedMigrations lists the migrations that a database file has had. A file
// that PocketBase never opened has none.
func AppliedMigrations(ctx context.Context, path string) ([]string, error) {
	db, err := sqlite.OpenToRead(path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	has, err := one(ctx, db, value[bool], `SELECT count(*) FROM pragma_table_info('_migrations') WHERE name = 'file'`)
	if err != nil || !has {
		return nil, err
	}
	return all(ctx, db, value[string], `SELECT file FROM _migrations ORDER BY file`)
}
