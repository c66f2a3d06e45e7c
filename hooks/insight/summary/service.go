// Package summary has a model write a line for an event, or a wording for a whole type. It works in the
// background and within a budget, and accepts no answer with a number, id or link that the event lacks.
//
// queue.go ranks the pending events, claim.go chooses what the next call is for, and work.go makes the
// call. prompt.go says what is sent, and line_check.go whether the answer is used.
package summary

import (
	"fmt"
	"sync/atomic"

	"onceover/hooks/insight/model"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Deps is what the service needs of the rest of the program.
type Deps struct {
	Source source.Lookup
	// Propose saves a model's wording for an admin to review.
	Propose func(store.Wording) error
	// Changed is called when an event enters or leaves the queue, or a pause ends
	// early. It must wake the loops of [Service.Jobs], and not block.
	Changed func()
}

// Service is the background work and what the pages may ask of it. It is safe for concurrent use.
type Service struct {
	store *store.Store
	deps  Deps

	current atomic.Pointer[caller]
	running atomic.Int64 // tasks, whichever caller began them
	written atomic.Int64 // lines, since the start
	freed   bool         // the previous process's leases have been freed; only claim uses it
}

// caller calls one model under one set of limits. New settings make a new one, and calls under way end on the old.
type caller struct {
	store  *store.Store
	deps   Deps
	config model.Config

	client  *model.Client
	budget  *model.Budget
	health  *model.Health
	retries worker.Schedule
	written *atomic.Int64
	probing atomic.Bool // a paused worker's test prompt is out
}

// New readies the service for a checked config.
func New(s *store.Store, config model.Config, deps Deps) (*Service, error) {
	service := &Service{store: s, deps: deps}
	return service, service.Configure(config)
}

// Configure changes the model or its limits at once.
func (s *Service) Configure(config model.Config) error {
	if c := s.current.Load(); c != nil && c.config == config {
		return nil
	}
	c, err := s.newCaller(config)
	if err == nil {
		s.current.Store(c)
	}
	return err
}

func (s *Service) newCaller(config model.Config) (*caller, error) {
	health, err := model.NewHealth(s.store, config, s.store.ForgiveSummaries)
	if err != nil {
		return nil, fmt.Errorf("read the provider's last wait: %w", err)
	}
	return &caller{
		store: s.store, deps: s.deps, config: config, written: &s.written,
		client: model.NewClient(&s.store.Clock, config), budget: model.NewBudget(s.store, config), health: health,
		retries: config.Schedule(2, 5, 10, 15, 20, 30, 30, 30, 60, 60, 120, 300, 600, 1800),
	}, nil
}

// Config returns the settings in force.
func (s *Service) Config() model.Config { return s.current.Load().config }

// HasModel reports whether a model is set.
func (s *Service) HasModel() bool { return s.Config().Name != "" }

// Jobs returns the background work. The first two go on while the model is slow, paused or unset.
func (s *Service) Jobs() []worker.Job {
	reword, queue := s.rewordJob(), s.queueJob()
	reword.Retry = s.rewordAgain
	queue.Retry, queue.Rehearse, queue.Oldest = s.queueAgain, s.store.RehearseTriage, s.oldestUnranked
	calls := worker.Job{Name: "summary", Concurrency: model.MostAtOnce, Claim: s.claim, Pace: worker.Yielding}
	calls.Retry = s.queueAgain
	return []worker.Job{reword, queue, calls}
}
