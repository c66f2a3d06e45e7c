package manifest

import (
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
)

// kind is one section of the file, and the collection of the same name.
type kind struct {
	section, noun string
	// key are the fields that say which record an entry is.
	key []string
	// internal are the fields that the inbox keeps for itself.
	internal []string
}

// kinds come in the order in which they can be created.
var kinds = []kind{
	{section: "sources", noun: "source", key: []string{"slug"}},
	{section: "destinations", noun: "destination", key: []string{"slug"}},
	{section: "wordings", noun: "wording", key: []string{"source", "type"}, internal: []string{"state", "by"}},
	{section: "expectations", noun: "expectation", key: []string{"slug"}},
}

// transient lists the fields that describe a moment and not the set-up. A file may give them; an export does not.
var transient = []string{"previous_secret", "previous_secret_expires_at", "start_at"}

// sticky reports whether a field that a file leaves out stays as it is. Every other goes back to its
// default, but that would open a source to anyone, or undo a pause that was made during an outage.
func sticky(field string) bool {
	return slices.Contains([]string{"secret", "api_key", "open", "paused"}, field) || slices.Contains(transient, field)
}

// fields returns those that a file can set, the key first. Fields that an admin has added are not Onceover's to manage.
func (k kind) fields(collection *core.Collection) (fields []core.Field) {
	for _, name := range k.key {
		fields = append(fields, collection.Fields.GetByName(name))
	}
	for _, f := range collection.Fields {
		name := f.GetName()
		automatic := name == "id" || f.Type() == core.FieldTypeAutodate
		if f.GetSystem() && !automatic && !slices.Contains(k.key, name) && !slices.Contains(k.internal, name) {
			fields = append(fields, f)
		}
	}
	return fields
}

// holds reports whether a record belongs in the file. A wording that is proposed or rejected words nothing.
func (k kind) holds(record *core.Record) bool {
	return k.section != "wordings" || record.GetString("state") == "active"
}

// identity is what the values of a key are matched by.
func identity(key []string) string { return strings.ToLower(strings.Join(key, " ")) }
