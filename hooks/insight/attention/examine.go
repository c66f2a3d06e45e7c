package attention

import (
	"context"
	"errors"
	"maps"
	"slices"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/story"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// examineNew stays behind the indexer, since an event has no story until it is indexed.
func (w Watcher) examineNew(ctx context.Context) (more bool, err error) {
	indexed, err := w.Store.IndexedThrough(ctx)
	if err != nil {
		return false, err
	}
	events, err := w.Store.Unexamined(ctx, indexed, stepEvents, stepBytes)
	if err != nil || len(events) == 0 {
		return false, err
	}
	last, err := w.examine(ctx, events)
	return last < indexed, err
}

// examineAgain is for a dead letter, which the cursor has passed.
func (w Watcher) examineAgain(ctx context.Context, seq int64) error {
	events, err := w.Store.EventWithBodyAt(ctx, seq)
	if err != nil || len(events) == 0 {
		return err
	}
	if _, err := w.examine(ctx, events); err != nil {
		return err
	}
	return w.Store.Recheck(seq)
}

// examine adds the entries of as many of the events as one step has time for, and returns the last of those.
func (w Watcher) examine(ctx context.Context, events []store.EventWithBody) (last int64, err error) {
	facts, err := w.Store.StoryFacts(ctx, seqsOf(events))
	if err != nil {
		return 0, err
	}
	expectations, err := w.Store.Expectations(ctx)
	if err != nil {
		return 0, err
	}
	events, affected, err := w.affected(ctx, events, facts, expectations)
	if err != nil {
		return 0, err
	}
	x := store.Examination{First: events[0].Seq, Last: events[len(events)-1].Seq, Recheck: affected}
	if x.Entries, err = w.problems(ctx, events, facts, true); err != nil {
		return 0, err
	}
	now := w.Store.Clock.Now()
	for _, event := range events {
		for _, expected := range expectations {
			cameLater := !event.CreatedAt.Before(expected.CreatedAt) || store.IsAhead(expected.CreatedAt, now)
			if starts(expected, event.Event) && !expected.Paused && cameLater && !event.Skipped {
				key := store.EntryKey{Seq: event.Seq, Kind: store.EntryExpectation, CauseID: expected.ID}
				x.Entries = append(x.Entries, store.NewEntry{EntryKey: key, State: store.EntryWaiting, Check: true})
			}
		}
	}
	return x.Last, w.Store.SaveExamination(x)
}

// examinePast finds the problems and failed forwards among the events of an earlier release. They cause no alert.
func (w Watcher) examinePast(ctx context.Context) (more bool, err error) {
	events, err := w.Store.UnexaminedPast(ctx, stepEvents, stepBytes)
	if err != nil || len(events) == 0 {
		return false, err
	}
	x := store.Examination{First: events[len(events)-1].Seq, Last: events[0].Seq, Past: true}
	facts, err := w.Store.StoryFacts(ctx, seqsOf(events))
	if err != nil {
		return false, err
	}
	if x.Entries, err = w.problems(ctx, events, facts, false); err != nil {
		return false, err
	}
	return true, w.Store.SaveExamination(x)
}

func seqsOf(events []store.EventWithBody) []int64 {
	seqs := make([]int64, len(events))
	for i, event := range events {
		seqs[i] = event.Seq
	}
	return seqs
}

func (w Watcher) problems(
	ctx context.Context, events []store.EventWithBody, facts map[int64]wording.StoryFacts, announce bool,
) (entries []store.NewEntry, err error) {
	rules, err := w.Store.ProblemRules(ctx)
	for _, event := range events {
		if event.Skipped {
			continue
		}
		if rule := rules[event.SourceID]; isProblem(rule, w.Stories.Source(event.SourceID), event, facts[event.Seq].Step) {
			entries = append(entries, store.NewEntry{Seq: event.Seq, Kind: store.EntryProblem,
				State: store.EntryOpen, Check: true, Announce: announce && rule.Alert})
		}
	}
	return entries, err
}

// isProblem puts the admin's word before the preset's.
func isProblem(rule store.ProblemRule, from *source.Source, event store.EventWithBody, step wording.Step) bool {
	verdict := filter.Decide(filter.Rule{Types: rule.Types}, filter.Subject{Type: event.Type, Checked: true})
	switch {
	case verdict == filter.TypeLeftOut:
		return false
	case verdict == filter.Forward && slices.ContainsFunc(rule.Types, isInclusion):
		return true
	case remedies[step.Word] != nil: // a failed payment, whatever its sender calls it
		return true
	case from == nil:
		return false
	case from.Preset.ProblemsNeedBody() && event.Removed == "":
		return from.Preset.IsProblem(event.Type, redact.Shorten(event.Body.Read().Doc, nil))
	}
	return from.Preset.IsProblem(event.Type, payload.Doc{})
}

// affected returns as many of the new events as one step has time for, and the events whose entries those may
// settle. It reads a story only for an event of the right kind, and only while there is something to settle.
func (w Watcher) affected(
	ctx context.Context, events []store.EventWithBody, facts map[int64]wording.StoryFacts,
	expectations []store.Expectation,
) (taken []store.EventWithBody, affected []int64, err error) {
	var awaited []store.Expectation
	for _, expected := range expectations {
		live, err := w.Store.HasLiveEntries(ctx, store.EntryExpectation, expected.ID)
		if err != nil {
			return nil, nil, err
		}
		if live {
			awaited = append(awaited, expected)
		}
	}
	hasProblems, err := w.Store.HasLiveEntries(ctx, store.EntryProblem, "")
	if err != nil {
		return nil, nil, err
	}
	stories, inStories := w.Stories.Timelines(), map[int64]bool{}
	var last store.EventWithBody // whose story was read
	for i, event := range events {
		awaits := slices.ContainsFunc(awaited, func(expected store.Expectation) bool { return ends(expected, event.Event) })
		if !awaits && (!hasProblems || !isRemedy(facts[event.Seq].Step)) {
			continue
		}
		// A load test sends one body under many ids, and their story is too long to list them all.
		if event.SourceID == last.SourceID && slices.Equal(facts[event.Seq].References, facts[last.Seq].References) {
			continue
		}
		if inStories[event.Seq] || event.Skipped {
			continue
		}
		if !hasTimeFor(stories, event.Seq) {
			events = events[:i]
			break
		}
		entries, err := stories.Of(ctx, event.Seq)
		if err != nil && !errors.Is(err, story.ErrTooLong) {
			return nil, nil, err
		}
		for _, e := range entries {
			inStories[e.Seq] = true
		}
		last = event
	}
	return events, slices.Sorted(maps.Keys(inStories)), nil
}
