// Package storytest is a real database with sources and an indexer, for tests of stories and search.
package storytest

import (
	"errors"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/insight/ledger"
	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

// Start is when the first event happens.
var Start = time.Date(2026, time.December, 26, 10, 0, 0, 0, time.UTC)

// Inbox has the sources that a test names.
type Inbox struct {
	*storetest.DB
	Finder  story.Finder
	Sources *source.Set

	t testing.TB
}

// New returns an inbox with only the default source.
func New(t testing.TB) *Inbox {
	in := &Inbox{DB: storetest.New(t), Sources: &source.Set{}, t: t}
	in.Finder, in.SecretKeys = story.Finder{Store: in.Store, Source: in.Sources.ByID}, in.Sources.SecretKeys
	in.reload()
	return in
}

func (in *Inbox) reload() {
	rows, err := in.Store.Sources(in.t.Context())
	if err := errors.Join(err, in.Sources.Replace(rows)); err != nil {
		in.t.Fatal(err)
	}
}

// SetSource adds or changes a source, whose options are JSON, and returns its record id.
func (in *Inbox) SetSource(slug, preset, options string) string {
	in.t.Helper()
	source, err := in.App.FindFirstRecordByData("sources", "slug", slug)
	if err != nil {
		sources, _ := in.App.FindCollectionByNameOrId("sources") // the migrations made it
		source = core.NewRecord(sources)
	}
	source.Load(map[string]any{"slug": slug, "preset": preset, "options": options})
	if err := in.App.Save(source); err != nil {
		in.t.Fatal(err)
	}
	in.reload()
	return source.Id
}

// Event is one to store. A source that does not exist yet gets the preset of its name.
type Event struct {
	Source, ID, Type, Body string
	After                  time.Duration // from Start
	Test                   bool
}

// Put stores events with their built-in summaries, and indexes them.
func (in *Inbox) Put(events ...Event) (stored []store.Event) {
	in.t.Helper()
	for _, e := range events {
		if in.Sources.BySlug(e.Source) == nil {
			in.SetSource(e.Source, e.Source, "{}")
		}
		source, arrival := in.Sources.BySlug(e.Source), in.Arrival(e.ID)
		body, first := payload.ReadBody([]byte(e.Body), "application/json"), &arrival.Events[0]
		if !body.Readable {
			in.t.Fatalf("the body of %s is no JSON: %v", e.ID, body.Err)
		}
		arrival.SourceID, first.Type, first.Body, first.HappenedAt, first.Test = source.ID, e.Type, []byte(e.Body), Start.Add(e.After), e.Test
		first.Summary, first.Fingerprint = source.Preset.Line(e.Type, payload.Index(body.Doc.Get(""))), int64(len(e.Body))
		stored = append(stored, in.Add(arrival))
	}
	in.CatchUp()
	return stored
}

// CatchUp runs the indexer and the ledger until they have nothing left to do.
func (in *Inbox) CatchUp() {
	in.Finish(search.Indexer(in.Store, in.Sources.ByID, func() {}))
	in.Finish(ledger.Job(in.Store))
}
