package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
)

const (
	// idlePoll bounds a sleep, so that a missed wake or a clock change heals itself.
	idlePoll = 30 * time.Second
	// calmPoll is how soon a job that yields notices that intake has calmed down.
	calmPoll = 50 * time.Millisecond
	// While intake is busy, a Yielding job rests restRatio times as long as it has just worked, within these bounds.
	restRatio = 30
	minRest   = 25 * time.Millisecond
	maxRest   = 2 * time.Second
	// errorPause keeps a failing job from spinning.
	errorPause = 2 * time.Second
)

var errPanic = errors.New("it panicked")

// Loop runs one job.
type Loop struct {
	Job Job
	// Strikes is what [Take] goes by. Without it, every item is worked on however often it fails.
	Strikes *Strikes

	clock  *clock.Clock
	busy   func() bool
	wake   Signal
	record record
	more   atomic.Bool
}

// New returns a loop for a job that gives its times by this clock. busy reports
// whether intake is busy, and may be nil.
func New(job Job, clock *clock.Clock, busy func() bool) *Loop {
	return &Loop{Job: job, clock: clock, busy: busy, wake: NewSignal(), record: record{clock: clock}}
}

// Wake makes the loop look for work now. It never blocks.
func (l *Loop) Wake() { l.wake.Send() }

// HasBacklog reports whether the job's last step left work that is due.
func (l *Loop) HasBacklog() bool { return l.more.Load() }

// Run works until ctx ends, then waits for the running tasks.
func (l *Loop) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, max(1, l.Job.Concurrency))
	var resting clock.Stopwatch
	var rest time.Duration
	for {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		l.yield(ctx, rest-resting.Elapsed())
		if ctx.Err() != nil {
			return // a claim now would use up an attempt on a task that cannot run
		}
		working := clock.Start()
		task, next := l.claim(ctx)
		l.more.Store(!next.After(l.clock.Now()))
		rest = min(max(minRest, restRatio*working.Elapsed()), maxRest)
		resting = clock.Start()
		if task == nil {
			<-slots
			l.sleep(ctx, next)
			continue
		}
		running.Go(func() {
			defer l.Wake() // a finished task may have made another due
			defer func() { <-slots }()
			l.attempt(ctx, inTask, task)
		})
	}
}

// yield waits until the job has rested, or until intake has calmed down.
func (l *Loop) yield(ctx context.Context, rest time.Duration) {
	if l.Job.Pace != Yielding || l.busy == nil {
		return
	}
	mustYield := func() bool { return l.busy() || l.Job.Behind != nil && l.Job.Behind() }
	for waiting := clock.Start(); waiting.Elapsed() < rest && ctx.Err() == nil && mustYield(); {
		Sleep(ctx, min(rest-waiting.Elapsed(), calmPoll), nil)
		if l.Job.Meanwhile != nil && waiting.Elapsed() < rest {
			l.attempt(ctx, inTask, l.Job.Meanwhile)
		}
	}
}

func (l *Loop) sleep(ctx context.Context, until time.Time) {
	if l.Job.Gather > 0 {
		Sleep(ctx, min(until.Sub(l.clock.Now()), l.Job.Gather), nil)
	}
	Sleep(ctx, min(until.Sub(l.clock.Now()), idlePoll), l.wake)
}

func (l *Loop) claim(ctx context.Context) (task Task, next time.Time) {
	l.record.begin()
	finished := l.attempt(ctx, inClaim, func(ctx context.Context) (err error) {
		if item, found := l.retrying(); found {
			next = l.clock.Now()
			return l.retry(ctx, item)
		}
		task, next, err = l.Job.Claim(ctx)
		return err
	})
	now := l.clock.Now()
	switch {
	case !finished:
		next = now
	case next.IsZero():
		next = now.Add(idlePoll)
	}
	l.record.end(task == nil && next.After(now))
	return task, next
}

// Do runs work in the caller's goroutine as if it were a step of the job, so that [Take] guards it too.
func (l *Loop) Do(ctx context.Context, work Task) error {
	_, err := l.guard(ctx, inClaim, work)
	return err
}

// attempt runs a claim or a task, and reports whether it worked and was kept from no item.
func (l *Loop) attempt(ctx context.Context, in part, work Task) (finished bool) {
	hand, err := l.guard(ctx, in, work)
	// The try without the item follows at once, so that an outage which ends in a pause is not put down to the item.
	if err != nil && !hand.struck {
		Sleep(ctx, errorPause, nil)
	}
	return err == nil && !hand.deferred
}

// guard runs work, settles the strikes of its items, and records how it went.
func (l *Loop) guard(ctx context.Context, in part, work Task) (*hand, error) {
	scoped, release := memory.Scope(ctx)
	scoped, hand := l.newHand(scoped)
	err := l.contain(scoped, work)
	release()
	if ctx.Err() != nil {
		hand.close(nil) // our own stop is nobody's failure
		return hand, err
	}
	if err != nil && errors.Is(context.Cause(scoped), errTooSlow) {
		err = errTooSlow
	}
	hand.close(err)
	if err == nil {
		l.record.succeed(in)
	} else if l.record.fail(in, err) {
		slog.Error("background work failed", "job", l.Job.Name, "error", err)
	}
	return hand, err
}

// contain keeps a panic in background work from taking intake down with it.
func (l *Loop) contain(ctx context.Context, work Task) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("background work panicked", "job", l.Job.Name, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%w; the log says where", errPanic)
		}
	}()
	return work(ctx)
}
