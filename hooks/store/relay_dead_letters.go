package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"onceover/hooks/platform/memory"
)

// RelayDeadLetter is a message from the relay's stream that could not be stored.
type RelayDeadLetter struct {
	ID       int64
	Key      string // the same for each redelivery of the message
	QueuedAt time.Time
	Reason   string // a sentence for the admin
	Size     int64
	Message  []byte // nil in a list
}

// Rejected reports whether a receipt's error lies in the arrival itself, so that
// waiting will not help.
func Rejected(err error) bool {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		code := cause.Code() & 0xff
		return code == sqlite3.SQLITE_CONSTRAINT || code == sqlite3.SQLITE_TOOBIG || code == sqlite3.SQLITE_MISMATCH
	}
	return errors.Is(err, ErrSourceGone)
}

// SaveRelayDeadLetters keeps messages. One that is kept already stays as it is.
func (s *Store) SaveRelayDeadLetters(list []RelayDeadLetter) error {
	return s.write(func(tx *sql.Tx) error {
		for _, m := range list {
			if _, err := tx.Exec(`
				INSERT INTO set_aside (key, queued_at, reason, message) VALUES (?, ?, ?, coalesce(?, x''))
				ON CONFLICT (key) DO NOTHING`, m.Key, millis(m.QueuedAt), m.Reason, m.Message); err != nil {
				return err
			}
		}
		return nil
	})
}

// SettleRelayDeadLetters records what came of trying messages again: those with no
// Reason are removed, and the others get their new one.
func (s *Store) SettleRelayDeadLetters(list []RelayDeadLetter) error {
	return s.write(func(tx *sql.Tx) error {
		for _, m := range list {
			if _, err := tx.Exec(`
				DELETE FROM set_aside WHERE id = ?1 AND ?2 = '';
				UPDATE set_aside SET reason = ?2 WHERE id = ?1 AND reason != ?2`, m.ID, m.Reason); err != nil {
				return err
			}
		}
		return nil
	})
}

// DeleteRelayDeadLetter removes a message for good, or returns ErrNotFound.
func (s *Store) DeleteRelayDeadLetter(id int64) error {
	return s.execFound(`DELETE FROM set_aside WHERE id = ?`, id)
}

// RelayDeadLetterCount returns how many dead letters the relay has.
func (s *Store) RelayDeadLetterCount(ctx context.Context) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT count FROM set_aside_total`)
}

const deadLetterColumns = `id, key, queued_at, reason, length(message)`

func (m *RelayDeadLetter) columns() []any {
	return []any{&m.ID, &m.Key, when{&m.QueuedAt}, &m.Reason, &m.Size}
}

// LatestRelayDeadLetters lists the newest messages first.
func (s *Store) LatestRelayDeadLetters(ctx context.Context, limit int) ([]RelayDeadLetter, error) {
	return all(ctx, s.reader, (*RelayDeadLetter).columns,
		`SELECT `+deadLetterColumns+` FROM set_aside ORDER BY id DESC LIMIT ?`, limit)
}

// RelayDeadLettersAfter lists the messages past an id, oldest first.
func (s *Store) RelayDeadLettersAfter(ctx context.Context, id int64, limit int) ([]RelayDeadLetter, error) {
	return all(ctx, s.reader, (*RelayDeadLetter).columns,
		`SELECT `+deadLetterColumns+` FROM set_aside WHERE id > ? ORDER BY id LIMIT ?`, id, limit)
}

// RelayDeadLetter returns a message's bytes, or ErrNotFound. A large one waits for the memory budget.
func (s *Store) RelayDeadLetter(ctx context.Context, id int64) ([]byte, error) {
	size, err := one(ctx, s.reader, value[int64], `SELECT length(message) FROM set_aside WHERE id = ?`, id)
	if err == nil && size > memory.Large {
		err = s.Memory.Hold(ctx, size)
	}
	if err != nil {
		return nil, err
	}
	message := func(data *[]byte) []any { return []any{uncopied{data}} }
	return one(ctx, s.reader, message, `SELECT message FROM set_aside WHERE id = ?`, id)
}
