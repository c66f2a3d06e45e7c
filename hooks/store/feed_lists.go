package store

import "context"

// longList is where the counting of a list's events stops.
const longList = 50_000

// listedEvents follows a table l in a FROM clause.
const listedEvents = ` CROSS JOIN events e INDEXED BY events_seq ON e.seq = l.seq`

// eventList is some events that can be read in the log's order without sorting.
// It may hold events that fail the filter, since each is checked.
type eventList struct {
	from  string // names the events e
	seq   string // the column that gives the order
	where string // empty, or a condition with one parameter, key
	key   int64
	after int64 // the list begins after this place in the log
	short bool  // it is read whole, in any order
}

// chooseLists prefers the lists of a type, of what needs attention, or of failed forwards, where they hold fewer
// than the index of events.
func (q *feedQuery) chooseLists(ctx context.Context) error {
	consider := func(lists []eventList, size int64, err error) error {
		if lists != nil && size <= q.size {
			q.lists, q.size = lists, size
		}
		return err
	}
	if typeGlob(q.filter.Type) != "" { // events with no type are in no list
		if err := consider(q.typeLists(ctx)); err != nil {
			return err
		}
	}
	if q.filter.Corrected {
		size, err := q.store.countUpTo(ctx, longList, `summary_corrections WHERE seq > 0`)
		if err := consider([]eventList{{from: `summary_corrections l` + listedEvents, seq: "l.seq"}}, size, err); err != nil {
			return err
		}
	}
	if q.filter.Attention != "" {
		if err := consider(q.store.attentionLists(ctx, q.filter)); err != nil {
			return err
		}
	}
	if q.filter.ForwardFailed {
		return consider(q.store.troubleLists(ctx))
	}
	return nil
}

// FeedOffers says which of the feed's rarer filters could find anything.
type FeedOffers struct {
	Types    bool // some event has a type
	Forwards bool // there is a destination
}

// FeedOffers looks at the index of types, and at the newest events, which it may lack.
func (s *Store) FeedOffers(ctx context.Context) (FeedOffers, error) {
	return one(ctx, s.reader, func(o *FeedOffers) []any { return []any{&o.Types, &o.Forwards} }, `
		SELECT EXISTS (SELECT 1 FROM types WHERE id > 0 AND `+visible(ctx, "source")+`)
				OR EXISTS (SELECT 1 FROM events
					WHERE seq > (SELECT seq - 100 FROM log_end) AND type != '' AND `+visible(ctx, "source")+`),
			EXISTS (SELECT 1 FROM outboxes WHERE destination IS NOT NULL)`)
}
