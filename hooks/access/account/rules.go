package account

import (
	"cmp"
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// BindRules adds the rules for saving accounts, and for what their access rests on.
func BindRules(app core.App) {
	app.OnRecordCreate(Viewers, Admins).BindFunc(keepOneSpelling)
	app.OnRecordUpdate(Viewers, Admins).BindFunc(keepOneSpelling)
	app.OnRecordCreate(Viewers).BindFunc(saveViewer)
	app.OnRecordUpdate(Viewers).BindFunc(saveViewer)
	app.OnCollectionUpdate("events").BindFunc(keepEventRules)
	app.OnRecordDelete("sources").BindFunc(keepViewedSource)
	BindLinkRules(app)
}

// saveViewer gives an account the default role if it has none.
func saveViewer(e *core.RecordEvent) error {
	e.Record.Set("role", cmp.Or(e.Record.GetString("role"), RoleViewer))
	return e.Next()
}

// keepEventRules refuses an edit of the API rules of events, which the pages, the
// export and the stream would not follow. Putting a rule back to Onceover's own is allowed.
func keepEventRules(e *core.CollectionEvent) error {
	before, err := e.App.FindCollectionByNameOrId(e.Collection.Id)
	if err != nil {
		return err
	}
	same := func(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }
	for _, rule := range []struct {
		name         string
		was, is, own *string
	}{
		{"listRule", before.ListRule, e.Collection.ListRule, new(eventsRule)},
		{"viewRule", before.ViewRule, e.Collection.ViewRule, new(eventsRule)},
		{"updateRule", before.UpdateRule, e.Collection.UpdateRule, nil},
		{"deleteRule", before.DeleteRule, e.Collection.DeleteRule, nil},
	} {
		if !same(rule.is, rule.was) && !same(rule.is, rule.own) {
			return record.Invalid(rule.name, "This rule would bind only the records API, and not the pages, the export or the stream. "+
				"To limit what someone sees, choose their sources on Onceover's People page, or in the field sources of users.")
		}
	}
	return e.Next()
}

// keepViewedSource refuses to delete the only source that a viewer may see.
// PocketBase would empty the relation, which means every source.
func keepViewedSource(e *core.RecordEvent) error {
	viewers, err := store.ViewersOfOnly(e.App, e.Record.Id)
	if err != nil {
		return err
	}
	if len(viewers) > 0 {
		return record.SourceNeeded(fmt.Sprintf("The account %s sees only this source. Give them another one, or remove them, under People first.", viewers[0].Email()))
	}
	return e.Next()
}
