package summaries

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
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/summaries"
)

const (
	shownProposals = 20
	shownLines     = 10
	shownUnworded  = 12
	// Types are ranked by the latest volumeEvents, and the first volumeTypes are looked at.
	volumeEvents = 5000
	volumeTypes  = 60
)

func (p *Pages) summaries(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	page := view.SummariesPage{Sources: p.sourceTitles()}
	var errs [6]error
	var wordings []store.Wording
	page.Model, errs[0] = p.Summaries.Status(ctx)
	page.Calls, errs[1] = p.Store.ModelCalls(ctx, p.Store.Clock.Now())
	page.Lines, errs[2] = p.Store.ModelLines(ctx, shownLines)
	page.Failed, errs[3] = p.Store.FailedLines(ctx, shownLines)
	page.Rewordings, errs[4] = p.Store.Rewordings(ctx)
	wordings, errs[5] = p.Store.Wordings(ctx)
	err := errors.Join(errs[:]...)
	for _, w := range wordings {
		switch {
		case w.State != store.WordingProposed:
			page.Wordings = append(page.Wordings, w)
		case len(page.Proposed) == shownProposals:
			page.MoreProposed++
		case err == nil:
			var preview view.WordingPreview
			preview, _, err = p.tryWording(ctx, w)
			page.Proposed = append(page.Proposed, view.Proposal{Wording: w, Version: formOfWording(w).Get(views.VersionField), Preview: preview})
		}
	}
	if err == nil {
		page.Unworded, err = p.unworded(ctx, wordings)
	}
	if err != nil {
		return err
	}
	return p.Show(e, view.Summaries(page))
}

func (p *Pages) sourceTitles() view.SourceTitles {
	titles := view.SourceTitles{}
	for _, source := range p.Sources.All() {
		titles[source.ID] = source.Title()
	}
	return titles
}

// unworded lists the frequent types whose newest event would get only the general line, and that have no proposal.
func (p *Pages) unworded(ctx context.Context, wordings []store.Wording) (list []view.Unworded, err error) {
	volumes, err := p.Store.TypeVolumes(ctx, volumeEvents, volumeTypes)
	for _, v := range volumes {
		source, pattern := p.Sources.ByID(v.SourceID), summary.PatternOf(v.Type)
		if len(list) == shownUnworded || source == nil || slices.ContainsFunc(wordings, func(w store.Wording) bool {
			return w.State == store.WordingProposed && w.SourceID == v.SourceID && strings.EqualFold(w.Type, pattern)
		}) {
			continue
		}
		body, err := p.Store.Body(ctx, v.Newest)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		stored := summary.Read(store.EventWithBody{Type: v.Type, Body: body})
		line, origin := stored.Line(&source.Preset.Wording)
		memory.Release(ctx)
		if origin != wording.General || !stored.Readable {
			continue
		}
		request, err := p.Store.WordingRequest(ctx, v.SourceID, pattern)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		list = append(list, view.Unworded{SourceID: v.SourceID, Type: pattern, Events: v.Events, Line: line, Request: request,
			MayAsk: p.Summaries.MayAsk(v.SourceID, v.Type) == nil})
	}
	return list, err
}

func (p *Pages) askWording(e *core.RequestEvent) error {
	eventType := web.Trimmed(e, "type")
	if eventType == "" || len(eventType) > web.MaxType {
		return e.BadRequestError("The form names no type. Go back to Summaries and choose one.", nil)
	}
	if err := p.Summaries.AskWording(web.Trimmed(e, "source"), eventType); err != nil {
		return refuseToAsk(e, err)
	}
	audit.Detail(e, "type: "+eventType)
	return p.Done(e, "/summaries", views.Plain, "This type is next in line for the model.")
}
