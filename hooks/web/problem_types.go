package web

import (
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/views"
)

func (s *Site) problemTypes(e *core.RequestEvent) error { return s.showProblemTypes(e, nil) }

// showProblemTypes shows a refused form, if there is one, in the place of the source that the URL names.
func (s *Site) showProblemTypes(e *core.RequestEvent, refused *views.Form) error {
	rules, err := s.Store.ProblemRules(e.Request.Context())
	if err != nil {
		return err
	}
	var list []views.ProblemSource
	alerts := false
	for _, source := range s.Sources.All() {
		rule := rules[source.ID]
		form := views.Form{Values: url.Values{"problem_types": {joinList(rule.Types)}, "alert_problems": checked(rule.Alert)}}
		if refused != nil && source.ID == e.Request.PathValue("id") {
			form = *refused
		}
		if !source.Archived {
			list = append(list, views.ProblemSource{ID: source.ID, Title: source.Title(), Usual: source.Kind.Problems(), Form: form})
			alerts = alerts || rule.Alert
		}
	}
	page := views.ProblemTypes(list, alerts && !s.Monitor.HasChannel())
	if refused != nil {
		return s.refuse(e, page)
	}
	return s.show(e, page)
}

func (s *Site) saveProblemTypes(e *core.RequestEvent) error {
	source, err := e.App.FindRecordById("sources", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	source.Set("problem_types", listOf(e, "problem_types"))
	source.Set("alert_problems", trimmed(e, "alert_problems") != "")
	refused, err := save(e, source)
	if err != nil {
		return err
	}
	if refused != nil {
		return s.showProblemTypes(e, refused)
	}
	return s.done(e, "/problems", views.Good, "Saved. It applies to the events that arrive from now on.")
}
