package search

import (
	"context"
	"fmt"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/worker"
)

const (
	// One step holds the writer for a few milliseconds; senders wait behind it.
	stepEvents = 100
	stepBytes  = 128 << 10
)

// Job keeps the index up to date. It runs in the background because indexing
// on the way to the answer would halve intake's rate.
func Job(s *store.Store) worker.Job {
	return worker.Step("search", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		events, err := s.Unindexed(ctx, stepEvents, stepBytes)
		if err != nil || len(events) == 0 {
			return time.Time{}, err
		}
		entries := make([]store.SearchEntry, len(events))
		for i, event := range events {
			entries[i] = entry(event)
		}
		if err := s.Index(entries); err != nil {
			return time.Time{}, fmt.Errorf("index events: %w", err)
		}
		return time.Now(), nil
	})
}
