package model

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// Pause is why no event goes to the model. Waiting ends at Until. Down and
// Halted end when the test prompt is answered, which is next tried at Until.
type Pause struct {
	State State
	Until time.Time
	Cause string
	// Refused is since when the provider has turned every call down for its rate, or zero.
	Refused time.Time
}

// NeedsProbe reports whether only an answer to the test prompt ends the pause.
func (p Pause) NeedsProbe() bool { return p.State == Down || p.State == Halted }

// Health is what the recent calls say about the model as a whole.
type Health struct {
	store          *store.Store
	forgive        func(seqs []int64) error
	account        string
	backoff, halts worker.Schedule

	mu     sync.Mutex
	pause  Pause
	pauses int     // since the model last answered
	streak []int64 // the events charged with a failure since the model last answered
	cause  string  // of the last of those
	// The last event to fail, and how often it has with no other failing in between.
	lastFailed  int64
	failedAlone int
}

// NewHealth takes up any wait that the provider asked of the previous process.
// forgive gives back the attempts that were charged during what proved to be an outage.
func NewHealth(s *store.Store, config Config, forgive func(seqs []int64) error) (*Health, error) {
	h := &Health{
		store: s, forgive: forgive, account: config.account(),
		backoff: config.Schedule(1, 2, 4, 8, 15, 30, 30, 60, 60, 120, 300, 300, 600),
		halts:   config.Schedule(10, 20, 30, 60, 120, 300),
	}
	saved, err := s.ModelWait(context.Background(), h.account)
	// Counted from now, the wait is on the monotonic clock.
	if now := s.Clock.Now(); saved.Until.After(now) {
		h.pause = Pause{State: Waiting, Until: now.Add(saved.Until.Sub(now)), Cause: saved.Cause}
	}
	return h, err
}

// Current returns the pause in force, whose state is Ready when there is none.
func (h *Health) Current(now time.Time) Pause {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.currentLocked(now)
}

func (h *Health) currentLocked(now time.Time) Pause {
	if h.pause.NeedsProbe() || now.Before(h.pause.Until) {
		return h.pause
	}
	return Pause{State: Ready}
}

// Shown is [Health.Current] for people, who should hear of an outage before it is proven.
func (h *Health) Shown(now time.Time, backlog bool) Pause {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.currentLocked(now)
	switch {
	case p.State != Ready || !backlog:
	case len(h.streak) >= 2:
		return Pause{State: Down, Cause: h.cause}
	case h.pauses > 0 && h.pause.State == Waiting:
		// The wait is over, but nothing shows yet that calls are taken.
		p = h.pause
		p.Until = time.Time{}
	}
	return p
}

// Hold pauses all calls for a reply that was not the event's fault. repeated
// says that the model has not answered since the pause before.
func (h *Health) Hold(r Reply) (p Pause, repeated bool) {
	h.mu.Lock()
	now := h.store.Clock.Now()
	before := h.currentLocked(now)
	// Calls that were out together fail together, and count as one.
	if !now.Before(before.Until) {
		h.pauses++
	}
	p = h.pauseFor(r, now)
	if before.State == Waiting && before.Until.After(p.Until) {
		p = before
	}
	if r.Problem == RateLimited {
		p.Refused = h.pause.Refused
		if p.Refused.IsZero() || h.pauses <= 1 {
			p.Refused = now
		}
	}
	var forgiven []int64
	if p.NeedsProbe() {
		forgiven, h.streak, h.failedAlone = h.streak, nil, 0
	}
	h.pause, repeated = p, h.pauses > 1
	h.mu.Unlock() // pages read the pause, and must not wait for the disk

	if p.State != before.State && (p.NeedsProbe() || r.Hint > time.Minute) {
		slog.Warn("summaries are paused; events are safe",
			"state", p.State, "next_try", p.Until.UTC().Format(time.RFC3339), "problem", r.Problem.text, "status", r.status)
	}
	if p.State == Waiting && r.Hint > 0 {
		logFailure(h.store.SaveModelWait(h.account, store.ModelWait{Until: p.Until, Cause: p.Cause}))
	}
	if len(forgiven) > 0 {
		logFailure(h.forgive(forgiven))
	}
	return p, repeated
}

func (h *Health) pauseFor(r Reply, now time.Time) Pause {
	state, length := Down, h.backoff.After(h.pauses)
	switch r.Problem.Action {
	case Wait:
		// A hint that has proved too short gives way to the backoff.
		if r.Hint > 0 && (h.pauses <= 1 || r.Hint > length) {
			return Pause{State: Waiting, Until: r.at.Add(r.Hint), Cause: r.Cause()}
		}
		state = Waiting
	case Halt, Confirm:
		state, length = Halted, h.halts.After(h.pauses)
	}
	return Pause{State: state, Until: now.Add(length), Cause: r.Cause()}
}

// Answered notes that the model works. A pause stays: the call may predate it.
func (h *Health) Answered() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.streak, h.pauses = nil, 0
}

// Resume ends any pause.
func (h *Health) Resume() {
	h.mu.Lock()
	before := h.pause
	h.pause, h.streak, h.pauses = Pause{}, nil, 0
	h.mu.Unlock()
	if before.NeedsProbe() {
		slog.Info("summaries resume")
	}
	logFailure(h.store.SaveModelWait(h.account, store.ModelWait{}))
}

// Failed notes a failure that may be the event's or the model's. It returns how
// many calls in a row have failed, and how often this event alone has.
func (h *Health) Failed(seq int64, r Reply) (streak, alone int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if seq != h.lastFailed {
		h.lastFailed, h.failedAlone = seq, 0
	}
	h.failedAlone++
	h.cause = r.Cause()
	return len(h.streak) + 1, h.failedAlone
}

// Charged notes an attempt that is given back if an outage is proven.
func (h *Health) Charged(seq int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.streak = append(h.streak, seq)
}

// logFailure logs a failed write that calls can go on without.
func logFailure(err error) {
	if err != nil {
		slog.Error("could not record the model's state", "error", err)
	}
}

// State is whether calls go out.
type State string

// The values of State.
const (
	Off     State = "off"     // no model is set
	Ready   State = "ready"   // calls go out as the budget allows
	Waiting State = "waiting" // a rate limit or a day's quota, until a known time
	Down    State = "down"    // the model is not answering; this ends by itself
	Halted  State = "halted"  // the key, the model's name or the account needs an admin
)
