package store

import "context"

// EventsAfter returns, for each source with events after a place in the log, at least their number. It reads the
// hourly totals, and so also counts the earlier events of the same hour.
func (s *Store) EventsAfter(ctx context.Context, seq int64) (map[string]int64, error) {
	type total struct {
		source string
		events int64
	}
	totals, err := all(ctx, s.reader, func(t *total) []any { return []any{&t.source, &t.events} },
		`SELECT source, sum(events) FROM hourly_totals WHERE last_seq > ? GROUP BY source`, seq)
	bySource := make(map[string]int64, len(totals))
	for _, t := range totals {
		bySource[t.source] = t.events
	}
	return bySource, err
}

func undecidedAtEndSQL(order string) string {
	return `EXISTS (SELECT 1 FROM (
		SELECT undecided FROM forwards INDEXED BY forwards_state
		WHERE outbox = ?1 AND state = 'pending' ORDER BY seq ` + order + ` LIMIT 100) WHERE undecided)`
}

// SeemsUndecided reports whether the filter has yet to see one of an outbox's oldest or newest waiting forwards.
func (s *Store) SeemsUndecided(ctx context.Context, outbox int64) (bool, error) {
	return one(ctx, s.reader, value[bool], `SELECT `+undecidedAtEndSQL("ASC")+` OR `+undecidedAtEndSQL("DESC"), outbox)
}
