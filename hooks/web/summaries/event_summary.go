package summaries

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/summary"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/summaries"
)

type correctionForm struct {
	Summary string `form:"summary"`
}

func (p *Pages) editSummary(e *core.RequestEvent) error {
	event, err := p.correctable(e)
	if err != nil {
		return err
	}
	return p.Show(e, view.CorrectSummary(event, views.Form{Values: url.Values{"summary": {event.Summary}}}))
}

func (p *Pages) correctable(e *core.RequestEvent) (store.Event, error) {
	event, err := p.EventOf(e)
	if err == nil && event.Removed == store.Erased {
		err = web.BodyGone(e, event)
	}
	return event, err
}

func (p *Pages) correctSummary(e *core.RequestEvent) error {
	event, err := p.correctable(e)
	if err != nil {
		return err
	}
	form, err := web.Fields[correctionForm](e)
	if err != nil {
		return err
	}
	// The model's line may come while the form is open, and is what a correction is meant to replace.
	if stale := web.Stale(e, url.Values{"summary": {event.Summary}}); stale != nil && event.SummaryBy == store.ByAdmin {
		return p.RefuseForm(e, *stale, view.CorrectSummary(event, *stale))
	}
	back := "/events/" + event.ID
	err = summary.Correct(e.Request.Context(), e.App, event, form.Summary)
	switch {
	case errors.Is(err, summary.ErrLineLength):
		return p.Refuse(e, view.CorrectSummary(event, web.RefusedForm(e, "summary", err.Error())))
	case errors.Is(err, summary.ErrSameLine):
		return p.Done(e, back, views.Plain, views.Sentence(err.Error()))
	case err != nil:
		return err
	}
	return p.Done(e, back, views.Good, "The summary is corrected. Forwards that have gone out keep the old one.")
}

func (p *Pages) undoCorrection(e *core.RequestEvent) error {
	event, err := p.correctable(e)
	if err != nil {
		return err
	}
	back := "/events/" + event.ID
	err = p.Summaries.UndoCorrection(e.Request.Context(), event)
	switch {
	case errors.Is(err, summary.ErrNoEarlierLine):
		return p.Done(e, back, views.Warn, views.Sentence(err.Error()))
	case errors.Is(err, summary.ErrNotCorrected):
		return p.Done(e, back, views.Plain, views.Sentence(err.Error()))
	case err != nil:
		return err
	}
	return p.Done(e, back, views.Good, "The correction is undone.")
}

func (p *Pages) confirmSummariseAgain(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	if event.SummaryBy != store.ByAdmin {
		return e.Redirect(http.StatusSeeOther, "/events/"+event.ID)
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Replace an admin’s correction?",
		Button: "Replace it", Danger: true,
		Explanation: "An admin wrote “" + event.Summary + "”. If the model writes a new line, that correction is gone.",
		Action:      "/events/" + event.ID + "/summarise?replace=correction", Back: "/events/" + event.ID}))
}

func (p *Pages) summariseAgain(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	err = p.Summaries.SummariseAgain(e.Request.Context(), event, e.Request.URL.Query().Has("replace"))
	if errors.Is(err, summary.ErrCorrected) {
		return e.Redirect(http.StatusSeeOther, "/events/"+event.ID+"/summarise")
	} else if err != nil {
		return refuseToAsk(e, err)
	}
	// The page says how it goes. A message here would stay on it after the call had failed.
	return e.Redirect(http.StatusSeeOther, "/events/"+event.ID)
}

// refuseToAsk turns a reason why the model cannot be asked into a page.
func refuseToAsk(e *core.RequestEvent, err error) error {
	if slices.Contains([]error{summary.ErrNoModel, summary.ErrBodyGone, summary.ErrSourceOff,
		summary.ErrTypeOff, summary.ErrState}, err) {
		return e.BadRequestError(err.Error(), nil)
	}
	return err
}
