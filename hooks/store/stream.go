package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

// Listed is an event as the stream first reads it: enough to plan a page.
type Listed struct {
	Seq      int64
	Type     string
	Pruned   bool
	Size     int64 // of its body
	Envelope int64 // the same for all items of one batch; 0 for an event that came alone
}

func (l *Listed) columns() []any { return []any{&l.Seq, &l.Type, &l.Pruned, &l.Size, &l.Envelope} }

const (
	listedSelect = `SELECT e.seq, e.type, e.removed = 'pruned', coalesce(b.size, length(b.body), 0), coalesce(b.envelope, 0) FROM events e `
	listedWhere  = ` LEFT JOIN bodies b ON b.seq = e.seq WHERE e.seq > ?1 AND e.seq <= ?2 AND e.removed != 'erased' `

	listLogSQL    = listedSelect + `INDEXED BY events_seq` + listedWhere + `ORDER BY e.seq LIMIT ?3`
	listSourceSQL = listedSelect + `INDEXED BY events_source` + listedWhere + `AND e.source = ?4 ORDER BY e.seq LIMIT ?3`
)

// ListLog returns the first events after a place in the log and up to another,
// without those that were erased or are outside the context's scope. A negative limit is none.
func (s *Store) ListLog(ctx context.Context, after, upTo int64, limit int) ([]Listed, error) {
	scope := ScopeOf(ctx)
	if !scope.Limited() {
		return all(ctx, s.reader, (*Listed).columns, listLogSQL, after, upTo, limit)
	}
	var events []Listed
	for _, source := range scope.sources {
		more, err := all(ctx, s.reader, (*Listed).columns, listSourceSQL, after, upTo, limit, source)
		if err != nil {
			return nil, err
		}
		events = append(events, more...)
		slices.SortFunc(events, func(a, b Listed) int { return cmp.Compare(a.Seq, b.Seq) })
		if limit > 0 && len(events) >= limit {
			events = events[:limit]
			upTo = events[limit-1].Seq
		}
	}
	return events, nil
}

const firstKeptSQL = `SELECT b.seq, e.source FROM bodies b CROSS JOIN events e INDEXED BY events_seq ON e.seq = b.seq
	WHERE b.seq > ? AND b.seq <= ? ORDER BY b.seq LIMIT 1000`

// PastPruned returns the place just before the scope's next event that has its body, or else upTo.
// Reading the bodies passes over any number of pruned events at once.
func (s *Store) PastPruned(ctx context.Context, after, upTo int64) (int64, error) {
	type kept struct {
		seq    int64
		source string
	}
	columns := func(k *kept) []any { return []any{&k.seq, &k.source} }
	for {
		events, err := all(ctx, s.reader, columns, firstKeptSQL, after, upTo)
		if err != nil || len(events) == 0 {
			return upTo, err
		}
		for _, event := range events {
			after = event.seq
			if ScopeOf(ctx).Allows(event.source) {
				return event.seq - 1, nil
			}
		}
	}
}

// PlaceBefore returns the place in the log just before the first event received at a time or later, or else upTo.
func (s *Store) PlaceBefore(ctx context.Context, since time.Time, upTo int64) (int64, error) {
	period, err := s.RangeOf(ctx, since, time.Time{})
	if err != nil {
		return 0, err
	}
	first, err := one(ctx, s.reader, value[int64], `SELECT seq FROM events INDEXED BY events_seq
		WHERE seq BETWEEN ? AND ? AND created_at >= ? ORDER BY seq LIMIT 1`,
		period.First, min(period.Last, upTo), date(since))
	if errors.Is(err, ErrNotFound) {
		return upTo, nil
	}
	return first - 1, err
}

// SourceEnd is the place in the log of a source's latest event.
type SourceEnd struct {
	SourceID string
	Seq      int64
}

const sourceEndsSQL = `SELECT id, coalesce((SELECT max(seq) FROM events INDEXED BY events_source WHERE source = sources.id), 0) FROM sources`

// SourceEnds returns one for each source.
func (s *Store) SourceEnds(ctx context.Context) ([]SourceEnd, error) {
	return all(ctx, s.reader, func(e *SourceEnd) []any { return []any{&e.SourceID, &e.Seq} }, sourceEndsSQL)
}
