package attention

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/event/payload"
	"onceover/hooks/store/record"
)

// BindRules adds the rules for saving an expectation.
func BindRules(app core.App) {
	app.OnRecordCreate("expectations").BindFunc(saveExpectation)
	app.OnRecordUpdate("expectations").BindFunc(saveExpectation)
	app.OnRecordDelete("sources").BindFunc(keepExpectedSource)
}

// These bound the work that is done for each event, and how long an entry waits.
const (
	maxExpectations = 100
	maxWithinDays   = 366
)

// saveExpectation normalises a new or changed expectation, and refuses one that could not work.
func saveExpectation(e *core.RecordEvent) error {
	x := e.Record
	for _, field := range []string{"types", "then_types"} {
		if err := record.NormaliseTypes(x, field); err != nil {
			return err
		}
		if !slices.ContainsFunc(x.GetStringSlice(field), func(pattern string) bool { return !strings.HasPrefix(pattern, "!") }) {
			return record.Invalid(field, "Name at least one event type, such as orders/create or invoice.*.")
		}
	}
	minutes := x.GetInt("within_minutes")
	if minutes < 1 || minutes > maxWithinDays*24*60 {
		return record.Invalid("within_minutes", fmt.Sprintf("The time allowed must be from 1 minute to %d days.", maxWithinDays))
	}
	// A name that was made from the rule follows the rule.
	name := payload.Line(x.GetString("name"), 120)
	if name == "" || !x.IsNew() && name == expectationName(x.Original()) {
		name = expectationName(x)
	}
	x.Set("name", name)
	if err := record.NormaliseSlug(e.App, x, "expectation", name); err != nil {
		return err
	}
	if count, err := e.App.CountRecords(x.Collection()); err != nil {
		return err
	} else if x.IsNew() && count >= maxExpectations {
		return record.Invalid("name", fmt.Sprintf("There can be at most %d expectations. One can name several types.", maxExpectations))
	}
	return e.Next()
}

func expectationName(x *core.Record) string {
	types := func(field string) string {
		return payload.Line(strings.ReplaceAll(strings.Join(x.GetStringSlice(field), " or "), " or !", " but not "), 45)
	}
	amount, unit := InLargestUnit(x.GetInt("within_minutes"))
	if amount == 1 {
		unit = strings.TrimSuffix(unit, "s")
	}
	return fmt.Sprintf("%s within %d %s of %s", types("then_types"), amount, unit, types("types"))
}

// InLargestUnit gives minutes as whole "days", "hours" or "minutes".
func InLargestUnit(minutes int) (amount int, unit string) {
	switch {
	case minutes%(24*60) == 0:
		return minutes / (24 * 60), "days"
	case minutes%60 == 0:
		return minutes / 60, "hours"
	}
	return minutes, "minutes"
}

// keepExpectedSource refuses to delete a source that an expectation names.
// PocketBase would empty the relation, which means any source.
func keepExpectedSource(e *core.RecordEvent) error {
	for _, field := range []string{"source", "then_source"} {
		x, err := e.App.FindFirstRecordByData("expectations", field, e.Record.Id)
		if err == nil {
			message := fmt.Sprintf("The expectation “%s” names this source. Delete it or give it another source first.", x.GetString("name"))
			return router.NewBadRequestError(message, record.Invalid("source", message))
		}
		if err := record.IgnoreNoRows(err); err != nil {
			return err
		}
	}
	return e.Next()
}
