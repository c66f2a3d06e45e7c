package search

import (
	"context"
	"fmt"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/worker"
)

// One step holds the writer for about 10 ms; senders wait behind it.
const (
	StepEvents = 100
	StepBytes  = 512 << 10
)

// Indexer reads the log into the search index. Wake it after a commit.
func Indexer(s *store.Store) worker.Job {
	return worker.Step("search", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		events, err := s.Unindexed(ctx, StepEvents, StepBytes)
		if err != nil {
			return time.Time{}, fmt.Errorf("read new events: %w", err)
		}
		var through int64
		if len(events) > 0 {
			through = events[len(events)-1].Seq
		}
		outdated, err := s.Outdated(ctx, StepEvents/2, StepBytes/2)
		if err != nil {
			return time.Time{}, fmt.Errorf("read changed events: %w", err)
		}
		if events = append(outdated, events...); len(events) == 0 {
			return time.Time{}, nil
		}
		entries := make([]store.SearchEntry, len(events))
		for i, event := range events {
			entries[i] = store.SearchEntry{Of: event.Event, Words: Words(event)}
		}
		if err := s.Index(entries, through); err != nil {
			return time.Time{}, fmt.Errorf("index events: %w", err)
		}
		return s.Clock.Now(), nil
	})
}

// Purger takes the words of erased and deleted events out of the index.
func Purger(s *store.Store) worker.Job {
	return worker.Step("search purge", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		if worked, err := s.PurgeStep(ctx); err != nil || !worked {
			return time.Time{}, err
		}
		return s.Clock.Now(), nil
	})
}
