package summary

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/insight/model"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// sampleEvents and sampleBytes bound the stored events that a proposal is made from and checked on.
const (
	sampleEvents = 20
	sampleBytes  = 512 << 10
)

// claimWording reads a type's events before it spends a call, since they may have gone or been worded meanwhile.
func (c *caller) claimWording(
	ctx context.Context, r store.WordingRequest, now time.Time,
) (worker.Task, time.Time, error) {
	samples, from, err := c.samples(ctx, r)
	if err != nil {
		return nil, time.Time{}, err
	}
	if len(samples) == 0 {
		return nil, now, c.store.ForgetWording(r)
	}
	later, err := c.budget.Take(ctx, now, func() error {
		return c.store.LeaseWording(r, now, now.Add(fewCalls*(c.config.LongestWait()+c.config.CallTimeout)+leaseMargin))
	})
	if err != nil || !later.IsZero() {
		return nil, later, err
	}
	return func(ctx context.Context) error {
		defer c.deps.Changed()
		return c.propose(ctx, r, wordingPrompt(c.config, &from.Preset.Wording, samples))
	}, time.Time{}, nil
}

// samples returns the newest events that a request is for, and that may be shown to the model.
func (c *caller) samples(
	ctx context.Context, r store.WordingRequest,
) (samples []Stored, from *source.Source, err error) {
	from = c.deps.Source(r.SourceID)
	if from == nil {
		return nil, nil, nil
	}
	// They are read singly, since a job that has failed is given only one event at a time.
	var before int64
	for read, bytes := 0, 0; read < sampleEvents && bytes < sampleBytes; read++ {
		worker.Release(ctx)
		events, err := c.store.OfType(ctx, r.SourceID, r.Type, before, 1, sampleBytes)
		if err != nil || len(events) == 0 {
			return samples, from, err
		}
		event := events[0]
		before, bytes = event.Seq, bytes+event.Body.Unpacked()
		// They are kept while the model answers, outside the memory budget.
		if event.Body.Unpacked() > memory.Large || !wording.Covers(r.Type, event.Type) ||
			!from.GoesToModel(event.Type) {
			continue
		}
		stored := Read(event)
		if _, origin := stored.Line(&from.Preset.Wording); stored.Readable && (origin == wording.General || r.Asked) {
			samples = append(samples, stored)
		}
	}
	return samples, from, nil
}

var errBarred = errors.New("the source keeps these events from the model now")

func (c *caller) propose(ctx context.Context, r store.WordingRequest, prompt model.Prompt) error {
	use := store.Use{Purpose: store.ForWording, SourceID: r.SourceID, Type: r.Type}
	reply, tries := c.client.Ask(ctx, prompt, c.admitFurtherCalls(use, r.Attempts, func() error {
		if from := c.deps.Source(r.SourceID); from == nil || !from.GoesToModel(typeOf(r.Type)) {
			return errBarred
		}
		return nil
	}))
	r.Attempts += c.budget.Settle(use, tries)
	var due time.Time
	switch reply.Problem.Action {
	case model.Use:
		c.health.Answered()
		proposal := store.Wording{SourceID: r.SourceID, Type: r.Type, Template: reply.Text, By: c.config.Name}
		if err := c.deps.Propose(proposal); err != nil {
			return err
		}
		r.Open = false
		return c.store.FinishWording(r, due)
	case model.Fail:
		c.health.Answered()
		r.Open = false
	case model.Postpone:
	case model.Wait, model.Halt, model.Outage:
		p, _ := c.health.Hold(reply)
		due = p.Until.Add(c.config.CallBackoff) // an event goes first, in case it is this prompt that is refused
	default:
		// The test prompt tells an outage, which is no fault of this type's, from a prompt that is refused.
		if !c.works(c.probe(ctx, func(ctx context.Context) error { return c.await(ctx, forTest) })) {
			r.Attempts = 0
		} else if reply.Problem.Action == model.Confirm || r.Attempts >= fewCalls/2 {
			r.Open = false
		}
		due = c.store.Clock.Now().Add(max(reply.Hint, c.retries.After(r.Attempts+1)))
	}
	r.Open = r.Open && r.Attempts < fewCalls
	if !r.Open {
		r.Cause = reply.Cause()
	}
	return c.store.FinishWording(r, due)
}
