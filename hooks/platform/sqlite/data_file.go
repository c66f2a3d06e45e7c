package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

var errFileGone = errors.New("was deleted, moved or replaced while in use")

// Watch begins to notice when the files are taken away, and damage that
// any query meets, PocketBase's included. Call it once, before concurrent use.
func (db *Database) Watch() error {
	// SQLite deletes the log when the last connection closes, which must not look like a loss.
	db.Writer.SetConnMaxIdleTime(0)
	db.Reader.SetConnMaxIdleTime(20 * time.Second) // each connection holds its own pages and statements
	if err := db.Writer.Ping(); err != nil {
		return err
	}
	db.watched = map[string]fs.FileInfo{}
	for _, path := range []string{db.path, db.path + "-wal"} {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		db.watched[path] = info
	}
	db.loadDamage()
	for _, pool := range []*sql.DB{db.Reader, db.Writer} {
		pool.Driver().(*watchedDriver).database.Store(db)
	}
	return nil
}

func (db *Database) inPlace() error {
	for path, was := range db.watched {
		// Any other error, such as a lack of memory, says nothing about the file.
		if is, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || (err == nil && !os.SameFile(was, is)) {
			return fmt.Errorf("%s %w", filepath.Base(path), errFileGone)
		}
	}
	return nil
}

// sync opens the file when it is first needed, and never closes it: closing any
// descriptor of the database would drop SQLite's locks on it.
func (db *Database) sync() (err error) {
	db.opening.Lock()
	defer db.opening.Unlock()
	if db.handle == nil {
		if err := db.inPlace(); err != nil {
			return err
		}
		if db.handle, err = os.OpenFile(db.path, os.O_WRONLY, 0); err != nil {
			return err
		}
	}
	return db.handle.Sync()
}

// Optimize refreshes the query planner's statistics where they are stale.
func (db *Database) Optimize() error {
	_, err := db.Writer.Exec(`PRAGMA optimize`)
	return err
}

// Size is how large the database is, in bytes.
type Size struct {
	File int64
	Used int64 // the rest was freed by pruning, and new events fill it first
}

// Size reads the database's header, so it costs the same at any size.
func (db *Database) Size(ctx context.Context) (size Size, err error) {
	err = db.Reader.QueryRowContext(ctx, `
		SELECT page_count * page_size, (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&size.File, &size.Used)
	return size, err
}
