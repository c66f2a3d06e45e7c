package search

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/worker"
)

// One step holds the writer for about 10 ms; senders wait behind it.
const (
	StepEvents = 100
	StepBytes  = 512 << 10
)

// Indexer reads the log into the search index. Wake it after a commit. It calls changed after each write.
func Indexer(s *store.Store, changed func()) worker.Job {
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
		if err := s.Index(Entries(events), through); err != nil {
			return time.Time{}, fmt.Errorf("index events: %w", err)
		}
		changed()
		return s.Clock.Now(), nil
	})
}

// Entries makes the events' entries, on every processor: that is most of what indexing costs.
func Entries(events []store.Whole) []store.SearchEntry {
	entries := make([]store.SearchEntry, len(events))
	var working sync.WaitGroup
	var panicked atomic.Value // passed on to the loop, which keeps it from ending the process
	for first, step := 0, min(runtime.GOMAXPROCS(0), len(events)); first < step; first++ {
		working.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(fmt.Sprint(cause, "\n", string(debug.Stack())))
				}
			}()
			for i := first; i < len(events); i += step {
				entries[i] = store.SearchEntry{Of: events[i].Event, Words: words(events[i])}
			}
		})
	}
	if working.Wait(); panicked.Load() != nil {
		panic(panicked.Load())
	}
	return entries
}

// Merger merges the index, and purges it of the words of erased and deleted events. Wake it after any change to the index.
func Merger(s *store.Store) worker.Job {
	return worker.Step("search merge", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		worked, err := s.PurgeStep(ctx)
		if err == nil && !worked {
			worked, err = s.MergeStep()
		}
		if err != nil || !worked {
			return time.Time{}, err
		}
		return s.Clock.Now(), nil
	})
}
