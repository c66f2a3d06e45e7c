package source_test

import (
	"testing"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/source"
	"onceover/hooks/store/record"
	"onceover/hooks/store/storetest"
	"onceover/tests/suite"
)

func TestMain(m *testing.M) { suite.Main(m) }

// inbox is a database with the rules for sources.
type inbox struct {
	*storetest.DB
	t *testing.T
}

func newInbox(t *testing.T) inbox {
	t.Parallel()
	db := storetest.New(t)
	source.BindRules(db.App)
	return inbox{db, t}
}

type fields map[string]any

// save changes a source or, with no id, adds one.
func (in inbox) save(id string, changes fields) (string, error) {
	collection, err := in.App.FindCollectionByNameOrId("sources")
	in.Must(err)
	row := core.NewRecord(collection)
	if id != "" {
		row, err = in.App.FindRecordById(collection, id)
		in.Must(err)
	}
	row.Load(changes)
	err = in.App.Save(row)
	return row.Id, err
}

func (in inbox) mustSave(id string, changes fields) string {
	in.t.Helper()
	id, err := in.save(id, changes)
	in.Must(err)
	return id
}

// deliver stores an event that came with the source's present secret, or its old one.
func (in inbox) deliver(id string, withOldSecret bool) {
	arrival := in.Arrival("event")
	arrival.SourceID, arrival.PreviousSecret = id, withOldSecret
	in.Add(arrival)
}

func refusedField(err error) string {
	field, _, _ := record.Problem(err)
	return field
}
