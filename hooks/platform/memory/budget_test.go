package memory_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"onceover/hooks/platform/memory"
)

const large = 20 << 20

// read holds a stored body for so long, once it may.
func read(t *testing.T, budget *memory.Budget, d time.Duration) {
	ctx, end := memory.Scope(context.Background())
	defer end()
	if err := budget.Hold(ctx, large); err != nil {
		t.Error(err)
	}
	time.Sleep(d)
}

func TestASenderWaitsForOneReaderAndForThreeSecondsAtMost(t *testing.T) {
	for reading, want := range map[time.Duration]time.Duration{time.Second: time.Second, time.Hour: 3 * time.Second} {
		// The time in here is scripted.
		synctest.Test(t, func(t *testing.T) {
			budget, started := memory.New(25<<20), time.Now()
			var readers sync.WaitGroup
			for range 5 {
				readers.Go(func() { read(t, budget, reading) })
			}
			synctest.Wait()
			budget.SendersTurn()()
			if waited := time.Since(started); waited != want {
				t.Errorf("behind readers of %v each, it waited %v", reading, waited)
			}
			readers.Wait()
			if took := time.Since(started); took != 5*reading {
				t.Errorf("five readers of %v each took %v", reading, took)
			}
		})
	}
}

func TestAReaderWaitsForASenderAndMayGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, started := memory.New(25<<20), time.Now()
		time.AfterFunc(time.Minute, budget.SendersTurn())
		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		brief, end := memory.Scope(brief)
		if budget.Hold(brief, large) == nil {
			t.Error("a reader got the turn that a sender had")
		}
		end()
		read(t, budget, 0)
		if waited := time.Since(started); waited != time.Minute {
			t.Errorf("the next reader waited %v", waited)
		}
	})
}

func TestBodiesThatAreRefusedGetNoneRefusedThatFits(t *testing.T) {
	budget := memory.New(25 << 20)
	budget.Grow(0, 2*large)
	var done atomic.Bool
	var refused sync.WaitGroup
	defer refused.Wait()
	defer done.Store(true)
	refused.Go(func() {
		for !done.Load() {
			budget.Grow(0, large)
		}
	})
	for i := range 1_000_000 {
		if !budget.Grow(0, memory.Large) {
			t.Fatalf("body %d was refused", i)
		}
		budget.Release(memory.Large)
	}
}
