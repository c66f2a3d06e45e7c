// Package worker runs background jobs: wake, claim, run, back off, drain. What
// is due lives in the database, so a loop holds no state that a kill could lose.
package worker

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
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
	// errorPause keeps a failing job from spinning, and complaintGap keeps it from flooding the log.
	errorPause   = 2 * time.Second
	complaintGap = time.Minute
)

// Pace says whether a job makes way for senders.
type Pace bool

const (
	// Prompt is for work that is small or that senders depend on.
	Prompt Pace = false
	// Yielding work takes a small share of the time while intake is busy, and never none.
	Yielding Pace = true
)

// Task is one claimed piece of work. Its context ends when the process stops.
type Task func(ctx context.Context)

// Job describes one kind of background work.
type Job struct {
	Name string
	// Concurrency is how many tasks may run at once; 0 means 1.
	Concurrency int
	// Claim returns the next task. With none, it returns when to look again, or
	// the zero time for "when woken". Only one Claim runs at a time.
	Claim func(ctx context.Context) (task Task, next time.Time, err error)
	Pace  Pace
	// Gather is how long after a claim a wake must wait, so that frequent wakes share the next one.
	Gather time.Duration
}

// Step returns a job whose work is done inside the loop, one step at a time.
// A step returns when the next is due, as Claim does.
func Step(name string, pace Pace, step func(ctx context.Context) (next time.Time, err error)) Job {
	return Job{Name: name, Pace: pace, Claim: func(ctx context.Context) (Task, time.Time, error) {
		next, err := step(ctx)
		return nil, next, err
	}}
}

// Loop runs one job.
type Loop struct {
	job   Job
	clock *clock.Clock
	busy  func() bool
	wake  Signal

	complained time.Time
}

// New returns a loop for a job that gives its times by this clock. busy reports
// whether intake is busy, and may be nil.
func New(job Job, clock *clock.Clock, busy func() bool) *Loop {
	return &Loop{job: job, clock: clock, busy: busy, wake: NewSignal()}
}

// Wake makes the loop look for work now. It never blocks.
func (l *Loop) Wake() { l.wake.Send() }

// Run works until ctx ends, then waits for the running tasks.
func (l *Loop) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, max(1, l.job.Concurrency))
	var restUntil time.Time
	for {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		l.yield(ctx, restUntil)
		if ctx.Err() != nil {
			return // a claim now would use up an attempt on a task that cannot run
		}
		started := time.Now()
		task, next := l.claim(ctx)
		restUntil = time.Now().Add(min(max(minRest, restRatio*time.Since(started)), maxRest))
		if task == nil {
			<-slots
			if l.job.Gather > 0 {
				Sleep(ctx, min(next.Sub(l.clock.Now()), l.job.Gather), nil)
			}
			Sleep(ctx, min(next.Sub(l.clock.Now()), idlePoll), l.wake)
			continue
		}
		running.Go(func() {
			defer l.Wake() // a finished task may have made another due
			defer func() { <-slots }()
			defer l.recoverPanic(ctx)
			ctx, end := memory.Scope(ctx)
			defer end()
			task(ctx)
		})
	}
}

// yield waits until the job has rested, or until intake has calmed down.
func (l *Loop) yield(ctx context.Context, restUntil time.Time) {
	for l.job.Pace == Yielding && time.Now().Before(restUntil) && ctx.Err() == nil && l.busy != nil && l.busy() {
		Sleep(ctx, min(time.Until(restUntil), calmPoll), nil)
	}
}

func (l *Loop) claim(ctx context.Context) (Task, time.Time) {
	defer l.recoverPanic(ctx)
	scoped, end := memory.Scope(ctx)
	defer end()
	task, next, err := l.job.Claim(scoped)
	end()
	if err != nil && ctx.Err() == nil {
		if time.Since(l.complained) > complaintGap {
			l.complained = time.Now()
			slog.Error("background work failed", "job", l.job.Name, "error", err)
		}
		Sleep(ctx, errorPause, nil)
		return nil, l.clock.Now()
	}
	if next.IsZero() {
		next = l.clock.Now().Add(idlePoll)
	}
	return task, next
}

// recoverPanic keeps a panic in background work from taking intake down with it.
func (l *Loop) recoverPanic(ctx context.Context) {
	if cause := recover(); cause != nil {
		slog.Error("background work panicked", "job", l.job.Name, "cause", cause, "stack", string(debug.Stack()))
		Sleep(ctx, errorPause, nil)
	}
}
