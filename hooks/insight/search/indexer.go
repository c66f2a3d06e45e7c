package search

import (
	"context"
	"fmt"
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
	x := indexer{s, sources, changed}
	job := worker.Step("search", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		staleSource, err := followRules(ctx, s, sources)
		if err != nil {
			return time.Time{}, fmt.Errorf("follow the sources' rules: %w", err)
		}
		moreNew, err := x.indexNew(ctx)
		if err != nil {
			return time.Time{}, fmt.Errorf("index new events: %w", err)
		}
		worker.Release(ctx)
		moreChanged, err := x.indexChanged(ctx, staleSource)
		if err != nil {
			return time.Time{}, fmt.Errorf("index changed events: %w", err)
		}
		if moreNew || moreChanged {
			return s.Clock.Now(), nil
		}
		return time.Time{}, nil
	})
	job.Gather = gather
	job.Oldest = s.OldestUnread(store.SearchReader)
	job.Retry = s.Reindex
	job.Rehearse = s.RehearseIndex
	return job
}

// indexer deals with new and changed events one after the other, so that it holds one large body at most.
type indexer struct {
	store   *store.Store
	sources source.Lookup
	changed func()
}

func (x indexer) indexNew(ctx context.Context) (more bool, err error) {
	end, err := x.store.LogEnd(ctx)
	if err != nil {
		return false, err
	}
	events, err := x.store.Unindexed(ctx, StepEvents, StepBytes)
	if err != nil || len(events) == 0 {
		return false, err
	}
	if events, err = x.store.WithDifferingBodies(ctx, events); err != nil {
		return false, err
	}
	through := events[len(events)-1].Seq
	defer x.changed()
	return through < end, x.index(ctx, events, through)
}

func (x indexer) index(ctx context.Context, events []store.EventWithBody, through int64) error {
	entries, err := Entries(ctx, events, x.sources)
	if err != nil {
		return err
	}
	return x.store.Index(entries, through)
}

// indexChanged puts the next of a stale source's events into the queue once that is empty.
func (x indexer) indexChanged(ctx context.Context, staleSource string) (more bool, err error) {
	events, err := x.store.Outdated(ctx, StepEvents/2, StepBytes/2)
	if err != nil || len(events) == 0 && staleSource == "" {
		return false, err
	}
	defer x.changed()
	if len(events) == 0 {
		return true, x.store.QueueReindex(staleSource, 10*StepEvents)
	}
	if events, err = x.store.WithDifferingBodies(ctx, events); err != nil {
		return false, err
	}
	return true, x.index(ctx, events, 0)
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
func Entries(ctx context.Context, events []store.EventWithBody, sources source.Lookup) ([]store.SearchEntry, error) {
	return worker.Map(ctx, events, func(event store.EventWithBody) store.SearchEntry {
		return entryOf(event, sources(event.SourceID))
	})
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
