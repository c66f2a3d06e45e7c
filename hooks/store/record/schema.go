package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/dbutils"
)

// BindSchemaRules keeps the collections as Onceover needs them.
// Call it after the migrations, which alone may change them.
func BindSchemaRules(app core.App) {
	app.OnCollectionUpdate().BindFunc(keepSchema)
	app.OnCollectionDelete().BindFunc(keepCollection)
}

// keepCollection refuses to delete a collection that Onceover needs.
func keepCollection(e *core.CollectionEvent) error {
	if !needed(e.Collection.Name) {
		return e.Next()
	}
	return Invalid("name", fmt.Sprintf("The collection %s is needed by Onceover.", e.Collection.Name))
}

// keepSchema refuses changes to a collection that would break Onceover's queries.
// PocketBase itself keeps system fields from being renamed or removed.
func keepSchema(e *core.CollectionEvent) error {
	before, err := e.App.FindCollectionByNameOrId(e.Collection.Id)
	if err != nil {
		return err
	}
	if !needed(before.Name) {
		return e.Next()
	}
	if e.Collection.Name != before.Name {
		return fmt.Errorf("the collection %s is needed by Onceover under this name", before.Name)
	}
	for _, index := range before.Indexes {
		if name := ownIndex(before.Name, index); name != "" && !sameIndex(index, e.Collection.GetIndex(name)) {
			return fmt.Errorf("the index %s is needed by Onceover as it is", name)
		}
	}
	for _, field := range before.Fields {
		if field.GetSystem() && !sameShape(field, e.Collection.Fields.GetById(field.GetId())) {
			return fmt.Errorf("the field %s is needed by Onceover as it is", field.GetName())
		}
	}
	for _, definition := range e.Collection.Indexes {
		index := dbutils.ParseIndex(definition)
		if before.Name == "events" && index.Unique && before.GetIndex(index.IndexName) == "" {
			return errors.New("another unique index on events would make intake refuse events; leave this one not unique")
		}
	}
	return e.Next()
}

// sameShape reports whether a field still holds one value, and a relation still
// does the same on a delete. With several values, PocketBase rewrites the column.
func sameShape(before, after core.Field) bool {
	switch was := before.(type) {
	case *core.RelationField:
		is, ok := after.(*core.RelationField)
		return ok && is.IsMultiple() == was.IsMultiple() &&
			is.Required == was.Required && is.CascadeDelete == was.CascadeDelete
	case *core.SelectField:
		is, ok := after.(*core.SelectField)
		return ok && is.IsMultiple() == was.IsMultiple() && slices.Equal(is.Values, was.Values)
	}
	return true
}

func needed(collection string) bool {
	return slices.Contains([]string{"events", "sources", "destinations", "expectations", "wordings", "users"}, collection)
}

// ownIndex returns the name of an index that a migration made, or "". Ours are
// named after their collection; the dashboard's begin with idx_.
func ownIndex(collection, definition string) string {
	if name := dbutils.ParseIndex(definition).IndexName; strings.HasPrefix(name, collection+"_") {
		return name
	}
	return ""
}

func sameIndex(a, b string) bool {
	return dbutils.ParseIndex(a).Build() == dbutils.ParseIndex(b).Build()
}
