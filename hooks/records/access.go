package records

import (
	"cmp"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/store"
)

// The roles. Support may also write notes and mark events handled. An admin is one of
// PocketBase's superusers, so that role is only ever in an invitation, and not in users.
const (
	RoleViewer  = "viewer"
	RoleSupport = "support"
	RoleAdmin   = "admin"
)

// eventsRule is ScopeOf in the language of the records API. It reads the account from the
// database; asking for the role keeps one that is not there from passing as unlimited.
const eventsRule = `@request.auth.collectionName = "users" && @request.auth.role != "" && (@request.auth.sources:length = 0 || @request.auth.sources:each ?= source)`

// AccessOf returns an account's role and sources.
func AccessOf(account *core.Record) store.Access {
	if account.IsSuperuser() {
		return store.Access{Role: RoleAdmin}
	}
	return store.Access{Role: account.GetString("role"), Sources: account.GetStringSlice("sources")}
}

// ScopeOf returns the sources that a signed-in account may see.
func ScopeOf(account *core.Record) store.Scope {
	return store.Only(AccessOf(account).Sources...)
}

// SaveViewer gives an account the default role if it has none.
func SaveViewer(e *core.RecordEvent) error {
	e.Record.Set("role", cmp.Or(e.Record.GetString("role"), RoleViewer))
	return e.Next()
}

// KeepEventRules refuses an edit of the API rules of events, which the pages, the
// export and the stream would not follow. Putting a rule back to Onceover's own is allowed.
func KeepEventRules(e *core.CollectionEvent) error {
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
			return invalid(rule.name, "This rule would bind only the records API, and not the pages, the export or the stream. "+
				"To limit what someone sees, choose their sources on Onceover's People page, or in the field sources of users.")
		}
	}
	return e.Next()
}

// KeepViewedSource refuses to delete the only source that a viewer may see.
// PocketBase would empty the relation, which means every source.
func KeepViewedSource(e *core.RecordEvent) error {
	viewers, err := e.App.FindAllRecords(Viewers, dbx.NewExp("json_array_length(sources) = 1 AND sources ->> 0 = {:id}", dbx.Params{"id": e.Record.Id}))
	if err != nil {
		return err
	}
	if len(viewers) > 0 {
		return sourceNeeded(fmt.Sprintf("The account %s sees only this source. Give them another one, or remove them, under People first.", viewers[0].Email()))
	}
	return e.Next()
}

// sourceNeeded is a refusal to delete a source, which the pages and the dashboard both show.
func sourceNeeded(message string) error {
	return router.NewBadRequestError(message, invalid("source", message))
}
