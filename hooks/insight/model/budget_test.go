package model

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

var (
	noon     = time.Date(2026, time.March, 3, 12, 0, 0, 0, time.UTC)
	midnight = noon.Add(12 * time.Hour)
	anyUse   = store.Use{Purpose: store.ForOther}
)

func TestEachShareLeavesItsReserveUntilShortlyBeforeMidnight(t *testing.T) {
	released := midnight.Add(-30 * time.Minute)
	for _, c := range []struct {
		perDay      int
		used        int64
		share       Share
		now, wanted time.Time
	}{
		{50, 24, OrdinaryShare, noon, time.Time{}},
		{50, 25, OrdinaryShare, noon, released},
		{50, 25, OrdinaryShare, released, time.Time{}},
		{50, 44, WordingShare, noon, time.Time{}},
		{50, 45, WordingShare, noon, released},
		{50, 49, UrgentShare, noon, time.Time{}},
		{50, 50, UrgentShare, noon, midnight},
		{50, 50, OrdinaryShare, released, midnight},
		{1000, 899, OrdinaryShare, noon, time.Time{}},
		{1000, 900, OrdinaryShare, noon, released},
		{1, 0, OrdinaryShare, noon, time.Time{}},
		{0, 1 << 40, OrdinaryShare, noon, time.Time{}},
	} {
		budget := NewBudget(nil, Config{CallsPerDay: c.perDay})
		if got := budget.NextCall(c.share, store.ModelUsage{Calls: c.used}, c.now); !got.Equal(c.wanted) {
			t.Errorf("%+v: the next call is at %v", c, got)
		}
	}
}

func TestCallersAtOnceCannotOverspendTheDayAndNorCanARestart(t *testing.T) {
	db := storetest.New(t)
	var calls atomic.Int64
	for range 2 {
		budget := NewBudget(db.Store, Config{CallsPerDay: 5})
		var callers sync.WaitGroup
		for range 12 {
			callers.Go(func() {
				later, err := budget.Take(t.Context(), noon, func() error { return budget.Count(noon, anyUse) })
				if later.IsZero() {
					calls.Add(1)
				}
				if err != nil || !later.IsZero() && !later.Equal(midnight) {
					t.Errorf("told to come back at %v: %v", later, err)
				}
			})
		}
		callers.Wait()
	}
	if calls.Load() != 5 {
		t.Errorf("%d calls went out on a day of 5", calls.Load())
	}
}

func TestCallsAreSpacedEvenlyAndOneThatIsNotMadeKeepsItsTurn(t *testing.T) {
	budget := NewBudget(storetest.New(t).Store, Config{CallsPerMinute: 6})
	gone := errors.New("the event is gone")
	if _, err := budget.Take(t.Context(), noon, func() error { return gone }); !errors.Is(err, gone) {
		t.Fatal(err)
	}
	for second := range 25 {
		called := false
		later, err := budget.Take(t.Context(), noon.Add(time.Duration(second)*time.Second), func() error {
			called = true
			return nil
		})
		next := noon.Add(time.Duration(second/10+1) * 10 * time.Second)
		if err != nil || called != (second%10 == 0) || !called && later.Sub(next).Abs() > time.Millisecond {
			t.Errorf("at second %d: called %v, come back at %v: %v", second, called, later, err)
		}
	}
}

func TestAFreeTryIsGivenBackToTheDayOnWhichItBegan(t *testing.T) {
	db := storetest.New(t)
	budget := NewBudget(db.Store, Config{CallsPerDay: 5})
	db.Must(errors.Join(budget.Count(noon, anyUse), budget.Count(noon, anyUse), budget.Count(midnight, anyUse)))
	db.Clock.Set(midnight)

	paid := budget.Settle(anyUse, []store.Try{{StartedAt: noon, Free: true}, {StartedAt: noon, InputTokens: 70, OutputTokens: 7}})

	for day, want := range map[time.Time]store.ModelUsage{noon: {Calls: 1, Tokens: 77}, midnight: {Calls: 1}} {
		if got, err := db.ModelUsage(t.Context(), day); err != nil || got != want || paid != 1 {
			t.Errorf("%v: %+v with %d paid, want %+v: %v", day, got, paid, want, err)
		}
	}
}
