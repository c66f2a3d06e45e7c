package store

import "context"

// fewEvents is where the counting of an index's rows stops.
const fewEvents = 10_000

// narrowest returns the index of the events table that has the fewest rows to read for a filter, and at
// most how many that is. The totals know that better than SQLite's statistics, which may be a day old.
// Size 0 means that no event passes.
func (s *Store) narrowest(ctx context.Context, f Filter) (index string, size int64, err error) {
	totals, err := s.Totals(ctx)
	if err != nil {
		return "", 0, err
	}
	sum := totals.Sum()
	index, size = "events_seq", sum.Events
	consider := func(name string, passes int64) {
		if passes <= size {
			index, size = name, passes
		}
	}
	if f.SourceID != "" {
		source := totals.Of(f.SourceID)
		if f.State != "" && source.in(f.State) == 0 || f.Repeated && source.Duplicates == 0 {
			return "", 0, nil
		}
		consider("events_source", source.Events)
	}
	if f.State != "" {
		consider("events_summary_state", sum.in(f.State))
	}
	if f.Repeated {
		// The totals count duplicates, and a million of them may be one event's.
		repeated, err := s.countUpTo(ctx, fewEvents, `events INDEXED BY events_repeated WHERE duplicate_count > 0 AND seq > 0`)
		if err != nil {
			return "", 0, err
		}
		if repeated == fewEvents {
			repeated = min(sum.Duplicates, sum.Events)
		}
		consider("events_repeated", repeated)
	}
	return index, size, nil
}

// countUpTo counts rows, up to the limit most.
func (s *Store) countUpTo(ctx context.Context, most int, from string, args ...any) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT count(*) FROM (SELECT 1 FROM `+from+` LIMIT ?) AS few`,
		append(args, most)...)
}
