package summary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/insight/model"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// leaseMargin covers the work around a call.
	leaseMargin = 30 * time.Second
	// leastUnworded is how many events a type must have before a wording is worth a call, and can be checked.
	leastUnworded = 3
)

// turn is what the next call is for: an event, or a type's wording. The zero turn is none.
type turn struct {
	purpose store.Purpose
	seq     int64
	request store.WordingRequest
}

// choose gives the next call to what a person asked for, else to a wording, a problem,
// an event with only the general line, or the newest. With none, it says when to look again.
func (c *caller) choose(ctx context.Context, now time.Time) (t turn, later time.Time, err error) {
	due, dueErr := c.store.DueSummaries(ctx, now)
	usage, usageErr := c.store.ModelUsage(ctx, now)
	request, requestDue, err := c.store.DueWording(ctx, now, leastUnworded)
	unworded := err == nil
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	if err = errors.Join(dueErr, usageErr, err); err != nil {
		return t, later, err
	}
	wordingsAt := c.budget.NextCall(model.WordingShare, usage, now)
	ordinaryAt := c.budget.NextCall(model.OrdinaryShare, usage, now)
	if !ordinaryAt.IsZero() && due.Problem != 0 {
		if due.Problem, err = c.problemForReserve(ctx, now, usage); err != nil {
			return t, later, err
		}
	}
	switch {
	case due.Asked != 0:
		t = turn{purpose: store.ForPerson, seq: due.Asked}
	case unworded && (request.Asked || wordingsAt.IsZero()):
		t = turn{purpose: store.ForWording, request: request}
	case due.Problem != 0:
		t = turn{purpose: store.ForProblem, seq: due.Problem}
	case !ordinaryAt.IsZero():
	// A run gives way to events that came after it, or it could keep every new event waiting for weeks.
	case due.OfRun != 0 && due.Newest <= due.RunUpTo:
		t = turn{purpose: store.ForOther, seq: due.OfRun}
	case due.General != 0:
		t = turn{purpose: store.ForGeneral, seq: due.General}
	default:
		if seq := cmp.Or(due.Newest, due.OfRun); seq != 0 {
			t = turn{purpose: store.ForOther, seq: seq}
		}
	}
	return t, clock.Earliest(due.Later, requestDue, ordinaryAt), nil
}

// problemForReserve returns the problem that gets one of the reserved calls, or 0. The type that has had the fewest
// goes first, so that failed payments cannot crowd out a dispute.
func (c *caller) problemForReserve(ctx context.Context, now time.Time, usage store.ModelUsage) (int64, error) {
	types, err := c.store.DueProblems(ctx, now)
	for _, t := range types {
		if c.budget.AllowsProblem(usage, t.Calls, t.Waiting) {
			return t.Newest, nil
		}
	}
	return 0, err
}

func (s *Service) claim(ctx context.Context) (worker.Task, time.Time, error) {
	c := s.current.Load()
	if c.config.Name == "" || s.running.Load() >= int64(c.config.CallsAtOnce) {
		return nil, time.Time{}, nil
	}
	// Not done at the start, which must succeed on a full disk.
	if !s.freed {
		if err := s.store.FreeSummaryLeases(); err != nil {
			return nil, time.Time{}, fmt.Errorf("free old leases: %w", err)
		}
		s.freed = true
	}
	task, later, err := c.claim(ctx)
	if task == nil {
		return nil, later, err
	}
	s.running.Add(1)
	return func(ctx context.Context) error {
		defer s.running.Add(-1)
		return task(ctx)
	}, later, nil
}

func (c *caller) claim(ctx context.Context) (worker.Task, time.Time, error) {
	// Asked before the pause is read, or a test prompt that succeeds in between would be sent again.
	if c.probing.Load() {
		return nil, time.Time{}, nil
	}
	now := c.store.Clock.Now()
	p := c.health.Current(now)
	if now.Before(p.Until) {
		return nil, p.Until, nil
	}
	t, later, err := c.choose(ctx, now)
	switch {
	case err != nil || t.purpose == "":
		return nil, later, err
	case p.NeedsProbe():
		return c.claimProbe(ctx, now)
	case t.purpose == store.ForWording:
		return c.claimWording(ctx, t.request, now)
	default:
		return c.claimEvent(ctx, t, now)
	}
}

func (c *caller) claimEvent(ctx context.Context, t turn, now time.Time) (worker.Task, time.Time, error) {
	event, err := c.store.EventAt(ctx, t.seq)
	if err != nil {
		return nil, time.Time{}, err
	}
	if reason, err := c.reasonToSkip(ctx, event, t.purpose); err != nil {
		return nil, time.Time{}, err
	} else if reason != store.NotSkipped {
		defer c.deps.Changed()
		return nil, now, c.store.SkipSummary(event.Seq, reason)
	}
	use := store.Use{Purpose: t.purpose, SourceID: event.SourceID, Type: event.Type}
	var lease store.SummaryLease
	later, err := c.budget.Take(ctx, now, func() (err error) {
		lease, err = c.store.LeaseSummary(t.seq, use, now, now.Add(c.config.CallTimeout+leaseMargin))
		return err
	})
	if errors.Is(err, store.ErrNotFound) {
		c.deps.Changed()
		return nil, now, nil
	}
	if err != nil || !later.IsZero() {
		return nil, later, err
	}
	return func(ctx context.Context) error {
		outcome, err := c.summarise(ctx, event, lease, use)
		err = errors.Join(err, c.store.FinishSummary(lease, outcome)) // if that fails, the lease runs out
		if outcome.State != store.SummaryPending {
			c.deps.Changed()
		}
		return err
	}, time.Time{}, nil
}

// reasonToSkip looks at an event once more before a call is spent on it. Its source's list may have changed since it
// got its place, and a run takes events that never had one.
func (c *caller) reasonToSkip(ctx context.Context, event store.Event, purpose store.Purpose) (store.SkipReason, error) {
	from := c.deps.Source(event.SourceID)
	switch {
	case from == nil || from.SkipModel: // the lease is refused
		return store.NotSkipped, nil
	case !from.GoesToModel(event.Type):
		return store.SkippedType, nil
	case purpose == store.ForPerson || event.SummaryBy != "" || !from.KeepsPresetLines(event.Type):
		return store.NotSkipped, nil
	}
	found, err := c.store.EventWithBodyAt(ctx, event.Seq)
	if err != nil || len(found) == 0 || found[0].Skipped {
		return store.NotSkipped, err
	}
	if _, origin := Read(found[0]).Line(&from.Preset.Wording); origin == wording.Declared {
		return store.SkippedPreset, nil
	}
	return store.NotSkipped, nil
}

// claimProbe tries a model that was down or halted. The test prompt goes in
// place of an event, since a poisonous one would keep the pause up for ever.
func (c *caller) claimProbe(ctx context.Context, now time.Time) (worker.Task, time.Time, error) {
	later, err := c.budget.Take(ctx, now, func() error { return c.budget.Count(now, forTest) })
	if err != nil || !later.IsZero() {
		return nil, later, err
	}
	c.probing.Store(true)
	return func(ctx context.Context) error {
		defer c.probing.Store(false)
		if c.works(c.probe(ctx, model.AfterFirst(c.awaitTest))) {
			c.health.Resume()
		}
		return nil
	}, time.Time{}, nil
}
