package events

import (
	"context"
	"errors"
	"math"
	"net/url"
	"slices"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/attention"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

func (p *Pages) expectationList(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	list, err := p.Store.Expectations(ctx)
	if err != nil {
		return err
	}
	rows := make([]view.ExpectationRow, len(list))
	for i, x := range list {
		if rows[i], err = p.expectationRow(ctx, x); err != nil {
			return err
		}
	}
	alerts := slices.ContainsFunc(list, func(x store.Expectation) bool { return x.Alert })
	return p.Show(e, view.Expectations(rows, alerts && !p.Monitor.HasChannel()))
}

func (p *Pages) expectationRow(ctx context.Context, x store.Expectation) (view.ExpectationRow, error) {
	unseen, startErr := attention.UnseenTypes(ctx, p.Store, x.SourceID, x.Types)
	thenUnseen, thenErr := attention.UnseenTypes(ctx, p.Store, x.ThenSourceID, x.ThenTypes)
	totals, totalsErr := p.Store.TotalsOfExpectation(ctx, x.ID)
	return view.ExpectationRow{
		Expectation: x, Source: p.sourceTitle(x.SourceID), ThenSource: p.sourceTitle(x.ThenSourceID),
		Unseen: append(unseen, thenUnseen...), Totals: totals,
	}, errors.Join(startErr, thenErr, totalsErr)
}

func (p *Pages) showExpectationForm(e *core.RequestEvent, id string, form views.Form) (err error) {
	page := view.ExpectationForm{Form: form, ID: id, NoAlerts: !p.Monitor.HasChannel()}
	for _, source := range p.Sources.All() {
		page.Sources = append(page.Sources, view.SourceOption{ID: source.ID, Title: source.Title()})
	}
	if page.Types, err = p.Store.TypeNames(e.Request.Context(), "", attention.KnownTypes); err != nil {
		return err
	}
	if form.Problem != "" {
		return p.RefuseForm(e, form, view.EditExpectation(page))
	}
	return p.Show(e, view.EditExpectation(page))
}

func (p *Pages) newExpectation(e *core.RequestEvent) error {
	return p.showExpectationForm(e, "", views.Form{Values: url.Values{"within": {"1"}, "unit": {"hours"}}})
}

func expectationOf(e *core.RequestEvent) (*core.Record, error) {
	return e.App.FindRecordById("expectations", e.Request.PathValue("id"))
}

func expectationFields(x *core.Record) url.Values {
	within, unit := attention.InLargestUnit(x.GetInt("within_minutes"))
	return url.Values{"name": {x.GetString("name")}, "within": {strconv.Itoa(within)}, "unit": {unit},
		"source": {x.GetString("source")}, "types": {web.JoinList(x.GetStringSlice("types"))},
		"then_source": {x.GetString("then_source")}, "then_types": {web.JoinList(x.GetStringSlice("then_types"))},
		"alert": web.Checked(x.GetBool("alert")), "paused": web.Checked(x.GetBool("paused")),
		web.SavedAt: {x.GetString("updated_at")}}
}

func (p *Pages) editExpectation(e *core.RequestEvent) error {
	x, err := expectationOf(e)
	if err != nil {
		return err
	}
	return p.showExpectationForm(e, x.Id, views.Form{Values: expectationFields(x)})
}

func (p *Pages) createExpectation(e *core.RequestEvent) error {
	x, err := web.NewRecord(e, "expectations")
	if err != nil {
		return err
	}
	return p.saveExpectation(e, x, "The expectation is added. It applies to the events that arrive from now on.")
}

func (p *Pages) updateExpectation(e *core.RequestEvent) error {
	x, err := expectationOf(e)
	if err != nil {
		return err
	}
	if stale := web.Stale(e, expectationFields(x)); stale != nil {
		return p.showExpectationForm(e, x.Id, *stale)
	}
	return p.saveExpectation(e, x, "Saved. The events that are waiting or open are being checked again.")
}

type expectationForm struct {
	Name       string   `form:"name"`
	Source     string   `form:"source"`
	Types      web.List `form:"types"`
	ThenSource string   `form:"then_source"`
	ThenTypes  web.List `form:"then_types"`
	Within     string   `form:"within"`
	Unit       string   `form:"unit"`
	Alert      bool     `form:"alert"`
	Paused     bool     `form:"paused"`
}

var minutesInUnit = map[string]float64{"minutes": 1, "hours": 60, "days": 24 * 60}

func (p *Pages) saveExpectation(e *core.RequestEvent, x *core.Record, saved string) error {
	id := x.Id // a refused save gives a new record one
	form, err := web.Fields[expectationForm](e)
	if err != nil {
		return err
	}
	within, err := strconv.ParseFloat(form.Within, 64)
	minutes := within * minutesInUnit[form.Unit]
	if err != nil || math.IsNaN(minutes) {
		refused := web.RefusedForm(e, "within", "Give the time allowed as a number, such as 1 or 1.5.")
		return p.showExpectationForm(e, id, refused)
	}
	x.Set("name", form.Name)
	x.Set("source", form.Source)
	x.Set("types", form.Types.Items)
	x.Set("then_source", form.ThenSource)
	x.Set("then_types", form.ThenTypes.Items)
	x.Set("within_minutes", math.Round(min(max(minutes, 0), math.MaxInt32)))
	x.Set("alert", form.Alert)
	x.Set("paused", form.Paused)
	refused, err := web.Save(e, x)
	if err != nil {
		return err
	}
	if refused == nil {
		return p.Done(e, "/expectations", views.Good, saved)
	}
	if refused.Field == "within_minutes" {
		refused.Field = "within"
	}
	return p.showExpectationForm(e, id, *refused)
}

func (p *Pages) confirmDeleteExpectation(e *core.RequestEvent) error {
	x, err := expectationOf(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Delete this expectation?", Button: "Delete", Danger: true,
		Explanation: "The events that missed “" + x.GetString("name") + "” no longer need attention for that. Their notes stay. To keep them listed, pause it instead.",
		Action:      e.Request.URL.Path, Back: "/expectations"}))
}

func (p *Pages) deleteExpectation(e *core.RequestEvent) error {
	x, err := expectationOf(e)
	if err == nil {
		err = e.App.Delete(x)
	}
	if err != nil {
		return err
	}
	return p.Done(e, "/expectations", views.Good, "The expectation is deleted.")
}
