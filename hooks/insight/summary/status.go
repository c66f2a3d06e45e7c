package summary

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/insight/model"
	"onceover/hooks/store"
)

// Status is the state of the summaries. Only Cause must be kept from viewers.
type Status struct {
	Model    string
	State    model.State
	Cause    string    // why calls are held back, with the provider's words
	ResumeAt time.Time // when the model is next called; zero when nothing holds calls back
	// RefusedSince is since when the provider has turned every call down for its rate, or zero.
	RefusedSince time.Time
	// OnlyReserved says that only the reserved calls are left: ordinary events wait until ResumeAt, and others go at once.
	OnlyReserved bool

	Written       int64     // the model's lines since the start
	Backlog       int64     // pending events
	OldestWaiting time.Time // since when the longest-waiting one has waited; zero with none

	CallsToday, TokensToday int64 // since 00:00 UTC
	DailyLimit              int64 // 0 for none
	Reserved                int64 // of DailyLimit, the calls that are reserved for problems, wordings and admins

	// Runs is the progress of SummariseAll: runs that are running or under a day old.
	Runs []store.SummaryRun
}

// Delayed reports whether events are waiting for a model that cannot take them.
func (s Status) Delayed() bool {
	return s.Backlog > 0 && s.State != model.Ready && s.State != model.Off
}

// Status reads counters and the ends of indexes, so it is cheap on any page.
func (s *Service) Status(ctx context.Context) (Status, error) {
	c, now := s.current.Load(), s.store.Clock.Now()
	totals, totalsErr := s.store.Totals(ctx)
	oldest, oldestErr := s.store.OldestWaiting(ctx)
	usage, usageErr := s.store.ModelUsage(ctx, now)
	runs, runsErr := s.store.SummaryRuns(ctx)
	if err := errors.Join(totalsErr, oldestErr, usageErr, runsErr); err != nil {
		return Status{}, err
	}
	status := Status{
		Model: c.config.Name, Written: s.written.Load(), Backlog: totals.Sum().Pending, OldestWaiting: oldest,
		CallsToday: usage.Calls, TokensToday: usage.Tokens,
		DailyLimit: int64(c.config.CallsPerDay), Reserved: c.budget.Reserved(),
	}
	for _, run := range runs {
		if run.Running || now.Sub(run.AskedAt) < 24*time.Hour {
			status.Runs = append(status.Runs, run)
		}
	}

	p := c.pause(now, usage, status.Backlog > 0)
	if opens := c.budget.NextCall(model.OrdinaryShare, usage, now); p.State == model.Ready && !opens.IsZero() {
		p, status.OnlyReserved = model.Pause{State: model.Waiting, Until: opens}, true
	}
	status.State, status.Cause, status.ResumeAt, status.RefusedSince = p.State, p.Cause, p.Until, p.Refused
	return status, nil
}

func (c *caller) pause(now time.Time, usage store.ModelUsage, backlog bool) model.Pause {
	p := c.health.Shown(now, backlog)
	if reset := c.budget.NextCall(model.UrgentShare, usage, now); p.State != model.Halted && p.Until.Before(reset) {
		p = model.Pause{State: model.Waiting, Until: reset, Cause: "Today's calls have reached their limit (ONCEOVER_MODEL_DAILY_LIMIT)."}
	}
	if c.config.Name == "" {
		p = model.Pause{State: model.Off}
	}
	return p
}

// NextCallAt returns a time before which no call begins unless an admin acts. It is in the past while the model is
// ready.
func (s *Service) NextCallAt(ctx context.Context) (time.Time, error) {
	now := s.store.Clock.Now()
	usage, err := s.store.ModelUsage(ctx, now)
	if p := s.current.Load().pause(now, usage, true); p.State != model.Off && p.State != model.Halted {
		return p.Until, err
	}
	return now.AddDate(1, 0, 0), err
}

// Sentence gives the state in plain words, with any time in the reader's zone.
func (s Status) Sentence(zone *time.Location) string {
	at := s.ResumeAt.Add(time.Minute - 1).In(zone).Format("15:04")
	if zone.String() == "UTC" {
		at += " UTC"
	}
	switch {
	case s.State == model.Off:
		return "No model is set, so events keep their built-in summaries."
	case s.OnlyReserved:
		return "Events are safe. The day's last calls are kept for problems, wordings and what an admin asks for. Other summaries resume at " + at + "."
	case s.State == model.Waiting && s.ResumeAt.IsZero():
		return "Events are safe. Summaries resume when the provider takes calls again."
	case s.State == model.Waiting:
		return "Events are safe. Summaries resume at " + at + "."
	case s.State == model.Down:
		return "Events are safe. Summaries are delayed because the model is not answering."
	case s.State == model.Halted:
		return "Events are safe. Summaries are delayed until an admin checks the model's settings."
	}
	return "The model summarises events as they arrive."
}
