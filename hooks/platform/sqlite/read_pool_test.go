package sqlite

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"
)

func TestAnEvictedStatementServesThoseWhoHoldItAndThenCloses(t *testing.T) {
	t.Parallel()
	db, err := Connect(filepath.Join(t.TempDir(), "data.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	pool, ctx := newPool(db.DB()), t.Context()
	held, err := pool.acquire(ctx, `SELECT 'held'`)
	if err != nil {
		t.Fatal(err)
	}
	open, err := pool.QueryContext(ctx, `VALUES (1), (2), (3)`)
	if err != nil {
		t.Fatal(err)
	}
	defer open.Close()

	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i := range 3 * maxPrepared {
				got, err := All(ctx, pool, func(n *int) []any { return []any{n} }, fmt.Sprint("SELECT ", i))
				if err != nil || got[0] != i {
					t.Errorf("query %d gave %v: %v", i, got, err)
				}
			}
		})
	}
	readers.Wait()

	if pool.prepared.Len() != maxPrepared || pool.prepared.Contains(`SELECT 'held'`) {
		t.Errorf("%d statements are kept", pool.prepared.Len())
	}
	rows := 0
	for open.Next() {
		rows++
	}
	if rows != 3 || open.Err() != nil {
		t.Errorf("the open query gave %d rows: %v", rows, open.Err())
	}
	if err := held.QueryRow().Scan(new(string)); err != nil {
		t.Errorf("while it is held: %v", err)
	}
	held.release()
	if held.QueryRow().Scan(new(string)) == nil || held.hold() {
		t.Error("it is still open")
	}
}
