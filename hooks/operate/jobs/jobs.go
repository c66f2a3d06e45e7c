// Package jobs runs the background jobs, tells how each is doing, and keeps the events that they have passed over.
package jobs

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// StrikesFile is in the data folder. It is about the running process, so a backup leaves it out.
const StrikesFile = "strikes.json"

// Service owns every loop. Add them all before Start; the rest is safe for concurrent use.
type Service struct {
	store   *store.Store
	busy    func() bool
	dead    *deadLetters
	strikes *worker.Strikes
	loops   []*worker.Loop
	running worker.Group
}

// New returns a service with no jobs. busy reports whether intake is busy.
func New(s *store.Store, busy func() bool) *Service {
	dead := loadDeadLetters(s)
	strikes := worker.OpenStrikes(filepath.Join(s.Dir(), StrikesFile), dead)
	return &Service{store: s, busy: busy, dead: dead, strikes: strikes}
}

// Add returns the loop that will run a job.
func (s *Service) Add(job worker.Job) *worker.Loop {
	loop := worker.New(job, &s.store.Clock, s.busy)
	loop.Strikes = s.strikes
	s.loops = append(s.loops, loop)
	return loop
}

// Start runs the jobs.
func (s *Service) Start() {
	for _, loop := range s.loops {
		s.running.Go(loop.Run)
	}
}

// Stop waits for them to end.
func (s *Service) Stop() error {
	s.running.Stop()
	return s.strikes.Close()
}

// Trouble is what is wrong with a job.
type Trouble string

// The troubles. A job that is well has none.
const (
	Failing Trouble = "failing"
	Stuck   Trouble = "stuck"
	Behind  Trouble = "behind"
)

const (
	// failingFor is longer than the tries after which a job passes over an event.
	failingFor = 10 * time.Second
	stuckFor   = 5 * time.Minute
	behindFor  = 15 * time.Minute
)

// Health is a job's record, and what it amounts to.
type Health struct {
	worker.Health
	Trouble Trouble
}

// Health returns every job, by name. With an error, a lag may be missing.
func (s *Service) Health(ctx context.Context) (list []Health, err error) {
	for _, loop := range s.loops {
		h, unread := loop.Health(ctx)
		list, err = append(list, Health{Health: h, Trouble: troubleOf(h)}), errors.Join(err, unread)
	}
	slices.SortFunc(list, func(a, b Health) int { return strings.Compare(a.Name, b.Name) })
	return list, err
}

func troubleOf(h worker.Health) Trouble {
	switch {
	case h.Failing >= failingFor:
		return Failing
	case h.Running >= stuckFor:
		return Stuck
	case h.Lag >= behindFor:
		return Behind
	}
	return ""
}
