package summaries

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/summary"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/summaries"
)

const maxSummary = 300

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
	line := payload.Line(e.Request.PostFormValue("summary"), 2*maxSummary)
	switch {
	case line == "" || utf8.RuneCountInString(line) > maxSummary:
		return p.Refuse(e, view.CorrectSummary(event, web.RefusedForm(e, "summary", "A summary has from 1 to 300 characters.")))
	case line == event.Summary:
		return p.Done(e, "/events/"+event.ID, views.Plain, "The summary is as it was.")
	}
	record, err := e.App.FindRecordById("events", event.ID)
	if err != nil {
		return err
	}
	record.Set("summary", line)
	if err := e.App.Save(record); err != nil {
		return err
	}
	return p.Done(e, "/events/"+event.ID, views.Good, "The summary is corrected. Forwards that have gone out keep the old one.")
}

func (p *Pages) undoCorrection(e *core.RequestEvent) error {
	event, err := p.correctable(e)
	if err != nil {
		return err
	}
	builtIn := store.NewLine{Seq: event.Seq}
	body, err := p.Store.Body(e.Request.Context(), event.Seq)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if source := p.Sources.ByID(event.SourceID); err == nil && source != nil {
		builtIn.Line = body.Line
		if line, origin := summary.Read(store.EventWithBody{Event: event, Body: body}).Line(&source.Preset.Wording); origin == wording.Worded {
			builtIn.Line, builtIn.Worded = line, true
		}
	}
	switch err := p.Summaries.UndoCorrection(builtIn); {
	case errors.Is(err, store.ErrNotFound) && event.SummaryBy == store.ByAdmin:
		return p.Done(e, "/events/"+event.ID, views.Warn, "The earlier summary is no longer known, so the correction stays.")
	case errors.Is(err, store.ErrNotFound):
		return p.Done(e, "/events/"+event.ID, views.Plain, "This summary is not a correction, so there is nothing to undo.")
	case err != nil:
		return err
	}
	return p.Done(e, "/events/"+event.ID, views.Good, "The correction is undone.")
}

func (p *Pages) confirmSummariseAgain(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	if event.SummaryBy != store.ByAdmin {
		return e.Redirect(http.StatusSeeOther, "/events/"+event.ID)
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Replace an admin’s correction?", Button: "Replace it", Danger: true,
		Explanation: "An admin wrote “" + event.Summary + "”. If the model writes a new line, that correction is gone.",
		Action:      "/events/" + event.ID + "/summarise?replace=correction", Back: "/events/" + event.ID}))
}

func (p *Pages) summariseAgain(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	if event.SummaryBy == store.ByAdmin && !e.Request.URL.Query().Has("replace") {
		audit.Nothing(e)
		return e.Redirect(http.StatusSeeOther, "/events/"+event.ID+"/summarise")
	}
	if err := p.Summaries.Again(event); err != nil {
		return refuseToAsk(e, err)
	}
	// The page says how it goes. A message here would stay on it after the call had failed.
	return e.Redirect(http.StatusSeeOther, "/events/"+event.ID)
}

// refuseToAsk turns a reason why the model cannot be asked into a page.
func refuseToAsk(e *core.RequestEvent, err error) error {
	if slices.Contains([]error{summary.ErrNoModel, summary.ErrBodyGone, summary.ErrSourceOff, summary.ErrTypeOff, summary.ErrState}, err) {
		return e.BadRequestError(err.Error(), nil)
	}
	return err
}
