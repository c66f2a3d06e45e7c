package sqlite

// Queries returns each table's query as it is once the sweep is under way, and its number of arguments.
func (w *Sweep) Queries() map[string]int {
	queries := map[string]int{}
	for _, table := range w.tables {
		resumed := *table
		resumed.reached = []any{}
		queries[resumed.query()] = len(table.key)
	}
	return queries
}
