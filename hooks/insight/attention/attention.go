// Package attention finds what somebody should look at: events that report a problem, and
// events that were not followed by what was expected. A later event in the same story settles them.
//
// One job reads the log and adds entries. Each entry then has a time at which its story is
// read: at once, when its time is up, and whenever an event arrives that could settle it.
package attention

import (
	"context"
	"fmt"
	"time"

	"onceover/hooks/insight/story"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// One step holds the writer for a few milliseconds.
	stepEvents, stepBytes, stepChecks = 200, 1 << 20, 50
	// A step ends once it has done so much work on stories, so that it can give way to senders even when
	// thousands of events share a reference.
	stepStoryWork = 2000
	// rest is how long the job waits once it has caught up, so that it writes once for many events.
	rest = 500 * time.Millisecond
)

// Watcher keeps the entries up with the log.
type Watcher struct {
	Store   *store.Store
	Stories story.Finder
}

// Job needs no waking.
func (w Watcher) Job() worker.Job {
	job := worker.Step("attention", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		more, err := w.Step(ctx)
		if more {
			return w.Store.Clock.Now(), err
		}
		return w.Store.Clock.Now().Add(rest), err
	})
	job.Oldest = w.Store.OldestUnread(store.AttentionReader)
	job.Retry = w.examineAgain
	job.Rehearse = w.Store.RehearseExamination
	return job
}

// Step does a little of each kind of work, and reports whether more is waiting.
func (w Watcher) Step(ctx context.Context) (more bool, err error) {
	moreNew, err := w.examineNew(ctx)
	if err != nil {
		return false, fmt.Errorf("examine new events: %w", err)
	}
	worker.Release(ctx)
	moreDue, err := w.checkDue(ctx)
	if err != nil {
		return false, fmt.Errorf("read the stories of entries: %w", err)
	}
	if moreNew || moreDue {
		return true, nil
	}
	worker.Release(ctx)
	if more, err = w.examinePast(ctx); err != nil {
		return false, fmt.Errorf("examine earlier events: %w", err)
	}
	return more, nil
}

// hasTimeFor reports whether a step may still ask for an event's story.
func hasTimeFor(stories *story.Timelines, seq int64) bool {
	return stories.Has(seq) || stories.Work() < stepStoryWork
}
