package store

import (
	"database/sql"

	"github.com/pocketbase/dbx"

	"onceover/hooks/platform/sqlite"
)

// The names in this file only forward to package sqlite, for callers that have not moved to it yet.

// Fault is [sqlite.Fault].
type Fault = sqlite.Fault

const (
	forSenders    = sqlite.Urgent
	writerTimeout = sqlite.WriterTimeout
)

var (
	errDamaged    = sqlite.ErrDamaged
	errWriterHeld = sqlite.ErrWriterHeld
)

// Connect is [sqlite.Connect].
func Connect(path string) (*dbx.DB, error) { return sqlite.Connect(path) }

// IsDamage is [sqlite.IsDamage].
func IsDamage(err error) bool { return sqlite.IsDamage(err) }

func isFault(err error) bool { return sqlite.IsFault(err) }

func (s *Store) transact(mode sqlite.WriteMode, fn func(tx *sql.Tx) error) error {
	return s.Transact(mode, fn)
}

func (s *Store) checkWrite(err error) error { return s.CheckWrite(err) }

func (s *Store) noteStored() { s.NoteStored() }
