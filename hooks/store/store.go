// Package store holds the row types and all of Onceover's SQL.
//
// Reads use PocketBase's pool. Writes share its one write connection, so every transaction here is short
// and makes no network call: senders wait behind it.
//
// Start with accept.go, which stores a request, and write.go and rows.go, whose helpers every other file uses.
//
// The queries fix their own plans, so that they stay fast whatever SQLite's statistics say: INDEXED BY
// names the index, CROSS JOIN fixes the order of the tables, and a plus sign before a column keeps any
// index from being used for it.
package store

import (
	"database/sql"
	"errors"
	"path/filepath"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/sqlite"
)

// ErrNotFound reports that the row asked for does not exist.
var ErrNotFound = errors.New("not found")

// Store reads and writes one data folder. It is safe for concurrent use.
type Store struct {
	// Database is the file itself: its health, its size and its checkpoints.
	*sqlite.Database
	// Clock dates what is stored, and so is the clock of all who use the store.
	Clock clock.Clock
	// Memory is what the reading of a large body waits for. Replace it only before the store is used.
	Memory *memory.Budget
	// SecretKeys, when set, gives a source's further secret keys, which its bodies then carry to their readers.
	SecretKeys func(sourceID, eventType string) []string
	// Replica is nil without one.
	Replica Replica

	reader *sql.DB
	purge  purge
	scrub  scrub

	splitHours *lru.Cache[string, splitHour]
}

// New returns the store of a bootstrapped and migrated app.
func New(app core.App) *Store {
	reader := app.ConcurrentDB().(*dbx.DB).DB()
	writer := app.NonconcurrentDB().(*dbx.DB).DB()
	return open(reader, writer, FileIn(app.DataDir()))
}

func open(reader, writer *sql.DB, path string) *Store {
	s := &Store{Memory: memory.New(25 << 20)}
	s.Database = sqlite.New(reader, writer, path, &s.Clock, s.trial)
	s.reader = s.Reader
	s.splitHours, _ = lru.New[string, splitHour](keptSplitHours) // the size is valid
	return s
}

// FileIn returns the path of a data folder's database.
func FileIn(dir string) string { return filepath.Join(dir, "data.db") }

// OpenBeside opens a data folder's database for a command, while a server may be
// running on it. Unlike PocketBase's bootstrap, it touches nothing else in the folder.
func OpenBeside(dir string) (s *Store, closeIt func() error, err error) {
	path := FileIn(dir)
	db, err := sqlite.Connect(path)
	if err != nil {
		return nil, nil, err
	}
	return open(db.DB(), db.DB(), path), db.Close, nil
}
