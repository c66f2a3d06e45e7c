package summary

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/model"
	"onceover/hooks/store"
)

// Status is the state of the summaries. Only Cause must be kept from viewers.
type Status struct {
	Model    string
	State    model.State
	Sentence string    // the state in plain words
	Cause    string    // why calls are held back, with the provider's words
	ResumeAt time.Time // when the model is next called; zero when nothing holds calls back

	Backlog       int64     // pending events
	OldestWaiting time.Time // since when the longest-waiting one has waited; zero with none

	CallsToday, TokensToday int64 // since 00:00 UTC
	DailyLimit              int64 // 0 for none

	// Again is the progress of AgainAll: runs that are running or under a day old.
	Again []store.SummaryRun
}

// Delayed reports whether events are waiting for a model that cannot take them.
func (s Status) Delayed() bool {
	return s.Backlog > 0 && s.State != model.Ready && s.State != model.Off
}

// Status reads counters and the ends of indexes, so it is cheap on any page.
func (s *Service) Status(ctx context.Context) (Status, error) {
	now := s.store.Clock.Now()
	totals, totalsErr := s.store.Totals(ctx)
	oldest, oldestErr := s.store.OldestWaiting(ctx)
	usage, usageErr := s.store.ModelUsage(ctx, now)
	runs, runsErr := s.store.SummaryRuns(ctx)
	if err := errors.Join(totalsErr, oldestErr, usageErr, runsErr); err != nil {
		return Status{}, err
	}
	status := Status{
		Model: s.config.Name, Backlog: totals.Sum().Pending, OldestWaiting: oldest,
		CallsToday: usage.Calls, TokensToday: usage.Tokens, DailyLimit: int64(s.config.CallsPerDay),
	}
	for _, run := range runs {
		if run.Running || now.Sub(run.AskedAt) < 24*time.Hour {
			status.Again = append(status.Again, run)
		}
	}

	p := s.pause(now, usage, status.Backlog > 0)
	status.State, status.Cause, status.ResumeAt, status.Sentence = p.State, p.Cause, p.Until, sentence(p)
	return status, nil
}

func (s *Service) pause(now time.Time, usage store.ModelUsage, backlog bool) model.Pause {
	p := s.health.Shown(now, backlog)
	if reset := s.budget.Renews(now); s.budget.Spent(usage) && p.State != model.Halted && p.Until.Before(reset) {
		p = model.Pause{State: model.Waiting, Until: reset, Cause: "Today's calls have reached ONCEOVER_MODEL_DAILY_LIMIT."}
	}
	if s.config.Name == "" {
		p = model.Pause{State: model.Off}
	}
	return p
}

// Back returns a time before which no call begins unless an admin acts. It is in the past while the model is ready.
func (s *Service) Back(ctx context.Context) (time.Time, error) {
	now := s.store.Clock.Now()
	usage, err := s.store.ModelUsage(ctx, now)
	if p := s.pause(now, usage, true); p.State != model.Off && p.State != model.Halted {
		return p.Until, err
	}
	return now.AddDate(1, 0, 0), err
}

func sentence(p model.Pause) string {
	switch p.State {
	case model.Off:
		return "No model is set, so events keep their built-in summaries."
	case model.Waiting:
		minute := p.Until.UTC().Add(time.Minute - 1).Truncate(time.Minute)
		return "Events are safe. Summaries resume at " + minute.Format("15:04") + " UTC."
	case model.Down:
		return "Events are safe. Summaries are delayed because the model is not answering."
	case model.Halted:
		return "Events are safe. Summaries are delayed until an admin checks the model's settings."
	}
	return "The model summarises events as they arrive."
}

// TestResult is what came of a test call. It is for admins.
type TestResult struct {
	OK      bool
	Message string // what happened and what to do, in plain words
	Detail  string // the provider's words, if any
	Line    string // the model's summary of a made-up event
	Took    time.Duration
}

// Test asks the model to summarise a made-up event, now, whatever the pause and
// the budget. It can take as long as the model's timeout. Success ends a pause, and a failure begins one.
func (s *Service) Test(ctx context.Context) TestResult {
	if s.config.Name == "" {
		return TestResult{Message: "No model is set. Set ONCEOVER_MODEL and OPENAI_BASE_URL, then restart."}
	}
	started := s.store.Clock.Now()
	r := s.probe(ctx, s.budget.Force)
	switch r.Problem.Action {
	case model.Use:
		s.health.Resume()
		s.changed()
	case model.Postpone:
	default:
		s.health.Hold(r)
	}
	return TestResult{OK: r.Problem == model.NoProblem, Message: r.Problem.Explain(), Detail: r.Detail, Line: r.Text, Took: s.store.Clock.Now().Sub(started)}
}
