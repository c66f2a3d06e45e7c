package summaries

import (
	"context"
	"errors"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/search"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/summaries"
)

const (
	shownProposals = 20
	shownLines     = 10
	shownUnworded  = 12
)

func (p *Pages) summaries(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	page := view.SummariesPage{Sources: p.sourceTitles()}
	var errs [6]error
	page.Model, errs[0] = p.Summaries.Status(ctx)
	page.Calls, errs[1] = p.Store.ModelCalls(ctx, p.Store.Clock.Now())
	page.Lines, errs[2] = p.Store.ModelLines(ctx, shownLines)
	page.Failed, errs[3] = p.Store.FailedLines(ctx, shownLines)
	page.Rewordings, errs[4] = p.Store.Rewordings(ctx)
	errs[5] = p.addWordings(ctx, &page)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	return p.Show(e, view.Summaries(page))
}

func (p *Pages) addWordings(ctx context.Context, page *view.SummariesPage) error {
	wordings, err := p.Store.Wordings(ctx)
	if err != nil {
		return err
	}
	for _, w := range wordings {
		switch {
		case w.State != store.WordingProposed:
			page.Wordings = append(page.Wordings, w)
		case len(page.Proposed) == shownProposals:
			page.MoreProposed++
		default:
			preview, err := p.Summaries.PreviewWording(ctx, w)
			if err != nil {
				return err
			}
			page.Proposed = append(page.Proposed, view.Proposal{Wording: w, Version: versionOf(w), Preview: preview})
		}
	}
	page.Unworded, err = p.Summaries.UnwordedTypes(ctx, wordings, shownUnworded)
	return err
}

func (p *Pages) sourceTitles() view.SourceTitles {
	titles := view.SourceTitles{}
	for _, source := range p.Sources.All() {
		titles[source.ID] = source.Title()
	}
	return titles
}

func (p *Pages) askWording(e *core.RequestEvent) error {
	form, err := web.Fields[wordingForm](e)
	if err != nil {
		return err
	}
	if form.Type == "" || len(form.Type) > search.MaxType {
		return e.BadRequestError("The form names no type. Go back to Summaries and choose one.", nil)
	}
	if err := p.Summaries.AskWording(e.Request.Context(), form.Source, form.Type); err != nil {
		return refuseToAsk(e, err)
	}
	return p.Done(e, "/summaries", views.Plain, "This type is next in line for the model.")
}
