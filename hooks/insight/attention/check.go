package attention

import (
	"context"
	"errors"
	"slices"
	"time"

	"onceover/hooks/insight/story"
	"onceover/hooks/store"
)

// Any event can turn out to join an open entry's story to what settles it, such as a checkout that
// ties a payment to its order. So the story is read again, ever more rarely, for a month.
const shortestRecheck, recheckPeriod = 5 * time.Second, 30 * 24 * time.Hour

func (w Watcher) checkDue(ctx context.Context) (more bool, err error) {
	// Time counts only as far as the log has been read, or a backlog would look like a miss.
	now, err := w.Store.ExaminedUntil(ctx)
	if err != nil {
		return false, err
	}
	entries, err := w.Store.DueEntries(ctx, now, stepChecks)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	expectations, err := w.Store.Expectations(ctx)
	if err != nil {
		return false, err
	}
	var checks []store.Check
	stories := w.beginReading()
	for _, entry := range entries {
		if !stories.hasTimeFor(entry.Seq) {
			return true, w.Store.SaveChecks(checks)
		}
		var s story.Story
		event, err := w.Store.EventAt(ctx, entry.Seq)
		if err == nil {
			s, err = stories.storyOf(ctx, entry.Seq)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return false, err
		}
		if entry.Kind == store.EntryProblem {
			checks = append(checks, checkProblem(entry, event, s, now))
			continue
		}
		isCause := func(x store.Expectation) bool { return x.ID == entry.CauseID }
		if i := slices.IndexFunc(expectations, isCause); i >= 0 {
			checks = append(checks, checkExpectation(entry, expectations[i], event, s, now))
		}
	}
	return len(entries) == stepChecks, w.Store.SaveChecks(checks)
}

func checkProblem(entry store.AttentionEntry, event store.Event, s story.Story, now time.Time) store.Check {
	if by, ok := remedyOf(entry.Seq, s); ok {
		return store.Check{Entry: entry, State: store.EntrySettled, SettledBy: by.Seq}
	}
	check := store.Check{Entry: entry, State: store.EntryOpen}
	if len(s.Entries) > 0 {
		check.Next = nextCheck(event.CreatedAt, now)
	}
	return check
}

func checkExpectation(
	entry store.AttentionEntry, x store.Expectation, event store.Event, s story.Story, now time.Time,
) store.Check {
	due, check := event.CreatedAt.Add(x.Within), store.Check{Entry: entry}
	waiting := entry.State == store.EntryWaiting
	by, followed := followerOf(x, event.Seq, s)
	switch {
	case !starts(x, event): // the expectation was changed
	case followed && waiting && !by.CreatedAt.After(due):
		check.Met = true
	case followed:
		check.State, check.SettledBy = store.EntrySettled, by.Seq
	case waiting && (x.Paused || event.Removed != ""): // a pruned event has no story to judge by
	case now.Before(due):
		check.State, check.Next = store.EntryWaiting, due
	default:
		check.State = store.EntryOpen
		check.Next = nextCheck(due, now)
		check.Announce = waiting && x.Alert
	}
	return check
}

func nextCheck(since, now time.Time) time.Time {
	age := now.Sub(since).Abs() // the clock may have been set back
	if age > recheckPeriod {
		return time.Time{}
	}
	return now.Add(max(shortestRecheck, age/2))
}
