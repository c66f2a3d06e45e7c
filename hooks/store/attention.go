package store

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"
)

// EntryKind says why an event needs attention.
type EntryKind string

// The kinds.
const (
	EntryProblem     EntryKind = "problem"     // its type says that something went wrong
	EntryExpectation EntryKind = "expectation" // what should follow it has not come
	EntryForward     EntryKind = "forward"     // a forward of it was given up; only admins see these
)

// EntryState is how an entry stands.
type EntryState string

// The states. docs/contributing.md draws them.
const (
	EntryWaiting EntryState = "waiting" // an expectation that still has time
	EntryOpen    EntryState = "open"
	EntryHandled EntryState = "handled" // by a person
	EntrySettled EntryState = "settled" // by a later event
)

// EntryKey names one entry.
type EntryKey struct {
	Seq     int64
	Kind    EntryKind
	CauseID string // the id of the expectation or of the outbox
}

// AttentionEntry is one reason why an event needs attention, or did, or soon may.
type AttentionEntry struct {
	EntryKey
	State     EntryState
	OpenedAt  time.Time
	SettledBy int64 // that event's seq
	// Since is when an expectation's time began to run. Until its story is first read, it is zero.
	Since time.Time
	// Unchecked is true when its time ran out while its story was too long to read.
	Unchecked bool
	// Title names the expectation or the destination.
	Title         string
	DestinationID string
	Within        time.Duration // the expectation's
	ThenTypes     []string
}

// Open reports whether somebody should look at it.
func (e AttentionEntry) Open() bool { return e.State == EntryOpen }

// Reason says in a sentence why the entry was made.
func (e AttentionEntry) Reason() string {
	switch {
	case e.Kind == EntryForward:
		return "Its forward to " + e.Title + " was given up."
	case e.Kind == EntryProblem:
		return "The sender reports a problem."
	case e.State == EntryWaiting:
		return "Expected: " + strings.TrimSuffix(e.Title, ".") + "."
	case e.Unchecked:
		return "Could not be checked: " + strings.TrimSuffix(e.Title, ".") + "."
	}
	return "Missed: " + strings.TrimSuffix(e.Title, ".") + "."
}

// Attention chooses events by their entries.
type Attention string

// The choices. The zero value chooses every event.
const (
	Unhandled Attention = "unhandled" // with an open entry
	Dealt     Attention = "dealt"     // with one that was handled or settled, and none open
)

// shownEntries returns the SQL condition that a reader may see an entry, whose table has the alias a.
// Entries about a deleted destination are hidden until they are cleared away with its forwards.
func shownEntries(a string, withForwards bool) string {
	if !withForwards {
		return a + `.kind != 'forward'`
	}
	return `(+` + a + `.kind != 'forward' OR EXISTS (SELECT 1 FROM outboxes WHERE id = CAST(` + a + `.about AS INTEGER) AND destination IS NOT NULL))`
}

// entriesByState returns a FROM clause for the attention table, under the alias a, with the index that
// suits [shownEntries].
func entriesByState(a string, withForwards bool) string {
	if !withForwards {
		return `attention ` + a + ` INDEXED BY attention_shared`
	}
	return `attention ` + a + ` INDEXED BY attention_state`
}

// condition holds for the events e that f.Attention chooses.
func (a Attention) condition(withForwards bool) string {
	has := func(states string) string {
		return `EXISTS (SELECT 1 FROM attention a WHERE a.seq = e.seq AND +a.state IN (` + states + `) AND ` + shownEntries("a", withForwards) + `)`
	}
	if a == Unhandled {
		return has(`'open'`)
	}
	return has(`'handled', 'settled'`) + ` AND NOT ` + has(`'open'`)
}

// attentionLists returns the events with entries in the states that a filter chooses, each once in a list.
func (s *Store) attentionLists(ctx context.Context, f Filter) (lists []eventList, size int64, err error) {
	states := []EntryState{EntryOpen}
	if f.Attention == Dealt {
		states = []EntryState{EntryHandled, EntrySettled}
	}
	for _, state := range states {
		inState := `l.state = '` + string(state) + `' AND ` + shownEntries("l", f.WithForwards)
		lists = append(lists, eventList{from: entriesByState("l", f.WithForwards) + listedEvents, seq: "l.seq",
			where: inState + ` AND l.seq > ? AND NOT EXISTS (
				SELECT 1 FROM attention later WHERE later.seq = l.seq AND +later.state = l.state
				AND (+later.kind, +later.about) > (l.kind, l.about) AND ` + shownEntries("later", f.WithForwards) + `)`})
		found, err := s.countUpTo(ctx, fewEvents, entriesByState("l", f.WithForwards)+` WHERE `+inState)
		if err != nil {
			return nil, 0, err
		}
		size += found
	}
	return lists, size, nil
}

// CountUnhandled counts the events in the scope that have an open entry, up to the limit most.
func (s *Store) CountUnhandled(ctx context.Context, withForwards bool, most int) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT count(*) FROM (SELECT 1 FROM `+entriesByState("a", withForwards)+`
		WHERE a.state = 'open' AND `+shownEntries("a", withForwards)+`
		AND `+visible(ctx, "a.source")+` GROUP BY a.seq LIMIT ?) AS few`, most)
}

// Entries returns the entries of those of the events that are in the scope, by seq.
func (s *Store) Entries(ctx context.Context, seqs []int64, withForwards bool) (map[int64][]AttentionEntry, error) {
	list, err := s.entries(ctx, `attention a`,
		`WHERE a.seq IN `+listed+` AND `+shownEntries("a", withForwards)+` AND `+visible(ctx, "a.source"), seqList(seqs))
	bySeq := map[int64][]AttentionEntry{}
	for _, entry := range list {
		bySeq[entry.Seq] = append(bySeq[entry.Seq], entry)
	}
	return bySeq, err
}

func (s *Store) entries(ctx context.Context, from, where string, args ...any) ([]AttentionEntry, error) {
	type row struct {
		AttentionEntry
		to Destination
	}
	rows, err := all(ctx, s.reader, func(r *row) []any {
		return []any{&r.Seq, &r.Kind, &r.CauseID, &r.State, when{&r.OpenedAt}, &r.SettledBy, when{&r.Since}, &r.Unchecked,
			&r.Title, span{&r.Within}, decoded[[]string]{&r.ThenTypes}, &r.DestinationID, &r.to.Name, &r.to.URL}
	}, `SELECT a.seq, a.kind, a.about, a.state, a.opened_at, a.settled_by, a.since, a.unchecked,
			coalesce(x.name, ''), coalesce(x.within_minutes, 0) * 60000, x.then_types,
			coalesce(d.id, ''), coalesce(d.name, ''), coalesce(d.url, '')
		FROM `+from+` LEFT JOIN expectations x ON a.kind = 'expectation' AND x.id = a.about
		LEFT JOIN destinations d ON a.kind = 'forward'
			AND d.id = (SELECT destination FROM outboxes WHERE id = CAST(a.about AS INTEGER)) `+where, args...)
	list := make([]AttentionEntry, len(rows))
	for i, r := range rows {
		list[i] = r.AttentionEntry
		if r.Kind == EntryForward {
			list[i].Title = cmp.Or(r.to.Title(), "a destination")
		}
	}
	return list, err
}

// Unannounced returns the open entries that are owed an alert and opened since a time, oldest first.
// One whose story is about to be read waits for that, since it may be settled already.
func (s *Store) Unannounced(ctx context.Context, since time.Time, limit int) ([]AttentionEntry, error) {
	return s.entries(ctx, `attention a INDEXED BY attention_announce`,
		`WHERE a.announce AND a.state = 'open' AND a.opened_at >= ? AND a.check_at != 1 ORDER BY a.opened_at LIMIT ?`, millis(since), limit)
}

// Announced records that an alert has carried the entries.
func (s *Store) Announced(entries []AttentionEntry) error {
	return s.write(func(tx *sql.Tx) error {
		for _, e := range entries {
			if _, err := tx.Exec(`UPDATE attention SET announce = FALSE WHERE `+entryKeySQL,
				e.Seq, string(e.Kind), e.CauseID); err != nil {
				return err
			}
		}
		return nil
	})
}

const entryKeySQL = `seq = ?1 AND kind = ?2 AND about = ?3`
