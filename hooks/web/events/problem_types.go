package events

import (
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

func (p *Pages) problemTypes(e *core.RequestEvent) error { return p.showProblemTypes(e, nil) }

// showProblemTypes shows a refused form, if there is one, in the place of the source that the URL names.
func (p *Pages) showProblemTypes(e *core.RequestEvent, refused *views.Form) error {
	rules, err := p.Store.ProblemRules(e.Request.Context())
	if err != nil {
		return err
	}
	var list []view.ProblemSource
	alerts := false
	for _, source := range p.Sources.All() {
		rule := rules[source.ID]
		form := views.Form{Values: problemFields(rule.Types, rule.Alert)}
		if refused != nil && source.ID == e.Request.PathValue("id") {
			form = *refused
		}
		if !source.Archived {
			list = append(list, view.ProblemSource{ID: source.ID, Title: source.Title(),
				Usual: source.Preset.Problems(), Form: form})
			alerts = alerts || rule.Alert
		}
	}
	page := view.ProblemTypes(list, alerts && !p.Monitor.HasChannel())
	if refused != nil {
		return p.RefuseForm(e, *refused, page)
	}
	return p.Show(e, page)
}

func problemFields(types []string, alert bool) url.Values {
	return url.Values{"problem_types": {web.JoinList(types)}, "alert_problems": web.Checked(alert)}
}

type problemTypesForm struct {
	Types web.List `form:"problem_types"`
	Alert bool     `form:"alert_problems"`
}

func (p *Pages) saveProblemTypes(e *core.RequestEvent) error {
	source, err := e.App.FindRecordById("sources", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	form, err := web.Fields[problemTypesForm](e)
	if err != nil {
		return err
	}
	saved := problemFields(source.GetStringSlice("problem_types"), source.GetBool("alert_problems"))
	if stale := web.Stale(e, saved); stale != nil {
		return p.showProblemTypes(e, stale)
	}
	source.Set("problem_types", form.Types.Items)
	source.Set("alert_problems", form.Alert)
	refused, err := web.Save(e, source)
	if err != nil {
		return err
	}
	if refused != nil {
		return p.showProblemTypes(e, refused)
	}
	return p.Done(e, "/problems", views.Good, "Saved. It applies to the events that arrive from now on.")
}
