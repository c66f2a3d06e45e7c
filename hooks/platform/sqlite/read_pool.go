package sqlite

import (
	"context"
	"database/sql"
	"strings"
	"sync"
)

// maxPrepared bounds the statements that each connection keeps. The feed's filters combine into more.
const maxPrepared = 128

// Pool is the read connections. It keeps its queries prepared, since SQLite
// takes longer to parse most of them than to answer.
type Pool struct {
	*sql.DB

	mu       sync.Mutex
	prepared map[string]*sql.Stmt
}

func newPool(db *sql.DB) *Pool { return &Pool{DB: db, prepared: map[string]*sql.Stmt{}} }

// QueryContext runs a query.
func (p *Pool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	p.mu.Lock()
	statement, full := p.prepared[query], len(p.prepared) >= maxPrepared
	p.mu.Unlock()
	if statement != nil {
		return statement.QueryContext(ctx, args...)
	}
	if full {
		return p.DB.QueryContext(ctx, query, args...)
	}
	// SQLite parses a statement again each time that a bare parameter is bound as its limit.
	statement, err := p.PrepareContext(ctx, strings.ReplaceAll(query, "LIMIT ?", "LIMIT +?"))
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	if p.prepared[query] == nil {
		p.prepared[query] = statement
	} else {
		defer statement.Close() // which waits for its rows
	}
	p.mu.Unlock()
	return statement.QueryContext(ctx, args...)
}
