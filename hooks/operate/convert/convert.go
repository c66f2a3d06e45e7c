// Package convert brings the events that release 1 stored up to date, in the
// background: it compresses their bodies, moves their search entries to the new
// index with their references, and hides what is now known to be a secret in their lines. Until an
// event's turn comes, it is read as it was stored, and search finds it only by its id.
package convert

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"onceover/hooks/event/redact"
	"onceover/hooks/insight/search"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Job converts a few events at a time, and goes on after a restart. It calls changed after each write.
func Job(s *store.Store, sources source.Lookup, changed func()) worker.Job {
	job := worker.Step("conversion", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		if progress, err := s.Conversion(ctx); err != nil || !progress.Running {
			return time.Time{}, err
		}
		events, err := s.Unconverted(ctx, search.StepEvents, search.StepBytes/2)
		if err != nil {
			return time.Time{}, fmt.Errorf("read events to convert: %w", err)
		}
		if err := convert(ctx, s, sources, events); err != nil {
			return time.Time{}, err
		}
		changed()
		if len(events) == 0 {
			slog.Info("the events of release 1 are converted")
		}
		return s.Clock.Now(), nil
	})
	job.Rehearse = s.RehearseIndex
	job.Retry = func(ctx context.Context, seq int64) error {
		events, err := s.EventWithBodyAt(ctx, seq)
		if err != nil || len(events) == 0 {
			return err
		}
		return convert(ctx, s, sources, events)
	}
	return job
}

// convert with no events ends the conversion.
func convert(ctx context.Context, s *store.Store, sources source.Lookup, events []store.EventWithBody) (err error) {
	if events, err = s.WithDifferingBodies(ctx, events); err != nil {
		return fmt.Errorf("read differing bodies: %w", err)
	}
	hidden := slices.Clone(events)
	for i, e := range events {
		hidden[i].Type = hide(e.Type, e.Body)
		hidden[i].Summary = hide(e.Summary, e.Body)
		hidden[i].Body.Line = hide(e.Body.Line, e.Body)
	}
	entries, err := search.Entries(ctx, hidden, sources)
	if err != nil {
		return err
	}
	list := make([]store.Converted, len(events))
	for i, entry := range entries {
		list[i] = store.Converted{Before: events[i], After: hidden[i], Entry: entry}
	}
	if err := s.Convert(list); err != nil {
		return fmt.Errorf("convert events: %w", err)
	}
	return nil
}

// hide leaves a line with no secret exactly as it is.
func hide(line string, body store.Body) string {
	const maxLine = 300
	hidden := line
	if redact.MayHoldCopy(line) {
		hidden = redact.HideCopies(line, body.Read().Doc)
	}
	if redact.HideSecrets(hidden) == line {
		return line
	}
	return redact.SafeLine(hidden, maxLine)
}
