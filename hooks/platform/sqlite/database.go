// Package sqlite runs one SQLite file: its connections and transactions, its write-ahead log, and what can go
// wrong with it. It knows none of the tables.
package sqlite

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"onceover/hooks/platform/clock"
)

// Database is an open SQLite file. It is safe for concurrent use.
type Database struct {
	Reader *sql.DB
	// Writer has one connection. Write through [Database.Transact], which waits fairly and notices faults.
	Writer *sql.DB
	// Checkpoint is set for a file from [ConnectReplicated], and has its replicator make one.
	Checkpoint func() error

	clock *clock.Clock
	trial Trial
	turn  chan struct{} // held by the one transaction that is not Urgent

	path    string
	watched map[string]fs.FileInfo // the database and its log as Watch found them, by path

	fault, damage atomic.Pointer[Fault]

	opening sync.Mutex
	handle  *os.File // only to sync it
}

// New returns the database at path, to which reader and writer are connected. They stay the caller's to close.
func New(reader, writer *sql.DB, path string, clock *clock.Clock, trial Trial) *Database {
	return &Database{Reader: reader, Writer: writer, clock: clock, trial: trial,
		turn: make(chan struct{}, 1), path: path}
}

// Dir is the folder that holds the file.
func (db *Database) Dir() string { return filepath.Dir(db.path) }
