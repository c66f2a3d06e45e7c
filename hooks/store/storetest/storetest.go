// Package storetest opens a real, disposable database for unit tests.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/pocketbase/pocketbase/core"
	_ "github.com/pocketbase/pocketbase/migrations" // PocketBase's own schema

	"onceover/hooks/event/inbound"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
	_ "onceover/pb_migrations" // ours
)

// DB is a migrated data folder.
type DB struct {
	*store.Store
	App core.App
	// DefaultSource is the record id of the source "default".
	DefaultSource string

	t testing.TB
}

// migrated is an empty database's file. Copying it is much faster than migrating.
var migrated struct {
	sync.Once
	data []byte
	err  error
}

// New returns an empty database that is closed when the test ends.
func New(t testing.TB) *DB {
	t.Helper()
	migrated.Do(func() {
		dir := t.TempDir()
		migrated.err = errors.New("an empty database could not be migrated; see the first test that failed")
		Open(t, dir).Close()
		migrated.data, migrated.err = os.ReadFile(filepath.Join(dir, "data.db"))
	})
	dir := t.TempDir()
	if err := errors.Join(migrated.err, os.WriteFile(filepath.Join(dir, "data.db"), migrated.data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return Open(t, dir)
}

// Open opens a data folder, which may have been used before.
func Open(t testing.TB, dir string) *DB {
	t.Helper()
	app := core.NewBaseApp(core.BaseAppConfig{DataDir: dir, DBConnect: sqlite.Connect})
	if err := app.Bootstrap(); err != nil {
		t.Fatal(err)
	}
	db := &DB{Store: store.New(app), App: app, t: t}
	t.Cleanup(db.Close)
	if err := app.RunAllMigrations(); err != nil {
		t.Fatal(err)
	}
	source, err := app.FindFirstRecordByData("sources", "slug", store.DefaultSlug)
	if err != nil {
		t.Fatal(err)
	}
	db.DefaultSource = source.Id
	return db
}

// Close closes the database. A second call does nothing.
func (db *DB) Close() {
	// Only terminating ends PocketBase's watcher of the folder.
	err := db.App.OnTerminate().Trigger(&core.TerminateEvent{App: db.App}, func(e *core.TerminateEvent) error { return e.App.ClearBootstrap() })
	if err != nil {
		db.t.Error(err)
	}
}

// NewSource adds an open, generic source and returns its record id.
func (db *DB) NewSource(slug string) string {
	db.t.Helper()
	sources, err := db.App.FindCollectionByNameOrId("sources")
	if err != nil {
		db.t.Fatal(err)
	}
	source := core.NewRecord(sources)
	source.Load(map[string]any{"slug": slug, "preset": "generic"})
	if err := db.App.Save(source); err != nil {
		db.t.Fatal(err)
	}
	return source.Id
}

// Run runs SQL on the write connection.
func (db *DB) Run(query string) {
	db.t.Helper()
	if _, err := db.App.NonconcurrentDB().NewQuery(query).Execute(); err != nil {
		db.t.Fatal(err)
	}
}

// Arrival returns a request to the default source with one event for each id.
func (db *DB) Arrival(ids ...string) *inbound.Arrival {
	arrival := &inbound.Arrival{SourceID: db.DefaultSource, ReceivedAt: db.Clock.Now(), Checked: true, ContentType: "application/json"}
	for _, id := range ids {
		arrival.Events = append(arrival.Events, inbound.Event{ID: id, Summary: "Event " + id, Body: fmt.Appendf(nil, `{"event_id":%q}`, id)})
	}
	return arrival
}

// Offer stores arrivals as one group whose new events wait for the model.
func (db *DB) Offer(arrivals ...*inbound.Arrival) []store.Receipt {
	group := make([]*store.Packed, len(arrivals))
	for i, arrival := range arrivals {
		group[i] = store.Pack(arrival)
	}
	receipts, _ := db.Accept(group, true)
	return receipts
}

// Add stores an arrival whose new events wait for the model, and returns its first event.
func (db *DB) Add(arrival *inbound.Arrival) store.Event {
	db.t.Helper()
	receipt := db.Offer(arrival)[0]
	if receipt.Err != nil {
		db.t.Fatal(receipt.Err)
	}
	event, err := db.EventAt(db.t.Context(), receipt.Deliveries[0].Seq)
	if err != nil {
		db.t.Fatal(err)
	}
	return event
}

// Finish runs a job's steps until it has nothing left to do.
func (db *DB) Finish(job worker.Job) {
	db.t.Helper()
	for {
		_, next, err := job.Claim(db.t.Context())
		if err != nil {
			db.t.Fatal(err)
		}
		if next.IsZero() {
			return
		}
	}
}

// Must ends the test on an error.
func (db *DB) Must(err error) {
	db.t.Helper()
	if err != nil {
		db.t.Fatal(err)
	}
}

// ExpectRows ends the test unless so many rows come from a table, which a WHERE clause may follow.
func (db *DB) ExpectRows(want int, from string) {
	db.t.Helper()
	var got int
	db.Must(db.App.DB().NewQuery(`SELECT count(*) FROM ` + from).Row(&got))
	if got != want {
		db.t.Fatalf("%s: got %d, want %d", from, got, want)
	}
}

// Source reads a source afresh, so that it shows what a test has just changed. It is a [source.Lookup].
func (db *DB) Source(id string) *source.Source {
	var set source.Set
	rows, _ := db.Sources(context.Background()) // none on an error
	_ = set.Replace(rows)                       // one that cannot be read is left out
	return set.ByID(id)
}
