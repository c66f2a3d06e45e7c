package summary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"onceover/hooks/memory"
	"onceover/hooks/model"
	"onceover/hooks/store"
	"onceover/hooks/worker"
)

const (
	// outageStreak is how many calls in a row may fail before the test prompt
	// is asked whether the model is down.
	outageStreak = 5
	// An event is given up after maxAlone failures while no other event had one.
	// When others fail too the model is flaky, and it gets maxAttempts.
	maxAlone    = 8
	maxAttempts = 20
	// leaseMargin covers the work around a call.
	leaseMargin = 30 * time.Second
)

// choose gives the next call to an event that an admin asked for, else to a
// run's, else to the newest. A run gives way to events that came after it, or
// it could keep every new event waiting for weeks.
func choose(due store.DueSummaries) int64 {
	if due.Newest > due.RunUpTo {
		due.OfRun = 0
	}
	return cmp.Or(due.Asked, due.OfRun, due.Newest)
}

func (s *Service) claim(ctx context.Context) (worker.Task, time.Time, error) {
	// Not done at the start, which must succeed on a full disk.
	if !s.freed {
		if err := s.store.FreeSummaryLeases(); err != nil {
			return nil, time.Time{}, fmt.Errorf("free old leases: %w", err)
		}
		s.freed = true
	}
	now := s.store.Clock.Now()
	p := s.health.Current(now)
	if now.Before(p.Until) {
		return nil, p.Until, nil
	}
	due, err := s.store.DueSummaries(ctx, now)
	seq := choose(due)
	if err != nil || seq == 0 {
		return nil, due.Later, err
	}
	if p.NeedsProbe() {
		return s.claimProbe(ctx, now)
	}
	var lease store.SummaryLease
	later, err := s.budget.Take(ctx, now, func() (err error) {
		lease, err = s.store.LeaseSummary(seq, now, now.Add(s.config.CallTimeout+leaseMargin))
		return err
	})
	if errors.Is(err, store.ErrNotFound) {
		s.changed()
		return nil, now, nil
	}
	if err != nil || !later.IsZero() {
		return nil, later, err
	}
	return func(ctx context.Context) {
		outcome := s.summarise(ctx, lease)
		report(s.store.FinishSummary(lease, outcome)) // if not, the lease runs out
		if outcome.State != store.SummaryPending {
			s.changed()
		}
	}, time.Time{}, nil
}

// claimProbe tries a model that was down or halted. The test prompt goes in
// place of an event, since a poisonous one would keep the pause up for ever.
func (s *Service) claimProbe(ctx context.Context, now time.Time) (worker.Task, time.Time, error) {
	if s.probing.Load() {
		return nil, time.Time{}, nil
	}
	later, err := s.budget.Take(ctx, now, func() error { return s.budget.Count(now) })
	if err != nil || !later.IsZero() {
		return nil, later, err
	}
	s.probing.Store(true)
	return func(ctx context.Context) {
		defer s.probing.Store(false)
		if s.works(s.probe(ctx, model.AfterFirst(s.budget.Await))) {
			s.health.Resume()
		}
	}, time.Time{}, nil
}

func (s *Service) summarise(ctx context.Context, lease store.SummaryLease) store.SummaryOutcome {
	event, eventErr := s.store.EventAt(ctx, lease.Seq)
	body, bodyErr := s.store.Body(ctx, lease.Seq)
	if err := errors.Join(eventErr, bodyErr); errors.Is(err, store.ErrNotFound) {
		return store.SummaryOutcome{State: store.SummarySkipped}
	} else if err != nil {
		if ctx.Err() == nil {
			report(fmt.Errorf("read the event: %w", err))
		}
		return store.SummaryOutcome{State: store.SummaryPending, Due: s.store.Clock.Now().Add(s.retries.After(1))}
	}

	another := func(ctx context.Context) error {
		renew := func() error {
			return s.store.RenewSummary(lease, s.store.Clock.Now().Add(s.config.LongestWait()+s.config.CallTimeout+leaseMargin))
		}
		if err := renew(); err != nil {
			return err
		}
		if err := s.budget.Await(ctx); err != nil {
			return err
		}
		if s.health.Current(s.store.Clock.Now()).State != model.Ready {
			return errPaused
		}
		return renew() // the event may have been erased or barred during the wait
	}
	prompt := readMaterial(event, body).prompt()
	memory.Release(ctx) // the prompt keeps only the start of a large body
	r, tries := s.client.Ask(ctx, prompt, model.AfterFirst(another))
	outcome := s.judge(ctx, lease, r, another)
	outcome.Tries = tries
	return outcome
}

var errPaused = errors.New("calls were paused meanwhile")

// judge decides what a reply means for its event and for the worker.
func (s *Service) judge(ctx context.Context, lease store.SummaryLease, r model.Reply, another func(context.Context) error) store.SummaryOutcome {
	requeued := store.SummaryOutcome{State: store.SummaryPending}
	failed := store.SummaryOutcome{State: store.SummaryFailed, Charged: true}
	switch r.Problem.Action {
	case model.Use:
		s.health.Answered()
		return store.SummaryOutcome{State: store.SummaryDone, Line: r.Text, By: s.config.Name}
	case model.Fail:
		s.health.Answered()
		return failed
	case model.Postpone:
		return requeued
	case model.Wait, model.Halt, model.Outage:
		// If it is this event that draws the rate limit, let another go first.
		if p, repeated := s.health.Hold(r); repeated && r.Problem == model.RateLimited {
			requeued.Due = p.Until.Add(s.config.CallBackoff)
		}
		return requeued
	case model.Confirm:
		if s.works(s.probe(ctx, another)) {
			return failed
		}
		requeued.Due = s.store.Clock.Now().Add(s.retries.After(1))
		return requeued
	}

	if s.health.Current(s.store.Clock.Now()).NeedsProbe() {
		return requeued
	}
	attempts := lease.Attempts + 1
	streak, alone := s.health.Failed(lease.Seq, r)
	exhausted := attempts >= maxAttempts || min(attempts, alone) >= maxAlone
	switch {
	case !exhausted && streak < outageStreak:
		s.health.Charged(lease.Seq)
	case !s.works(s.probe(ctx, another)):
		return requeued
	case exhausted:
		return failed
	}
	requeued.Charged, requeued.Due = true, s.store.Clock.Now().Add(max(r.Hint, s.retries.After(attempts)))
	return requeued
}

// works reports whether the test prompt's reply came from a working model. If
// it shows the opposite, calls are paused.
func (s *Service) works(r model.Reply) bool {
	switch r.Problem.Action {
	case model.Use, model.Fail:
		s.health.Answered()
		return true
	case model.Postpone:
	default:
		s.health.Hold(r)
	}
	return false
}

// probe asks for the summary of a made-up event that no provider objects to.
func (s *Service) probe(ctx context.Context, admit func(context.Context) error) model.Reply {
	r, tries := s.client.Ask(ctx, readMaterial(store.Event{Type: "order.paid"}, store.Body{
		Line:  "Order 1001 paid",
		Bytes: []byte(`{"test_prompt":true,"order":1001,"status":"paid","total":"19.99","currency":"USD"}`),
	}).prompt(), admit)
	var usage store.ModelUsage
	for _, try := range tries {
		usage.Tokens += try.InputTokens + try.OutputTokens
	}
	if usage.Tokens > 0 {
		report(s.store.AddModelUsage(s.store.Clock.Now(), usage))
	}
	if r.Problem == model.TooLarge {
		r.Problem = model.RefusedRequest // not even the smallest prompt fits
	}
	return r
}

// report logs a failed write that the worker can do without.
func report(err error) {
	if err != nil {
		slog.Error("could not record the summary worker's state", "error", err)
	}
}
