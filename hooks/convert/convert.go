// Package convert brings the events that release 1 stored up to date, in the
// background: it compresses their bodies, moves their search entries to the new
// index, and hides what is now known to be a secret in their lines. Until an
// event's turn comes, it is read and found as it was stored.
package convert

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"onceover/hooks/payload"
	"onceover/hooks/redact"
	"onceover/hooks/search"
	"onceover/hooks/store"
	"onceover/hooks/worker"
)

// Job converts a few events at a time, and goes on after a restart. It calls finished once, at the end.
func Job(s *store.Store, finished func()) worker.Job {
	return worker.Step("conversion", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		if progress, err := s.Conversion(ctx); err != nil || !progress.Running {
			return time.Time{}, err
		}
		events, err := s.Unconverted(ctx, search.StepEvents, search.StepBytes/2)
		if err != nil {
			return time.Time{}, fmt.Errorf("read events to convert: %w", err)
		}
		list := make([]store.Converted, len(events))
		for i, before := range events {
			after := before
			after.Type, after.Summary, after.Body.Line = hide(before.Type, before.Body), hide(before.Summary, before.Body), hide(before.Body.Line, before.Body)
			list[i] = store.Converted{Before: before, After: after, Words: search.Words(after)}
		}
		if err := s.Convert(list); err != nil {
			return time.Time{}, fmt.Errorf("convert events: %w", err)
		}
		if len(list) == 0 {
			slog.Info("the events of release 1 are converted")
			finished()
		}
		return s.Clock.Now(), nil
	})
}

// hide leaves a line with no secret exactly as it is.
func hide(line string, body store.Body) string {
	const maxLine = 300
	hidden := line
	if redact.MayHoldCopy(line) {
		doc, _ := payload.Read(body.Bytes, body.ContentType) // with no document, there are no copies
		hidden = redact.HideCopies(line, doc)
	}
	if redact.HideSecrets(hidden) == line {
		return line
	}
	return redact.SafeLine(hidden, maxLine)
}
