package datafolder

import (
	"context"
	"sync/atomic"
	"time"

	"onceover/hooks/platform/sqlite"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// smallDatabase is the most that is checked in one read, which takes about a second.
	smallDatabase = 32 << 20
	// A sweep reads for sweepStep at a time, and then rests sweepRest times as long as it took.
	sweepStep = 20 * time.Millisecond
	sweepRest = 19

	smallCheckGap = 24 * time.Hour
	sweepGap      = 7 * 24 * time.Hour
)

// Integrity looks for damage that no query has met yet. It begins at every
// start, since a kill, a power cut or a copy may have come before it.
type Integrity struct {
	store       *store.Store
	small       int64         // the largest file that is checked in one read
	sweep       *sqlite.Sweep // nil between checks
	checkedOnce bool          // a check has ended since the start
	incomplete  bool          // a table of this sweep could not be checked
	due         time.Duration // monotonic
	passed      atomic.Pointer[time.Time]
}

// StartIntegrity checks a small database at once, so that a damaged one is never
// served as healthy. A large one is left to the job.
func StartIntegrity(s *store.Store) *Integrity {
	i := &Integrity{store: s, small: smallDatabase}
	if size, err := s.Size(context.Background()); err == nil && size.File <= i.small {
		_, _ = i.step(context.Background()) // after an error, the job tries again
	}
	return i
}

// Passed returns when a check last ended with nothing found, or zero before this process's first.
func (i *Integrity) Passed() time.Time {
	if at := i.passed.Load(); at != nil {
		return *at
	}
	return time.Time{}
}

// Job makes the checks.
func (i *Integrity) Job() worker.Job { return worker.Step("integrity", worker.Yielding, i.step) }

func (i *Integrity) step(ctx context.Context) (next time.Time, err error) {
	clock := &i.store.Clock
	if started := clock.Monotonic(); started >= i.due {
		var rest time.Duration
		rest, err = i.check(ctx)
		i.due = clock.Monotonic() + max(rest, min(sweepRest*(clock.Monotonic()-started), time.Minute))
	}
	if sqlite.IsDamage(err) {
		err = nil // the store has reported it
	}
	return clock.Now().Add(i.due - clock.Monotonic()), err
}

// check does the next piece of work, and returns the wait if that ended a check.
func (i *Integrity) check(ctx context.Context) (time.Duration, error) {
	if i.sweep != nil {
		err := i.sweep.Step(ctx, sweepStep)
		i.incomplete = i.incomplete || err != nil
		if !i.sweep.Done() && i.store.Damage() == nil {
			return 0, err
		}
		i.end(!i.incomplete)
		return sweepGap, err
	}
	size, err := i.store.Size(ctx)
	if err != nil {
		return time.Minute, err
	}
	// Only a whole check can clear damage, as after a repair while the server was stopped.
	if size.File <= i.small || (!i.checkedOnce && i.store.Damage() != nil) {
		err := i.store.CheckWhole(ctx)
		if err != nil && !sqlite.IsDamage(err) {
			return time.Minute, err
		}
		i.end(err == nil)
		return smallCheckGap, err
	}
	if i.sweep, err = i.store.NewSweep(ctx); err != nil {
		return time.Minute, err
	}
	return 0, nil
}

func (i *Integrity) end(complete bool) {
	i.sweep = nil
	i.checkedOnce = true
	i.incomplete = false
	if complete && i.store.Damage() == nil {
		i.passed.Store(new(i.store.Clock.Now()))
	}
}
