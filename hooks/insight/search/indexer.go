package search

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// One step holds the writer for about 10 ms; senders wait behind it.
const (
	StepEvents = 100
	StepBytes  = 512 << 10
)

// gather lets a steady sender's events share a step, which costs about as much for one event as for ten.
const gather = 50 * time.Millisecond

// Indexer reads the log into the search index and the references. Wake it after a commit, and
// after a change to a source. It calls changed after each write.
func Indexer(s *store.Store, sources source.Lookup, changed func()) worker.Job {
	job := worker.Step("search", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		end, err := s.LogEnd(ctx)
		if err != nil {
			return time.Time{}, fmt.Errorf("read the log: %w", err)
		}
		staleSource, err := followRules(ctx, s, sources)
		if err != nil {
			return time.Time{}, fmt.Errorf("follow the sources' rules: %w", err)
		}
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
		// With nothing left in the queue, the next of a source's events are put into it.
		if len(outdated) == 0 && staleSource != "" {
			if err := s.QueueReindex(staleSource, 10*StepEvents); err != nil {
				return time.Time{}, fmt.Errorf("queue a source's events: %w", err)
			}
		}
		events = append(outdated, events...)
		if len(events) == 0 && staleSource == "" {
			return time.Time{}, nil
		}
		if err := s.AddDifferingBodies(ctx, events); err != nil {
			return time.Time{}, fmt.Errorf("read differing bodies: %w", err)
		}
		if err := s.Index(Entries(events, sources), through); err != nil {
			return time.Time{}, fmt.Errorf("index events: %w", err)
		}
		changed()
		if through >= end && len(outdated) == 0 && staleSource == "" {
			return time.Time{}, nil
		}
		return s.Clock.Now(), nil
	})
	job.Gather = gather
	return job
}

// followRules looks for sources whose rules for indexing, such as their secret keys, have changed. It
// returns one whose events have yet to be indexed again, or "".
func followRules(ctx context.Context, s *store.Store, sources source.Lookup) (staleSource string, err error) {
	list, err := s.IndexRules(ctx)
	if err != nil {
		return "", err
	}
	for _, stored := range list {
		from := sources(stored.SourceID)
		if from == nil {
			continue
		}
		if rules := from.IndexRules(); rules != stored.Rules {
			if err := s.SetIndexRules(stored.SourceID, rules); err != nil {
				return "", err
			}
			stored.Stale = stored.Rules != ""
		}
		if stored.Stale {
			staleSource = stored.SourceID
		}
	}
	return staleSource, nil
}

// Entries makes the events' entries, on every processor: that is most of what indexing costs.
func Entries(events []store.EventWithBody, sources source.Lookup) []store.SearchEntry {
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
				entries[i] = entryOf(events[i], sources(events[i].SourceID))
			}
		})
	}
	working.Wait()
	if panicked.Load() != nil {
		panic(panicked.Load())
	}
	return entries
}

// Merger merges the index, and purges it of the words of erased and deleted events. Wake it after any change to the
// index.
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
