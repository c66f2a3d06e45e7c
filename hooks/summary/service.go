// Package summary has a model write each event's one line, in the background,
// within a budget, and through every way in which a provider fails.
package summary

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"onceover/hooks/model"
	"onceover/hooks/store"
	"onceover/hooks/worker"
)

// Why an event cannot be summarised again. The texts are written for a page.
var (
	ErrNoModel   = errors.New("no model is set; set ONCEOVER_MODEL and restart")
	ErrBodyGone  = errors.New("this event's body is gone, so the model has nothing to summarise")
	ErrSourceOff = errors.New("the model is turned off for this event's source")
	ErrState     = errors.New("only failed or skipped events can be summarised again all at once")
)

// Service is the summary worker and what the pages may ask of it. It is safe
// for concurrent use.
type Service struct {
	store   *store.Store
	config  model.Config
	changed func()

	client  *model.Client
	budget  *model.Budget
	health  *model.Health
	retries worker.Schedule
	freed   bool        // the leases of the previous process; only claim uses it
	probing atomic.Bool // a paused worker's test prompt is out
}

// New readies the service for a checked config.
// It calls changed whenever an event enters or leaves the
// queue or a pause ends early; that must wake the loops of Jobs, and not block.
func New(s *store.Store, config model.Config, changed func()) (*Service, error) {
	health, err := model.NewHealth(s, config, s.ForgiveSummaries)
	if err != nil {
		return nil, fmt.Errorf("read the provider's last wait: %w", err)
	}
	return &Service{
		store: s, config: config, changed: changed,
		client: model.NewClient(s, config), budget: model.NewBudget(s, config), health: health,
		retries: config.Schedule(2, 5, 10, 15, 20, 30, 30, 30, 60, 60, 120, 300, 600, 1800),
	}, nil
}

// Jobs returns the background work. With no model set, none of it calls one.
func (s *Service) Jobs() []worker.Job {
	jobs := []worker.Job{s.tidyJob()}
	if s.config.Name != "" {
		jobs = append(jobs, worker.Job{Name: "summary", Concurrency: s.config.CallsAtOnce, Claim: s.claim, Pace: worker.Yielding})
	}
	return jobs
}

// tidyJob moves events out of and into the queue in small steps. It is a job of
// its own so that it goes on while the model is slow, paused or unset.
func (s *Service) tidyJob() worker.Job {
	var below int64
	return worker.Step("summary queue", worker.Yielding, func(ctx context.Context) (_ time.Time, err error) {
		var stepped bool
		below, stepped, err = s.store.SkipBarred(ctx, below)
		if err == nil && !stepped && s.config.Name != "" {
			stepped, err = s.store.QueueSummaryRuns(ctx)
		}
		if err != nil || !stepped {
			return time.Time{}, err
		}
		s.changed()
		return s.store.Clock.Now(), nil
	})
}

// Again puts an event at the head of the queue. Its line stays until a new one
// is stored. It may return ErrNoModel, ErrBodyGone or ErrSourceOff.
func (s *Service) Again(event store.Event) error {
	switch {
	case s.config.Name == "":
		return ErrNoModel
	case event.Removed != "":
		return ErrBodyGone
	}
	err := s.store.AskSummary(event.Seq, s.store.Clock.Now())
	if errors.Is(err, store.ErrNotFound) {
		return ErrSourceOff
	}
	s.changed()
	return err
}

// CountAgain returns how many events AgainAll would take: those in the state
// that have their body and whose source uses the model.
func (s *Service) CountAgain(ctx context.Context, state store.SummaryState) (int64, error) {
	if state != store.SummaryFailed && state != store.SummarySkipped {
		return 0, ErrState
	}
	return s.store.Summarisable(ctx, state)
}

// AgainAll asks for all failed or all skipped events to be summarised again, and
// returns their number at once. Status shows the progress, which survives a
// restart. It may return ErrNoModel or ErrState.
func (s *Service) AgainAll(ctx context.Context, state store.SummaryState) (int64, error) {
	if s.config.Name == "" {
		return 0, ErrNoModel
	}
	count, err := s.CountAgain(ctx, state)
	if err != nil || count == 0 {
		return 0, err
	}
	defer s.changed()
	return count, s.store.StartSummaryRun(state, count, s.store.Clock.Now())
}

// StopAgain ends what AgainAll began. Up to 150 events that are queued already
// still get their turn.
func (s *Service) StopAgain(state store.SummaryState) error {
	return s.store.EndSummaryRun(state)
}
