package attention

import (
	"context"
	"errors"
	"slices"
	"time"

	"onceover/hooks/insight/story"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// Any event can turn out to join an open entry's story to what settles it, such as a checkout that
// ties a payment to its order. So the story is read again, ever more rarely, for a month.
const shortestRecheck, recheckPeriod = 5 * time.Second, 30 * 24 * time.Hour

// evidence is what an entry is judged by.
type evidence struct {
	event store.Event
	story []story.Entry // by when they happened
	// tooLong is true for a story that could not be read whole, and is then empty.
	tooLong bool
	now     time.Time
	// examined is how far the log has been read. Time counts only so far, or a backlog would look like a miss.
	examined time.Time
}

func (w Watcher) checkDue(ctx context.Context) (more bool, err error) {
	examined, err := w.Store.ExaminedUntil(ctx)
	if err != nil {
		return false, err
	}
	entries, err := w.Store.DueEntries(ctx, examined, stepChecks)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	expectations, err := w.Store.Expectations(ctx)
	if err != nil {
		return false, err
	}
	var checks []store.Check
	stories := w.Stories.Timelines()
	for _, entry := range entries {
		if !hasTimeFor(stories, entry.Seq) {
			return true, w.Store.SaveChecks(checks)
		}
		switch verdict, err := worker.Take(ctx, entry.Seq); {
		case err != nil:
			return false, err
		case verdict == worker.Later:
			return true, w.Store.SaveChecks(checks)
		case verdict == worker.Skip: // it stays as it is, and is not due again until a retry
			checks = append(checks, store.Check{Entry: entry, State: entry.State})
			continue
		}
		e := evidence{now: w.Store.Clock.Now(), examined: examined}
		e.event, err = w.Store.EventAt(ctx, entry.Seq)
		if err == nil {
			e.story, err = stories.Of(ctx, entry.Seq)
		}
		e.tooLong = errors.Is(err, story.ErrTooLong)
		if err != nil && !e.tooLong && !errors.Is(err, store.ErrNotFound) {
			return false, err
		}
		if entry.Kind == store.EntryProblem {
			check, err := w.checkProblem(ctx, entry, e)
			if err != nil {
				return false, err
			}
			checks = append(checks, check)
			continue
		}
		isCause := func(x store.Expectation) bool { return x.ID == entry.CauseID }
		if i := slices.IndexFunc(expectations, isCause); i >= 0 {
			checks = append(checks, checkExpectation(entry, expectations[i], e))
		}
	}
	return len(entries) >= stepChecks, w.Store.SaveChecks(checks)
}

// checkProblem removes the entry of a failure that has one already, since senders report one under several types.
func (w Watcher) checkProblem(ctx context.Context, entry store.AttentionEntry, e evidence) (store.Check, error) {
	if seqs := earlierReports(entry.Seq, e.story); len(seqs) > 0 {
		if listed, err := w.Store.HasProblemEntry(ctx, seqs); listed || err != nil {
			return store.Check{Entry: entry}, err
		}
	}
	if by, ok := remedyOf(entry.Seq, e.story); ok {
		return store.Check{Entry: entry, State: store.EntrySettled, SettledBy: by.Seq}, nil
	}
	check := store.Check{Entry: entry, State: store.EntryOpen}
	if len(e.story) > 0 {
		check.Next = nextCheck(e.event.CreatedAt, e.examined)
	}
	return check, nil
}

func checkExpectation(entry store.AttentionEntry, x store.Expectation, e evidence) store.Check {
	// A wait that began while the clock was ahead begins again, since nothing says how long it has lasted.
	check := store.Check{Entry: entry, Since: store.NotAhead(clock.Earliest(entry.Since, e.event.CreatedAt), e.now)}
	due, waiting := check.Since.Add(x.Within), entry.State == store.EntryWaiting
	by, followed := followerOf(x, e.event.Seq, e.story)
	switch {
	case !starts(x, e.event): // the expectation was changed
	case followed && waiting && !store.NotAhead(by.CreatedAt, e.now).After(due):
		check.Met = true
	case followed:
		check.State, check.SettledBy = store.EntrySettled, by.Seq
	case waiting && (x.Paused || e.event.Removed != ""): // a pruned event has no story to judge by
	case e.examined.Before(due):
		check.State, check.Next = store.EntryWaiting, due
	default:
		check.State = store.EntryOpen
		check.Unchecked = e.tooLong && (waiting || entry.Unchecked) // a miss that was found stays one
		check.Next = nextCheck(due, e.examined)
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
