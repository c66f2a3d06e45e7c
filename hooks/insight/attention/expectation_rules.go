package attention

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/payload"
	"onceover/hooks/store"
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
		if !slices.ContainsFunc(x.GetStringSlice(field), isInclusion) {
			return record.Invalid(field, "Name at least one event type, such as orders/create or invoice.*.")
		}
	}
	minutes := x.GetInt("within_minutes")
	if minutes < 1 || minutes > maxWithinDays*24*60 {
		return record.Invalid("within_minutes",
			fmt.Sprintf("The time allowed must be from 1 minute to %d days.", maxWithinDays))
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
	count, err := e.App.CountRecords(x.Collection())
	if err != nil {
		return err
	}
	if x.IsNew() && count >= maxExpectations {
		return record.Invalid("name", fmt.Sprintf("There can be at most %d expectations. One can name several types.", maxExpectations))
	}
	return e.Next()
}

// FollowExpectation returns the hook that saves a changed expectation, and has its entries judged by the new rule.
func FollowExpectation(s *store.Store) func(*core.RecordEvent) error {
	rule := []string{"source", "types", "then_source", "then_types", "within_minutes", "paused"}
	return func(e *core.RecordEvent) error {
		before := e.Record.Original()
		changed := func(field string) bool { return e.Record.GetString(field) != before.GetString(field) }
		if !slices.ContainsFunc(rule, changed) {
			return e.Next()
		}
		return record.InOneTransaction(e, func(txApp core.App) error { return s.RecheckExpectation(txApp, e.Record.Id) })
	}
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

// KnownTypes bounds the types that are offered for an expectation, or looked through for a misspelt one.
const KnownTypes = 1000

// UnseenTypes returns the patterns that fit no stored event of a source, or with "" of any. They may be misspelt.
func UnseenTypes(ctx context.Context, s *store.Store, sourceID string, patterns []string) ([]string, error) {
	known, err := s.TypeNames(ctx, sourceID, KnownTypes)
	if err != nil || len(known) == KnownTypes {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		fits := func(name string) bool { return filter.ChoosesType([]string{pattern}, name) }
		return !isInclusion(pattern) || slices.ContainsFunc(known, fits)
	}), nil
}

// isInclusion is false for a pattern that leaves types out.
func isInclusion(pattern string) bool { return !strings.HasPrefix(pattern, "!") }
