package store

import (
	"context"
	"database/sql"
	"errors"
)

// A restore takes the log back, and its places are then given to other events.
// So a reader outside the database holds a seq together with its epoch. Each start
// begins a new one, which tells the two histories apart however the file was replaced.

// beginEpoch starts an epoch at the end of the log. It replaces the last one if that got no events.
func beginEpoch(tx *sql.Tx, id, lastUptime int64) error {
	_, err := tx.Exec(`
		INSERT INTO epochs SELECT seq, ?, EXISTS (SELECT 1 FROM uptime WHERE id = ? AND ended_by IN ('restore', 'wal'))
		FROM log_end WHERE TRUE
		ON CONFLICT DO UPDATE SET id = excluded.id, restored = restored OR excluded.restored`, id, lastUptime)
	return err
}

// EpochOf returns the id of the epoch that holds a place in the log, and 0 for the log's start.
func (s *Store) EpochOf(ctx context.Context, seq int64) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT coalesce((SELECT id FROM epochs WHERE after < ? ORDER BY after DESC LIMIT 1), 0)`, seq)
}

// Fork returns the place up to which this log agrees with the log that a reader saw in an epoch. That is
// the epoch's end if this database knows it, or else the first restore since, or else the log's start.
func (s *Store) Fork(ctx context.Context, epoch int64) (int64, error) {
	end, err := one(ctx, s.reader, value[int64],
		`SELECT coalesce((SELECT min(after) FROM epochs WHERE after > known.after), (SELECT seq FROM log_end))
		FROM epochs known WHERE id = ?`, epoch)
	if errors.Is(err, ErrNotFound) {
		return one(ctx, s.reader, value[int64], `SELECT coalesce(min(after), 0) FROM epochs WHERE id > ? AND restored`, epoch)
	}
	return end, err
}
