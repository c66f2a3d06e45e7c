package store

import (
	"bytes"
	"context"
	"errors"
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

// eraseHeld deletes the held requests that are copies of an event, or batches with
// a copy in them. A request that fails its check has no id yet, so it is known by its text.
func (s *Store) eraseHeld(seq int64) error {
	ctx := context.Background()
	event, err := s.EventAt(ctx, seq)
	if err != nil {
		return err
	}
	ids, err := all(ctx, s.reader, value[int64], `SELECT id FROM held_requests WHERE source = ?`, event.SourceID)
	if err != nil || len(ids) == 0 {
		return err
	}
	body, err := s.Body(ctx, seq)
	if err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, errDamaged) {
		return err
	}
	var copies []int64
	for _, id := range ids {
		held, err := s.HeldRequest(ctx, event.SourceID, id)
		switch {
		case errors.Is(err, ErrNotFound):
		case errors.Is(err, errDamaged), err == nil && held.repeats(SenderID(event.EventID), body.Bytes):
			copies = append(copies, id)
		case err != nil:
			return err
		}
	}
	_, err = s.DeleteHeld(event.SourceID, copies)
	return err
}

func (r HeldRequest) repeats(eventID string, body []byte) bool {
	// Shorter ones also turn up in requests about other events.
	const distinctID, distinctBody = 12, 24
	if len(body) > 0 && bytes.Equal(r.Body, body) || len(body) >= distinctBody && bytes.Contains(r.Body, body) {
		return true
	}
	return len(eventID) >= distinctID && (hasWord(r.Body, eventID) || hasWord(r.Head.Append(nil), eventID))
}

// hasWord reports whether text holds word other than as a part of a longer id.
func hasWord(text []byte, word string) bool {
	inID := func(i int) bool {
		return i >= 0 && i < len(text) &&
			(text[i] == '_' || text[i] == '-' || text[i] >= '0' && text[i] <= '9' || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z')
	}
	for from, wanted := 0, []byte(word); ; from++ {
		i := bytes.Index(text[from:], wanted)
		if i < 0 {
			return false
		}
		from += i
		if !inID(from-1) && !inID(from+len(word)) {
			return true
		}
	}
}
