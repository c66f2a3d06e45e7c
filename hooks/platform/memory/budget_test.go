package memory_test

import (
	"testing"
	"testing/synctest"
	"time"

	"onceover/hooks/platform/memory"
)

func TestAReaderGivesWayToALargeArrivalForASecondAtMost(t *testing.T) {
	const large = 20 << 20
	for _, c := range []struct {
		arriving          int64
		storedAfter, want time.Duration
	}{
		{memory.Large, time.Hour, 0},
		{large, 295 * time.Millisecond, 300 * time.Millisecond},
		{large, time.Hour, time.Second},
	} {
		// The time in here is scripted.
		synctest.Test(t, func(t *testing.T) {
			budget, started := memory.New(25<<20), time.Now()
			if !budget.Grow(0, c.arriving) {
				t.Fatal("an empty budget has no room")
			}
			defer time.AfterFunc(c.storedAfter, func() { budget.Release(c.arriving) }).Stop()
			ctx, end := memory.Scope(t.Context())
			defer end()
			if err := budget.Hold(ctx, large); err != nil || time.Since(started) != c.want {
				t.Errorf("%+v: waited %v: %v", c, time.Since(started), err)
			}
		})
	}
}
