package store

import (
	"context"
	"database/sql"
	"strconv"
	"strings"
)

// RequestID names a request by the run of the edge that took it and its number
// in that run. Stored numbers are remembered as ranges, so a run costs one row,
// and one more for each gap, however many requests it takes. No id is ever
// forgotten, and no clock is trusted.
func RequestID(run string, number uint64) string { return run + "-" + strconv.FormatUint(number, 10) }

// splitRequestID undoes RequestID. Any other text is a run of its own.
func splitRequestID(id string) (run string, number int64) {
	dash := strings.LastIndexByte(id, '-')
	if n, err := strconv.ParseUint(id[dash+1:], 10, 62); err == nil {
		return id[:dash+1], int64(n)
	}
	return id, 0
}

// rangeBeforeSQL finds the range that holds a number, or else the one before it.
const rangeBeforeSQL = `SELECT low, high FROM relayed WHERE run = ? AND low <= ? ORDER BY low DESC LIMIT 1`

// relayedBefore reports whether a relayed arrival is known, and otherwise
// remembers it in the transaction that stores it.
func (a *acceptance) relayedBefore(requestID string) (bool, error) {
	if requestID == "" {
		return false, nil
	}
	run, number := splitRequestID(requestID)
	low, high, err := scanRange(a.tx.QueryRow(rangeBeforeSQL, run, number))
	if err != nil || number <= high {
		return err == nil, err
	}
	if high != number-1 {
		low = number
	}
	high = number
	if err := allowNoRow(a.tx.QueryRow(`DELETE FROM relayed WHERE run = ? AND low = ? RETURNING high`, run, number+1).Scan(&high)); err != nil {
		return false, err
	}
	_, err = a.tx.Exec(`REPLACE INTO relayed (run, low, high) VALUES (?, ?, ?)`, run, low, high)
	return false, err
}

// Relayed reports whether the request with this id has been stored.
func (s *Store) Relayed(ctx context.Context, requestID string) (bool, error) {
	run, number := splitRequestID(requestID)
	_, high, err := scanRange(s.reader.QueryRowContext(ctx, rangeBeforeSQL, run, number))
	return number <= high, err
}

// scanRange reads a range. With none, it gives one that touches no number.
func scanRange(row *sql.Row) (low, high int64, err error) {
	low, high = -2, -2
	err = allowNoRow(row.Scan(&low, &high))
	return low, high, err
}
