package summary

import (
	"cmp"
	"context"
	"slices"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// stepEvents and stepBytes bound what one step of a job reads.
	stepEvents = 100
	stepBytes  = 2 << 20
	// waitingDays bounds the queue. New events go first, so an event is skipped once it is further back than
	// that many days' calls would reach, or has waited through that many days on which the model worked.
	waitingDays = 3
	// cutGap is the least time between two counts of a long queue.
	cutGap = time.Second
)

// queueJob maintains the queue in small steps. It skips the events that may not go to the model or will
// get no turn, ranks new ones, and queues those that an admin wants summarised again.
func (s *Service) queueJob() worker.Job {
	q := &queueKeeper{Service: s}
	return worker.Step("summary queue", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		worked, next, err := q.step(ctx)
		if err != nil || !worked {
			return next, err
		}
		s.deps.Changed()
		return s.store.Clock.Now(), nil
	})
}

// oldestUnranked is the queue job's lag. With no model, pending events wait for one and not for the job.
func (s *Service) oldestUnranked(ctx context.Context) (time.Time, error) {
	if !s.HasModel() {
		return time.Time{}, nil
	}
	return s.store.OldestUntriaged(ctx)
}

// queueKeeper is what [Service.queueJob] remembers between its steps.
type queueKeeper struct {
	*Service
	barredBelow int64         // the cursor of [store.Store.SkipBarred]
	nextCut     time.Duration // on the monotonic clock
}

// step reports whether it did anything, and when a cut that it put off is due.
func (q *queueKeeper) step(ctx context.Context) (worked bool, next time.Time, err error) {
	q.barredBelow, worked, err = q.store.SkipBarred(ctx, q.barredBelow)
	c := q.current.Load()
	if err != nil || c.config.Name == "" {
		return worked, next, err
	}
	ranked, err := c.triage(ctx)
	if err != nil {
		return worked, next, err
	}
	queued, err := q.store.QueueSummaryRuns(ctx)
	if err != nil {
		return worked, next, err
	}
	worked = worked || ranked || queued
	if wait := q.nextCut - q.store.Clock.Monotonic(); wait > 0 {
		return worked, q.store.Clock.Now().Add(wait), nil
	}
	cut, err := c.skipUnreachable(ctx)
	if worked && !cut {
		q.nextCut = q.store.Clock.Monotonic() + cutGap
	}
	return worked || cut, next, err
}

// triage ranks the next pending events, and reports whether there were any. No event goes to the model
// before it is ranked, so a burst cannot use up the calls ahead of a problem within it.
func (c *caller) triage(ctx context.Context) (bool, error) {
	events, err := c.store.Untriaged(ctx, stepEvents, stepBytes)
	if err != nil || len(events) == 0 {
		return false, err
	}
	t := store.Triage{UpTo: events[len(events)-1].Seq}
	for _, event := range events {
		from := c.deps.Source(event.SourceID)
		if event.Skipped {
			t.Unreadable = append(t.Unreadable, event.Seq)
		}
		if from == nil || event.Skipped {
			continue
		}
		r := Read(event)
		line, origin := r.Line(&from.Preset.Wording)
		switch {
		case origin == wording.Worded && event.SummaryBy == "":
			t.Worded = append(t.Worded, store.NewLine{Seq: event.Seq, Line: line, Worded: true})
			continue
		case from.SkipModel:
			continue
		case !from.GoesToModel(event.Type):
			t.OfOtherTypes = append(t.OfOtherTypes, event.Seq)
			continue
		case origin == wording.Declared && event.SummaryBy == "" && from.KeepsPresetLines(event.Type):
			t.OfPreset = append(t.OfPreset, event.Seq)
		case from.Preset.IsProblem(event.Type, r.Doc):
			t.Problems = append(t.Problems, event.Seq)
		case origin == wording.General:
			t.General = append(t.General, event.Seq)
		}
		if origin == wording.General && r.Readable {
			t.Unworded = addToVolumes(t.Unworded, event.SourceID, PatternOf(event.Type))
		}
	}
	return true, c.store.SaveTriage(t)
}

func addToVolumes(list []store.TypeVolume, sourceID, eventType string) []store.TypeVolume {
	i := slices.IndexFunc(list, func(v store.TypeVolume) bool { return v.SourceID == sourceID && v.Type == eventType })
	if i < 0 {
		return append(list, store.TypeVolume{SourceID: sourceID, Type: eventType, Events: 1})
	}
	list[i].Events++
	return list
}

// skipUnreachable takes one step of skipping the events that will get no turn, and reports whether there were any.
func (c *caller) skipUnreachable(ctx context.Context) (bool, error) {
	if perDay := cmp.Or(c.config.CallsPerDay, c.config.CallsPerMinute*24*60); perDay > 0 {
		if skipped, err := c.store.SkipBeyond(ctx, int64(waitingDays*perDay)); skipped || err != nil {
			return skipped, err
		}
	}
	// Only days on which the model worked count, so neither an outage nor a wrong clock skips anything.
	since, err := c.store.WorkedSince(ctx, c.store.Clock.Now(), waitingDays)
	if err != nil || since.IsZero() {
		return false, err
	}
	return c.store.SkipOlder(ctx, since)
}
