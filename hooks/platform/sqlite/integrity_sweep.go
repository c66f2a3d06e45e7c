package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"onceover/hooks/platform/clock"
)

// Sweep checks the database in many short reads, so that checkpoints go on
// between them. It reads every value of every row, and looks the row up in each
// index. Unlike CheckWhole, it does not see free pages, indexes on expressions,
// or whether the search index makes sense.
//
// Tables take turns and are read from their end, so what was written last, which
// a power cut is likeliest to have hurt, is checked first.
type Sweep struct {
	db     *Database
	tables []*sweptTable // those not finished, the next first
}

type sweptTable struct {
	name     string
	key      []string // quoted columns
	selected string   // the key, the bytes read, and the name of an index that lacks the row
	reached  []any    // the key of the last row checked
}

// NewSweep plans a sweep of whatever tables there are.
func (db *Database) NewSweep(ctx context.Context) (*Sweep, error) {
	names, err := All(ctx, db.Reader, func(name *string) []any { return []any{name} },
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0`)
	if err != nil {
		return nil, err
	}
	sweep := &Sweep{db: db}
	for _, name := range names {
		table, err := db.planSweep(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("plan the check of %s: %w", name, err)
		}
		sweep.tables = append(sweep.tables, table)
	}
	return sweep, nil
}

// Done reports whether every table has been checked.
func (w *Sweep) Done() bool { return len(w.tables) == 0 }

// Step checks at least one row of the next table, and goes on for about budget.
// A table that fails is left for the next sweep.
func (w *Sweep) Step(ctx context.Context, budget time.Duration) error {
	table := w.tables[0]
	w.tables = w.tables[1:]
	more, err := table.check(ctx, w.db.Reader, budget)
	if err != nil {
		return w.db.NoteDamage(fmt.Errorf("check %s: %w", table.name, err))
	}
	if more {
		w.tables = append(w.tables, table)
	}
	return nil
}

func (t *sweptTable) query() string {
	query := `SELECT ` + t.selected + ` FROM ` + quoted(t.name) + ` AS a`
	if t.reached != nil {
		query += ` WHERE (` + strings.Join(t.key, ", ") + `) < (?` + strings.Repeat(", ?", len(t.key)-1) + `)`
	}
	return query + ` ORDER BY ` + strings.Join(t.key, " DESC, ") + ` DESC`
}

func (t *sweptTable) check(ctx context.Context, q Querier, budget time.Duration) (more bool, err error) {
	started := clock.Start()
	rows, err := q.QueryContext(ctx, t.query(), t.reached...)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	var lacking string
	var columns []any
	key := make([]any, len(t.key))
	for i := range key {
		columns = append(columns, &key[i])
	}
	columns = append(columns, new(any), &lacking)
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return false, err
		}
		if lacking != "" {
			return false, fmt.Errorf("%w: a row is missing from the index %s", ErrDamaged, lacking)
		}
		if started.Elapsed() >= budget {
			t.reached = key
			return true, nil
		}
	}
	return false, rows.Err()
}

func (db *Database) planSweep(ctx context.Context, name string) (*sweptTable, error) {
	type column struct {
		name  string
		inKey int // its place in the key of a table without rowids, or 0
	}
	columns, err := All(ctx, db.Reader, func(c *column) []any { return []any{&c.name, &c.inKey} },
		`SELECT name, pk * (SELECT wr FROM pragma_table_list(?1)) FROM pragma_table_info(?1) ORDER BY pk`, name)
	if err != nil {
		return nil, err
	}
	table := &sweptTable{name: name}
	var sizes []string
	for _, c := range columns {
		// The cast makes SQLite read the value, and not only its length.
		sizes = append(sizes, `ifnull(length(CAST(`+quoted(c.name)+` AS BLOB)), 0)`)
		if c.inKey > 0 {
			table.key = append(table.key, quoted(c.name))
		}
	}
	if table.key == nil {
		table.key = []string{"rowid"}
	}
	lacking, err := db.lackingIndexSQL(ctx, name)
	table.selected = strings.Join(table.key, ", ") + ", " + strings.Join(sizes, " + ") + ", " + lacking
	return table, err
}

var partialIndex = regexp.MustCompile(`(?is)\)\s*WHERE\b(.*)$`)

// lackingIndexSQL returns an expression that names an index which lacks the row a, or is empty.
func (db *Database) lackingIndexSQL(ctx context.Context, table string) (string, error) {
	type index struct{ name, definition string }
	indexes, err := All(ctx, db.Reader, func(i *index) []any { return []any{&i.name, &i.definition} },
		`SELECT name, ifnull(sql, '') FROM sqlite_schema WHERE type = 'index' AND tbl_name = ?`, table)
	if err != nil {
		return "", err
	}
	cases := []string{`CASE WHEN 0 THEN ''`}
	for _, index := range indexes {
		type column struct {
			name, collation string
			computed        bool
		}
		columns, err := All(ctx, db.Reader, func(c *column) []any { return []any{&c.name, &c.collation, &c.computed} },
			`SELECT ifnull(name, ''), coll, cid = -2 FROM pragma_index_xinfo(?)`, index.name)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(columns, func(c column) bool { return c.computed }) {
			continue
		}
		covered := "1"
		if match := partialIndex.FindStringSubmatch(index.definition); match != nil {
			covered = "(" + match[1] + "\n)"
		}
		same := []string{covered}
		for _, c := range columns {
			same = append(same, fmt.Sprintf(`b.%[1]s IS a.%[1]s COLLATE %[2]s`, quoted(cmp.Or(c.name, "rowid")), c.collation))
		}
		cases = append(cases, fmt.Sprintf(`WHEN %s AND NOT EXISTS (SELECT 1 FROM %s AS b INDEXED BY %s WHERE %s) THEN '%s'`,
			covered, quoted(table), quoted(index.name), strings.Join(same, " AND "), strings.ReplaceAll(index.name, "'", "''")))
	}
	return strings.Join(cases, " ") + ` ELSE '' END`, nil
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
