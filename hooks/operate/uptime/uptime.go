// Package uptime records when the inbox was running, so that its outages can be named.
package uptime

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"onceover/hooks/platform/sqlite"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// heartbeat is how much earlier than the truth an outage can seem to begin.
	heartbeat = 5 * time.Second
	// frozen is a gap between heartbeats so long that the process must have been paused.
	frozen = 12 * heartbeat
	// probeInterval is how often the files are looked at, and a failing disk is tried again.
	probeInterval = time.Second
)

// Recorder records when events could be stored. It writes while all is well and
// falls silent otherwise, so a kill, a sleeping host and a full disk all leave a gap.
type Recorder struct {
	store *store.Store
	id    int64
	fault *sqlite.Fault // the fault that ended the period, until the next begins

	// The last heartbeat by both clocks. They disagree once the time of day is stepped.
	seen          time.Time
	seenMonotonic time.Duration
	checked       time.Duration
}

// Start opens this process's first period. On a full disk or a damaged file
// it leaves that to the job, so that the process can start and say what is wrong.
func Start(s *store.Store) (*Recorder, error) {
	u := &Recorder{store: s}
	if err := u.begin(); err != nil && s.Fault() == nil && s.Damage() == nil {
		return nil, err
	}
	return u, nil
}

func (u *Recorder) begin() error {
	now, monotonic := u.now()
	id, err := u.store.StartUptime(now)
	if err != nil {
		return fmt.Errorf("record the start: %w", err)
	}
	u.id, u.seen, u.seenMonotonic, u.fault = id, now, monotonic, nil
	return nil
}

func (u *Recorder) now() (time.Time, time.Duration) {
	return u.store.Clock.Now().Round(0), u.store.Clock.Monotonic()
}

// Job is the heartbeat. Wake it when a write fails, so that it notices at once.
func (u *Recorder) Job() worker.Job { return worker.Step("uptime", worker.Prompt, u.step) }

func (u *Recorder) step(context.Context) (time.Time, error) {
	if now := u.store.Clock.Monotonic(); now-u.checked >= probeInterval/2 {
		u.checked, _ = now, u.store.CheckFiles() // it raises the fault, also with no traffic
	}
	err := u.record()
	return u.store.Clock.Now().Add(probeInterval), err
}

func (u *Recorder) record() error {
	if fault := u.store.Fault(); fault != nil {
		if u.fault == nil {
			u.fault = fault
			slog.Error("events cannot be stored; senders get 503", "error", fault.Cause)
		}
		if u.store.Probe() != nil {
			return nil //nolint:nilerr // logged once, above
		}
	}
	switch {
	case u.fault != nil:
		if err := u.store.EndUptimeAt(u.id, u.fault); err != nil {
			return err
		}
		slog.Info("events can be stored again")
		return u.begin()
	case u.id == 0:
		return u.begin()
	}
	return u.beat()
}

func (u *Recorder) beat() error {
	now, monotonic := u.now()
	silent := monotonic - u.seenMonotonic
	switch expected := u.seen.Add(silent); {
	case silent > frozen:
		return u.begin()
	case now.Sub(expected).Abs() >= store.ClockStep:
		slog.Warn("the clock was stepped, or the host slept", "by", now.Sub(expected).Round(time.Second))
		if err := u.store.ExtendUptime(u.id, expected, store.EndedByClock); err != nil {
			return err
		}
		return u.begin()
	case silent >= heartbeat:
		if err := u.store.Heartbeat(u.id, now); err != nil {
			return err
		}
		u.seen, u.seenMonotonic = now, monotonic
	}
	return nil
}

// End closes the period after the job has stopped.
func (u *Recorder) End() error {
	if u.fault != nil {
		return u.store.EndUptimeAt(u.id, u.fault)
	}
	if err := u.beat(); err != nil {
		return err
	}
	return u.store.ExtendUptime(u.id, u.store.Clock.Now(), store.EndedByStop)
}
