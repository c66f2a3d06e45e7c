package store

import (
	"context"
	"strconv"
	"time"
)

// Recent is what shows, of one event, how well its source's rules fit the sender.
type Recent struct {
	ID, EventID, Type, Flag string
	Fingerprint             int64
	Size                    int
	InBatch                 bool
}

// StoredAt is when the event was committed, which for a held request is long after it arrived.
func (r Recent) StoredAt() time.Time {
	ms, _ := strconv.ParseInt(r.ID[:min(len(r.ID), 12)], 16, 64) // a record id is a UUIDv7
	return time.UnixMilli(ms)
}

// RecentEvents returns those of a source's last events that still have their bodies, newest first.
func (s *Store) RecentEvents(ctx context.Context, sourceID string, limit int) ([]Recent, error) {
	return all(ctx, s.reader, func(r *Recent) []any {
		return []any{&r.ID, &r.EventID, &r.Type, &r.Flag, &r.Fingerprint, &r.Size, &r.InBatch}
	}, `
		SELECT e.id, e.event_id, e.type, e.flag, b.fingerprint, coalesce(b.size, length(b.body)), b.envelope IS NOT NULL
		FROM (SELECT id, seq, event_id, type, flag FROM events INDEXED BY events_source WHERE source = ?
		ORDER BY seq DESC LIMIT ?) e
		CROSS JOIN bodies b ON b.seq = e.seq ORDER BY e.seq DESC`, sourceID, limit)
}
