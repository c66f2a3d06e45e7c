package web

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/summary"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
	"onceover/views"
)

const (
	shownProposals = 20
	shownLines     = 10
	shownUnworded  = 12
	// Types are ranked by the latest volumeEvents, and the first volumeTypes are looked at.
	volumeEvents = 5000
	volumeTypes  = 60
)

func (s *Site) summaries(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	p := views.SummariesPage{Sources: s.sourceTitles()}
	var errs [6]error
	var wordings []store.Wording
	p.Model, errs[0] = s.Summaries.Status(ctx)
	p.Calls, errs[1] = s.Store.ModelCalls(ctx, s.Store.Clock.Now())
	p.Lines, errs[2] = s.Store.ModelLines(ctx, shownLines)
	p.Failed, errs[3] = s.Store.FailedLines(ctx, shownLines)
	p.Rewordings, errs[4] = s.Store.Rewordings(ctx)
	wordings, errs[5] = s.Store.Wordings(ctx)
	err := errors.Join(errs[:]...)
	for _, w := range wordings {
		switch {
		case w.State != store.WordingProposed:
			p.Wordings = append(p.Wordings, w)
		case len(p.Proposed) == shownProposals:
			p.MoreProposed++
		case err == nil:
			var preview views.WordingPreview
			preview, _, err = s.tryWording(ctx, w)
			p.Proposed = append(p.Proposed, views.Proposal{Wording: w, Version: formOfWording(w).Get(views.VersionField), Preview: preview})
		}
	}
	if err == nil {
		p.Unworded, err = s.unworded(ctx, wordings)
	}
	if err != nil {
		return err
	}
	return s.show(e, views.Summaries(p))
}

func (s *Site) sourceTitles() views.SourceTitles {
	titles := views.SourceTitles{}
	for _, source := range s.Sources.All() {
		titles[source.ID] = source.Title()
	}
	return titles
}

// unworded lists the frequent types whose newest event would get only the general line, and that have no proposal.
func (s *Site) unworded(ctx context.Context, wordings []store.Wording) (list []views.Unworded, err error) {
	volumes, err := s.Store.TypeVolumes(ctx, volumeEvents, volumeTypes)
	for _, v := range volumes {
		source, pattern := s.Sources.ByID(v.SourceID), summary.PatternOf(v.Type)
		if len(list) == shownUnworded || source == nil || slices.ContainsFunc(wordings, func(w store.Wording) bool {
			return w.State == store.WordingProposed && w.SourceID == v.SourceID && strings.EqualFold(w.Type, pattern)
		}) {
			continue
		}
		body, err := s.Store.Body(ctx, v.Newest)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		stored := summary.Read(store.Whole{Type: v.Type, Body: body})
		line, origin := stored.Line(&source.Kind.Wording)
		memory.Release(ctx)
		if origin != wording.General || !stored.Readable {
			continue
		}
		request, err := s.Store.WordingRequest(ctx, v.SourceID, pattern)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		list = append(list, views.Unworded{SourceID: v.SourceID, Type: pattern, Events: v.Events, Line: line, Request: request,
			MayAsk: s.Summaries.MayAsk(v.SourceID, v.Type) == nil})
	}
	return list, err
}

func (s *Site) askWording(e *core.RequestEvent) error {
	eventType := trimmed(e, "type")
	if eventType == "" || len(eventType) > maxType {
		return e.BadRequestError("The form names no type. Go back to Summaries and choose one.", nil)
	}
	if err := s.Summaries.AskWording(trimmed(e, "source"), eventType); err != nil {
		return refuseToAsk(e, err)
	}
	audit.Detail(e, "type: "+eventType)
	return s.done(e, "/summaries", views.Plain, "This type is next in line for the model.")
}
