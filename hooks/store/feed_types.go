package store

import (
	"context"
	"database/sql"
	"strings"
	"unicode"
	"unicode/utf8"

	"onceover/hooks/event/wording"
)

const (
	// typesPerStep events hold the writer for about 10 ms.
	typesPerStep = 1000
	// manyTypes are more than it is worth asking for one by one.
	manyTypes = 1000

	typesCursorSQL = `(SELECT seq FROM cursors WHERE name = 'types')`
)

// IndexTypes adds the next events of the log to the index of types, and reports whether more may wait.
func (s *Store) IndexTypes(ctx context.Context) (more bool, err error) {
	next, err := all(ctx, s.reader, value[int64],
		`SELECT seq FROM events WHERE seq > `+typesCursorSQL+` ORDER BY seq LIMIT ?`, typesPerStep)
	if err != nil || len(next) == 0 {
		return false, err
	}
	const step = ` WHERE e.seq > ` + typesCursorSQL + ` AND e.seq <= ? AND e.type != ''`
	return len(next) == typesPerStep, s.writeUnsynced(func(tx *sql.Tx) error {
		for _, statement := range []string{
			`INSERT OR IGNORE INTO types (name, source) SELECT e.type, e.source FROM events e INDEXED BY events_seq` + step,
			`INSERT OR IGNORE INTO event_types SELECT t.id, e.seq FROM events e INDEXED BY events_seq
				CROSS JOIN types t ON t.name = e.type AND t.source = e.source` + step,
			`UPDATE cursors SET seq = max(seq, ?) WHERE name = 'types'`,
		} {
			if _, err := tx.Exec(statement, next[len(next)-1]); err != nil {
				return err
			}
		}
		return nil
	})
}

// typeLists returns a list for each type that the filter chooses, and one for
// the events that are not indexed yet. For too many types it returns nil.
func (q feedQuery) typeLists(ctx context.Context) (lists []eventList, size int64, err error) {
	s, f := q.store, q.filter
	// The cursor is read first, so an event that is indexed meanwhile is still in a list.
	indexed, err := one(ctx, s.reader, value[int64], `SELECT `+typesCursorSQL)
	if err != nil {
		return nil, 0, err
	}
	// SQLite's own order ignores the case of ASCII letters only.
	start := f.Type
	if i := strings.IndexFunc(start, func(r rune) bool { return r == '*' || r >= utf8.RuneSelf }); i >= 0 {
		start = start[:i]
	}
	ids, err := all(ctx, s.reader, value[int64], `SELECT id FROM types WHERE name >= ?1 AND name < ?2 AND name GLOB ?3 AND ?4 IN ('', source) LIMIT ?5`,
		start, start+string(unicode.MaxRune), typeGlob(f.Type), f.SourceID, manyTypes)
	if err != nil || len(ids) == manyTypes {
		return nil, 0, err
	}
	lists = []eventList{{from: q.events, seq: "e.seq", after: indexed}}
	for _, id := range ids {
		lists = append(lists, eventList{from: `event_types l` + listedEvents, seq: "l.seq", where: `l.type = ?`, key: id})
	}
	size, err = s.countUpTo(ctx, longList, `event_types WHERE type IN `+listed, seqList(ids))
	return lists, size, err
}

// typeGlob turns a filter's type into a GLOB pattern for any letter case. LIKE would know only ASCII's.
func typeGlob(wanted string) string {
	if strings.EqualFold(wanted, wording.NoType) {
		return ""
	}
	if wanted == "*" {
		return "?*" // an event without a type is in no list
	}
	if name, open := strings.CutSuffix(wanted, "*"); open {
		return anyCaseGlob(name) + "*"
	}
	return anyCaseGlob(wanted)
}

// anyCaseGlob returns the pattern that matches only this text, in any letter case.
func anyCaseGlob(text string) string {
	var glob strings.Builder
	for _, r := range text {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); lower != upper || strings.ContainsRune("*?[", r) {
			glob.WriteString("[" + string([]rune{r, lower, upper}) + "]")
		} else {
			glob.WriteRune(r)
		}
	}
	return glob.String()
}
