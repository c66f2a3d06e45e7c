package sqlite

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestAKeptStatementServesInsideItselfAndAfterOthersHavePushedItOut(t *testing.T) {
	t.Parallel()
	db, err := Connect(filepath.Join(t.TempDir(), "data.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	tx, err := db.DB().Begin() // which has one connection
	if err != nil {
		t.Fatal(err)
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	const query = `SELECT value * ? FROM json_each('[1,2,3]')`
	number := func(n *int) []any { return []any{n} }
	for range 2 {
		outer, err := tx.Query(query, 1)
		if err != nil {
			t.Fatal(err)
		}
		var seen []int
		for n := 0; outer.Next() && outer.Scan(&n) == nil; {
			inner, _ := All(t.Context(), tx, number, query, 10*n)
			seen = append(append(seen, n), inner...)
			for i := range maxPrepared {
				if got, err := All(t.Context(), tx, number, fmt.Sprint("SELECT ", i)); err != nil || got[0] != i {
					t.Fatalf("query %d gave %v: %v", i, got, err)
				}
			}
		}
		if got := fmt.Sprint(seen, outer.Err()); got != "[1 10 20 30 2 20 40 60 3 30 60 90] <nil>" {
			t.Errorf("got %s", got)
		}
	}
}
