package store_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"modernc.org/sqlite"

	"onceover/hooks/store"
)

// planRecorder is a database that remembers the SQL given to it.
type planRecorder struct {
	path    string
	queries map[string]bool
}

// recordedStore opens a data folder through a recorder.
func recordedStore(t *testing.T, dir string) (*store.Store, *sql.DB, planRecorder) {
	recorder := planRecorder{path: filepath.Join(dir, "data.db"), queries: map[string]bool{}}
	db := sql.OpenDB(recorder)
	t.Cleanup(func() { db.Close() })
	return store.OnDB(db, recorder.path), db, recorder
}

func (planRecorder) Driver() driver.Driver { return &sqlite.Driver{} }

func (r planRecorder) Connect(context.Context) (driver.Conn, error) {
	conn, err := r.Driver().Open(r.path)
	return planConn{conn, r.queries}, err
}

// planConn hides the driver's shortcuts, so every statement passes Prepare.
type planConn struct {
	driver.Conn
	queries map[string]bool
}

func (c planConn) Prepare(query string) (driver.Stmt, error) {
	for statement := range strings.SplitSeq(query, ";") {
		c.queries[strings.TrimSpace(statement)] = true
	}
	return c.Conn.Prepare(query)
}

func planOf(t *testing.T, db *sql.DB, query string) (steps []string) {
	rows, err := db.Query("EXPLAIN QUERY PLAN "+query, make([]any, 32)...)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	for rows.Next() {
		var id, parent, unused int
		var step string
		if err := rows.Scan(&id, &parent, &unused, &step); err != nil {
			t.Fatal(err)
		}
		steps = append(steps, step)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return steps
}

// The scans that cost the same at any size: of a table with a few rows per source
// or destination; of a queue, a partial index or a count up to a LIMIT; of full-text matches or one entry.
var planBoundedScan = regexp.MustCompile(`^SCAN (CONSTANT ROW|source_totals|refusals|sources|d|few|kept|conversion|log_end|outboxes|backfills|search_queue|search_rules|money_queue|json_each .*|` +
	`e USING INDEX events_most_repeated|search(_v1)? VIRTUAL TABLE INDEX \d+:(=|\S*M\S*))$`)

// Words that seldom meet take a walk through the whole index each time that it is asked.
func TestAFilterOfKnownSelectivityAsksTheSearchIndexOnce(t *testing.T) {
	t.Parallel()
	db, _, _ := feedFixture(t)
	s, _, recorder := recordedStore(t, db.App.DataDir())
	f := store.Filter{Match: feedCommon, Repeated: true}
	want, err := db.Seqs(t.Context(), f, 50)
	if err != nil || len(want) == 0 {
		t.Fatal(want, err)
	}
	if f, err = db.WithSelectivity(t.Context(), f); err != nil || f.SlowToCount() {
		t.Fatal(f, err)
	}

	if got, err := s.Seqs(t.Context(), f, 50); err != nil || !slices.Equal(got, want) {
		t.Fatalf("found %v, want %v: %v", got, want, err)
	}
	maps.DeleteFunc(recorder.queries, func(query string, _ bool) bool { return !strings.Contains(query, "MATCH") })
	if len(recorder.queries) != 1 {
		t.Fatal(recorder.queries)
	}
}

func TestHotQueriesNeitherScanNorSort(t *testing.T) {
	t.Parallel()
	db, events, filters := feedFixture(t)
	s, recorded, recorder := recordedStore(t, db.App.DataDir())
	ctx, event := t.Context(), events[0]

	var errs []error
	ran := func(_ any, err error) { errs = append(errs, err) }
	for _, f := range filters {
		f.ExactID = f.Match
		ran(s.Events(ctx, f, 50))
	}
	// A common word, and a state whose events lie far apart.
	db.Run(`WITH RECURSIVE n (i) AS (SELECT 2000 UNION ALL SELECT i + 1 FROM n WHERE i < 12000) INSERT INTO search (rowid, words) SELECT i, 'order' FROM n;
		UPDATE events SET summary_state = 'skipped' WHERE seq IN (1, 1400)`)
	ran(s.Events(ctx, store.Filter{Match: feedCommon, State: store.SummarySkipped}, 50))
	ran(s.Seqs(ctx, store.Filter{Match: feedCommon}, 50))
	ran(s.EventsAt(ctx, []int64{event.Seq}))
	receipts, _ := s.Accept([]*store.Packed{store.Pack(db.Arrival("new", "new"))}, true)
	receipt := receipts[0]
	ran(receipt, receipt.Err)
	ran(nil, s.NoteLateAnswers([]store.LateAnswer{{Deliveries: receipt.Deliveries}}))
	ran(nil, s.SaveRefusals([]store.Refused{{Count: 1, Latest: []store.Refusal{{At: time.Now()}}}}))
	ran(nil, s.Index([]store.SearchEntry{{Of: event}}, event.Seq))
	ran(s.Outdated(ctx, 100, 1<<20))
	ran(s.Unrouted(ctx, 0, event.Seq, 100))
	ran(s.Unpruned(ctx, 0, 100))
	ran(s.Unconverted(ctx, 100, 1<<20))
	ran(nil, s.Prune([]int64{events[1].Seq}))
	ran(s.Unindexed(ctx, 100, 1<<20))
	ran(s.IndexBehind(ctx))
	ran(s.Referring(ctx, "word", true, 0, 10))
	ran(s.SeqsInAnyScope(ctx, "word", 10))
	ran(s.ReferringInAnyScope(ctx, []int64{event.Seq}))
	ran(s.Matching(ctx, []int64{event.Seq}, "word"))
	ran(s.IndexTypes(ctx))
	ran(s.FeedOffers(ctx))
	for _, admin := range []bool{false, true} {
		ran(s.CountUnhandled(ctx, admin, 100))
		ran(s.Entries(ctx, []int64{event.Seq}, admin))
	}
	ran(s.Notes(ctx, []int64{event.Seq}))
	ran(s.Unexamined(ctx, event.Seq, 100, 1<<20))
	ran(s.UnexaminedPast(ctx, 100, 1<<20))
	ran(s.Examining(ctx))
	ran(s.DueEntries(ctx, time.Now(), 50))
	ran(s.Unannounced(ctx, time.Now(), 50))
	ran(s.HasLiveEntries(ctx, store.EntryProblem, ""))
	ran(nil, s.SaveExamination(store.Examination{Recheck: []int64{event.Seq}}))
	ran(nil, s.SaveExamination(store.Examination{Past: true}))
	ran(s.ForwardTroubles(ctx, []int64{event.Seq}))
	ran(s.Event(ctx, event.ID))
	ran(s.EventAt(ctx, event.Seq))
	ran(s.Body(ctx, event.Seq))
	ran(s.Deliveries(ctx, event))
	ran(s.MostRepeated(ctx, 10))
	ran(s.Refusals(ctx, ""))
	ran(s.Hours(ctx, "", event.CreatedAt, time.Now()))
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}

	queries := slices.Sorted(maps.Keys(recorder.queries))
	if len(queries) < 40 {
		t.Fatalf("only %d statements were recorded", len(queries))
	}
	// PocketBase gathers statistics every night, and they must change nothing.
	for _, statistics := range []string{"SELECT 'none'", "ANALYZE"} {
		if _, err := recorded.Exec(statistics); err != nil {
			t.Fatal(err)
		}
		for _, query := range queries {
			for _, step := range planOf(t, recorded, query) {
				if strings.Contains(step, "TEMP B-TREE") || strings.Contains(step, "AUTOMATIC") ||
					strings.HasPrefix(step, "SCAN") && !planBoundedScan.MatchString(step) {
					t.Errorf("after %s: %s in\n%s", statistics, step, query)
				}
			}
		}
	}
}
