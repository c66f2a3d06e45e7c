package sqlite

import (
	"cmp"
	"database/sql"
	"errors"
	"time"

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FaultKind is what is wrong with the disk or the database file.
type FaultKind string

// The kinds only choose the words for a fault. Whether there is one is decided by a [Trial].
const (
	DiskFull    FaultKind = "disk full"
	DiskFailing FaultKind = "disk failing" // also a quota, which SQLite cannot tell apart
	ReadOnly    FaultKind = "read-only"
	CannotOpen  FaultKind = "cannot open"
	Locked      FaultKind = "locked"      // by another process
	WriterHeld  FaultKind = "writer held" // by a long transaction in this one
	FileGone    FaultKind = "file gone"   // deleted, moved or replaced while open
	Damaged     FaultKind = "damaged"
	OutOfMemory FaultKind = "out of memory"
	WritesFail  FaultKind = "writes fail" // for any other reason
)

// Fault is a failure of the disk or the database file.
type Fault struct {
	Kind  FaultKind `json:"kind"`
	Since time.Time `json:"since"`
	Cause string    `json:"cause"` // the error's own words
}

// Trial returns a write that is typical of those that matter, and that leaves nothing behind.
type Trial func(tx *sql.Tx) error

// Fault returns why writes fail, or nil when they work. Damage is also reported apart,
// since it may stop only the work that meets it.
func (db *Database) Fault() *Fault { return db.fault.Load() }

// Probe commits the trial write, and raises or clears the fault by how that went.
func (db *Database) Probe() error {
	if err := db.CheckFiles(); err != nil {
		// Emptying the log saves its commits if only the log was deleted, and keeps
		// the next start from applying it to a database that was put in this one's place.
		_ = db.TruncateWAL() // tried again at the next probe
		return err
	}
	err := db.transact(Urgent, db.trial)
	if err := cmp.Or(db.CheckFiles(), db.raise(err)); err != nil {
		return err
	}
	db.fault.Store(nil)
	return nil
}

// CheckFiles fails, and raises a fault, unless the files that SQLite has open
// are still the ones in the data folder. It costs two stat calls.
func (db *Database) CheckFiles() error { return db.raise(db.inPlace()) }

// CheckWrite sees how a write ended, and returns what its caller is told. An error cannot say whether the
// write or the database is to blame, so a probe decides. SQLite commits to a deleted file without
// complaint, so success is checked too.
func (db *Database) CheckWrite(err error) error {
	if gone := db.CheckFiles(); gone != nil {
		return gone
	}
	if err == nil || IsFault(err) {
		return err
	}
	if errors.Is(err, ErrWriterHeld) {
		return db.raise(err) // a probe would only wait as long again
	}
	err = db.NoteDamage(err)
	if db.Fault() != nil || db.Probe() != nil {
		return faultError{err}
	}
	return err
}

// NoteStored ends a fault, since a write like the trial's has worked.
func (db *Database) NoteStored() {
	if fault := db.Fault(); fault != nil && db.inPlace() == nil {
		db.fault.CompareAndSwap(fault, nil)
	}
}

// raise makes err, if it is not nil, the cause of the fault.
func (db *Database) raise(err error) error {
	if err == nil {
		return nil
	}
	fault := &Fault{Kind: faultKind(err), Since: db.clock.Now(), Cause: err.Error()}
	before := db.Fault()
	if before != nil {
		fault.Since = before.Since
	}
	db.fault.CompareAndSwap(before, fault)
	return faultError{db.NoteDamage(err)}
}

type faultError struct{ error }

func (e faultError) Unwrap() error { return e.error }

// IsFault tells a failure that stops every write from one that depends on what was to be written.
func IsFault(err error) bool {
	_, is := errors.AsType[faultError](err)
	return is
}

// IsDamage reports whether an error means that a database file is corrupt.
func IsDamage(err error) bool { return err != nil && faultKind(err) == Damaged }

func fromEngine(err error) bool {
	_, is := errors.AsType[*modernc.Error](err)
	return is
}

func faultKind(err error) FaultKind {
	switch {
	case errors.Is(err, errFileGone):
		return FileGone
	case errors.Is(err, ErrWriterHeld):
		return WriterHeld
	case errors.Is(err, ErrDamaged):
		return Damaged
	}
	cause, ok := errors.AsType[*modernc.Error](err)
	if !ok {
		return WritesFail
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
	case sqlite3.SQLITE_NOMEM:
		return OutOfMemory
	case sqlite3.SQLITE_BUSY:
		return Locked
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return Damaged
	}
	return WritesFail
}
