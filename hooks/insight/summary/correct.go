package summary

import (
	"context"
	"errors"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Why a summary is not corrected, or a correction not undone.
var (
	ErrErased        = errors.New("this event's content was erased, so it has no summary to correct")
	ErrLineLength    = errors.New("a summary has from 1 to 300 characters")
	ErrSameLine      = errors.New("the summary is as it was")
	ErrNotCorrected  = errors.New("this summary is not a correction, so there is nothing to undo")
	ErrNoEarlierLine = errors.New("the earlier summary is no longer known, so the correction stays")
)

// Correct replaces an event's summary by an admin's. Give it the request's app, which adds the save to the
// audit trail.
func Correct(ctx context.Context, app core.App, event store.Event, text string) error {
	line := payload.Line(text, 2*maxLine)
	switch {
	case event.Removed == store.Erased:
		return ErrErased
	case line == "" || utf8.RuneCountInString(line) > maxLine:
		return ErrLineLength
	case line == event.Summary:
		return ErrSameLine
	}
	row, err := app.FindRecordById("events", event.ID)
	if err != nil {
		return err
	}
	row.Set("summary", line)
	return app.SaveWithContext(ctx, row)
}

// UndoCorrection brings back the line that an admin replaced: the model's, or else the built-in one.
func (s *Service) UndoCorrection(ctx context.Context, event store.Event) error {
	if event.SummaryBy != store.ByAdmin {
		return ErrNotCorrected
	}
	builtIn, err := s.builtInLine(ctx, event)
	if err != nil {
		return err
	}
	err = s.store.UndoCorrection(builtIn)
	if errors.Is(err, store.ErrNotFound) {
		return ErrNoEarlierLine
	} else if err != nil {
		return err
	}
	s.changed(ctx, s.store.EventAudit(ctx, event, store.AuditChange, "Undid the correction of the event"))
	return nil
}

// builtInLine prefers what a wording says now to the stored line. It is empty once the body is gone.
func (s *Service) builtInLine(ctx context.Context, event store.Event) (store.NewLine, error) {
	from := s.deps.Source(event.SourceID)
	body, err := s.store.Body(ctx, event.Seq)
	if errors.Is(err, store.ErrNotFound) || from == nil {
		return store.NewLine{Seq: event.Seq}, nil
	} else if err != nil {
		return store.NewLine{}, err
	}
	line, origin := Read(store.EventWithBody{Event: event, Body: body}).Line(&from.Preset.Wording)
	if origin == wording.Worded {
		return store.NewLine{Seq: event.Seq, Line: line, Worded: true}, nil
	}
	return store.NewLine{Seq: event.Seq, Line: body.Line}, nil
}
