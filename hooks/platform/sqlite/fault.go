package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"time"

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FaultKind is what is wrong with the disk or the database file.
type FaultKind string

// The kinds. All but Damaged stop every write, and end with the first that works.
const (
	DiskFull    FaultKind = "disk full"
	DiskFailing FaultKind = "disk failing" // also a quota, which SQLite cannot tell apart
	ReadOnly    FaultKind = "read-only"
	CannotOpen  FaultKind = "cannot open"
	Locked      FaultKind = "locked"      // by another process
	WriterHeld  FaultKind = "writer held" // by a long transaction in this one
	FileGone    FaultKind = "file gone"   // deleted, moved or replaced while open
	Damaged     FaultKind = "damaged"
)

// Fault is a failure of the disk or the database file.
type Fault struct {
	Kind  FaultKind `json:"kind"`
	Since time.Time `json:"since"`
	Cause string    `json:"cause"` // the error's own words
}

// Fault returns why events cannot be stored, or nil when they can. A stored
// event or a successful probe clears it. Damage is reported apart, since it
// stops only the work that meets it.
func (db *Database) Fault() *Fault { return db.fault.Load() }

// ProbeWith commits a trial write, to learn whether a fault is over.
func (db *Database) ProbeWith(trial func(tx *sql.Tx) error) error {
	if err := db.CheckFiles(); err != nil {
		// Emptying the log saves its events if only the log was deleted, and keeps
		// the next start from applying it to a database that was put in this one's place.
		_ = db.TruncateWAL() // tried again at the next probe
		return err
	}
	if err := db.Transact(Synced, trial); err != nil {
		return fmt.Errorf("probe the disk: %w", err)
	}
	db.fault.Store(nil)
	return nil
}

// CheckFiles fails, and raises a fault, unless the files that SQLite has open
// are still the ones in the data folder. It costs two stat calls.
func (db *Database) CheckFiles() error { return db.noteFault(db.inPlace()) }

// CheckWrite sees how every write ended, and returns what its caller is told.
// SQLite commits to a deleted file without complaint, so success is checked too.
func (db *Database) CheckWrite(err error) error {
	if gone := db.CheckFiles(); gone != nil {
		return gone
	}
	return db.noteFault(err)
}

// NoteStored is told of each commit that stored a sender's request.
func (db *Database) NoteStored() {
	if fault := db.Fault(); fault != nil && db.inPlace() == nil {
		db.fault.CompareAndSwap(fault, nil)
	}
}

// noteFault records the fault that err shows, if any, and returns err.
func (db *Database) noteFault(err error) error {
	if !IsFault(err) {
		return db.NoteDamage(err)
	}
	fault := &Fault{Kind: faultKind(err), Since: db.clock.Now(), Cause: err.Error()}
	before := db.Fault()
	if before != nil {
		fault.Since = before.Since
	}
	db.fault.CompareAndSwap(before, fault)
	return err
}

// IsFault tells a failure that stops every write from one that depends on a statement's data.
func IsFault(err error) bool {
	kind := faultKind(err)
	return kind != "" && kind != Damaged
}

// IsDamage reports whether an error means that a database file is corrupt.
func IsDamage(err error) bool { return faultKind(err) == Damaged }

func faultKind(err error) FaultKind {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errFileGone):
		return FileGone
	case errors.Is(err, ErrWriterHeld):
		return WriterHeld
	case errors.Is(err, ErrDamaged):
		return Damaged
	}
	cause, ok := errors.AsType[*modernc.Error](err)
	if !ok {
		return ""
	}
	switch cause.Code() & 0xff {
	case sqlite3.SQLITE_FULL:
		return DiskFull
	case sqlite3.SQLITE_IOERR:
		return DiskFailing
	case sqlite3.SQLITE_READONLY:
		return ReadOnly
	case sqlite3.SQLITE_CANTOPEN:
		return CannotOpen
	case sqlite3.SQLITE_BUSY:
		return Locked
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return Damaged
	}
	return ""
}
