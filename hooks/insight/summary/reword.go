package summary

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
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
	w := wordingsOf(from, rows)
	events, err := s.store.OfType(ctx, r.SourceID, r.Type, r.Below, stepEvents, stepBytes)
	if err != nil {
		return err
	}
	var lines []store.NewLine
	var next int64
	for _, event := range events {
		next = event.Seq
		if line, changes := w.reword(Read(event)); changes {
			lines = append(lines, line)
		}
	}
	return s.store.Reword(r, lines, next)
}

// wordings are a source's: all of them, and those that also reword stored events.
type wordings struct{ all, forStored wording.Wording }

func wordingsOf(from *source.Source, rows []store.Wording) wordings {
	var all, forStored []wording.Own
	for _, row := range rows {
		all = append(all, wording.Own{Type: row.Type, Template: row.Template})
		if !row.NewOnly {
			forStored = append(forStored, all[len(all)-1])
		}
	}
	return wordings{from.Preset.WithOwn(all), from.Preset.WithOwn(forStored)}
}

// reword returns the built-in line that a stored event is to have, and whether that is a change.
func (w *wordings) reword(event Stored) (store.NewLine, bool) {
	was, by := event.SummaryBy == store.ByWording, &w.forStored
	if was {
		by = &w.all
	}
	line, origin := event.Line(by)
	is := origin == wording.Worded
	return store.NewLine{Seq: event.Seq, Line: line, Worded: is},
		event.Readable && (was != is || is && line != event.Summary)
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
