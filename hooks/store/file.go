package store

import (
	"context"
	"os"
	"sync/atomic"
)

// dataFile is the database as a file on a disk, and what is wrong with it.
type dataFile struct {
	open  func() (*os.File, error) // only to sync it
	fault atomic.Pointer[Fault]
}

func newDataFile(path string) *dataFile { return &dataFile{open: keepOpen(path)} }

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
