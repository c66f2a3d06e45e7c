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

// lane is how a transaction gets the writer, and how it ends.
type lane int

const (
	// forSenders waits behind one other transaction at most, since the other lanes queue up first.
	forSenders lane = iota
	synced
	// unsynced is for what can be derived again. A power cut may undo it, but only
	// whole, and never past a later sync. On a slow disk it costs senders no sync.
	unsynced
)

// write runs fn in one transaction, which is on disk when write returns nil.
func (s *Store) write(fn func(tx *sql.Tx) error) error { return s.transact(synced, fn) }

// derive is write for work that a cursor or the next pass would simply do again.
func (s *Store) derive(fn func(tx *sql.Tx) error) error { return s.transact(unsynced, fn) }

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
func (s *Store) transact(in lane, fn func(tx *sql.Tx) error) (err error) {
	defer func() { err = s.checkWrite(err) }()
	waiting, cancel := context.WithTimeout(context.Background(), writerTimeout)
	defer cancel()
	if in != forSenders {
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
	if in == unsynced {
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

// syncAgain never lets a connection that does not sync go back to the pool.
func syncAgain(conn *sql.Conn) {
	if _, err := conn.ExecContext(context.Background(), `PRAGMA synchronous = FULL`); err != nil {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // which closes it
	}
}
