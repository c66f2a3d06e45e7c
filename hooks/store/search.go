package store

import (
	"context"
	"database/sql"
)

// SearchEntry is the text under which an event is found.
type SearchEntry struct {
	Of    Event // as it was read; if it has changed since, it is indexed again
	Words string
}

const searchCursorSQL = `(SELECT seq FROM cursors WHERE name = 'search')`

// Unindexed returns the first events after the indexer's cursor: at most limit,
// and no more once their bodies pass maxBytes.
func (s *Store) Unindexed(ctx context.Context, limit, maxBytes int) ([]Whole, error) {
	return s.readWhole(ctx, maxBytes, `WHERE e.seq > `+searchCursorSQL+` ORDER BY e.seq LIMIT ?`, limit)
}

// Outdated is Unindexed for the events whose type or summary has changed.
func (s *Store) Outdated(ctx context.Context, limit, maxBytes int) ([]Whole, error) {
	return s.readWhole(ctx, maxBytes, `WHERE e.seq IN (SELECT seq FROM search_queue ORDER BY seq LIMIT ?) ORDER BY e.seq`, limit)
}

// Index stores search entries, and moves the indexer's cursor up to through.
func (s *Store) Index(entries []SearchEntry, through int64) error {
	return s.derive(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`UPDATE cursors SET seq = ?1 WHERE name = 'search' AND seq < ?1`, through); err != nil {
			return err
		}
		return index(tx, entries)
	})
}

func index(tx *sql.Tx, entries []SearchEntry) error {
	read, seqs := make(map[int64]*SearchEntry, len(entries)), make(seqList, len(entries))
	for i := range entries {
		seqs[i] = entries[i].Of.Seq
		read[seqs[i]] = &entries[i]
	}
	// An event that has been removed since it was read gets no entry.
	present, err := all(context.Background(), tx, func(e *Event) []any { return []any{&e.Seq, &e.Type, &e.Summary} },
		`SELECT seq, type, summary FROM events WHERE seq IN `+listed+` AND removed = '' ORDER BY seq`, seqs)
	if err != nil {
		return err
	}
	var changed seqList
	for _, now := range present {
		if then := read[now.Seq].Of; now.Type != then.Type || now.Summary != then.Summary {
			changed = append(changed, now.Seq)
		}
	}
	if _, err := tx.Exec(`DELETE FROM search_queue WHERE seq IN `+listed, seqs); err != nil {
		return err
	}
	if err := reindex(tx, changed); err != nil {
		return err
	}
	// These come last and in order: anything else makes FTS5 flush its words for each entry.
	replace, err := tx.Prepare(`REPLACE INTO search (rowid, words) VALUES (?, ?)`)
	if err != nil {
		return err
	}
	defer replace.Close()
	for _, event := range present {
		if _, err := replace.Exec(event.Seq, read[event.Seq].Words); err != nil {
			return err
		}
	}
	return nil
}

// IndexBehind reports whether any event is waiting for the search index.
func (s *Store) IndexBehind(ctx context.Context) (bool, error) {
	return one(ctx, s.reader, value[bool], `SELECT EXISTS (SELECT 1 FROM events WHERE seq > `+searchCursorSQL+`) OR EXISTS (SELECT 1 FROM search_queue)`)
}
