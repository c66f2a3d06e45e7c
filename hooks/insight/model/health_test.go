package model

import (
	"slices"
	"testing"
	"time"

	"onceover/hooks/store/storetest"
)

type healthFixture struct {
	*Health
	db       *storetest.DB
	forgiven []int64
}

func newHealth(t *testing.T) *healthFixture {
	f := &healthFixture{db: storetest.New(t)}
	f.restart("first")
	return f
}

func (f *healthFixture) restart(model string) {
	var err error
	f.Health, err = NewHealth(f.db.Store, Config{Name: model, CallBackoff: time.Minute}, func(seqs []int64) error {
		f.forgiven = append(f.forgiven, seqs...)
		return nil
	})
	f.db.Must(err)
}

func (f *healthFixture) state() State { return f.Current(f.db.Clock.Now()).State }

// hold returns how long the pause is.
func (f *healthFixture) hold(problem Problem, hint time.Duration) time.Duration {
	now := f.db.Clock.Now()
	p, _ := f.Hold(Reply{Problem: problem, Hint: hint, at: now})
	return p.Until.Sub(now)
}

func TestAWaitEndsByItselfAndAnOutageOnlyWithAnAnswer(t *testing.T) {
	f := newHealth(t)
	for problem, states := range map[Problem][2]State{
		RateLimited: {Waiting, Ready}, dailyQuota: {Waiting, Ready}, unreachable: {Down, Down}, wrongKey: {Halted, Halted},
	} {
		f.hold(problem, 0)
		during := f.state()
		f.db.Clock.Advance(time.Hour)
		if got := [2]State{during, f.state()}; got != states {
			t.Errorf("%s: %v, want %v", problem.text, got, states)
		}
		f.Resume()
		if f.state() != Ready {
			t.Errorf("%s: still %s", problem.text, f.state())
		}
	}
}

func TestPausesGrowAndCallsThatFailTogetherCountOnce(t *testing.T) {
	f := newHealth(t)
	for _, longest := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute, 8 * time.Minute} {
		for range 3 {
			if got := f.hold(unreachable, 0); got > longest+time.Second || got < longest*4/5 {
				t.Fatalf("a pause of %v, want about %v", got, longest)
			}
		}
		f.db.Clock.Advance(longest + time.Second)
	}
	f.Answered()
	if got := f.hold(unreachable, 0); got > time.Minute+time.Second {
		t.Errorf("after an answer the first pause is %v", got)
	}
}

func TestAHintIsFollowedUntilItProvesTooShortAndNeverShortensAWait(t *testing.T) {
	f := newHealth(t)
	if got := f.hold(RateLimited, 5*time.Second); got != 5*time.Second {
		t.Errorf("the first hint gives %v", got)
	}
	f.db.Clock.Advance(6 * time.Second)
	if got := f.hold(RateLimited, 5*time.Second); got < time.Minute {
		t.Errorf("the same hint again gives %v", got)
	}
	f.hold(dailyQuota, 9*time.Hour)
	if got := f.hold(RateLimited, time.Second); got < 8*time.Hour {
		t.Errorf("a late reply cut the day's wait to %v", got)
	}
}

func TestAProvidersWaitOutlivesARestartButNotAChangeOfModel(t *testing.T) {
	f := newHealth(t)
	f.hold(dailyQuota, 9*time.Hour)
	for model, want := range map[string]State{"first": Waiting, "second": Ready} {
		f.restart(model)
		if f.state() != want {
			t.Errorf("%s is %s, want %s", model, f.state(), want)
		}
	}
}

func TestAttemptsAreForgivenOnlyOnceAnOutageIsProven(t *testing.T) {
	f := newHealth(t)
	f.Charged(1)
	f.Answered()
	f.Charged(2)
	f.Charged(3)
	if now := f.db.Clock.Now(); f.Shown(now, true).State != Down || f.Shown(now, false).State != Ready || f.state() != Ready {
		t.Error("two failures in a row are shown while events wait, and hold no call back")
	}
	f.hold(RateLimited, 0)
	if len(f.forgiven) > 0 {
		t.Errorf("a rate limit forgave %v", f.forgiven)
	}
	f.db.Clock.Advance(time.Hour)
	f.hold(unreachable, 0)
	f.hold(unreachable, 0)
	if !slices.Equal(f.forgiven, []int64{2, 3}) {
		t.Errorf("the outage forgave %v", f.forgiven)
	}
}
