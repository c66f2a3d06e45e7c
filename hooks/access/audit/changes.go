package audit

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"onceover/hooks/access/account"
	"onceover/hooks/store"
)

// collection is how the trail speaks of a collection's records.
type collection struct {
	noun string
	kind store.AuditKind
	// page has ID where the record's id goes.
	page string
	// shown are the fields whose values are written down. Of any other, only that it changed.
	shown string
}

var collections = map[string]collection{
	"events":       {"event", store.AuditChange, "/events/ID", "summary_state"},
	"sources":      {"source", store.AuditChange, "/sources/ID", "name slug preset archived skip_model model_types quiet_minutes max_per_minute problem_types alert_problems"},
	"destinations": {"destination", store.AuditChange, "/destinations/ID", "name slug format source types paused max_per_minute concurrency in_order start_at"},
	"wordings":     {"wording", store.AuditChange, "/wordings/ID", "source type state"},
	"expectations": {"expectation", store.AuditChange, "/expectations/ID/edit", "name source types then_source then_types within_minutes alert paused"},

	account.Viewers:               {"account", store.AuditAccess, "/viewers/ID", "email role sources"},
	core.CollectionNameSuperusers: {"admin", store.AuditAccess, "/viewers/ID", "email"},
}

// collectionOf is false for PocketBase's own bookkeeping, such as one-time codes.
func collectionOf(r *core.Record) (collection, bool) {
	name := r.Collection().Name
	if c, known := collections[name]; known {
		return c, true
	}
	return collection{noun: name + " record", kind: store.AuditChange}, !strings.HasPrefix(name, "_")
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
	case account.Viewers, core.CollectionNameSuperusers:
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

// beforeSave remembers how a model is stored, and returns what describes its change once it is saved.
func beforeSave(app core.App, m core.Model) func() []store.AuditEntry {
	changed := func(action, subject string, parts []string) []store.AuditEntry {
		return []store.AuditEntry{{Kind: store.AuditChange, Action: action, Subject: subject, Detail: strings.Join(parts, ", ")}}
	}
	switch m := m.(type) {
	case *core.Record:
		before, isNew := m.Original(), m.IsNew()
		return func() []store.AuditEntry { return saved(app, before, m, isNew) }
	case *core.Collection:
		before, err := app.FindCollectionByNameOrId(m.Id)
		return func() []store.AuditEntry {
			if err != nil {
				return changed("Added the collection", m.Name, nil)
			}
			return changed("Changed the collection", m.Name, changedOptions(before, m))
		}
	case *core.Settings:
		before, err := app.Settings().Clone()
		return func() []store.AuditEntry {
			if err != nil {
				before = m
			}
			return changed("Changed PocketBase’s settings", "", changedSections(before, m))
		}
	}
	return func() []store.AuditEntry { return nil }
}

func saved(app core.App, before, after *core.Record, isNew bool) []store.AuditEntry {
	c, ok := collectionOf(after)
	if !ok {
		return nil
	}
	var parts []string
	for _, field := range after.Collection().Fields {
		name, key := field.GetName(), field.GetName()
		if field.Type() == core.FieldTypePassword {
			key += ":hash"
		}
		if field.Type() == core.FieldTypeAutodate || name == core.FieldNameTokenKey || name == core.FieldNameId || valueOf(before, key) == valueOf(after, key) {
			continue
		}
		switch shown := slices.Contains(strings.Fields(c.shown), name); {
		case isNew && name == core.FieldNameEmail: // the entry's subject already
		case shown && isNew:
			parts = append(parts, name+": "+inWords(app, after, field))
		case shown:
			parts = append(parts, name+": "+inWords(app, before, field)+" → "+inWords(app, after, field))
		case !isNew:
			parts = append(parts, name)
		}
	}
	verb := "Changed the "
	if isNew {
		verb = "Added the "
	} else if len(parts) == 0 {
		return nil
	}
	return []store.AuditEntry{{Kind: c.kind, Action: verb + c.noun, Subject: nameOf(app, after), Link: linkTo(after), Detail: strings.Join(parts, " · ")}}
}

// valueOf gives a field as JSON, and every empty value as "".
func valueOf(r *core.Record, key string) string {
	text, _ := json.Marshal(r.Get(key)) // it has just been stored, or read
	if slices.Contains([]string{"null", `""`, "[]", "{}"}, string(text)) {
		return ""
	}
	return string(text)
}

func inWords(app core.App, r *core.Record, field core.Field) string {
	name := field.GetName()
	switch field.Type() {
	case core.FieldTypeRelation: // each that is shown leads to sources
		return cmp.Or(sourceNames(app, r.GetStringSlice(name)...), "all")
	case core.FieldTypeJSON:
		return cmp.Or(valueOf(r, name), "empty")
	}
	return cmp.Or(r.GetString(name), "empty")
}

func deleted(app core.App, r *core.Record) []store.AuditEntry {
	c, ok := collectionOf(r)
	if !ok {
		return nil
	}
	if r.Collection().Name == "events" {
		c.kind = store.AuditErase
	}
	return []store.AuditEntry{{Kind: c.kind, Action: "Deleted the " + c.noun, Subject: nameOf(app, r)}}
}

func changedOptions(before, after *core.Collection) (names []string) {
	was := gjson.Parse(before.String())
	for key, value := range gjson.Parse(after.String()).ForEach {
		if key.Str != "updated" && !reflect.DeepEqual(was.Get(key.Str).Value(), value.Value()) {
			names = append(names, key.Str)
		}
	}
	return names
}

// changedSections compares the structs, since their JSON leaves the secrets out.
func changedSections(before, after *core.Settings) (names []string) {
	was, is := reflect.ValueOf(before).Elem(), reflect.ValueOf(after).Elem()
	for _, field := range reflect.VisibleFields(is.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && field.IsExported() && !reflect.DeepEqual(was.FieldByIndex(field.Index).Interface(), is.FieldByIndex(field.Index).Interface()) {
			names = append(names, name)
		}
	}
	return names
}
