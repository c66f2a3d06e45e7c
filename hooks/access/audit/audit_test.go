package audit_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

// trail returns the entries as lines, oldest first.
func trail(t *testing.T, db *storetest.DB) (lines []string) {
	entries, err := db.Audit(t.Context(), store.AuditFilter{}, 100)
	db.Must(err)
	for _, a := range slices.Backward(entries) {
		lines = append(lines, strings.Join([]string{a.Who, a.Via, a.Action, a.Subject, a.Detail}, "|"))
	}
	return lines
}

func TestAnEntryIsInTheNameOfItsContextsActor(t *testing.T) {
	db := storetest.New(t)
	entry := store.AuditEntry{Kind: store.AuditAccess, Action: "Did", Subject: "ada@example.com"}
	audit.Record(t.Context(), db.Store, entry)
	audit.Record(audit.AsCommand(t.Context()), db.Store, entry)
	audit.Record(audit.WithActor(t.Context(), audit.Actor{Who: "deploy", Via: store.ViaToken, Address: "192.0.2.1"}), db.Store, entry)
	audit.Record(audit.WithActor(t.Context(), audit.Actor{Via: store.ViaPage, Address: "192.0.2.1"}), db.Store, entry)
	want := []string{"|server|Did|ada@example.com|", "|command|Did|ada@example.com|", "deploy|token|Did|ada@example.com|", "ada@example.com|page|Did|ada@example.com|"}
	if got := trail(t, db); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAPlainFieldShowsItsValuesAndNoOtherDoes(t *testing.T) {
	db := storetest.New(t)
	destinations, err := db.App.FindCollectionByNameOrId("destinations")
	db.Must(err)
	destinations.Fields.Add(&core.NumberField{Name: "later_plain", System: true}, &core.TextField{Name: "later_key", System: true, Hidden: true},
		&core.TextField{Name: "admins_own"})
	db.Must(db.App.Save(destinations))
	app := audit.Watch(t.Context(), db.App, db.Store)

	row := core.NewRecord(destinations)
	row.Load(map[string]any{"name": "App", "url": "https://example.com/5ecret"})
	db.Must(app.Save(row))
	row, err = app.FindRecordById(destinations, row.Id)
	db.Must(err)
	row.Load(map[string]any{"url": "https://u:5ecret@example.com", "secret": "5ecret", "headers": map[string]string{"X-Key": "5ecret"},
		"when": `.a == "5ecret"`, "body": `{key: "5ecret"}`, "wait_seconds": 30, "later_plain": 7, "later_key": "5ecret", "admins_own": "5ecret"})
	db.Must(app.Save(row))

	event, err := app.FindRecordById("events", db.Add(db.Arrival("5ecret")).ID)
	db.Must(err)
	event.Load(map[string]any{"event_id": "5ecret2", "type": "5ecret", "summary": "5ecret", "happened_at": "2026-03-31 08:00:00Z"})
	db.Must(app.Save(event))
	source, err := app.FindRecordById("sources", db.DefaultSource)
	db.Must(err)
	source.Load(map[string]any{"secret": "5ecret", "previous_secret": "5ecret", "options": map[string]string{"verify_token": "5ecret"}})
	db.Must(app.Save(source))

	got := strings.Join(trail(t, db), "\n")
	for _, want := range []string{"Added the destination|App|name: App\n", "url · secret · wait_seconds: 0 → 30 · when · body · headers",
		"later_plain: 0 → 7 · later_key · admins_own", "from default|event_id · type · summary · happened_at", "secret · previous_secret · options"} {
		if !strings.Contains(got, want) || strings.Contains(got, "5ecret") {
			t.Errorf("want %q and no secret in\n%s", want, got)
		}
	}
}

func TestOnlyWhatIsCommittedIsRecorded(t *testing.T) {
	db := storetest.New(t)
	app := audit.Watch(t.Context(), db.App, db.Store)
	rename := func(name string, outcome error) {
		err := app.RunInTransaction(func(outer core.App) error {
			source, err := outer.FindRecordById("sources", db.DefaultSource)
			db.Must(err)
			source.Set("name", name)
			db.Must(outer.RunInTransaction(func(inner core.App) error { return inner.Save(source) }))
			return outcome
		})
		if !errors.Is(err, outcome) {
			t.Fatal(err)
		}
	}
	rename("Undone", errors.New("a dry run"))
	rename("Kept", nil)
	rename("Kept", nil)
	if got := trail(t, db); !slices.Equal(got, []string{"|server|Changed the source|Kept|name: empty → Kept"}) {
		t.Errorf("got %q", got)
	}
}
