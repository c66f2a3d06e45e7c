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
	// With a replica each heartbeat is an upload, which the bucket may charge for.
	replicatedHeartbeat = time.Minute
	// frozen is a heartbeat so late that the process must have been paused.
	frozen = 55 * time.Second
	// probeInterval is how often the files are looked at, and a failing disk is tried again.
	probeInterval = time.Second
)

// Recorder records the periods in which events could be stored. It writes a heartbeat while all is well and
// falls silent otherwise, so a kill, a sleeping host and a full disk all leave a gap. It also probes
// the database during a fault, and so finds its end.
type Recorder struct {
	store  *store.Store
	period int64         // the id of the present one; 0 until one could be recorded
	fault  *sqlite.Fault // the fault that ended the period, until the next begins

	// The last heartbeat by both clocks. They disagree once the time of day is stepped.
	seen          time.Time
	seenMonotonic time.Duration
	filesChecked  time.Duration // monotonic
}

// Start opens this process's first period. On a full disk or a damaged file
// it leaves that to the job, so that the process can start and say what is wrong.
func Start(s *store.Store) (*Recorder, error) {
	r := &Recorder{store: s}
	if err := r.begin(); err != nil && s.Fault() == nil && s.Damage() == nil {
		return nil, err
	}
	return r, nil
}

func (r *Recorder) begin() error {
	now, monotonic := r.now()
	id, err := r.store.StartUptime(now)
	if err != nil {
		return fmt.Errorf("record the start: %w", err)
	}
	r.period = id
	r.fault = nil
	r.seen, r.seenMonotonic = now, monotonic
	return nil
}

func (r *Recorder) now() (time.Time, time.Duration) {
	return r.store.Clock.Now().Round(0), r.store.Clock.Monotonic()
}

func (r *Recorder) heartbeat() time.Duration {
	if r.store.Replica != nil {
		return replicatedHeartbeat
	}
	return heartbeat
}

// Job is the heartbeat. Wake it when a write fails, so that it notices at once.
func (r *Recorder) Job() worker.Job { return worker.Step("uptime", worker.Prompt, r.step) }

func (r *Recorder) step(context.Context) (time.Time, error) {
	if now := r.store.Clock.Monotonic(); now-r.filesChecked >= probeInterval/2 {
		r.filesChecked = now
		_ = r.store.CheckFiles() // it raises the fault, also with no traffic
	}
	err := r.record()
	return r.store.Clock.Now().Add(probeInterval), err
}

func (r *Recorder) record() error {
	if fault := r.store.Fault(); fault != nil && r.fault == nil {
		r.fault = fault
		slog.Error("events cannot be stored; senders get 503", "error", fault.Cause)
	}
	switch {
	case r.fault != nil:
		// Only a probe ends an outage. A duplicate can be counted while no new event can be stored.
		if err := r.store.Probe(); err != nil {
			return nil //nolint:nilerr // logged once, above
		}
		if err := r.store.EndUptimeAt(r.period, r.fault); err != nil {
			return err
		}
		slog.Info("events can be stored again")
		return r.begin()
	case r.period == 0:
		return r.begin()
	}
	return r.beat()
}

func (r *Recorder) beat() error {
	now, monotonic := r.now()
	silent := monotonic - r.seenMonotonic
	expected := r.seen.Add(silent)
	switch {
	case silent > r.heartbeat()+frozen:
		return r.begin()
	case now.Sub(expected).Abs() >= store.ClockStep:
		slog.Warn("the clock was stepped, or the host slept", "by", now.Sub(expected).Round(time.Second))
		if err := r.store.ExtendUptime(r.period, expected, store.EndedByClock); err != nil {
			return err
		}
		return r.begin()
	case silent >= r.heartbeat():
		if err := r.store.Heartbeat(r.period, now); err != nil {
			return err
		}
		r.seen, r.seenMonotonic = now, monotonic
	}
	return nil
}

// End closes the period after the job has stopped.
func (r *Recorder) End() error {
	if r.fault != nil {
		return r.store.EndUptimeAt(r.period, r.fault)
	}
	if err := r.beat(); err != nil {
		return err
	}
	return r.store.ExtendUptime(r.period, r.store.Clock.Now(), store.EndedByStop)
}
