package worker_test

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/worker"
)

// reader is a job with a cursor over the items 1 to end, and its dead letters.
type reader struct {
	t    *testing.T
	path string
	work func(ctx context.Context, item int64) error
	save func() error
	// readOnly keeps dead letters from being added.
	readOnly bool

	mu          sync.Mutex
	cursor, end int64
	done        []int64
	dead        map[int64]worker.Cause
	deaths      int
	left        []byte // the file, as a death left it
	loop        *worker.Loop
}

func newReader(t *testing.T, end int64) *reader {
	return &reader{t: t, path: filepath.Join(t.TempDir(), "strikes"), end: end, dead: map[int64]worker.Cause{},
		work: func(context.Context, int64) error { return nil }, save: func() error { return nil }}
}

func (r *reader) Has(_ string, item int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.dead[item] != "" && r.dead[item] != retrying
}

const retrying = "retrying"

func (r *reader) Retrying(string) (int64, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for item, cause := range r.dead {
		if cause == retrying {
			return item, true
		}
	}
	return 0, false
}

func (r *reader) Add(_ string, item int64, cause worker.Cause) error {
	if r.readOnly {
		return errors.New("the disk is full")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dead[item] = cause
	return nil
}

func (r *reader) Remove(_ string, item int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.dead, item)
	return nil
}

// die keeps the file as it is now, and does nothing more in this process.
func (r *reader) die(ctx context.Context) error {
	r.left, _ = os.ReadFile(r.path)
	r.deaths++
	ctx.Value(killKey{}).(context.CancelFunc)()
	return ctx.Err()
}

type killKey struct{}

func (r *reader) step(ctx context.Context) (time.Time, error) {
	var done []int64
	cursor := r.cursor
	for ; cursor < min(r.end, r.cursor+10); cursor++ {
		verdict, err := worker.Take(ctx, cursor+1)
		if verdict == worker.Later {
			break
		}
		if err == nil && verdict == worker.Work {
			done, err = append(done, cursor+1), r.work(ctx, cursor+1)
		}
		if err != nil {
			return time.Time{}, err
		}
	}
	if err := r.save(); err != nil {
		return time.Time{}, err
	}
	r.cursor, r.done = cursor, append(r.done, done...)
	if cursor < r.end {
		return time.Now(), nil
	}
	return time.Time{}, nil
}

// run works for so long, and starts a new process after each death.
func (r *reader) run(d time.Duration) {
	whole, cancel := context.WithTimeout(r.t.Context(), d)
	defer cancel()
	for whole.Err() == nil {
		job := worker.Step("test", worker.Prompt, r.step)
		job.Retry = r.work
		r.loop = worker.New(job, &clock.Clock{}, nil)
		r.loop.Strikes = worker.OpenStrikes(r.path, r)
		process, kill := context.WithCancel(whole)
		r.loop.Run(context.WithValue(process, killKey{}, kill))
		kill()
		if err := errors.Join(r.loop.Strikes.Close(), os.WriteFile(r.path, r.left, 0o600)); err != nil {
			r.t.Fatal(err)
		}
		r.left = nil
	}
}

func TestExactlyTheItemsThatFailBecomeDeadLetters(t *testing.T) {
	causes := []worker.Cause{worker.Failed, worker.Panicked, worker.TooSlow, worker.Died}
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			r := newReader(t, 1+random.Int64N(60))
			bad, once := map[int64]worker.Cause{}, map[int64]worker.Cause{}
			var want []int64
			for item := int64(1); item <= r.end; item++ {
				switch n := random.IntN(30); {
				case n < 4:
					bad[item] = causes[n]
					continue
				case n < 8:
					once[item] = causes[n-4]
				}
				want = append(want, item)
			}
			r.work = func(ctx context.Context, item int64) error {
				cause := bad[item] + once[item]
				delete(once, item)
				switch cause {
				case worker.Failed:
					return errors.New("no")
				case worker.Panicked:
					panic("no")
				case worker.TooSlow:
					<-ctx.Done()
					return ctx.Err()
				case worker.Died:
					return r.die(ctx)
				}
				return nil
			}
			r.run(time.Hour)
			if !slices.Equal(r.done, want) || !maps.Equal(r.dead, bad) {
				t.Errorf("seed %d: done %v, want %v; dead %v, want %v", seed, r.done, want, r.dead, bad)
			}
		})
	}
}

func TestAnItemThatEndsTheProcessDoesSoTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newReader(t, 1)
		r.work = func(ctx context.Context, _ int64) error { return r.die(ctx) }
		r.run(time.Minute)
		r.cursor = 0 // the job comes to it again, as after an edit
		r.run(time.Minute)
		if r.deaths != 2 || r.cursor != 1 {
			t.Errorf("%d deaths, and the cursor is at %d", r.deaths, r.cursor)
		}
	})
}

func TestARetryEndsADeadLetterOnlyIfItWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newReader(t, 0)
		r.dead = map[int64]worker.Cause{1: retrying, 2: retrying}
		r.work = func(ctx context.Context, item int64) error {
			if item == 2 {
				return r.die(ctx)
			}
			return nil
		}
		r.run(time.Minute)
		if !maps.Equal(r.dead, map[int64]worker.Cause{2: worker.Died}) || r.deaths != 2 {
			t.Errorf("dead %v after %d deaths", r.dead, r.deaths)
		}
	})
}

func TestAKillWhileWaitingForAPeerIsNoStrike(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newReader(t, 1)
		r.work = func(ctx context.Context, _ int64) error {
			worker.Release(ctx)
			if r.deaths < 5 {
				return r.die(ctx)
			}
			return nil
		}
		r.run(time.Minute)
		if len(r.dead) > 0 || len(r.done) != 1 {
			t.Errorf("dead %v, done %v", r.dead, r.done)
		}
	})
}

func TestAJobThatFailsOnEverythingSaysSoAndBlamesNoItem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newReader(t, 30)
		r.save = func() error { return errors.New("no table") }
		r.run(time.Minute + time.Second)
		h, _ := r.loop.Health(t.Context())
		if len(r.dead) > 0 || h.Failing != time.Minute || h.Error != "no table" || !h.LastSuccess.IsZero() {
			t.Errorf("dead %v, health %+v", r.dead, h)
		}
		r.save = func() error { return nil }
		r.run(time.Minute)
		h, _ = r.loop.Health(t.Context())
		if len(r.done) != 30 || h.Failing != 0 || h.LastSuccess.IsZero() {
			t.Errorf("done %v, health %+v", r.done, h)
		}
	})
}

func TestLagIsTheOldestItemsWaitAndAHangingStepShows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := make(chan struct{})
		job, _ := counting(worker.Prompt, func() (time.Time, error) {
			<-hang
			return idle()
		})
		oldest := time.Now().Add(time.Minute)
		job.Oldest = func(context.Context) (time.Time, error) { return oldest, nil }
		loop, _ := run(t, job, nil)
		defer close(hang)
		hang <- struct{}{}
		time.Sleep(10 * time.Minute)
		if h, _ := loop.Health(t.Context()); h.Lag != 9*time.Minute || h.Running != 9*time.Minute+30*time.Second {
			t.Errorf("got %+v", h)
		}
		oldest = oldest.AddDate(-1, 0, 0)
		if h, _ := loop.Health(t.Context()); h.Lag != 10*time.Minute {
			t.Errorf("with an item dated a year back, got %+v", h)
		}
	})
}

func TestAnOutageOfAnyLengthCostsNoItem(t *testing.T) {
	for seconds := 1; seconds <= 20; seconds++ {
		for _, ofAllWrites := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				r := newReader(t, 30)
				over := time.Now().Add(time.Duration(seconds)*time.Second + time.Millisecond)
				r.save = func() error {
					if time.Now().After(over) {
						return nil
					}
					return errors.New("the disk is full")
				}
				r.readOnly = ofAllWrites
				r.run(time.Minute)
				if len(r.dead) > 0 || len(r.done) != 30 {
					t.Errorf("after %d s: dead %v, done %v", seconds, r.dead, r.done)
				}
			})
		}
	}
}

func TestTasksThatFailFarApartCountAsFailingThoughTheirClaimsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var due time.Time
		loop := worker.New(worker.Job{Name: "test", Claim: func(context.Context) (worker.Task, time.Time, error) {
			if time.Now().Before(due) {
				return nil, due, nil
			}
			due = time.Now().Add(time.Minute)
			return func(context.Context) error { return errors.New("no table") }, time.Time{}, nil
		}}, &clock.Clock{}, nil)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute+30*time.Second)
		defer cancel()
		loop.Run(ctx)
		if h, _ := loop.Health(t.Context()); h.Failing != 10*time.Minute {
			t.Errorf("health %+v", h)
		}
	})
}

func TestOnlyADeathOutsideAPauseIsAStrike(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newReader(t, 1)
		r.work = func(ctx context.Context, _ int64) error {
			resume := worker.Pause(ctx)
			if r.deaths >= 5 {
				resume()
			}
			return r.die(ctx)
		}
		r.run(time.Minute)
		if r.deaths != 7 || r.dead[1] != worker.Died {
			t.Errorf("%d deaths, dead %v", r.deaths, r.dead)
		}
	})
}

func TestAnItemThatSeveralWorkOnAtOnceGetsNoStrikeForThat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newReader(t, 0)
		loop := worker.New(worker.Job{Name: "test", Retry: r.work}, &clock.Clock{}, nil)
		loop.Strikes = worker.OpenStrikes(r.path, r)
		defer loop.Strikes.Close()
		var working sync.WaitGroup
		defer working.Wait()
		for range 5 {
			working.Go(func() {
				_ = loop.Do(t.Context(), func(ctx context.Context) error {
					if verdict, err := worker.Take(ctx, 1); verdict != worker.Work {
						t.Errorf("verdict %v, %v", verdict, err)
					}
					time.Sleep(time.Second)
					return nil
				})
			})
			synctest.Wait()
		}
	})
}
