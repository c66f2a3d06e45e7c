package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

var errFileGone = errors.New("was deleted, moved or replaced while in use")

// dataFile is the database as a file on a disk, and what is wrong with it.
type dataFile struct {
	path    string
	watched map[string]fs.FileInfo // the database and its log as Watch found them, by path

	fault, damage atomic.Pointer[Fault]

	opening sync.Mutex
	handle  *os.File // only to sync it
}

func newDataFile(path string) *dataFile { return &dataFile{path: path} }

// Watch makes the store notice when its files are taken away, and damage that
// any query meets, PocketBase's included. Call it once, before concurrent use.
func (s *Store) Watch() error {
	// SQLite deletes the log when the last connection closes, which must not look like a loss.
	s.writer.SetConnMaxIdleTime(0)
	if err := s.writer.Ping(); err != nil {
		return err
	}
	s.file.watched = map[string]fs.FileInfo{}
	for _, path := range []string{s.file.path, s.file.path + "-wal"} {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		s.file.watched[path] = info
	}
	s.loadDamage()
	for _, pool := range []*sql.DB{s.reader.DB, s.writer} {
		pool.Driver().(*watchedDriver).store.Store(s)
	}
	return nil
}

func (f *dataFile) inPlace() error {
	for path, was := range f.watched {
		// Any other error, such as a lack of memory, says nothing about the file.
		if is, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || (err == nil && !os.SameFile(was, is)) {
			return fmt.Errorf("%s %w", filepath.Base(path), errFileGone)
		}
	}
	return nil
}

// sync opens the file when it is first needed, and never closes it: closing any
// descriptor of the database would drop SQLite's locks on it.
func (f *dataFile) sync() (err error) {
	f.opening.Lock()
	defer f.opening.Unlock()
	if f.handle == nil {
		if err := f.inPlace(); err != nil {
			return err
		}
		if f.handle, err = os.OpenFile(f.path, os.O_WRONLY, 0); err != nil {
			return err
		}
	}
	return f.handle.Sync()
}

// Optimize refreshes the query planner's statistics where they are stale.
func (s *Store) Optimize() error {
	_, err := s.writer.Exec(`PRAGMA optimize`)
	return err
}

// Size is how large the database is, in bytes.
type Size struct {
	File int64
	Used int64 // the rest was freed by pruning, and new events fill it first
}

// Size reads the database's header, so it costs the same at any size.
func (s *Store) Size(ctx context.Context) (Size, error) {
	return one(ctx, s.reader, func(z *Size) []any { return []any{&z.File, &z.Used} }, `
		SELECT page_count * page_size, (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`)
}
