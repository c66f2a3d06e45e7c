package record_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store/record"
	"onceover/hooks/store/storetest"
	"onceover/tests/suite"
)

func TestMain(m *testing.M) { suite.Main(m) }

func defaultSource(db *storetest.DB) *core.Record {
	row, err := db.App.FindRecordById("sources", db.DefaultSource)
	db.Must(err)
	return row
}

func TestProblemTellsARefusalFromAFailure(t *testing.T) {
	field, message, refused := record.Problem(fmt.Errorf("save: %w", record.Invalid("slug", "No.")))
	if field != "slug" || message != "No." || !refused {
		t.Errorf("got %q, %q, %v", field, message, refused)
	}
	for _, err := range []error{nil, errors.New("slug: the disk is full")} {
		if _, _, refused := record.Problem(err); refused {
			t.Errorf("took %v for a refusal", err)
		}
	}
}

func TestWhatFollowsASaveSharesItsFate(t *testing.T) {
	db := storetest.New(t)
	failure := errors.New("failed")
	db.App.OnRecordUpdate("sources").BindFunc(func(e *core.RecordEvent) error {
		return record.InOneTransaction(e, func(txApp core.App) error {
			_, err := txApp.DB().NewQuery(`UPDATE sources SET quiet_minutes = 7 WHERE name = 'Saved'`).Execute()
			return errors.Join(err, failure)
		})
	})
	row := defaultSource(db)
	row.Set("name", "Saved")
	if err := db.App.Save(row); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	db.ExpectRows(1, "sources WHERE name = '' AND quiet_minutes = 0")
	failure = nil
	db.Must(db.App.Save(row))
	db.ExpectRows(1, "sources WHERE name = 'Saved' AND quiet_minutes = 7")
}

func TestTypesAreStoredAsAList(t *testing.T) {
	row := defaultSource(storetest.New(t))
	var many strings.Builder
	for i := range 101 {
		fmt.Fprintf(&many, "t%d,", i)
	}
	for given, want := range map[string]string{
		`null`:                          `[]`,
		`["a.paid"," a.paid ","",""]`:   `["a.paid"]`,
		`"a.paid b.*\r\nPush Hook ! c"`: `["a.paid","b.*","Push Hook","!c"]`,
		`{"a":1}`:                       "refused",
		`"!"`:                           "refused",
		`"*.paid"`:                      "refused",
		`"` + many.String() + `"`:       "refused",
	} {
		row.Set("model_types", given)
		field, _, _ := record.Problem(record.NormaliseTypes(row, "model_types"))
		got := row.GetString("model_types")
		if field == "model_types" {
			got = "refused"
		}
		if got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestAMadeSlugIsNumberedAndAGivenOneRefused(t *testing.T) {
	db := storetest.New(t)
	for _, c := range []struct{ given, name, want string }{
		{" Shop ", "Other", "shop"}, {"", "The Shop!", "the-shop"}, {"", "Default", "default-2"}, {"", "★", "thing"},
		{"default", "", "refused"}, {"a b", "", "refused"},
	} {
		row := core.NewRecord(defaultSource(db).Collection())
		row.Set("slug", c.given)
		field, _, _ := record.Problem(record.NormaliseSlug(db.App, row, "thing", c.name))
		got := row.GetString("slug")
		if field == "slug" {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%+v became %s", c, got)
		}
	}
}

func TestAnOldCopyOfARecordCannotUndoASecret(t *testing.T) {
	db := storetest.New(t)
	db.Run(`UPDATE sources SET secret = 'new'`)
	const old = `{"updated_at":"2020-01-01 00:00:00.000Z"}`
	for _, c := range []struct {
		body, secret string
		saved        bool
	}{{old, "", false}, {old, record.Hidden, true}, {`{}`, "", true}} {
		e := &core.RecordRequestEvent{RequestEvent: &core.RequestEvent{App: db.App}, Record: defaultSource(db)}
		e.Request = httptest.NewRequest(http.MethodPatch, "/", strings.NewReader(c.body))
		e.Request.Header.Set("Content-Type", "application/json")
		e.Record.Set("secret", c.secret)
		if err := record.KeepNewerSecrets(e); (err == nil) != c.saved {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestTheSchemaTakesOnlyAdditions(t *testing.T) {
	db := storetest.New(t)
	record.BindSchemaRules(db.App)
	events := func() *core.Collection {
		collection, err := db.App.FindCollectionByNameOrId("events")
		db.Must(err)
		return collection
	}
	for want, change := range map[string]func(*core.Collection){
		"under this name":      func(c *core.Collection) { c.Name = "other" },
		"index events_event":   func(c *core.Collection) { c.RemoveIndex("events_event_id") },
		"field source":         func(c *core.Collection) { c.Fields.GetByName("source").(*core.RelationField).MaxSelect = 2 },
		"another unique index": func(c *core.Collection) { c.AddIndex("idx_type", true, "type", "") },
	} {
		collection := events()
		change(collection)
		if err := db.App.Save(collection); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, _, refused := record.Problem(db.App.Delete(events())); !refused {
		t.Error("deleting the events was not refused")
	}
	indexed := events()
	indexed.AddIndex("idx_type", false, "type", "")
	db.Must(db.App.Save(indexed))
}
