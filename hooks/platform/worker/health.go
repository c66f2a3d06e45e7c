package worker

import (
	"context"
	"sync"
	"time"

	"onceover/hooks/platform/clock"
)

const (
	// calm is how long after a failure a job still counts as failing. Its other work may succeed between two tries.
	calm = 2*errorPause + time.Second
	// complaintGap keeps a failing job from flooding the log.
	complaintGap = time.Minute
)

// Health is how a job has done since the process started.
type Health struct {
	Name                   string
	LastSuccess, LastError time.Time // zero with none
	Error                  string    // the last one
	Errors                 int64
	// Failing is how long it has kept failing: the time from the first of its current errors to the last.
	Failing time.Duration
	// Running is how long the step under way has taken so far.
	Running time.Duration
	// Lag is how long its oldest work has waited.
	Lag time.Duration
}

// Health reads the job's record. With an error, all but Lag is still right.
func (l *Loop) Health(ctx context.Context) (Health, error) {
	h, behind := l.record.read()
	h.Name = l.Job.Name
	if l.Job.Oldest == nil {
		h.Lag = max(h.Failing, h.Running)
		return h, nil
	}
	oldest, err := l.Job.Oldest(ctx)
	if !oldest.IsZero() {
		// An item may be dated by a clock that was wrong, or long before it got here.
		h.Lag = min(max(0, l.clock.Now().Sub(oldest)), behind)
	}
	return h, err
}

// part is where a job succeeds or fails. A claim that works says nothing about its tasks.
type part int

const (
	inClaim part = iota
	inTask
)

// record keeps its moments as monotonic time, so that a step of the clock changes no duration.
type record struct {
	clock *clock.Clock

	mu     sync.Mutex
	health Health
	// stepping is set during a step, and unrecovered from a part's error until its success.
	stepping    bool
	unrecovered [inTask + 1]bool

	began, caughtUp, firstFailed, lastFailed, complained time.Duration
}

func (r *record) begin() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stepping = true
	r.began = r.clock.Monotonic()
}

func (r *record) end(caughtUp bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stepping = false
	if caughtUp {
		r.caughtUp = r.clock.Monotonic()
	}
}

func (r *record) succeed(in part) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unrecovered[in] = false
	r.health.LastSuccess = r.clock.Now()
}

// fail reports whether the error is worth a line in the log.
func (r *record) fail(in part, err error) (news bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.clock.Monotonic()
	if !r.failing(now) {
		r.firstFailed = now
	}
	news = r.health.Errors == 0 || now-r.complained > complaintGap
	if news {
		r.complained = now
	}
	r.unrecovered[in] = true
	r.lastFailed = now
	r.health.Errors++
	r.health.LastError, r.health.Error = r.clock.Now(), err.Error()
	return news
}

func (r *record) failing(now time.Duration) bool {
	return r.unrecovered[inClaim] || r.unrecovered[inTask] || r.health.Errors > 0 && now-r.lastFailed < calm
}

// read also returns how long ago the job last had nothing left to do.
func (r *record) read() (h Health, behind time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h, now := r.health, r.clock.Monotonic()
	if r.failing(now) {
		h.Failing = r.lastFailed - r.firstFailed
	}
	if r.stepping {
		h.Running = now - r.began
	}
	return h, now - r.caughtUp
}
