package token

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/search"

	"onceover/hooks/access/account"
	"onceover/hooks/store"
)

// A collection's API rule looks an account's sources up in the database, where a
// token has no account, and does not bind an admin. This file applies a token's scope instead.

// bySource are the collections whose records belong to sources.
var bySource = []string{"events", "sources", "destinations", "wordings", "expectations"}

func onRecordsAPI(e *core.RequestEvent) bool {
	return strings.Contains(e.Request.Pattern, " /api/collections/{collection}/records")
}

// sourceFields returns the fields that name a record's sources.
func sourceFields(collection *core.Collection) (names []string) {
	if collection.Name == "sources" {
		return []string{"id"}
	}
	for _, field := range collection.Fields {
		if field.GetSystem() && field.Type() == core.FieldTypeRelation {
			names = append(names, field.GetName())
		}
	}
	return names
}

// Within reports whether a record concerns only the sources in a scope. One for every source does not.
func Within(scope store.Scope, record *core.Record) bool {
	for _, field := range sourceFields(record.Collection()) {
		if !scope.Allows(record.GetString(field)) {
			return false
		}
	}
	return true
}

// LimitRecords is the middleware that keeps a reading token to reading events, and a limited one to its sources.
func LimitRecords(e *core.RequestEvent) error {
	t, isToken := Of(e)
	if !isToken || !onRecordsAPI(e) || t.Admin && !t.Scope.Limited() {
		return e.Next()
	}
	collection, err := e.App.FindCachedCollectionByNameOrId(e.Request.PathValue("collection"))
	readsEvents := err == nil && collection.Name == "events" && e.Request.Method == http.MethodGet
	switch {
	case !t.Admin && (!readsEvents || e.Request.URL.Query().Has("expand")):
		return e.ForbiddenError("A reading token can only list and view events, with no expand.", nil)
	case err != nil || !slices.Contains(bySource, collection.Name):
		return e.ForbiddenError("A token that is limited to sources can use only these collections: "+strings.Join(bySource, ", ")+".", nil)
	}
	if err := limitList(e, t, collection); err != nil {
		return err
	}
	// As an admin it gets past the collection's rule, which would find no account.
	if e.Auth, err = standIn(e.App, t, account.Admins); err != nil {
		return err
	}
	return e.Next()
}

// limitList adds a token's scope to the request's filter.
func limitList(e *core.RequestEvent, t store.Token, collection *core.Collection) error {
	query := e.Request.URL.Query()
	filter := strings.TrimSpace(query.Get("filter"))
	err := ownFieldsOnly(e.App, collection, filter, query.Get("sort"))
	if err != nil || !slices.Contains([]string{"", "source"}, query.Get("expand")) {
		return e.BadRequestError("The filter, sort or expand is not valid. This token can name only the collection's own fields.", err)
	}
	var parts []string
	for _, field := range sourceFields(collection) {
		var either []string
		for _, id := range t.Scope.SourceIDs() {
			either = append(either, field+" = "+strconv.Quote(id))
		}
		if len(either) > 0 {
			parts = append(parts, "("+strings.Join(either, " || ")+")")
		}
	}
	if filter != "" {
		// The filter has been parsed alone, so it cannot close the bracket. It may end in a comment.
		parts = append(parts, "("+filter+"\n)")
	}
	query.Set("filter", strings.Join(parts, " && "))
	e.Request.URL.RawQuery = query.Encode()
	return nil
}

// ownFieldsOnly refuses a filter or an order that could tell of other records or of hidden fields.
func ownFieldsOnly(app core.App, collection *core.Collection, filter, sort string) error {
	resolver := core.NewRecordFieldResolver(app, collection, nil, false)
	resolver.SetAllowedFields([]string{`^\w+(:\w+)?$`})
	if filter != "" {
		if _, err := search.FilterData(filter).BuildExpr(resolver); err != nil {
			return err
		}
	}
	for _, field := range search.ParseSortFromString(sort) {
		if _, err := field.BuildExpr(resolver); err != nil && field.Name != "" {
			return err
		}
	}
	return nil
}

// KeepWithin is the hook for requests about one record. It holds a limited token to its sources,
// before and after a change.
func KeepWithin(e *core.RecordRequestEvent) error {
	t, isToken := Of(e.RequestEvent)
	switch {
	case !isToken: // the collection's rules hold for an account
	case !e.Record.IsNew() && !Within(t.Scope, e.Record.Original()):
		return e.NotFoundError("", nil)
	case !Within(t.Scope, e.Record):
		return e.ForbiddenError("This token is limited to some sources, and the record must belong to them.", nil)
	}
	return e.Next()
}
