package retention

import (
	"context"
	"fmt"
	"time"

	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// HeldDays returns how long a refused request is held, where events are kept for retentionDays, or with 0 for good.
func HeldDays(retentionDays int) int {
	const most = 7
	if retentionDays == 0 {
		return most
	}
	return min(retentionDays, most)
}

// HeldExpiry returns the job that deletes the held requests that are older than days says.
func HeldExpiry(s *store.Store, days func() int) worker.Job {
	return worker.Step("expiry of held requests", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		cutoff, _, err := cutoffOf(ctx, s, days())
		if err != nil {
			return time.Time{}, err
		}
		more, err := s.ExpireHeld(ctx, cutoff)
		switch {
		case err != nil:
			return time.Time{}, fmt.Errorf("delete old held requests: %w", err)
		case more:
			return s.Clock.Now(), nil
		}
		return time.Time{}, nil
	})
}
