package store

import (
	"context"
	"database/sql"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/sqlite"
)

// Setting is one value that the settings page saved, under the name of the variable that overrides it.
// It may be a secret.
type Setting struct{ Name, Value string }

// Settings returns all that the settings page saved.
func (s *Store) Settings(ctx context.Context) ([]Setting, error) { return settings(ctx, s.reader) }

// SettingsOfFile is [Store.Settings] for a database that it does not change.
// One from before the settings page has none.
func SettingsOfFile(ctx context.Context, path string) ([]Setting, error) {
	db, err := sqlite.OpenToRead(path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	has, err := one(ctx, db, value[bool], `SELECT count(*) > 0 FROM pragma_table_info('settings')`)
	if err != nil || !has {
		return nil, err
	}
	return settings(ctx, db)
}

func settings(ctx context.Context, db querier) ([]Setting, error) {
	return all(ctx, db, func(v *Setting) []any { return []any{&v.Name, &v.Value} },
		`SELECT name, value FROM settings WHERE name > ''`)
}

// SaveSettings saves them together. An empty value is removed.
func (s *Store) SaveSettings(list []Setting) error {
	return s.write(func(tx *sql.Tx) error { return saveSettings(tx, list) })
}

// SaveSettingsIn is [Store.SaveSettings] within a transaction of PocketBase's.
func SaveSettingsIn(txApp core.App, list []Setting) error {
	return saveSettings(executorOf(txApp), list)
}

func saveSettings(tx execer, list []Setting) error {
	for _, v := range list {
		_, err := tx.Exec(`
			REPLACE INTO settings VALUES (?1, ?2);
			DELETE FROM settings WHERE name = ?1 AND value = ''`, v.Name, v.Value)
		if err != nil {
			return err
		}
	}
	return nil
}
