package store

import (
	"context"
	"sync"
)

// Erasing or deleting an event asks for a purge of the search index. A scrub follows each purge, and
// overwrites the copies that SQLite has left in the unused parts of the file.

// scrub is how far a scrub has come. A restart begins it anew.
type scrub struct {
	sync.Mutex
	purge int64 // the purge that it follows; 0 between scrubs
	page  int64 // the last that it has scrubbed
}

// ScrubOwed reports whether the file may still hold content of an erased or deleted event.
func (s *Store) ScrubOwed(ctx context.Context) (bool, error) {
	return one(ctx, s.reader, value[bool], `SELECT asked > scrubbed FROM search_purge`)
}

// ScrubStep takes one step of a scrub, and reports whether there was one to take.
func (s *Store) ScrubStep(ctx context.Context) (worked bool, err error) {
	p := &s.scrub
	p.Lock()
	defer p.Unlock()
	if p.purge == 0 {
		p.purge, err = one(ctx, s.reader, value[int64], `SELECT iif(done > scrubbed, done, 0) FROM search_purge`)
		if err != nil || p.purge == 0 {
			return false, err
		}
	}
	p.page, err = s.Scrub(p.page)
	if err != nil || p.page > 0 {
		return true, err
	}
	if err := s.FlushWAL(); err != nil {
		return true, err
	}
	_, err = s.exec(`UPDATE search_purge SET scrubbed = ?`, p.purge)
	p.purge = 0
	return true, err
}
