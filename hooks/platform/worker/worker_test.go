package worker_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/worker"
)

// run starts a loop on the fake clock and lets it settle. It stops with the test.
func run(t *testing.T, job worker.Job, busy func() bool) (*worker.Loop, *worker.Group) {
	loop, group := worker.New(job, &clock.Clock{}, busy), &worker.Group{}
	group.Go(loop.Run)
	t.Cleanup(group.Stop)
	synctest.Wait()
	return loop, group
}

func expectAfter(t *testing.T, wait time.Duration, counter *atomic.Int64, want int64) {
	t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	if got := counter.Load(); got != want {
		t.Fatalf("after another %v: got %d, want %d", wait, got, want)
	}
}

// counting returns a job whose every step ends as outcome does.
func counting(pace worker.Pace, outcome func() (time.Time, error)) (worker.Job, *atomic.Int64) {
	steps := &atomic.Int64{}
	return worker.Step("test", pace, func(context.Context) (time.Time, error) {
		steps.Add(1)
		return outcome()
	}), steps
}

func idle() (time.Time, error) { return time.Time{}, nil }

func TestAnIdleLoopLooksWhenWokenAndHealsAMissedWake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job, steps := counting(worker.Prompt, idle)
		loop, _ := run(t, job, nil)
		expectAfter(t, 29*time.Second, steps, 1)
		loop.Wake()
		expectAfter(t, 0, steps, 2)
		expectAfter(t, 30*time.Second, steps, 3)
	})
}

func TestALoopLooksAgainAtTheTimeItWasGiven(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job, steps := counting(worker.Prompt, func() (time.Time, error) { return time.Now().Add(5 * time.Second), nil })
		run(t, job, nil)
		expectAfter(t, 5*time.Second-1, steps, 1)
		expectAfter(t, 1, steps, 2)
	})
}

func TestAWakeDuringAStepIsNotLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job, steps := counting(worker.Prompt, func() (time.Time, error) {
			time.Sleep(time.Second)
			return idle()
		})
		loop, _ := run(t, job, nil)
		loop.Wake()
		loop.Wake()
		expectAfter(t, 10*time.Second, steps, 2)
	})
}

func TestAFailingStepNeitherSpinsNorEndsTheLoop(t *testing.T) {
	for name, outcome := range map[string]func() (time.Time, error){
		"error": func() (time.Time, error) { return time.Now(), errors.New("no disk") },
		"panic": func() (time.Time, error) { panic("a bug") },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				job, steps := counting(worker.Prompt, outcome)
				loop, _ := run(t, job, nil)
				loop.Wake()
				expectAfter(t, time.Second, steps, 1)
				expectAfter(t, time.Second, steps, 2)
			})
		})
	}
}

// working is a step that takes a while and leaves more to do.
func working(d time.Duration) func() (time.Time, error) {
	return func() (time.Time, error) {
		time.Sleep(d)
		return time.Now(), nil
	}
}

func TestAYieldingLoopGetsItsShareWhileIntakeIsBusy(t *testing.T) {
	for step, want := range map[time.Duration]int64{time.Millisecond: 323, 10 * time.Millisecond: 33, 400 * time.Millisecond: 5} {
		synctest.Test(t, func(t *testing.T) {
			job, steps := counting(worker.Yielding, working(step))
			_, group := run(t, job, func() bool { return true })
			expectAfter(t, 10*time.Second, steps, want)
			group.Stop()
			expectAfter(t, time.Minute, steps, want)
		})
	}
}

func TestAYieldingLoopGoesOnOnceIntakeIsCalm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job, steps := counting(worker.Yielding, working(100*time.Millisecond))
		calm := time.Now().Add(time.Second)
		run(t, job, func() bool { return time.Now().Before(calm) })
		expectAfter(t, 990*time.Millisecond, steps, 1)
		expectAfter(t, 260*time.Millisecond, steps, 4)
	})
}

func TestTasksRunUpToTheConcurrencyAndAStopWaitsForThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started, ended atomic.Int64
		var task worker.Task = func(context.Context) error {
			started.Add(1)
			time.Sleep(time.Second)
			ended.Add(1)
			return nil
		}
		_, group := run(t, worker.Job{Concurrency: 3, Claim: func(context.Context) (worker.Task, time.Time, error) {
			return task, time.Time{}, nil
		}}, nil)
		expectAfter(t, 0, &started, 3)
		expectAfter(t, 1500*time.Millisecond, &started, 6)
		group.Stop()
		if ended.Load() != 6 {
			t.Fatalf("Stop returned with %d of 6 tasks ended", ended.Load())
		}
	})
}

func TestAPanickingTaskGivesItsSlotBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var claims atomic.Int64
		run(t, worker.Job{Claim: func(context.Context) (worker.Task, time.Time, error) {
			claims.Add(1)
			return func(context.Context) error { panic("a bug") }, time.Time{}, nil
		}}, nil)
		expectAfter(t, 3*time.Second, &claims, 2)
	})
}

func TestAScheduleShortensItsWaitsByUpToAFifthAndRepeatsTheLast(t *testing.T) {
	schedule := worker.Schedule{time.Second, time.Minute}
	for failures, full := range map[int]time.Duration{0: time.Second, 1: time.Second, 2: time.Minute, 99: time.Minute} {
		waits := map[time.Duration]bool{}
		for range 100 {
			wait := schedule.After(failures)
			if wait > full || wait < full*4/5 {
				t.Fatalf("after %d failures: %v", failures, wait)
			}
			waits[wait] = true
		}
		if len(waits) == 1 {
			t.Errorf("after %d failures: no jitter", failures)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"0": 0, " 7 ": 7 * time.Second, "1.5": 1500 * time.Millisecond, "1e30": 365 * 24 * time.Hour,
		"Fri, 02 Jan 2026 03:05:05 GMT": time.Minute, "Thu, 01 Jan 2026 00:00:00 GMT": 0,
	} {
		if got, ok := worker.RetryAfter(header, now); !ok || got != want {
			t.Errorf("%q: got %v, %v", header, got, ok)
		}
	}
	for _, header := range []string{"", "-1", "NaN", "soon"} {
		if got, ok := worker.RetryAfter(header, now); ok {
			t.Errorf("%q: got %v", header, got)
		}
	}
}

func TestFrequentWakesShareAStepAndARareOneWaitsForNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job, steps := counting(worker.Prompt, idle)
		job.Gather = time.Second
		loop, _ := run(t, job, nil)
		for range 9 {
			loop.Wake()
			expectAfter(t, 100*time.Millisecond, steps, 1)
		}
		expectAfter(t, 5*time.Second, steps, 2)
		loop.Wake()
		expectAfter(t, 0, steps, 3)
	})
}
