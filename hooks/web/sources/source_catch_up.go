package sources

import (
	"net/http"
	"net/url"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/preset"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/source"
	"onceover/hooks/store/record"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/sources"
)

const shownMissing = 50

// catchingUp returns the source in the path, if its sender can be asked.
func (p *Pages) catchingUp(e *core.RequestEvent) (*source.Source, error) {
	source, err := p.sourceOf(e)
	if err == nil && catchup.SenderOf(source.Preset) == nil {
		return nil, e.NotFoundError("This source’s sender has no list of events that Onceover can read.", nil)
	}
	return source, err
}

func catchUpURL(source *source.Source) string { return "/sources/" + source.ID + "/catch-up" }

func (p *Pages) catchUp(e *core.RequestEvent) error {
	return p.showCatchUp(e, http.StatusOK, view.CatchUpPage{})
}

func (p *Pages) showCatchUp(e *core.RequestEvent, status int, page view.CatchUpPage) error {
	source, err := p.catchingUp(e)
	if err != nil {
		return err
	}
	if page.Status, err = catchup.StatusOf(e.Request.Context(), p.Store, source); err != nil {
		return err
	}
	if page.Events, err = p.Store.MissingEvents(e.Request.Context(), source.ID, shownMissing); err != nil {
		return err
	}
	if c := source.Options.CatchUp; page.KeyForm.Values == nil {
		page.KeyForm.Values = url.Values{"repository": {c.Repository}, "organization": {c.Organization},
			"endpoint": {string(c.Endpoint)}, "api_url": {c.APIURL}}
	}
	return p.Render(e, status, view.CatchUp(page))
}

type keyForm struct {
	Key          string `form:"api_key"`
	Repository   string `form:"repository"`
	Organization string `form:"organization"`
	Endpoint     string `form:"endpoint"`
	APIURL       string `form:"api_url"`
}

func (p *Pages) connectCatchUp(e *core.RequestEvent) error {
	source, err := p.catchingUp(e)
	if err != nil {
		return err
	}
	form, err := web.Fields[keyForm](e)
	if err != nil {
		return err
	}
	options := preset.CatchUp{
		Repository: form.Repository, Organization: form.Organization,
		Endpoint: preset.EndpointID(form.Endpoint), APIURL: form.APIURL,
	}
	tried, err := p.CatchUp.Connect(e.Request.Context(), e.App, source, form.Key, options, p.Address(e))
	if field, problem, refused := record.Problem(err); refused {
		problem = views.Sentence(problem) + " Nothing was saved."
		return p.showCatchUp(e, http.StatusBadRequest, view.CatchUpPage{KeyForm: web.RefusedForm(e, field, problem)})
	}
	switch {
	case err != nil:
		return err
	case tried.Problem != "":
		form := web.RefusedForm(e, "endpoint", "The key works, and is saved. "+tried.Problem)
		return p.showCatchUp(e, http.StatusOK, view.CatchUpPage{KeyForm: form, Endpoints: tried.Others})
	}
	return p.Done(e, catchUpURL(source), views.Good, "The key works, and is saved. The webhook is "+tried.Endpoint.ID+".")
}

// sinceOf reads the form's date in the reader's zone. An empty one is the zero time.
func sinceOf(e *core.RequestEvent) (since time.Time, ok bool) {
	text := e.Request.PostFormValue("since")
	since, err := time.ParseInLocation(time.DateOnly, text, web.ZoneOf(e))
	return since, err == nil || text == ""
}

func (p *Pages) refuseCatchUp(e *core.RequestEvent, field, problem string) error {
	return p.showCatchUp(e, http.StatusBadRequest, view.CatchUpPage{CountForm: web.RefusedForm(e, field, problem)})
}

const badDate = "The date must be like 2026-03-31, or empty."

func (p *Pages) countCatchUp(e *core.RequestEvent) error {
	source, err := p.catchingUp(e)
	if err != nil {
		return err
	}
	since, ok := sinceOf(e)
	if !ok {
		return p.refuseCatchUp(e, "since", badDate)
	}
	count, err := p.CatchUp.Count(e.Request.Context(), source, since)
	if catchup.TroubleOf(err) != "" {
		return p.refuseCatchUp(e, "", err.Error())
	}
	if err != nil {
		return err
	}
	return p.Show(e, view.ConfirmCatchUp(source, count, e.Request.PostFormValue("since")))
}

func (p *Pages) startCatchUp(e *core.RequestEvent) error {
	source, err := p.catchingUp(e)
	if err != nil {
		return err
	}
	since, ok := sinceOf(e)
	if !ok {
		return p.refuseCatchUp(e, "since", badDate)
	}
	err = p.CatchUp.Start(e.Request.Context(), source, since)
	if catchup.TroubleOf(err) != "" {
		return p.refuseCatchUp(e, "", err.Error())
	}
	if err != nil {
		return err
	}
	return p.Done(e, catchUpURL(source), views.Good, "Catch-up has started. This page shows how far it is.")
}

func (p *Pages) dismissMissing(e *core.RequestEvent) error {
	source, err := p.catchingUp(e)
	if err != nil {
		return err
	}
	if err := p.CatchUp.Dismiss(e.Request.Context(), source); err != nil {
		return err
	}
	return p.Done(e, catchUpURL(source), views.Plain, "The alert is dismissed. The events stay listed as missing.")
}

func (p *Pages) confirmCatchUpOff(e *core.RequestEvent) error {
	source, err := p.catchingUp(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Turn catch-up off for " + source.Title() + "?", Button: "Remove the key", Danger: true,
		Explanation: "The key is removed here, and missing events are no longer noticed or recovered. Revoke it at the sender too.",
		Action:      e.Request.URL.Path, Back: catchUpURL(source),
	}))
}

func (p *Pages) turnCatchUpOff(e *core.RequestEvent) error {
	source, err := p.catchingUp(e)
	if err != nil {
		return err
	}
	return p.changed(e, catchup.Disconnect(e.Request.Context(), e.App, source.ID), views.Good, "The key is removed.")
}
