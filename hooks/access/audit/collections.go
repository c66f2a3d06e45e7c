package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
)

// collection is how the trail speaks of one of Onceover's collections.
type collection struct {
	noun string
	kind store.AuditKind
	// page has ID where the record's id goes.
	page string
	// private are the fields that the schema does not hide, but that may hold a credential or an event's content.
	private []string
}

var collections = map[string]collection{
	"events":       {"event", store.AuditChange, "/events/ID", []string{"event_id", "type", "summary", "happened_at"}},
	"sources":      {"source", store.AuditChange, "/sources/ID", []string{"options"}},
	"destinations": {"destination", store.AuditChange, "/destinations/ID", []string{"url", "when", "body", "ca"}},
	"wordings":     {"wording", store.AuditChange, "/wordings/ID", []string{"template"}},
	"expectations": {"expectation", store.AuditChange, "/expectations/ID/edit", nil},
	"users":        {"account", store.AuditAccess, "/viewers/ID", nil},
	"_superusers":  {"admin", store.AuditAccess, "/viewers/ID", nil},
}

// collectionOf is false for PocketBase's own bookkeeping, such as one-time codes.
func collectionOf(r *core.Record) (collection, bool) {
	name := r.Collection().Name
	if c, ours := collections[name]; ours {
		return c, true
	}
	return collection{noun: name + " record", kind: store.AuditChange}, !strings.HasPrefix(name, "_")
}

// showsValue reports whether the trail may hold a field's values. Of any other field it says only that it changed.
func showsValue(r *core.Record, field core.Field) bool {
	c, ours := collections[r.Collection().Name]
	if !ours || !field.GetSystem() { // what an admin has added could hold anything
		return false
	}
	if field.GetHidden() { // a secret, unless it is a choice such as a role
		return field.Type() == core.FieldTypeSelect || field.Type() == core.FieldTypeRelation
	}
	return !slices.Contains(c.private, field.GetName())
}

// nameOf names an event by its record id: even the sender's id for it could be a customer's address.
func nameOf(app core.App, r *core.Record) string {
	switch r.Collection().Name {
	case "events":
		return r.Id + " from " + sourceNames(app, r.GetString("source"))
	case "wordings":
		return r.GetString("type") + " of " + sourceNames(app, r.GetString("source"))
	case "sources", "destinations", "expectations":
		return cmp.Or(r.GetString("name"), r.GetString("slug"))
	case "users", "_superusers":
		return cmp.Or(r.Email(), r.Id)
	}
	return r.Id
}

func sourceNames(app core.App, ids ...string) string {
	names := slices.Clone(ids)
	for i, id := range ids {
		if source, err := app.FindRecordById("sources", id); err == nil {
			names[i] = nameOf(app, source)
		}
	}
	return strings.Join(names, ", ")
}

func linkTo(r *core.Record) string {
	return strings.Replace(collections[r.Collection().Name].page, "ID", r.Id, 1)
}
