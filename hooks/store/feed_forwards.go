package store

import "context"

const (
	// keptForwards leaves out a deleted destination's. The plus signs keep SQLite to the key, in which an event's
	// forwards lie together.
	keptForwards = `forwards f CROSS JOIN outboxes o ON o.id = +f.outbox WHERE o.destination IS NOT NULL`
	// failingSQL is true of a waiting forward whose own last try failed, or its destination's.
	failingSQL = `(+f.failures > 0 OR o.failing_since != 0)`
	// troubledForwards were given up, or are failing.
	troubledForwards = keptForwards + ` AND (+f.state = 'failed' OR +f.state = 'pending' AND ` + failingSQL + `)`
)

// ForwardFilter chooses forwards. Zero fields choose all.
type ForwardFilter struct {
	Outbox int64
	State  ForwardState
	// The rest is about the last try. Reply is in any letter case.
	LeastStatus, MostStatus int
	Reply                   string
}

// replySQL finds a batch's reply with its lead's try.
const replySQL = `iif(f.batch_first, (SELECT reply FROM forward_tries
	WHERE seq = f.batch_first AND outbox = f.outbox AND again = f.again ORDER BY number DESC LIMIT 1), f.reply)`

// conditions returns a FROM clause with its WHERE.
func (f ForwardFilter) conditions(troubled bool) (from string, args []any) {
	from = keptForwards
	if troubled {
		from = troubledForwards
	}
	and := func(condition string, more ...any) { from, args = from+` AND `+condition, append(args, more...) }
	if f.Outbox != 0 {
		and(`+f.outbox = ?`, f.Outbox)
	}
	if f.State != "" {
		and(`+f.state = ?`, string(f.State))
	}
	if f.MostStatus != 0 {
		and(`f.status BETWEEN ? AND ?`, f.LeastStatus, f.MostStatus)
	}
	if f.Reply != "" {
		and(replySQL+` GLOB ?`, "*"+anyCaseGlob(f.Reply)+"*")
	}
	return from, args
}

// ForwardTroubles returns ForwardFailed for each of the events with a forward that
// was given up, and ForwardPending for the others with one that is failing.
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
	type outbox struct{ id, failed, heldUp int64 }
	outboxes, err := all(ctx, s.reader, func(o *outbox) []any { return []any{&o.id, &o.failed, &o.heldUp} },
		`SELECT id, failed, iif(failing_since, pending, 0) FROM outboxes WHERE destination IS NOT NULL`)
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
		if tried == fewEvents || o.heldUp > 0 {
			lists = append(lists, inState(o.id, ForwardPending))
		} else if tried > 0 {
			lists = append(lists, eventList{
				from: `events e INDEXED BY events_seq`, seq: "e.seq",
				where: `e.seq IN (SELECT seq FROM ` + failing + `)`, key: o.id,
			})
		}
		size += max(o.failed+o.heldUp, tried)
	}
	return lists, size, nil
}

// inState lists an event once, although it may have been forwarded again.
func inState(outbox int64, state ForwardState) eventList {
	return eventList{from: `forwards l INDEXED BY forwards_state` + listedEvents, seq: "l.seq", key: outbox,
		where: `l.outbox = ? AND l.state = '` + string(state) + `' AND NOT EXISTS (SELECT 1 FROM forwards later
			WHERE later.seq = l.seq AND later.outbox = l.outbox AND later.again > l.again AND +later.state = l.state)`}
}
