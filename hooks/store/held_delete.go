package store

import (
	"context"
	"slices"
	"time"
)

// heldPerStep are deleted in one transaction, since senders wait behind it.
const heldPerStep = 100

// DeleteHeld deletes some of a source's held requests, and returns how many of them there were.
func (s *Store) DeleteHeld(sourceID string, ids []int64) (deleted int64, err error) {
	for some := range slices.Chunk(ids, heldPerStep) {
		n, err := s.exec(`DELETE FROM held_requests WHERE id IN `+listed+` AND +source = ?2`, seqList(some), sourceID)
		deleted += n
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// ExpireHeld deletes a few of the requests that came before a time, and reports whether there were any.
func (s *Store) ExpireHeld(ctx context.Context, before time.Time) (bool, error) {
	ids, err := all(ctx, s.reader, value[int64],
		`SELECT id FROM held_requests WHERE received_at < ? LIMIT ?`, millis(before), heldPerStep)
	if err != nil || len(ids) == 0 {
		return false, err
	}
	_, err = s.exec(`DELETE FROM held_requests WHERE id IN `+listed, seqList(ids))
	return true, err
}
