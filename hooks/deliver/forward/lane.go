package forward

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/store"
)

const (
	// usualConcurrency is how many requests a destination gets at once unless it says otherwise.
	usualConcurrency = 16
	// MaxConcurrency is the most that it can ask for.
	MaxConcurrency = 64
	// timerSlack is how late a paced request may leave without putting off the next.
	timerSlack = 2 * time.Millisecond
)

// lane holds in memory the forwards of one destination that are about to be sent. Lanes share no limit, so
// a slow destination delays only itself.
type lane struct {
	outbox int64
	to     store.Destination // for its settings only; breaker has the current state
	breaker
	tries TryCounts

	ready []store.DueForward
	// held keeps a forward from being read again while it is ready, being sent, or has a result that is not on
	// disk yet. Its keys are those of [store.ForwardKey.Lead].
	held    map[store.ForwardKey]bool
	sending int
	calls   int       // that senders wait for, or did
	large   bool      // one of those being sent has a large body
	nextAt  time.Time // the pace lets nothing leave before this

	slowUntil time.Time // till then its expressions run one at a time, and not in the router
}

func newLane(to store.Destination) *lane {
	l := &lane{outbox: to.Outbox, to: to, state: to.BreakerState, held: map[store.ForwardKey]bool{}}
	l.nextAt = to.TriedAt.Add(Gap(to))
	return l
}

// Gap is the least time between two of a destination's requests: by its own limit, or its service's.
func Gap(to store.Destination) time.Duration {
	if to.MaxPerMinute == 0 {
		return kind.Of(to.Format).Gap
	}
	return max(kind.Of(to.Format).Gap, time.Minute/time.Duration(to.MaxPerMinute))
}

// Concurrency is how many requests a destination gets at once while it works.
func Concurrency(to store.Destination) int {
	switch {
	case to.OneByOne():
		return 1
	case kind.Of(to.Format).IsChat():
		return cmp.Or(to.Concurrency, 1)
	}
	return cmp.Or(to.Concurrency, usualConcurrency)
}

// update applies an admin's change. A resumed or corrected destination is tried at once.
func (l *lane) update(to store.Destination, now time.Time) {
	resumed := !to.Paused && (l.to.Paused || l.state.Gone && !l.pausing)
	if resumed || !sameTarget(l.to, to) {
		l.state.Gone = false
		l.pausing = false
		l.reset(now)
	}
	if !sameTarget(l.to, to) {
		l.state.Redirect = 0
	}
	if to.OneByOne() != l.to.OneByOne() {
		l.dropReady()
	}
	if to.When != l.to.When || to.Body != l.to.Body {
		l.slowUntil = time.Time{}
	}
	l.to = to
}

func sameTarget(a, b store.Destination) bool {
	return a.URL == b.URL && a.Secret == b.Secret && a.Format == b.Format &&
		a.Body == b.Body && maps.Equal(a.Headers, b.Headers) &&
		a.CA == b.CA && a.Timeout == b.Timeout && slices.Equal(a.AcceptStatuses, b.AcceptStatuses)
}

func (l *lane) stopped() bool { return l.to.Paused || l.state.Gone }

func (l *lane) slow(now time.Time) bool {
	return now.Before(l.slowUntil) && l.slowUntil.Sub(now) <= slowFor
}

func (l *lane) hold(forwards []store.DueForward) {
	for _, forward := range forwards {
		if lead := forward.Lead(forward.Batch); !l.held[lead] && len(l.held) < readAhead {
			l.held[lead] = true
			l.ready = append(l.ready, forward)
		}
	}
}

// hasLeft reports whether a lead forward's request is under way, or its result is not on disk yet.
func (l *lane) hasLeft(lead store.ForwardKey) bool {
	return l.held[lead] && !slices.ContainsFunc(l.ready, func(f store.DueForward) bool { return f.Lead(f.Batch) == lead })
}

// dropReady forgets the forwards that have not left. Those still due are read again.
func (l *lane) dropReady() {
	for _, waiting := range l.ready {
		delete(l.held, waiting.Lead(waiting.Batch))
	}
	l.ready = nil
}

// take returns the next forward to send, if the destination may get one now.
// If only its pace says no, at is when to ask again.
func (l *lane) take(now time.Time) (next store.DueForward, at time.Time, ok bool) {
	limit := l.allowedAtOnce(Concurrency(l.to))
	if l.slow(now) {
		limit = 1
	}
	if len(l.ready) == 0 || l.sending >= limit || l.stopped() || l.mustWait(now) {
		return next, at, false
	}
	gap := Gap(l.to)
	if latest := now.Add(max(gap, readPause)); l.nextAt.After(latest) {
		l.nextAt = now.Add(gap) // the pace was raised, or the clock set back
	}
	next = l.ready[0]
	if now.Before(l.nextAt) {
		return next, l.nextAt, false
	}
	if isLarge(l.to, next) {
		if l.large {
			return next, at, false
		}
		l.large = true
	}
	if now.Sub(l.nextAt) > timerSlack {
		l.nextAt = now
	}
	l.nextAt = l.nextAt.Add(gap)
	l.ready = l.ready[1:]
	l.sending++
	return next, at, true
}

// free gives back what take took.
func (l *lane) free(t *try, now time.Time) {
	l.sending--
	if isLarge(t.to, t.due) {
		l.large = false
	}
	switch {
	case t.got == nil && l.sending == 0:
		l.nextAt = now // no request went out, so the next need not wait
	case kind.Of(t.to.Format).IsChat():
		l.keepGap(now)
	}
}

// keepGap makes a chat service's gap start when a request ended, since the service counts from when it arrived.
func (l *lane) keepGap(ended time.Time) {
	if until := ended.Add(kind.Of(l.to.Format).Gap); until.After(l.nextAt) {
		l.nextAt = until
	}
}

// note updates the breaker with one try's answer. While it is open, nothing is kept ready.
func (l *lane) note(t *try, now time.Time) {
	l.breaker.note(t, now)
	if l.probing() {
		l.dropReady()
	}
}
