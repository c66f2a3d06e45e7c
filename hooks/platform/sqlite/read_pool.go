package sqlite

import (
	"context"
	"database/sql"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

// maxPrepared bounds the statements that each connection keeps. The feed's filters combine into more.
const maxPrepared = 128

// Pool is the read connections. It keeps its latest queries prepared, since SQLite
// takes longer to parse most of them than to answer.
type Pool struct {
	*sql.DB
	prepared *lru.Cache[string, *statement]
}

func newPool(db *sql.DB) *Pool {
	evict := func(_ string, s *statement) { s.release() }
	prepared, _ := lru.NewWithEvict(maxPrepared, evict) // the size is valid
	return &Pool{DB: db, prepared: prepared}
}

// QueryContext runs a query.
func (p *Pool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	s, err := p.acquire(ctx, query)
	if err != nil {
		return nil, err
	}
	defer s.release() // open rows outlast their statement's Close
	return s.QueryContext(ctx, args...)
}

// acquire returns a query's statement, which stays open until it is released.
func (p *Pool) acquire(ctx context.Context, query string) (*statement, error) {
	if s, found := p.prepared.Get(query); found && s.hold() {
		return s, nil
	}
	// SQLite parses a statement again each time that a bare parameter is bound as its limit.
	prepared, err := p.PrepareContext(ctx, strings.ReplaceAll(query, "LIMIT ?", "LIMIT +?"))
	if err != nil {
		return nil, err
	}
	s := &statement{Stmt: prepared}
	s.holders.Store(2) // the caller and the cache
	if raced, _ := p.prepared.ContainsOrAdd(query, s); raced {
		s.release()
	}
	return s, nil
}

// statement is closed by the last to release it, so an eviction neither fails a query nor waits for one.
type statement struct {
	*sql.Stmt
	holders atomic.Int32
}

// hold fails if the statement has been closed.
func (s *statement) hold() bool {
	for n := s.holders.Load(); n > 0; n = s.holders.Load() {
		if s.holders.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (s *statement) release() {
	if s.holders.Add(-1) == 0 {
		s.Close()
	}
}
