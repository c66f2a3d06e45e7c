package events

import (
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/filter"
	"onceover/hooks/insight/attention"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

// knownTypes bounds the types that are offered, or looked through for a misspelt one.
const knownTypes = 1000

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

func (p *Pages) expectationRow(ctx context.Context, x store.Expectation) (row view.ExpectationRow, err error) {
	row.Expectation = x
	for _, side := range []struct {
		sourceID string
		types    []string
		title    *string
	}{{x.SourceID, x.Types, &row.Source}, {x.ThenSourceID, x.ThenTypes, &row.ThenSource}} {
		if source := p.Sources.ByID(side.sourceID); source != nil {
			*side.title = source.Title()
		}
		known, err := p.Store.TypeNames(ctx, side.sourceID, knownTypes)
		if err != nil {
			return row, err
		}
		for _, pattern := range side.types {
			seen := slices.ContainsFunc(known, func(name string) bool { return filter.ChoosesType([]string{pattern}, name) })
			if !seen && len(known) < knownTypes && !strings.HasPrefix(pattern, "!") {
				row.Unseen = append(row.Unseen, pattern)
			}
		}
	}
	row.Totals, err = p.Store.TotalsOfExpectation(ctx, x.ID)
	return row, err
}

func (p *Pages) showExpectationForm(e *core.RequestEvent, id string, form views.Form) (err error) {
	page := view.ExpectationForm{Form: form, ID: id, NoAlerts: !p.Monitor.HasChannel()}
	for _, source := range p.Sources.All() {
		page.Sources = append(page.Sources, view.SourceOption{ID: source.ID, Title: source.Title()})
	}
	if page.Types, err = p.Store.TypeNames(e.Request.Context(), "", knownTypes); err != nil {
		return err
	}
	if form.Problem != "" {
		return p.Refuse(e, view.EditExpectation(page))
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
		"alert": web.Checked(x.GetBool("alert")), "paused": web.Checked(x.GetBool("paused")), views.VersionField: {x.GetString("updated_at")}}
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
	if web.Outdated(e, x) {
		return p.showExpectationForm(e, x.Id, views.Form{Values: expectationFields(x), Problem: web.ChangedMeanwhile})
	}
	return p.saveExpectation(e, x, "Saved. The events that are waiting or open are being checked again.")
}

func (p *Pages) saveExpectation(e *core.RequestEvent, x *core.Record, saved string) error {
	id := x.Id // a refused save gives a new record one
	within, err := strconv.ParseFloat(web.Trimmed(e, "within"), 64)
	minutes := within * map[string]float64{"minutes": 1, "hours": 60, "days": 24 * 60}[web.Trimmed(e, "unit")]
	if err != nil || math.IsNaN(minutes) {
		return p.showExpectationForm(e, id, web.RefusedForm(e, "within", "Give the time allowed as a number, such as 1 or 1.5."))
	}
	x.Set("within_minutes", math.Round(min(max(minutes, 0), math.MaxInt32)))
	for _, field := range []string{"name", "source", "then_source"} {
		x.Set(field, web.Trimmed(e, field))
	}
	for _, field := range []string{"types", "then_types"} {
		x.Set(field, web.ListOf(e, field))
	}
	for _, field := range []string{"alert", "paused"} {
		x.Set(field, web.Trimmed(e, field) != "")
	}
	refused, err := web.Save(e, x)
	if err != nil {
		return err
	}
	if refused != nil {
		refused.Field = strings.TrimSuffix(refused.Field, "_minutes")
		return p.showExpectationForm(e, id, *refused)
	}
	return p.Done(e, "/expectations", views.Good, saved)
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
