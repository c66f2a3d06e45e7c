package audit

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"onceover/hooks/store"
)

// beforeSave remembers how a model is stored, and returns what describes its change once it is saved.
func beforeSave(app core.App, m core.Model) func() []store.AuditEntry {
	changed := func(action, subject string, parts []string) []store.AuditEntry {
		detail := strings.Join(parts, ", ")
		return []store.AuditEntry{{Kind: store.AuditChange, Action: action, Subject: subject, Detail: detail}}
	}
	switch m := m.(type) {
	case *core.Record:
		before := m.Original()
		isNew := m.IsNew()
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
	for _, field := range changedFields(before, after) {
		name := field.GetName()
		shown := showsValue(after, field)
		switch {
		case isNew && (!shown || name == core.FieldNameEmail): // the address is the entry's subject
		case isNew:
			parts = append(parts, name+": "+inWords(app, after, field))
		case shown:
			parts = append(parts, name+": "+inWords(app, before, field)+" → "+inWords(app, after, field))
		default:
			parts = append(parts, name)
		}
	}
	if !isNew && len(parts) == 0 {
		return nil
	}
	action := "Changed the " + c.noun
	if isNew {
		action = "Added the " + c.noun
	}
	return []store.AuditEntry{{Kind: c.kind, Action: action,
		Subject: nameOf(app, after), Link: linkTo(after), Detail: strings.Join(parts, " · ")}}
}

// changedFields puts the record's name first, and leaves out what PocketBase sets by itself.
func changedFields(before, after *core.Record) (fields []core.Field) {
	for _, field := range after.Collection().Fields {
		key := field.GetName()
		if field.Type() == core.FieldTypePassword {
			key += ":hash"
		}
		automatic := field.Type() == core.FieldTypeAutodate || key == core.FieldNameTokenKey || key == core.FieldNameId
		switch {
		case automatic, valueOf(before, key) == valueOf(after, key):
		case key == "name":
			fields = slices.Insert(fields, 0, field)
		default:
			fields = append(fields, field)
		}
	}
	return fields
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
	was := reflect.ValueOf(before).Elem()
	is := reflect.ValueOf(after).Elem()
	for _, field := range reflect.VisibleFields(is.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || !field.IsExported() {
			continue
		}
		if !reflect.DeepEqual(was.FieldByIndex(field.Index).Interface(), is.FieldByIndex(field.Index).Interface()) {
			names = append(names, name)
		}
	}
	return names
}
