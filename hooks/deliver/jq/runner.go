// Package jq runs a destination's expressions on events, within limits of time and memory.
//
// One step of jq, such as "x" * .n, can ask for gigabytes, and Go cannot recover from running out of memory. So
// expressions run in child processes of this same binary, which are killed at a limit. A child serves one
// expression after another, and is sent only the part of an event that the expression can read.
package jq

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"onceover/hooks/event/filter"
	"onceover/hooks/platform/worker"
)

const (
	// idleFor is how long a child waits for more work.
	idleFor = time.Minute
	// keptCompiled is how many expressions stay compiled.
	keptCompiled = 256
)

// ErrTooSlow is the cause of a [Failure] by an expression that ran out of time.
var ErrTooSlow = errors.New("it ran for too long")

// Failure says that an expression fails on this message, and would again. Its text may quote the message.
// Any other error is ours or the host's.
type Failure struct{ Cause error }

func (f Failure) Error() string { return f.Cause.Error() }

func (f Failure) Unwrap() error { return f.Cause }

// Message is an expression's input.
type Message interface {
	// Size is about the length of its JSON.
	Size() int
	// WriteFor writes its JSON, without what the expression cannot read.
	WriteFor(io.Writer, *filter.Expression) error
}

// TimeFor is the usual limit: a second, and one more for each MiB of the message.
func TimeFor(message Message) time.Duration { return time.Second * time.Duration(1+message.Size()>>20) }

// Runner keeps a few children. It is safe for concurrent use.
type Runner struct {
	memory   int64
	slots    chan struct{}
	compiled *lru.Cache[string, compiled]

	mu   sync.Mutex
	idle []*process // the latest last
}

type compiled struct {
	*filter.Expression
	// turn lets an expression have one child at a time, so that an endless one leaves the others free.
	turn chan struct{}
}

// NewRunner returns a runner that starts up to so many children when it needs them, each with memory bytes.
func NewRunner(children int, memory int64) *Runner {
	cache, _ := lru.New[string, compiled](keptCompiled) // fails only for a size under 1
	return &Runner{memory: memory, slots: make(chan struct{}, children), compiled: cache}
}

// True reports whether any of a filter's results is true, and how long the filter itself took.
func (r *Runner) True(
	ctx context.Context, text string, message Message, limit time.Duration,
) (passes bool, took time.Duration, err error) {
	got, err := r.run(ctx, requestHead{Time: limit}, text, message)
	return got.True, got.Took, err
}

// JSON returns an expression's one result. That may be twice as long as the message, and 1 MiB more.
func (r *Runner) JSON(ctx context.Context, text string, message Message, limit time.Duration) ([]byte, error) {
	head := requestHead{WantsJSON: true, Time: limit, MaxResult: 1<<20 + 2*int64(message.Size())}
	got, err := r.run(ctx, head, text, message)
	return got.body, err
}

func (r *Runner) run(ctx context.Context, head requestHead, text string, message Message) (got reply, err error) {
	expression, err := r.compile(text)
	if err != nil {
		return got, Failure{err}
	}
	job := request{requestHead: head, text: text, expression: expression.Expression, message: message}
	job.Memory = r.memory
	defer worker.Pause(ctx)()
	for _, limit := range []chan struct{}{expression.turn, r.slots} {
		select {
		case limit <- struct{}{}:
			defer func() { <-limit }()
		case <-ctx.Done():
			return got, ctx.Err()
		}
	}

	if child := r.takeIdle(); child != nil {
		got, err = r.ask(ctx, child, job)
		if !errors.Is(err, errDied) { // which may have happened while it was idle
			return got, err
		}
	}
	child, err := start(ctx)
	if err != nil {
		return got, fmt.Errorf("start a process for jq: %w", err)
	}
	return r.ask(ctx, child, job)
}

func (r *Runner) compile(text string) (compiled, error) {
	if known, ok := r.compiled.Get(text); ok {
		return known, nil
	}
	expression, err := filter.Compile(text)
	if err != nil {
		return compiled{}, err
	}
	if expression == nil {
		return compiled{}, errors.New("it is empty")
	}
	fresh := compiled{expression, make(chan struct{}, 1)}
	if known, ok, _ := r.compiled.PeekOrAdd(text, fresh); ok {
		return known, nil
	}
	return fresh, nil
}

// ask keeps the child for the next expression, if it survives this one.
func (r *Runner) ask(ctx context.Context, child *process, job request) (reply, error) {
	got, err := child.ask(ctx, job)
	if err != nil {
		return got, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, child)
	child.retire = time.AfterFunc(idleFor, func() { r.stopIfIdle(child) })
	if got.Failed {
		return reply{replyHead: got.replyHead}, Failure{errors.New(string(got.body))}
	}
	return got, nil
}

func (r *Runner) takeIdle() *process {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.idle) == 0 {
		return nil
	}
	child := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	child.retire.Stop()
	return child
}

func (r *Runner) stopIfIdle(child *process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.Index(r.idle, child); i >= 0 {
		r.idle = slices.Delete(r.idle, i, i+1)
		child.stop()
	}
}

// Close ends the children. Call it once no expression is running.
func (r *Runner) Close() {
	for child := r.takeIdle(); child != nil; child = r.takeIdle() {
		child.stop()
	}
}
