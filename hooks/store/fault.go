package store

import (
	"database/sql"
	"errors"
	"fmt"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Fault is a failure of the disk or the database file, which stops every write.
type Fault struct {
	Since time.Time
	Cause string
}

// Fault returns why events cannot be stored, or nil when they can. A stored
// event or a successful Probe clears it.
func (s *Store) Fault() *Fault { return s.file.fault.Load() }

// Probe writes as much as a few events take, to learn whether a fault is over.
// A smaller write proves nothing: it can fit in space that the files already hold.
func (s *Store) Probe() error {
	err := s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO write_probe (filler) VALUES (zeroblob(256 * 1024)); DELETE FROM write_probe`)
		return err
	})
	if err != nil {
		return fmt.Errorf("probe the disk: %w", err)
	}
	s.file.fault.Store(nil)
	return nil
}

// checkWrite sees how every write ended, and returns what its caller is told.
func (s *Store) checkWrite(err error) error {
	if isFault(err) {
		s.file.fault.CompareAndSwap(nil, &Fault{Since: s.Clock.Now(), Cause: err.Error()})
	}
	return err
}

// noteStored is told of each commit that stored a sender's request.
func (s *Store) noteStored() { s.file.fault.Store(nil) }

// isFault tells a failure of storage from one that a statement's data caused.
func isFault(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return errors.Is(err, errWriterHeld)
	}
	switch cause.Code() & 0xff {
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY,
		sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return true
	}
	return false
}
