package digest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/story"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

const (
	// mostAdded bounds the time and memory that one source's day takes.
	mostAdded    = 200_000
	eventsAtOnce = 1000
)

var moneySteps = []string{wording.Paid, wording.Refunded, wording.Disputed}

// money gives a line for each source. They are never added up, since a shop and its payment provider
// report the same money.
func (s *Service) money(ctx context.Context, p period, days []sourceDay) (lines []string, err error) {
	for _, d := range days {
		if d.Events > mostAdded {
			lines = append(lines, d.title()+": too many events to add up")
			continue
		}
		reports, err := s.reports(ctx, p, d)
		if err != nil {
			return nil, err
		}
		var parts []string
		for _, word := range moneySteps {
			totals, err := s.Stories.Moved(ctx, reports, word)
			if err != nil {
				return nil, err
			}
			var amounts []string
			for _, total := range totals {
				amounts = append(amounts, wording.MajorMoney(total.Number(), total.CurrencyCode()))
			}
			if len(amounts) > 0 {
				parts = append(parts, word+" "+strings.Join(amounts, ", "))
			}
		}
		unclear := slices.DeleteFunc(reports, func(e story.Entry) bool { return !e.Facts.Step.Money.Unsure })
		if len(unclear) > 0 {
			parts = append(parts, wording.Count(int64(len(unclear)), "amount")+" left out, which may or may not be in cents")
		}
		if len(parts) > 0 {
			lines = append(lines, d.title()+": "+strings.Join(parts, "; "))
		}
	}
	return lines, nil
}

// reports returns a source's events of the period that say money has moved, other than tests.
func (s *Service) reports(ctx context.Context, p period, d sourceDay) (reports []story.Entry, err error) {
	// Without its references, an event could not be told from another report of the same payment.
	indexed, err := s.Store.IndexedThrough(ctx)
	if err != nil {
		return nil, err
	}
	for filter := (store.Filter{SourceID: d.ID, From: p.from, To: p.to, Before: indexed + 1}); d.Events > 0; {
		events, err := s.Store.Events(ctx, filter, eventsAtOnce)
		if err != nil || len(events) == 0 {
			return reports, err
		}
		filter.Before = events[len(events)-1].Seq
		seqs := make([]int64, len(events))
		for i, event := range events {
			seqs[i] = event.Seq
		}
		stored, err := s.Store.StoryFacts(ctx, seqs)
		if err != nil {
			return nil, err
		}
		for _, event := range events {
			if event.Test || event.Removed != "" {
				continue
			}
			facts, hasReferences := stored[event.Seq]
			if !hasReferences { // an event with no reference has no stored step either
				if facts.Step, err = s.stepOf(ctx, d, event); err != nil {
					return nil, err
				}
			}
			if slices.Contains(moneySteps, facts.Step.Word) {
				reports = append(reports, story.Entry{Seq: event.Seq, SourceID: d.ID, Type: event.Type, Facts: facts})
			}
		}
	}
	return nil, nil
}

func (s *Service) stepOf(ctx context.Context, d sourceDay, event store.Event) (wording.Step, error) {
	ctx, release := memory.Scope(ctx)
	defer release()
	body, err := s.Store.Body(ctx, event.Seq)
	if errors.Is(err, store.ErrNotFound) {
		return wording.Step{}, nil
	}
	return d.Preset.Step(event.Type, payload.Index(redact.Shorten(body.Read().Doc, nil).Get(""))), err
}
