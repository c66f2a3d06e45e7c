package sqlite_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pocketbase/dbx"

	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

// sweepAll takes one row a step, and returns the first error.
func sweepAll(t *testing.T, s *store.Store) error {
	sweep, err := s.NewSweep(t.Context())
	for err == nil && !sweep.Done() {
		err = sweep.Step(t.Context(), 0)
	}
	return err
}

func TestASweepFindsAZeroedPageOfEveryKind(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	db.Add(db.Arrival("a", "b"))
	db.Run(`
		CREATE TABLE plain (id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, n, large BLOB);
		CREATE INDEX mixed ON plain (n DESC, name);
		CREATE INDEX partial ON plain (name) WHERE n IS NULL;
		CREATE INDEX computed ON plain (lower(name));
		CREATE TABLE keyed (b TEXT, a INTEGER, c, PRIMARY KEY (a, b)) WITHOUT ROWID;
		CREATE INDEX keyed_c ON keyed (c);
		WITH RECURSIVE i(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM i WHERE i < 40)
		INSERT INTO plain SELECT i, hex(randomblob(200)), nullif(i % 2, 0), randomblob(iif(i = 7, 20000, 1)) FROM i;
		INSERT INTO keyed SELECT name, id % 3, name FROM plain`)
	if err := sweepAll(t, db.Store); err != nil {
		t.Fatal(err)
	}
	pages := map[string]int{}
	for _, part := range []string{"plain leaf", "plain overflow", "mixed leaf", "partial leaf", "keyed leaf", "keyed_c leaf"} {
		var page int
		if err := db.App.DB().NewQuery(`SELECT pageno FROM dbstat WHERE name || ' ' || pagetype = {:part} ORDER BY path`).Bind(dbx.Params{"part": part}).Row(&page); err != nil {
			t.Fatal(part, err)
		}
		pages[part] = page
	}
	db.Close()
	sound, err := os.ReadFile(filepath.Join(db.App.DataDir(), "data.db"))
	if err != nil {
		t.Fatal(err)
	}
	for part, page := range pages {
		dir, damaged := t.TempDir(), slices.Clone(sound)
		clear(damaged[(page-1)*4096 : page*4096])
		if err := os.WriteFile(filepath.Join(dir, "data.db"), damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		db := storetest.Open(t, dir)
		if err := sweepAll(t, db.Store); !sqlite.IsDamage(err) || db.Damage() == nil {
			t.Errorf("%s: got %v", part, err)
		}
	}
}

// A step that scanned or sorted would hold up checkpoints for longer the more events there are.
func TestASweepResumesAndLooksUpByKey(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	db.Run(`ANALYZE _params; DELETE FROM sqlite_stat1`) // SQLite rightly scans a table that it knows to have one row
	db.Close()
	db = storetest.Open(t, db.App.DataDir())
	sweep, err := db.NewSweep(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for query, keys := range sweep.Queries() {
		if plan := sweepPlan(t, db.App.ConcurrentDB().(*dbx.DB).DB(), query, keys); strings.Contains(plan, "SCAN") || strings.Contains(plan, "TEMP B-TREE") {
			t.Errorf("%s\n%s", query, plan)
		}
	}
}

func sweepPlan(t *testing.T, db *sql.DB, query string, keys int) (plan string) {
	rows, err := db.Query(`EXPLAIN QUERY PLAN `+query, make([]any, keys)...)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() && err == nil {
		var line string
		err = rows.Scan(new(int), new(int), new(int), &line)
		plan = fmt.Sprintln(plan, line)
	}
	if err != nil || rows.Err() != nil {
		t.Fatal(err, rows.Err())
	}
	return plan
}
