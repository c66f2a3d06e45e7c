package summary

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// rewordJob gives stored events their lines anew after a wording has changed.
func (s *Service) rewordJob() worker.Job {
	return worker.Step("rewording", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		list, err := s.store.Rewordings(ctx)
		if err != nil || len(list) == 0 {
			return time.Time{}, err
		}
		defer s.deps.Changed()
		return s.store.Clock.Now(), s.rewordStep(ctx, list[0])
	})
}

func (s *Service) rewordStep(ctx context.Context, r store.Rewording) error {
	from := s.deps.Source(r.SourceID)
	if from == nil {
		return s.store.Reword(r, nil, 0)
	}
	// They are read here, since the sources in memory may be a moment behind the change that began this.
	rows, err := s.store.ActiveWordings(ctx, r.SourceID)
	if err != nil {
		return err
	}
	var own []wording.Own
	for _, row := range rows {
		own = append(own, wording.Own{Type: row.Type, Template: row.Template})
	}
	w := from.Preset.WithOwn(own)
	events, err := s.store.OfType(ctx, r.SourceID, r.Type, r.Below, stepEvents, stepBytes)
	if err != nil {
		return err
	}
	var lines []store.NewLine
	var next int64
	for _, event := range events {
		stored := Read(event)
		line, origin := stored.Line(&w)
		was, is := event.SummaryBy == store.ByWording, origin == wording.Worded
		next = event.Seq
		if stored.Readable && (was != is || is && line != event.Summary) {
			lines = append(lines, store.NewLine{Seq: event.Seq, Line: line, Worded: is})
		}
	}
	return s.store.Reword(r, lines, next)
}

// rewordAgain retries a dead letter, by way of its whole type.
func (s *Service) rewordAgain(ctx context.Context, seq int64) error {
	event, err := s.store.EventAt(ctx, seq)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.store.RewordAgain(event.SourceID, PatternOf(event.Type))
}
