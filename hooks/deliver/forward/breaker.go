package forward

import (
	"log/slog"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// breakerThreshold is how many failures in a row open the circuit breaker.
const breakerThreshold = 16

// retries are the waits between a forward's tries: about three days in all.
var retries = worker.Schedule{
	time.Second, 5 * time.Second, 15 * time.Second,
	time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour,
	12 * time.Hour, 12 * time.Hour, 16 * time.Hour, 24 * time.Hour,
}

// probes are the waits between tries while the circuit breaker is open.
var probes = worker.Schedule{
	1500 * time.Millisecond, 2 * time.Second, 4 * time.Second, 8 * time.Second,
	15 * time.Second, 30 * time.Second, time.Minute,
}

// breaker is a destination's circuit breaker: what its recent answers add up to.
type breaker struct {
	state      store.BreakerState
	changed    bool           // state is not on disk yet
	pausing    bool           // a 410 has paused the destination, and that is not on disk yet
	recovery   store.Recovery // not on disk yet, unless it is zero
	retryAfter time.Time      // until when the destination asked for quiet; earlyTry respects it
}

// probing reports whether the breaker is open: one forward at a time is tried, and the rest use no tries.
func (b *breaker) probing() bool { return b.state.Streak >= breakerThreshold }

// allowedAtOnce gives a failing destination fewer requests at once, so that a dead one sees few before
// the breaker opens.
func (b *breaker) allowedAtOnce(concurrency int) int {
	return max(1, concurrency*(breakerThreshold-b.state.Streak)/breakerThreshold)
}

// reset closes the breaker and makes every waiting forward due, because an admin has tested, changed or
// retried the destination.
func (b *breaker) reset(now time.Time) {
	b.state.Streak = 0
	b.state.ResumeAt = time.Time{}
	b.changed = true
	b.recovery = store.Recovery{At: now, Asked: true}
}

// earlyTry returns when a failing destination with nothing due is tried all the same, so that
// its recovery is noticed. It is the zero time for one that is not failing.
func (b *breaker) earlyTry() time.Time {
	s := b.state
	if s.FailingSince.IsZero() {
		return time.Time{}
	}
	at := s.TriedAt.Add(min(max(time.Minute, s.TriedAt.Sub(s.FailingSince)/10), 10*time.Minute))
	if b.retryAfter.After(at) {
		return b.retryAfter
	}
	return at
}

// note updates the breaker with the answer to one try.
func (b *breaker) note(t *try, now time.Time) {
	s := &b.state
	got := *t.got
	b.noteAnswer(got, now)
	b.retryAfter = now.Add(got.RetryAfter)
	if got.Outcome == kind.Delivered {
		if b.probing() {
			slog.Info("a destination works again", "destination", t.to.Title())
		}
		if !s.FailingSince.IsZero() && b.recovery.At.IsZero() {
			b.recovery = store.Recovery{At: now, Since: s.FailingSince}
		}
		s.Streak = 0
		s.FailingSince = time.Time{}
		s.DeliveredAt = now
		return
	}
	if s.FailingSince.IsZero() || t.started.Before(s.FailingSince) {
		s.FailingSince = t.started
	}
	if got.Outcome == kind.Gone && !s.Gone {
		s.Gone = true
		b.pausing = true
		slog.Warn("a destination answered 410 and is disabled", "destination", t.to.Title())
	}
	if got.Unavailable {
		b.waitUntil(now.Add(got.RetryAfter))
	}
	// An event that is turned down once more says nothing new about the destination.
	if t.probe || !b.probing() && (t.due.Failures == 0 || got.Unavailable) {
		s.Streak++
		if s.Streak == breakerThreshold {
			slog.Warn("a destination keeps failing; its forwards wait while it is probed",
				"destination", t.to.Title(), "answer", got.Text)
		}
	}
	if b.probing() {
		b.waitUntil(now.Add(probes.After(s.Streak - breakerThreshold + 1)))
	}
}

func (b *breaker) noteAnswer(got kind.Result, now time.Time) {
	b.state.TriedAt = now
	b.state.LastAnswer = got.Text
	b.state.Redirect = got.Redirect
	b.changed = true
}

// noteTest updates the breaker with the answer to an admin's test. A failure holds no forward back.
func (b *breaker) noteTest(got kind.Result, now time.Time) {
	s := &b.state
	b.noteAnswer(got, now)
	if got.Outcome == kind.Delivered {
		s.FailingSince = time.Time{}
		b.reset(now)
	} else if s.FailingSince.IsZero() {
		s.FailingSince = now
	}
}

// mustWait reports whether nothing may be sent yet. A wait that begins in the future was set while the
// clock was ahead, and is dropped.
func (b *breaker) mustWait(now time.Time) bool {
	if store.IsAhead(b.state.TriedAt, now) {
		b.state.TriedAt = now
		b.state.ResumeAt = time.Time{}
		b.retryAfter = time.Time{}
		b.changed = true
	}
	return now.Before(b.state.ResumeAt)
}

func (b *breaker) waitUntil(until time.Time) {
	if until.After(b.state.ResumeAt) {
		b.state.ResumeAt = until
	}
}

// resultOf says what one try's answer means for the forward itself.
func resultOf(t *try, now time.Time) store.ForwardResult {
	result := store.ForwardResult{
		ForwardKey: t.due.ForwardKey, Batch: t.due.Batch, State: store.ForwardPending, Failures: t.due.Failures,
		Try: &store.ForwardTry{StartedAt: t.started, Took: t.got.Took, Answer: t.got.Answer(), Sent: t.sent},
	}
	switch {
	case t.got.Outcome == kind.Delivered:
		result.State = store.ForwardDelivered
		result.Failures = 0
	case t.got.Outcome == kind.Gone:
		result.Due = now // it goes when the destination is resumed
	case t.due.DueAfter(t.started):
		result.Due = t.due.Due // an early try leaves the schedule as it is
	default:
		result = afterFailure(result, t.due.Failures, now)
		if asked := now.Add(t.got.RetryAfter); result.State == store.ForwardPending && asked.After(result.Due) {
			result.Due = asked
		}
	}
	return result
}

// afterFailure moves a forward that had failed so many times one step along its schedule, or gives it up.
func afterFailure(result store.ForwardResult, failures int, now time.Time) store.ForwardResult {
	result.Failures = failures + 1
	if result.Failures > len(retries) {
		result.State = store.ForwardFailed
		return result
	}
	result.State = store.ForwardPending
	result.Due = now.Add(retries.After(result.Failures))
	return result
}
