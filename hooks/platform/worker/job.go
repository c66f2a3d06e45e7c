// Package worker runs background jobs: wake, claim, run, back off, drain. What is due lives in the database, so a
// loop holds no state that a kill could lose. Each loop reports its [Health], and [Take] keeps any one item of work
// from stopping it.
package worker

import (
	"context"
	"time"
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
type Task func(ctx context.Context) error

// Job describes one kind of background work.
type Job struct {
	// Name is shown to admins, labels metrics and is stored with dead letters, so it must not change.
	Name string
	// Concurrency is how many tasks may run at once; 0 means 1.
	Concurrency int
	// Claim returns the next task. With none, it returns when to look again, or
	// the zero time for "when woken". Only one Claim runs at a time.
	Claim func(ctx context.Context) (task Task, next time.Time, err error)
	Pace  Pace
	// Behind, if set, reports that the job which feeds this one has a backlog. A Yielding job gives way to that too.
	Behind func() bool
	// Meanwhile, if set, is called often while a Yielding job rests. It does the work that is small and should not wait.
	Meanwhile Task
	// Gather is how long after a claim a wake must wait, so that frequent wakes share the next one.
	Gather time.Duration

	// Oldest, if set, returns when the oldest item that waits for the job arrived, or the zero time with none.
	Oldest func(ctx context.Context) (time.Time, error)
	// Retry does or queues the job's work on one item that it has passed over. A job without it has no dead letters:
	// it skips an item once, and records that in its own way.
	Retry func(ctx context.Context, item int64) error
	// Rehearse, if set, makes the writes that only some items cause, for a made-up one, and undoes them. While it
	// fails, no item becomes a dead letter.
	Rehearse func() error
}

// Step returns a job whose work is done inside the loop, one step at a time.
// A step returns when the next is due, as Claim does.
func Step(name string, pace Pace, step func(ctx context.Context) (next time.Time, err error)) Job {
	return Job{Name: name, Pace: pace, Claim: func(ctx context.Context) (Task, time.Time, error) {
		next, err := step(ctx)
		return nil, next, err
	}}
}
