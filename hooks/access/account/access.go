package account

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// The roles. Support may also write notes and mark events handled. An admin is one of
// PocketBase's superusers, so that role is only ever in an invitation, and not in users.
const (
	RoleViewer  = "viewer"
	RoleSupport = "support"
	RoleAdmin   = "admin"
)

// AccessOf returns an account's role and scope. A guest, who has no account, has no role and sees nothing.
// So it is for a record of any other collection that can sign in.
func AccessOf(account *core.Record) store.Access {
	switch {
	case account != nil && account.IsSuperuser():
		return store.Access{Role: RoleAdmin, Scope: store.AllSources()}
	case account != nil && account.Collection().Name == Viewers:
		return store.Access{
			Role:  cmp.Or(account.GetString("role"), RoleViewer),
			Scope: store.OnlyOrAll(account.GetStringSlice("sources")),
		}
	}
	return store.Access{Scope: store.Only()}
}

// eventsRule is AccessOf in the language of the records API. It reads the account from the
// database; asking for the role keeps one that is not there from passing as unlimited.
const eventsRule = `@request.auth.collectionName = "users" && @request.auth.role != "" && (@request.auth.sources:length = 0 || @request.auth.sources:each ?= source)`

// setAccess is the inverse of AccessOf, for a viewer's account. The scope must not be empty.
func setAccess(account *core.Record, access store.Access) {
	account.Set("role", access.Role)
	account.Set("sources", access.Scope.SourceIDs())
}

// exceeds reports whether an access allows anything that another does not.
func exceeds(access, other store.Access) bool {
	ranks := []string{RoleViewer, RoleSupport, RoleAdmin}
	return slices.Index(ranks, access.Role) > slices.Index(ranks, other.Role) || !other.Scope.Covers(access.Scope)
}

// checkAccess refuses a role that is not one of roles, and a scope that cannot be granted.
func (d Directory) checkAccess(access store.Access, roles ...string) error {
	if !slices.Contains(roles, access.Role) {
		return record.Invalid("role", "The role must be one of "+strings.Join(roles, ", ")+".")
	}
	if access.Scope.Empty() {
		return record.Invalid("sees", "Tick at least one source, or choose every source.")
	}
	for _, id := range access.Scope.SourceIDs() {
		if _, err := d.App.FindRecordById("sources", id); err != nil {
			gone := record.Invalid("sees", "One of those sources no longer exists. Choose again.")
			return cmp.Or(record.IgnoreNoRows(err), gone)
		}
	}
	return nil
}

// ScopeInWords says which of the sources a scope covers.
func ScopeInWords(scope store.Scope, sources []store.Source) string {
	if !scope.Limited() {
		return "Every source"
	}
	var titles []string
	for _, source := range sources {
		if scope.Allows(source.ID) {
			titles = append(titles, source.Title())
		}
	}
	return "Only " + cmp.Or(strings.Join(titles, ", "), "sources that were deleted")
}

// accessInWords is for the audit trail.
func (d Directory) accessInWords(ctx context.Context, access store.Access) (string, error) {
	sources, err := d.Store.Sources(ctx)
	return "role: " + access.Role + " · " + ScopeInWords(access.Scope, sources), err
}
