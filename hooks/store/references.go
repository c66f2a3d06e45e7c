package store

import (
	"cmp"
	"context"
	"database/sql"
	"math"

	"onceover/hooks/event/wording"
)

// Referring is an event with its references.
type Referring struct {
	Event
	Facts wording.StoryFacts
	// BesideErased is true if another event of its story was erased.
	BesideErased bool
}

func (r *Referring) columns() []any {
	return append(r.Event.columns(), encodedFacts{&r.Facts}, &r.BesideErased)
}

// encodedFacts scans what [wording.StoryFacts.Encode] wrote.
type encodedFacts struct{ facts *wording.StoryFacts }

func (e encodedFacts) Scan(column any) error {
	text, _ := column.(string)
	*e.facts = wording.ParseStoryFacts(text)
	return nil
}

const referringColumns = eventColumns + `, r.about, EXISTS (SELECT 1 FROM beside_erased b WHERE b.seq = e.seq)`

// Referring returns the events that have a reference's word in their search entries or, with
// prefix, any word that starts so. It goes back from a place in the log, or with 0 from its end.
func (s *Store) Referring(ctx context.Context, word string, prefix bool, before int64, limit int) ([]Referring, error) {
	word = `"` + word + `"`
	if prefix {
		word += "*"
	}
	return all(ctx, s.reader, (*Referring).columns, `
		SELECT `+referringColumns+` FROM search CROSS JOIN events e INDEXED BY events_seq ON e.seq = search.rowid
		CROSS JOIN event_references r ON r.seq = e.seq
		WHERE search MATCH ? AND search.rowid < ? AND `+visible(ctx, "e.source")+` ORDER BY search.rowid DESC LIMIT ?`,
		word, cmp.Or(before, math.MaxInt64), limit)
}

// SeqsInAnyScope returns the latest events that have a reference's word, also those that the reader may not see.
func (s *Store) SeqsInAnyScope(ctx context.Context, word string, limit int) ([]int64, error) {
	return all(ctx, s.reader, value[int64],
		`SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?`, `"`+word+`"`, limit)
}

// ReferringInAnyScope returns those of the events that have references, also those that the reader may not see.
func (s *Store) ReferringInAnyScope(ctx context.Context, seqs []int64) ([]Referring, error) {
	return all(ctx, s.reader, (*Referring).columns, `
		SELECT `+referringColumns+` FROM event_references r CROSS JOIN events e INDEXED BY events_seq ON e.seq = r.seq
		WHERE r.seq IN `+listed, seqList(seqs))
}

// ReferringAt returns the event with this seq, or ErrNotFound if no reference of it is stored.
func (s *Store) ReferringAt(ctx context.Context, seq int64) (Referring, error) {
	return one(ctx, s.reader, (*Referring).columns, `
		SELECT `+referringColumns+` FROM event_references r CROSS JOIN events e INDEXED BY events_seq ON e.seq = r.seq
		WHERE r.seq = ? AND `+visible(ctx, "e.source"), seq)
}

// StoryFacts returns the references and step of those of the events that have any reference, by seq.
func (s *Store) StoryFacts(ctx context.Context, seqs []int64) (map[int64]wording.StoryFacts, error) {
	list, err := all(ctx, s.reader, func(r *Referring) []any { return []any{&r.Seq, encodedFacts{&r.Facts}} },
		`SELECT seq, about FROM event_references WHERE seq IN `+listed, seqList(seqs))
	facts := make(map[int64]wording.StoryFacts, len(list))
	for _, r := range list {
		facts[r.Seq] = r.Facts
	}
	return facts, err
}

// storeReferences replaces the references of the events seqs by those of the entries.
func storeReferences(tx *sql.Tx, seqs seqList, entries []SearchEntry) error {
	if _, err := tx.Exec(`DELETE FROM event_references WHERE seq IN `+listed, seqs); err != nil {
		return err
	}
	for _, entry := range entries {
		if len(entry.Facts.References) == 0 {
			continue
		}
		if _, err := tx.Exec(`INSERT INTO event_references VALUES (?, ?)`, entry.Of.Seq, entry.Facts.Encode()); err != nil {
			return err
		}
	}
	return nil
}

// IndexedThrough returns the place in the log up to which new events have their references.
func (s *Store) IndexedThrough(ctx context.Context) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT `+searchCursorSQL)
}

// NoteBesideErased records that an event was erased from the story of these, and nothing about that event.
func (s *Store) NoteBesideErased(seqs []int64) error {
	_, err := s.exec(`INSERT OR IGNORE INTO beside_erased SELECT seq FROM event_references WHERE seq IN `+listed, seqList(seqs))
	return err
}

// OrderSource is a source, and whether it has sent a type such as order.created.
type OrderSource struct {
	ID        string
	HasOrders bool
}

// OrderSources returns the sources in the scope that are not archived.
func (s *Store) OrderSources(ctx context.Context) ([]OrderSource, error) {
	return all(ctx, s.reader, func(o *OrderSource) []any { return []any{&o.ID, &o.HasOrders} }, `
		SELECT id, id IN (SELECT source FROM types WHERE name >= 'order' AND name < 'ordes')
		FROM sources WHERE NOT archived AND `+visible(ctx, "id"))
}
