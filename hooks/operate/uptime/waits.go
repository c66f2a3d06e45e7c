package uptime

import (
	"context"
	"fmt"
	"time"

	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// Waits returns the job that ends the retry waits which were stored while the clock was ahead. It runs at
// the start and whenever the clock is set back, and then calls ended.
func Waits(s *store.Store, ended func()) worker.Job {
	const look, noticed = time.Second, 2 * time.Second
	var origin time.Time // the time of day at which monotonic time was 0; it moves only when the clock is set
	owed := true
	return worker.Step("stored waits", worker.Prompt, func(context.Context) (time.Time, error) {
		now := s.Clock.Now()
		before := origin
		origin = now.Round(0).Add(-s.Clock.Monotonic())
		owed = owed || before.Sub(origin) > noticed
		if !owed {
			return now.Add(look), nil
		}
		more, err := s.EndFutureWaits()
		if err != nil {
			return now, fmt.Errorf("end waits that begin in the future: %w", err)
		}
		owed = more
		ended()
		return now, nil
	})
}
