package source

import (
	"reflect"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/preset"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// checkFields decide whether a request is accepted. A change to one may end a source's refusals.
var checkFields = []string{"preset", "secret", "open", "archived", "max_per_minute"}

// noteChange records what a save changes, in its transaction, so that the source's health is judged only by
// the requests that came since.
func noteChange(e *core.RecordEvent) error {
	// The record's own Original is stale if it has been saved since it was read.
	before, err := e.App.FindRecordById("sources", e.Record.Id)
	if err != nil {
		return err
	}
	return record.InOneTransaction(e, func(txApp core.App) error {
		return store.NoteSourceChange(txApp, changeBetween(before, e.Record))
	})
}

func changeBetween(before, after *core.Record) store.SourceChange {
	changed := func(field string) bool { return before.GetString(field) != after.GetString(field) }
	formerField := func(field string) string {
		for _, former := range []string{field, "secret", "previous_secret"} {
			if before.GetString(former) == after.GetString(field) && (former == field || after.GetString(field) != "") {
				return former
			}
		}
		return ""
	}
	change := store.SourceChange{
		SourceID:       after.Id,
		At:             after.GetDateTime("updated_at").Time(),
		Secret:         formerField("secret"),
		PreviousSecret: formerField("previous_secret"),
	}
	if changed("slug") {
		change.FormerSlug = before.GetString("slug")
	}
	acceptsAnother := changed("previous_secret") && after.GetString("previous_secret") != ""
	readsOtherwise := !reflect.DeepEqual(readingOptions(before), readingOptions(after))
	change.Settings = slices.ContainsFunc(checkFields, changed) || acceptsAnother || readsOtherwise
	return change
}

// readingOptions returns a source's options without those that have no say in whether a request is accepted.
func readingOptions(source *core.Record) (options preset.Options) {
	_ = source.UnmarshalJSONField("options", &options) // unreadable ones count as none
	options.Dedupe, options.SecretKeys = "", nil
	options.CatchUp = preset.CatchUp{}
	return options
}
