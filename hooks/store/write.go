package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// writerTimeout bounds the wait for the write connection, as busy_timeout does
// for the file's lock. Behind a long transaction, senders get 503 and do not hang.
const writerTimeout = 10 * time.Second

var errWriterHeld = errors.New("another write has held the database for more than 10 seconds")

// write runs fn in one transaction, which is on disk when write returns nil.
// It takes no context: once begun, a write does not depend on who waits for it.
func (s *Store) write(fn func(tx *sql.Tx) error) (err error) {
	defer func() { err = s.checkWrite(err) }()
	waiting, cancel := context.WithTimeout(context.Background(), writerTimeout)
	conn, err := s.writer.Conn(waiting)
	cancel()
	if errors.Is(err, context.DeadlineExceeded) {
		return errWriterHeld
	}
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer conn.Close()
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

// exec runs one statement as its own transaction and returns the rows changed.
func (s *Store) exec(query string, args ...any) (changed int64, err error) {
	err = s.write(func(tx *sql.Tx) error {
		changed, err = affected(tx.Exec(query, args...))
		return err
	})
	return changed, err
}
