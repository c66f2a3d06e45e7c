package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"
)

// WriterTimeout bounds the wait for the write connection, as busy_timeout does
// for the file's lock. Behind a long transaction, senders get 503 and do not hang.
const WriterTimeout = 10 * time.Second

// ErrWriterHeld reports that WriterTimeout has passed.
var ErrWriterHeld = errors.New("another write has held the database for more than 10 seconds")

// WriteMode says how a transaction waits for the one write connection, and whether its commit is synced.
type WriteMode int

const (
	// Urgent is synced, and waits behind one other transaction at most: the other modes first queue for a turn.
	Urgent WriteMode = iota
	// Synced is on disk once it is committed.
	Synced
	// Unsynced is for what can be derived again, and saves a sync that senders would wait behind. A power cut
	// may undo such a transaction, but only as a whole, and never once a later one has been synced.
	Unsynced
)

// Transact runs fn in one transaction. It takes no context: once begun, a write does not depend on
// who waits for it. If it fails, [IsFault] tells whether every other write would too.
func (db *Database) Transact(mode WriteMode, fn func(tx *sql.Tx) error) error {
	err := db.transact(mode, fn)
	// Other work also ends a transaction with errors of its own, which say nothing about the database.
	if mode == Urgent || fromEngine(err) {
		return db.CheckWrite(err)
	}
	return cmp.Or(db.CheckFiles(), db.NoteDamage(err))
}

func (db *Database) transact(mode WriteMode, fn func(tx *sql.Tx) error) error {
	conn, release, err := db.takeWriter(mode)
	if err != nil {
		return err
	}
	defer release()
	if mode == Unsynced {
		defer syncAgain(conn)
		if _, err := conn.ExecContext(context.Background(), `PRAGMA synchronous = NORMAL`); err != nil {
			return err
		}
	}
	tx, err := conn.BeginTx(context.Background(), nil)
	if err != nil {
		return db.raise(fmt.Errorf("begin: %w", err))
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	if err := fn(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	return nil
}

// takeWriter waits for the write connection. Failing to get it is a fault, whatever was to be written.
func (db *Database) takeWriter(mode WriteMode) (conn *sql.Conn, release func(), err error) {
	waiting, cancel := context.WithTimeout(context.Background(), WriterTimeout)
	defer cancel()
	endTurn := func() {}
	if mode != Urgent {
		select {
		case db.turn <- struct{}{}:
			endTurn = func() { <-db.turn }
		case <-waiting.Done():
			return nil, nil, db.raise(ErrWriterHeld)
		}
	}
	conn, err = db.Writer.Conn(waiting)
	if errors.Is(err, context.DeadlineExceeded) {
		err = ErrWriterHeld
	}
	if err != nil {
		endTurn()
		return nil, nil, db.raise(err)
	}
	return conn, func() {
		conn.Close()
		endTurn()
	}, nil
}

// syncAgain restores full syncing before a connection returns to the pool, and discards the connection if it cannot.
func syncAgain(conn *sql.Conn) {
	if _, err := conn.ExecContext(context.Background(), `PRAGMA synchronous = FULL`); err != nil {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // which closes it
	}
}
