package forward

import (
	"log/slog"
	"net/http"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/worker"
)

const (
	// width is how many requests a destination gets at once. Each failure in a
	// row takes one away, so a dead one sees this many and then only probes.
	width = 16
	// maxRetryAfter bounds the wait that a destination can ask for.
	maxRetryAfter = 24 * time.Hour
)

// retries are the waits between a forward's tries: about three days in all.
var retries = worker.Schedule{
	time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 12 * time.Hour, 12 * time.Hour, 16 * time.Hour, 24 * time.Hour,
}

// probes are the waits between tries of a destination that keeps failing.
var probes = worker.Schedule{1500 * time.Millisecond, 2 * time.Second, 4 * time.Second, 8 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute}

// lane is the work in hand for one destination. Lanes share no limit,
// so a slow destination delays only itself.
type lane struct {
	to       store.Destination // for its settings; the standing here is the newer one
	standing store.Standing
	changed  bool // the standing is not on disk yet
	pausing  bool // nor is the pause that a 410 brought

	ready   []store.DueForward
	held    map[store.ForwardKey]bool // ready, being sent, or with a result that is not on disk yet
	sending int
	large   bool // one of those being sent has a large body
}

func newLane(to store.Destination) *lane {
	return &lane{to: to, standing: to.Standing, held: map[store.ForwardKey]bool{}}
}

// update applies an admin's change. A resumed or corrected destination is tried at once.
func (l *lane) update(to store.Destination) {
	resumed := !to.Paused && (l.to.Paused || l.standing.Gone && !l.pausing)
	if resumed || !sameTarget(l.to, to) {
		l.standing.Gone, l.pausing = false, false
		l.reopen()
	}
	l.to = to
}

func sameTarget(a, b store.Destination) bool {
	return a.URL == b.URL && a.Secret == b.Secret && a.Format == b.Format
}

func (l *lane) reopen() {
	l.standing.Streak, l.standing.ResumeAt, l.changed = 0, time.Time{}, true
}

func (l *lane) stopped() bool { return l.to.Paused || l.standing.Gone }

func (l *lane) probing() bool { return l.standing.Streak >= width }

// take returns the next forward to send, if the destination may get one now.
func (l *lane) take(now time.Time) (next store.DueForward, ok bool) {
	limit := max(1, width-l.standing.Streak)
	if l.to.Format == store.FormatSlack {
		limit = 1 // a channel takes about one message a second
	}
	if len(l.ready) == 0 || l.sending >= limit || l.stopped() || l.resting(now) {
		return next, false
	}
	next = l.ready[0]
	if isLarge(l.to, next) {
		if l.large {
			return next, false
		}
		l.large = true
	}
	l.ready = l.ready[1:]
	l.sending++
	return next, true
}

// note takes one try's answer into the destination's standing.
func (l *lane) note(due store.DueForward, got reply, now time.Time) {
	s := &l.standing
	s.TriedAt, s.LastAnswer, l.changed = now, got.Text, true
	if got.OK() {
		if l.probing() {
			slog.Info("a destination works again", "destination", l.to.Title())
		}
		s.Streak, s.FailingSince, s.DeliveredAt = 0, time.Time{}, now
		return
	}
	if s.FailingSince.IsZero() {
		s.FailingSince = now
	}
	if got.Status == http.StatusGone && !s.Gone {
		s.Gone, l.pausing = true, true
		slog.Warn("a destination answered 410 and is disabled", "destination", l.to.Title())
	}
	if got.unavailable() {
		l.rest(now.Add(got.retryAfter))
	}
	// An event that is turned down once more says nothing new about the destination.
	if due.Failures == 0 || got.unavailable() || l.probing() {
		if s.Streak++; s.Streak == width {
			slog.Warn("a destination keeps failing; its forwards wait while it is probed", "destination", l.to.Title(), "answer", got.Text)
		}
	}
	if l.probing() {
		l.rest(now.Add(probes.After(s.Streak - width + 1)))
		for _, waiting := range l.ready {
			delete(l.held, waiting.ForwardKey)
		}
		l.ready = nil
	}
}

// noteTest takes a test's answer into the standing. A failure holds no forward back.
func (l *lane) noteTest(got reply, now time.Time) {
	s := &l.standing
	s.TriedAt, s.LastAnswer, l.changed = now, got.Text, true
	if got.OK() {
		s.FailingSince = time.Time{}
		l.reopen()
	} else if s.FailingSince.IsZero() {
		s.FailingSince = now
	}
}

// resting reports whether nothing may be sent yet. A wait that begins in the future was set by a fast clock, and is void.
func (l *lane) resting(now time.Time) bool {
	if l.standing.TriedAt.After(now.Add(time.Second)) {
		l.standing.TriedAt, l.standing.ResumeAt, l.changed = now, time.Time{}, true
	}
	return now.Before(l.standing.ResumeAt)
}

func (l *lane) rest(until time.Time) {
	if until.After(l.standing.ResumeAt) {
		l.standing.ResumeAt = until
	}
}

// resultOf says what one try's answer means for the forward itself.
func resultOf(due store.DueForward, got reply, now time.Time) store.ForwardResult {
	result := store.ForwardResult{ForwardKey: due.ForwardKey, State: store.ForwardPending, Failures: due.Failures + 1, TriedAt: now, Answer: got.Answer}
	switch {
	case got.OK():
		result.State, result.Failures = store.ForwardDelivered, 0
	case got.Status == http.StatusGone:
		result.Failures, result.Due = due.Failures, now // it goes when the destination is resumed
	case result.Failures > len(retries):
		result.State = store.ForwardFailed
	default:
		result.Due = now.Add(max(retries.After(result.Failures), got.retryAfter))
	}
	return result
}
