package store

import "context"

// troubledForwards were given up, or wait after a failed try. A deleted destination's do not count.
// The plus signs keep SQLite to the key, in which an event's forwards lie together.
const troubledForwards = `forwards f CROSS JOIN outboxes o ON o.id = +f.outbox
	WHERE o.destination IS NOT NULL AND (+f.state = 'failed' OR +f.state = 'pending' AND +f.failures > 0)`

// ForwardTroubles returns ForwardFailed for each of the events with a forward that
// was given up, and ForwardPending for the others with one that waits after a failed try.
func (s *Store) ForwardTroubles(ctx context.Context, seqs []int64) (map[int64]ForwardState, error) {
	found, err := all(ctx, s.reader, func(f *Forward) []any { return []any{&f.Seq, &f.State} },
		`SELECT f.seq, f.state FROM `+troubledForwards+` AND f.seq IN `+listed, seqList(seqs))
	troubles := make(map[int64]ForwardState, len(found))
	for _, f := range found {
		if troubles[f.Seq] != ForwardFailed {
			troubles[f.Seq] = f.State
		}
	}
	return troubles, err
}

// troubleLists returns the events with troubled forwards, in up to two lists for each destination.
func (s *Store) troubleLists(ctx context.Context) (lists []eventList, size int64, err error) {
	type outbox struct{ id, failed int64 }
	outboxes, err := all(ctx, s.reader, func(o *outbox) []any { return []any{&o.id, &o.failed} },
		`SELECT id, failed FROM outboxes WHERE destination IS NOT NULL`)
	if err != nil {
		return nil, 0, err
	}
	const failing = `forwards INDEXED BY forwards_failing WHERE outbox = ? AND failures > 0`
	lists = []eventList{} // with no destination, there is nothing to read
	for _, o := range outboxes {
		lists = append(lists, inState(o.id, ForwardFailed))
		tried, err := s.countUpTo(ctx, fewEvents, failing, o.id)
		if err != nil {
			return nil, 0, err
		}
		// forwards_failing is not in the log's order, so it serves only a few. Many are easily found in the backlog.
		if tried == fewEvents {
			lists = append(lists, inState(o.id, ForwardPending))
		} else if tried > 0 {
			lists = append(lists, eventList{
				from: `events e INDEXED BY events_seq`, seq: "e.seq",
				where: `e.seq IN (SELECT seq FROM ` + failing + `)`, key: o.id,
			})
		}
		size += max(o.failed, tried)
	}
	return lists, size, nil
}

// inState lists an event once, although it may have been forwarded again.
func inState(outbox int64, state ForwardState) eventList {
	const troubled = `.failures > 0 OR l.state = 'failed')`
	return eventList{from: `forwards l INDEXED BY forwards_state` + listedEvents, seq: "l.seq", key: outbox,
		where: `l.outbox = ? AND l.state = '` + string(state) + `' AND (l` + troubled + ` AND NOT EXISTS (
			SELECT 1 FROM forwards later WHERE later.seq = l.seq AND later.outbox = l.outbox AND later.again > l.again
				AND +later.state = l.state AND (later` + troubled + `)`}
}
