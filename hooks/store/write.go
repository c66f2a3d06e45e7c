package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"
)

// writerTimeout bounds the wait for the write connection, as busy_timeout does
// for the file's lock. Behind a long transaction, senders get 503 and do not hang.
const writerTimeout = 10 * time.Second

var errWriterHeld = errors.New("another write has held the database for more than 10 seconds")

// writeMode says how a transaction waits for the one write connection, and whether its commit is synced.
type writeMode int

const (
	// forSenders is synced, and waits behind one other transaction at most: the other modes first queue for [Store.turn].
	forSenders writeMode = iota
	synced
	// unsynced is for what can be derived again, and saves a sync that senders would wait behind. A power cut
	// may undo such a transaction, but only as a whole, and never once a later one has been synced.
	unsynced
)

// write runs fn in one transaction, which is on disk when write returns nil.
func (s *Store) write(fn func(tx *sql.Tx) error) error { return s.transact(synced, fn) }

// writeUnsynced is write without the sync, for work that a cursor or the next pass would simply do again.
func (s *Store) writeUnsynced(fn func(tx *sql.Tx) error) error { return s.transact(unsynced, fn) }

// exec runs one statement as its own transaction and returns the rows changed.
func (s *Store) exec(query string, args ...any) (changed int64, err error) {
	err = s.write(func(tx *sql.Tx) error {
		changed, err = affected(tx.Exec(query, args...))
		return err
	})
	return changed, err
}

// execFound is exec for a statement about one row. It returns ErrNotFound if no row changed.
func (s *Store) execFound(query string, args ...any) error {
	changed, err := s.exec(query, args...)
	if err == nil && changed == 0 {
		return ErrNotFound
	}
	return err
}

// transact takes no context: once begun, a write does not depend on who waits for it.
func (s *Store) transact(mode writeMode, fn func(tx *sql.Tx) error) (err error) {
	defer func() { err = s.checkWrite(err) }()
	waiting, cancel := context.WithTimeout(context.Background(), writerTimeout)
	defer cancel()
	if mode != forSenders {
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-waiting.Done():
			return errWriterHeld
		}
	}
	conn, err := s.writer.Conn(waiting)
	if errors.Is(err, context.DeadlineExceeded) {
		return errWriterHeld
	}
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer conn.Close()
	if mode == unsynced {
		defer syncAgain(conn)
		if _, err := conn.ExecContext(context.Background(), `PRAGMA synchronous = NORMAL`); err != nil {
			return err
		}
	}
	tx, err := conn.BeginTx(context.Background(), nil)
	if err != nil {
		return fmt.Errorf("begin: %w", err)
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

// syncAgain restores full syncing before a connection returns to the pool, and discards the connection if it cannot.
func syncAgain(conn *sql.Conn) {
	if _, err := conn.ExecContext(context.Background(), `PRAGMA synchronous = FULL`); err != nil {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // which closes it
	}
}
