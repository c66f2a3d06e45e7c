package web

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
	"onceover/views"
)

// knownTypes bounds the types that are offered, or looked through for a misspelt one.
const knownTypes = 1000

func (s *Site) expectationList(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	list, err := s.Store.Expectations(ctx)
	if err != nil {
		return err
	}
	rows := make([]views.ExpectationRow, len(list))
	for i, x := range list {
		if rows[i], err = s.expectationRow(ctx, x); err != nil {
			return err
		}
	}
	alerts := slices.ContainsFunc(list, func(x store.Expectation) bool { return x.Alert })
	return s.show(e, views.Expectations(rows, alerts && !s.Monitor.HasChannel()))
}

func (s *Site) expectationRow(ctx context.Context, x store.Expectation) (row views.ExpectationRow, err error) {
	row.Expectation = x
	for _, side := range []struct {
		sourceID string
		types    []string
		title    *string
	}{{x.SourceID, x.Types, &row.Source}, {x.ThenSourceID, x.ThenTypes, &row.ThenSource}} {
		if source := s.Sources.ByID(side.sourceID); source != nil {
			*side.title = source.Title()
		}
		known, err := s.Store.TypeNames(ctx, side.sourceID, knownTypes)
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
	row.Totals, err = s.Store.TotalsOfExpectation(ctx, x.ID)
	return row, err
}

func (s *Site) showExpectationForm(e *core.RequestEvent, id string, form views.Form) (err error) {
	page := views.ExpectationForm{Form: form, ID: id, NoAlerts: !s.Monitor.HasChannel()}
	for _, source := range s.Sources.All() {
		page.Sources = append(page.Sources, views.SourceOption{ID: source.ID, Title: source.Title()})
	}
	if page.Types, err = s.Store.TypeNames(e.Request.Context(), "", knownTypes); err != nil {
		return err
	}
	if form.Problem != "" {
		return s.refuse(e, views.EditExpectation(page))
	}
	return s.show(e, views.EditExpectation(page))
}

func (s *Site) newExpectation(e *core.RequestEvent) error {
	return s.showExpectationForm(e, "", views.Form{Values: url.Values{"within": {"1"}, "unit": {"hours"}}})
}

func expectationOf(e *core.RequestEvent) (*core.Record, error) {
	return e.App.FindRecordById("expectations", e.Request.PathValue("id"))
}

func expectationFields(x *core.Record) url.Values {
	within, unit := attention.InLargestUnit(x.GetInt("within_minutes"))
	return url.Values{"name": {x.GetString("name")}, "within": {strconv.Itoa(within)}, "unit": {unit},
		"source": {x.GetString("source")}, "types": {joinList(x.GetStringSlice("types"))},
		"then_source": {x.GetString("then_source")}, "then_types": {joinList(x.GetStringSlice("then_types"))},
		"alert": checked(x.GetBool("alert")), "paused": checked(x.GetBool("paused")), views.VersionField: {x.GetString("updated_at")}}
}

func (s *Site) editExpectation(e *core.RequestEvent) error {
	x, err := expectationOf(e)
	if err != nil {
		return err
	}
	return s.showExpectationForm(e, x.Id, views.Form{Values: expectationFields(x)})
}

func (s *Site) createExpectation(e *core.RequestEvent) error {
	x, err := newRecord(e, "expectations")
	if err != nil {
		return err
	}
	return s.saveExpectation(e, x, "The expectation is added. It applies to the events that arrive from now on.")
}

func (s *Site) updateExpectation(e *core.RequestEvent) error {
	x, err := expectationOf(e)
	if err != nil {
		return err
	}
	if outdated(e, x) {
		return s.showExpectationForm(e, x.Id, views.Form{Values: expectationFields(x), Problem: changedMeanwhile})
	}
	return s.saveExpectation(e, x, "Saved. The events that are waiting or open are being checked again.")
}

func (s *Site) saveExpectation(e *core.RequestEvent, x *core.Record, saved string) error {
	id := x.Id // a refused save gives a new record one
	within, err := strconv.ParseFloat(trimmed(e, "within"), 64)
	minutes := within * map[string]float64{"minutes": 1, "hours": 60, "days": 24 * 60}[trimmed(e, "unit")]
	if err != nil || math.IsNaN(minutes) {
		return s.showExpectationForm(e, id, refusedForm(e, "within", "Give the time allowed as a number, such as 1 or 1.5."))
	}
	x.Set("within_minutes", math.Round(min(max(minutes, 0), math.MaxInt32)))
	for _, field := range []string{"name", "source", "then_source"} {
		x.Set(field, trimmed(e, field))
	}
	for _, field := range []string{"types", "then_types"} {
		x.Set(field, listOf(e, field))
	}
	for _, field := range []string{"alert", "paused"} {
		x.Set(field, trimmed(e, field) != "")
	}
	refused, err := save(e, x)
	if err != nil {
		return err
	}
	if refused != nil {
		refused.Field = strings.TrimSuffix(refused.Field, "_minutes")
		return s.showExpectationForm(e, id, *refused)
	}
	return s.done(e, "/expectations", views.Good, saved)
}

func (s *Site) confirmDeleteExpectation(e *core.RequestEvent) error {
	x, err := expectationOf(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Confirm(views.Confirmation{Question: "Delete this expectation?", Button: "Delete", Danger: true,
		Explanation: "The events that missed “" + x.GetString("name") + "” no longer need attention for that. Their notes stay. To keep them listed, pause it instead.",
		Action:      e.Request.URL.Path, Back: "/expectations"}))
}

func (s *Site) deleteExpectation(e *core.RequestEvent) error {
	x, err := expectationOf(e)
	if err == nil {
		err = e.App.Delete(x)
	}
	if err != nil {
		return err
	}
	return s.done(e, "/expectations", views.Good, "The expectation is deleted.")
}
