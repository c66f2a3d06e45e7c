package sqlite

import (
	"context"
	"database/sql/driver"
	"strings"
)

const (
	// maxPrepared bounds the statements that each connection keeps. The feed's filters combine into more.
	maxPrepared = 256
	longestKept = 8 << 10
)

// prepared keeps one connection's statements, since SQLite takes longer to parse most of them than to run them.
// A statement is out of the map while it is in use, so a query may run inside the rows of the same query.
type prepared map[string]sqliteStmt

// isReusable leaves out pragmas, which act when they are parsed, and what runs once, such as a migration.
func isReusable(query string, args []driver.NamedValue) bool {
	return len(query) <= longestKept && (len(args) > 0 || strings.HasPrefix(strings.TrimSpace(query), "SELECT"))
}

func (p prepared) take(ctx context.Context, conn sqliteConn, query string) (sqliteStmt, error) {
	if stmt, kept := p[query]; kept {
		delete(p, query)
		return stmt, nil
	}
	// SQLite parses a statement again each time that a bare parameter is bound as its limit.
	stmt, err := conn.PrepareContext(ctx, strings.ReplaceAll(query, "LIMIT ?", "LIMIT +?"))
	if err != nil {
		return nil, err
	}
	return stmt.(sqliteStmt), nil
}

func (p prepared) giveBack(query string, stmt sqliteStmt) {
	if _, kept := p[query]; kept {
		stmt.Close()
		return
	}
	if len(p) == maxPrepared {
		p.closeAll() // those in daily use are soon back
	}
	p[query] = stmt
}

func (p prepared) closeAll() {
	for _, stmt := range p {
		stmt.Close()
	}
	clear(p)
}
