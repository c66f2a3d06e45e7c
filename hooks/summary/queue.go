package summary

import (
	"cmp"
	"context"
	"slices"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/wording"
	"onceover/hooks/worker"
)

const (
	// stepEvents and stepBytes bound what one step of a job reads.
	stepEvents = 100
	stepBytes  = 2 << 20
	// waitingDays is how long an event may wait. New ones go first, so one that is
	// further back than so many days' calls, or has seen them go to others, gets no turn.
	waitingDays = 3
	// cutGap spaces the counting of a long queue.
	cutGap = time.Second
)

// queueJob gives pending events their places, and moves events out of and into the queue, in small steps.
func (s *Service) queueJob() worker.Job {
	var below int64
	var nextCut time.Duration
	return worker.Step("summary queue", worker.Yielding, func(ctx context.Context) (next time.Time, err error) {
		var stepped bool
		below, stepped, err = s.store.SkipBarred(ctx, below)
		if c := s.current.Load(); c.config.Name != "" {
			for _, step := range []func(context.Context) (bool, error){c.triage, s.store.QueueSummaryRuns} {
				if err == nil {
					var did bool
					did, err = step(ctx)
					stepped = stepped || did
				}
			}
			if wait := nextCut - s.store.Clock.Monotonic(); wait > 0 {
				next = s.store.Clock.Now().Add(wait)
			} else if err == nil {
				var cut bool
				if cut, err = c.skipHopeless(ctx); !cut && stepped {
					nextCut = s.store.Clock.Monotonic() + cutGap
				}
				stepped = stepped || cut
			}
		}
		if err != nil || !stepped {
			return next, err
		}
		s.inbox.Changed()
		return s.store.Clock.Now(), nil
	})
}

// triage reads the next new events, and reports whether there were any. The worker
// takes no event before this, so a burst cannot spend the calls ahead of a problem in it.
func (c *caller) triage(ctx context.Context) (bool, error) {
	events, err := c.store.Untriaged(ctx, stepEvents, stepBytes)
	if err != nil || len(events) == 0 {
		return false, err
	}
	t := store.Triage{UpTo: events[len(events)-1].Seq}
	for _, event := range events {
		sender, ok := c.inbox.Sender(event.SourceID)
		if !ok {
			continue
		}
		r := Read(event)
		line, origin := r.Line(sender.Wording)
		switch {
		case origin == wording.Worded && event.SummaryBy == "":
			t.Worded = append(t.Worded, store.NewLine{Seq: event.Seq, Line: line, Worded: true})
			continue
		case sender.SkipModel:
			continue
		case !sender.Sends(event.Type):
			t.OfOtherTypes = append(t.OfOtherTypes, event.Seq)
			continue
		case sender.Wording.IsProblem(event.Type, r.Doc):
			t.Problems = append(t.Problems, event.Seq)
		case origin == wording.General:
			t.General = append(t.General, event.Seq)
		}
		if origin == wording.General && r.Readable {
			t.Unworded = counted(t.Unworded, event.SourceID, PatternOf(event.Type))
		}
	}
	return true, c.store.SaveTriage(t)
}

func counted(list []store.TypeVolume, sourceID, eventType string) []store.TypeVolume {
	i := slices.IndexFunc(list, func(v store.TypeVolume) bool { return v.SourceID == sourceID && v.Type == eventType })
	if i < 0 {
		return append(list, store.TypeVolume{SourceID: sourceID, Type: eventType, Events: 1})
	}
	list[i].Events++
	return list
}

// skipHopeless takes one step of skipping the events that will get no turn, and reports whether there were any.
func (c *caller) skipHopeless(ctx context.Context) (bool, error) {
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
