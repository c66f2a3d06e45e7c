package store

import (
	"database/sql"

	"onceover/hooks/platform/sqlite"
)

// write runs fn in one transaction, which is on disk when write returns nil.
func (s *Store) write(fn func(tx *sql.Tx) error) error { return s.Transact(sqlite.Synced, fn) }

// writeUnsynced is write without the sync, for work that a cursor or the next pass would simply do again.
func (s *Store) writeUnsynced(fn func(tx *sql.Tx) error) error {
	return s.Transact(sqlite.Unsynced, fn)
}

// exec runs one statement as its own transaction and returns the rows changed.
func (s *Store) exec(query string, args ...any) (changed int64, err error) {
	err = s.write(func(tx *sql.Tx) error {
		changed, err = affected(tx.Exec(query, args...))
		return err
	})
	return changed, err
}

// execFound is exec for a statement about one row. It returns ErrNotFound if no row changed.
func (s *Store) execFound(query string, args ...any) error {
	changed, err := s.exec(query, args...)
	if err == nil && changed == 0 {
		return ErrNotFound
	}
	return err
}
