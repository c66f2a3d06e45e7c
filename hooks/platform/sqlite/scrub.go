package sqlite

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"
)

// secure_delete overwrites a row where it lies when it is deleted. But when SQLite balances a b-tree, it packs
// a page's rows anew and leaves their old bytes in the page's unallocated space. Such a copy outlives the
// row. Scrubbing overwrites that space in every page.

// scrubPages are one transaction, of 2 MiB at most, since other writes wait behind it.
const scrubPages = 512

// Scrub scrubs the next pages after a page number. It returns the last one that it reached, or 0 at the file's end.
func (db *Database) Scrub(after int64) (reached int64, err error) {
	err = db.unguarded(func(conn *sql.DB) error {
		reached, err = scrub(conn, after)
		return err
	})
	if err != nil {
		return after, db.NoteDamage(err)
	}
	_, err = db.CheckpointAhead()
	return reached, err
}

// FlushWAL moves the write-ahead log into the database and empties it, so that neither holds old pages.
// It gives way to a long read, and then leaves that to later checkpoints.
func (db *Database) FlushWAL() error {
	if db.Checkpoint != nil {
		return db.Checkpoint()
	}
	if _, err := db.checkpointFromReader(); err != nil {
		return err
	}
	return db.unguarded(func(conn *sql.DB) error {
		_, err := conn.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
		return err
	})
}

// unguarded runs fn in the writer's place, on a connection that may write raw pages and that hardly waits for locks.
func (db *Database) unguarded(fn func(conn *sql.DB) error) error {
	if err := db.CheckFiles(); err != nil {
		return err
	}
	conn, err := sql.Open("sqlite", fileURL(db.path)+"?mode=rw&_txlock=immediate&_pragma=busy_timeout(100)"+
		"&_pragma=synchronous(NORMAL)&_pragma=checkpoint_fullfsync(ON)&_pragma=wal_autocheckpoint(0)")
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.Ping(); err != nil { // it reads the schema, which senders need not wait for
		return err
	}
	_, release, err := db.takeWriter(Unsynced)
	if err != nil {
		return err
	}
	defer release()
	return fn(conn)
}

type page struct {
	number int64
	data   []byte
}

// A page's first byte tells a b-tree page from any other only without auto-vacuum's pointer maps, and while
// no page number, with which an overflow page begins, has a high byte of 2 (from 128 GiB on).
const nextPagesSQL = `
	WITH RECURSIVE wanted (n) AS (
		SELECT ?1 + 1 FROM pragma_auto_vacuum, pragma_page_count WHERE auto_vacuum = 0 AND page_count < 1 << 25
		UNION ALL SELECT n + 1 FROM wanted WHERE n < ?1 + ?2)
	SELECT pgno, data FROM wanted CROSS JOIN sqlite_dbpage ON pgno = n`

func scrub(conn *sql.DB, after int64) (reached int64, err error) {
	tx, err := conn.Begin()
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	columns := func(p *page) []any { return []any{&p.number, &p.data} }
	pages, readErr := All(context.Background(), tx, columns, nextPagesSQL, after, scrubPages)
	update, err := tx.Prepare(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`)
	if err := errors.Join(readErr, err); err != nil {
		return 0, err
	}
	for _, p := range pages {
		unused := p.unallocated()
		if !slices.ContainsFunc(unused, func(b byte) bool { return b != 0 }) {
			continue
		}
		clear(unused)
		if _, err := update.Exec(p.data, p.number); err != nil {
			return 0, err
		}
	}
	if len(pages) == scrubPages {
		reached = after + scrubPages
	}
	return reached, tx.Commit()
}

// unallocated is the space between a b-tree page's cell pointers and its cells. See sqlite.org/fileformat.html.
func (p page) unallocated() []byte {
	var header int
	switch p.data[0] {
	case 2, 5: // interior
		header = 12
	case 10, 13: // leaf
		header = 8
	default:
		return nil
	}
	from := header + 2*int(binary.BigEndian.Uint16(p.data[3:]))
	to := int(binary.BigEndian.Uint16(p.data[5:]))
	if from > to || to > len(p.data) {
		return nil // a free page, or damage
	}
	return p.data[from:to]
}
