package upkeep

import (
	"context"
	"fmt"
	"slices"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/worker"
)

const (
	passInterval = time.Hour
	stepEvents   = 200
	// A step holds the writer for about stepBudget, then leaves it alone as long.
	stepBudget = 10 * time.Millisecond
)

// Retention returns the job that prunes events older than so many days. It makes
// a pass at start and then every hour, oldest first.
func Retention(s *store.Store, days int) worker.Job {
	r := &retention{store: s, days: days}
	return worker.Step("retention", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		return r.step(ctx, time.Now())
	})
}

type retention struct {
	store    *store.Store
	days     int
	after    int64 // the seq that this pass has reached
	nextPass time.Time
}

func (r *retention) step(ctx context.Context, now time.Time) (time.Time, error) {
	if now.Before(r.nextPass) {
		return r.nextPass, nil
	}
	events, err := r.store.Unpruned(ctx, r.after, stepEvents)
	if err != nil {
		return now, fmt.Errorf("find events to prune: %w", err)
	}
	cutoff := now.UTC().AddDate(0, 0, -r.days)
	if young := slices.IndexFunc(events, func(e store.Unpruned) bool { return e.CreatedAt.After(cutoff) }); young >= 0 {
		events = events[:young]
	}
	if len(events) == 0 {
		r.after, r.nextPass = 0, now.Add(passInterval)
		return r.nextPass, nil
	}
	reached := events[len(events)-1].Seq
	if events = slices.DeleteFunc(events, func(e store.Unpruned) bool { return e.Needed }); len(events) > 0 {
		through, err := r.store.Prune(events, stepBudget)
		if err != nil {
			return now, fmt.Errorf("prune events: %w", err)
		}
		reached = events[through-1].Seq
	}
	r.after = reached
	return time.Now().Add(stepBudget), nil
}
