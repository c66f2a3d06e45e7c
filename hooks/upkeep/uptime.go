// Package upkeep is the background work that keeps a data folder healthy for years.
package upkeep

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/worker"
)

const (
	// heartbeat is how much earlier than the truth an outage can seem to begin.
	heartbeat = 5 * time.Second
	// probeInterval is how often a failing disk is tried again.
	probeInterval = time.Second
)

// Uptime records when events could be stored. It writes while all is well and
// falls silent otherwise, so a kill, a sleeping host and a full disk all leave a gap.
type Uptime struct {
	store *store.Store
	id    int64
	seen  time.Time
	fault *store.Fault // the fault that ended the stretch, until the next begins
}

// StartUptime opens this process's first stretch. On a full disk it leaves that
// to the job, so that the process can start, say what is wrong and send its alert.
func StartUptime(s *store.Store) (*Uptime, error) {
	u := &Uptime{store: s}
	if err := u.begin(); err != nil && s.Fault() == nil {
		return nil, err
	}
	return u, nil
}

func (u *Uptime) begin() error {
	now := time.Now()
	id, err := u.store.StartUptime(now)
	if err != nil {
		return fmt.Errorf("record the start: %w", err)
	}
	u.id, u.seen, u.fault = id, now, nil
	return nil
}

// Job is the heartbeat. Wake it when a write fails, so that it notices at once.
func (u *Uptime) Job() worker.Job { return worker.Step("uptime", worker.Prompt, u.step) }

func (u *Uptime) step(context.Context) (time.Time, error) {
	now := time.Now()
	if fault := u.store.Fault(); fault != nil {
		if u.fault == nil {
			u.fault = fault
			slog.Error("events cannot be stored; senders get 503", "error", fault.Cause)
		}
		if u.store.Probe() != nil {
			return now.Add(probeInterval), nil //nolint:nilerr // logged once, above
		}
	}
	if u.fault != nil {
		if err := u.store.ExtendUptime(u.id, u.fault.Since, store.EndedByStorage); err != nil {
			return now, err
		}
		slog.Info("events can be stored again")
		return now.Add(heartbeat), u.begin()
	}
	// The wall clock, unlike the monotonic one, runs on while a host sleeps.
	switch silent := now.Round(0).Sub(u.seen.Round(0)); {
	case silent > 12*heartbeat:
		return now.Add(heartbeat), u.begin()
	case silent >= heartbeat:
		if err := u.store.ExtendUptime(u.id, now, store.EndedByKill); err != nil {
			return now, err
		}
		u.seen = now
	}
	return now.Add(heartbeat), nil
}

// End closes the stretch after the job has stopped.
func (u *Uptime) End() error {
	if u.fault != nil {
		return u.store.ExtendUptime(u.id, u.fault.Since, store.EndedByStorage)
	}
	return u.store.ExtendUptime(u.id, time.Now(), store.EndedByStop)
}
