package store

import (
	"context"
	"time"
)

// Totals are the counts of one source, or of several added up.
type Totals struct {
	SourceID string // empty for refusals of unknown URLs

	Events, Duplicates, Replays, Differing, Refusals int64
	Pending, Done, Failed, Skipped                   int64 // events by summary state
	// DeletedEvents and DeletedDuplicates were counted once, and are no longer in Events and Duplicates.
	DeletedEvents, DeletedDuplicates int64

	LastDelivery, LastRefusal time.Time
	// When a sender last used each secret since it took that place.
	SecretUsed, PreviousSecretUsed time.Time
	// LastUnheld is when a refused request was last not held, for its size or for lack of room.
	LastUnheld time.Time
}

func (t Totals) in(state SummaryState) int64 {
	switch state {
	case SummaryPending:
		return t.Pending
	case SummaryDone:
		return t.Done
	case SummaryFailed:
		return t.Failed
	case SummarySkipped:
		return t.Skipped
	}
	return 0
}

// SourceTotals holds the totals of each source that has any.
type SourceTotals []Totals

// Of returns one source's totals, all zero when nothing has reached it.
func (list SourceTotals) Of(sourceID string) Totals {
	for _, t := range list {
		if t.SourceID == sourceID {
			return t
		}
	}
	return Totals{SourceID: sourceID}
}

// Sum adds up the counts of every source.
func (list SourceTotals) Sum() Totals {
	var sum Totals
	for _, t := range list {
		sum.Events += t.Events
		sum.Duplicates += t.Duplicates
		sum.Replays += t.Replays
		sum.Differing += t.Differing
		sum.Refusals += t.Refusals
		sum.Pending += t.Pending
		sum.Done += t.Done
		sum.Failed += t.Failed
		sum.Skipped += t.Skipped
	}
	return sum
}

// Totals returns the all-time counts of every source in the scope.
func (s *Store) Totals(ctx context.Context) (SourceTotals, error) {
	return all(ctx, s.reader, func(t *Totals) []any {
		return []any{&t.SourceID, &t.Events, &t.Duplicates, &t.Replays, &t.Differing, &t.Refusals,
			&t.Pending, &t.Done, &t.Failed, &t.Skipped, &t.DeletedEvents, &t.DeletedDuplicates,
			when{&t.LastDelivery}, when{&t.LastRefusal},
			when{&t.SecretUsed}, when{&t.PreviousSecretUsed}, when{&t.LastUnheld}}
	}, `SELECT source, events, duplicates, replays, differing, refusals,
			pending, done, failed, skipped, deleted_events, deleted_duplicates,
			last_delivery_at, last_refusal_at, secret_used_at, previous_secret_used_at, last_unheld_at
		FROM source_totals WHERE `+visible(ctx, "source"))
}

// Hour is the traffic of one hour.
type Hour struct {
	Start                        time.Time
	Events, Duplicates, Refusals int64
}

// Hours returns the hours with traffic that touch a period, for one source or,
// with an empty sourceID, for all.
func (s *Store) Hours(ctx context.Context, sourceID string, from, to time.Time) ([]Hour, error) {
	columns := func(h *Hour) []any { return []any{when{&h.Start}, &h.Events, &h.Duplicates, &h.Refusals} }
	return all(ctx, s.reader, columns,
		`SELECT hour * 3600000, sum(events), sum(duplicates), sum(refusals) FROM hourly_totals
			WHERE hour BETWEEN ?1 AND ?2 AND ?3 IN ('', source) AND `+visible(ctx, "source")+` GROUP BY hour ORDER BY hour`,
		hourOf(from), hourOf(to), sourceID)
}
