package summary

import (
	"context"
	"errors"
	"fmt"

	"onceover/hooks/insight/model"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// outageStreak is how many calls in a row may fail before the test prompt
	// is asked whether the model is down.
	outageStreak = 5
	// fewCalls is the most that one event or wording gets of a limited day.
	fewCalls = 4
	// With no limit, an event is given up after maxAlone failures while no other
	// event had one. When others fail too the model is flaky, and it gets maxAttempts.
	maxAlone    = 8
	maxAttempts = 20
)

var (
	errPaused = errors.New("calls were paused meanwhile")
	forTest   = store.Use{Purpose: store.ForTest}
)

// admitFurtherCalls returns the admit function for [model.Client.Ask]. The first call was counted when the
// work was claimed; each further one waits for the budget. had is how many calls the work has used before,
// and renew extends its lease.
func (c *caller) admitFurtherCalls(use store.Use, had int, renew func() error) func(context.Context) error {
	return model.AfterFirst(func(ctx context.Context) error {
		had++
		if had >= fewCalls && c.config.CallsPerDay > 0 {
			return model.ErrEnough
		}
		if err := renew(); err != nil {
			return err
		}
		if err := c.await(ctx, use); err != nil {
			return err
		}
		return renew() // the event may have been erased or barred during the wait
	})
}

// await waits for the turn of one more call, and counts it.
func (c *caller) await(ctx context.Context, use store.Use) error {
	if c.health.Current(c.store.Clock.Now()).State != model.Ready {
		return errPaused
	}
	if err := c.budget.Await(ctx, use); err != nil {
		return err
	}
	if now := c.store.Clock.Now(); c.health.Current(now).State != model.Ready {
		c.budget.Settle(use, []store.Try{{StartedAt: now, Free: true}})
		return errPaused
	}
	return nil
}

func (c *caller) awaitTest(ctx context.Context) error { return c.budget.Await(ctx, forTest) }

func (c *caller) summarise(
	ctx context.Context, event store.Event, lease store.SummaryLease, use store.Use,
) (store.SummaryOutcome, error) {
	later := store.SummaryOutcome{State: store.SummaryPending, Due: c.store.Clock.Now().Add(c.retries.After(1))}
	switch verdict, err := worker.Take(ctx, lease.Seq); {
	case err != nil:
		return later, err
	case verdict == worker.Skip:
		return store.SummaryOutcome{State: store.SummaryFailed}, nil
	}
	body, err := c.store.Body(ctx, lease.Seq)
	if errors.Is(err, store.ErrNotFound) {
		return store.SummaryOutcome{State: store.SummarySkipped}, nil
	}
	if err != nil {
		return later, fmt.Errorf("read the event: %w", err)
	}
	renew := func() error {
		return c.store.RenewSummary(lease, c.store.Clock.Now().Add(c.config.LongestWait()+c.config.CallTimeout+leaseMargin))
	}
	prompt := linePrompt(c.config, c.deps.Source(event.SourceID), event, body)
	memory.Release(ctx) // the prompt keeps only a bounded part of a large body
	worker.Release(ctx)
	r, tries := c.client.Ask(ctx, prompt, c.admitFurtherCalls(use, lease.Attempts, renew))
	// The event waits for the test prompt's answer, so its lease must last.
	confirm := func() bool {
		return c.works(c.probe(ctx, func(ctx context.Context) error {
			if err := renew(); err != nil {
				return err
			}
			return c.await(ctx, forTest)
		}))
	}
	outcome := c.judge(lease, r, c.budget.Settle(use, tries), confirm)
	outcome.Tries = tries
	return outcome, nil
}

// judge decides what a reply, for which so many calls were paid, means for its event
// and for the worker. confirm sends the test prompt, and reports whether it was answered.
func (c *caller) judge(lease store.SummaryLease, r model.Reply, paid int, confirm func() bool) store.SummaryOutcome {
	requeued, failed := store.SummaryOutcome{State: store.SummaryPending}, store.SummaryOutcome{State: store.SummaryFailed}
	attempts := lease.Attempts + paid
	hadEnough := attempts >= fewCalls && c.config.CallsPerDay > 0
	switch r.Problem.Action {
	case model.Use:
		c.health.Answered()
		c.written.Add(1)
		return store.SummaryOutcome{State: store.SummaryDone, Line: r.Text, By: c.config.Name}
	case model.Fail:
		c.health.Answered()
		return failed
	case model.Postpone, model.Wait, model.Halt, model.Outage:
		// If it is this event that draws the rate limit, let another go first.
		if r.Problem.Action != model.Postpone {
			if p, repeated := c.health.Hold(r); repeated && r.Problem == model.RateLimited {
				requeued.Due = p.Until.Add(c.config.CallBackoff)
			}
		}
		// The calls before the one that was cut short count, or they could be made again and again.
		requeued.Charged = paid
		if paid > 0 && hadEnough {
			return failed
		}
		return requeued
	case model.Confirm:
		if confirm() {
			return failed
		}
		requeued.Due = c.store.Clock.Now().Add(c.retries.After(1))
		return requeued
	}

	if c.health.Current(c.store.Clock.Now()).NeedsProbe() {
		return requeued
	}
	streak, alone := c.health.Failed(lease.Seq, r)
	exhausted := hadEnough || attempts >= maxAttempts || min(attempts, alone) >= maxAlone
	switch {
	case !exhausted && streak < outageStreak:
		c.health.Charged(lease.Seq)
	case !confirm():
		return requeued
	case exhausted:
		return failed
	}
	requeued.Charged = paid
	requeued.Due = c.store.Clock.Now().Add(max(r.Hint, c.retries.After(attempts)))
	return requeued
}
