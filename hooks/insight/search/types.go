package search

import (
	"context"
	"fmt"
	"time"

	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// typesRest is how long the job waits once it has caught up, so that it writes once for many events.
// Meanwhile the feed reads the newest events from the log itself.
const typesRest = 10 * time.Second

// TypeIndexer reads the log into the index behind the feed's filter by type. It needs no waking.
func TypeIndexer(s *store.Store) worker.Job {
	job := worker.Step("types", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		more, err := s.IndexTypes(ctx)
		if err != nil {
			return time.Time{}, fmt.Errorf("index types: %w", err)
		}
		if more {
			return s.Clock.Now(), nil
		}
		return s.Clock.Now().Add(typesRest), nil
	})
	job.Oldest = s.OldestUnread(store.TypesReader)
	return job
}
