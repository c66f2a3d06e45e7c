package store

import (
	"context"
	"database/sql"
	"errors"

	"onceover/hooks/event/wording"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/sqlite"
)

// SearchEntry is the text under which an event is found.
type SearchEntry struct {
	Of     Event // as it was read; if it has changed since, it is indexed again
	Others int   // how many differing bodies it had then
	Words  string
	Facts  wording.StoryFacts
	// Read is false for a body that could not be, whose stored reports then stay as they are.
	Read    bool
	Reports []MoneyReport
}

const searchCursorSQL = `(SELECT seq FROM cursors WHERE name = 'search')`

// Unindexed returns the first events after the indexer's cursor: at most limit,
// and no more once their bodies pass maxBytes.
func (s *Store) Unindexed(ctx context.Context, limit, maxBytes int) ([]EventWithBody, error) {
	return s.readWithBodies(ctx, maxBytes, `WHERE e.seq > `+searchCursorSQL+` ORDER BY e.seq LIMIT ?`, limit)
}

// Outdated is Unindexed for the events whose type or summary has changed.
func (s *Store) Outdated(ctx context.Context, limit, maxBytes int) ([]EventWithBody, error) {
	return s.readWithBodies(ctx, maxBytes, `WHERE e.seq IN (SELECT seq FROM search_queue ORDER BY seq LIMIT ?) ORDER BY e.seq`, limit)
}

// maxSearchedDiffering is the largest differing body that is searched.
const maxSearchedDiffering = memory.Large

// WithDifferingBodies returns the first of some events with their differing bodies, and stops once those pass the
// size of a large one. A body that is too large or damaged is left empty.
func (s *Store) WithDifferingBodies(ctx context.Context, events []EventWithBody) ([]EventWithBody, error) {
	read := 0
	for i := range events {
		if read > maxSearchedDiffering {
			return events[:i], nil
		}
		if events[i].Differing == 0 || events[i].Skipped {
			continue
		}
		list, err := s.DifferingBodies(ctx, events[i].Seq)
		if err != nil {
			return nil, err
		}
		for _, other := range list {
			if other.Size <= maxSearchedDiffering {
				other, err = s.DifferingBody(ctx, DeliveryKey{Seq: events[i].Seq, Number: other.Number})
			}
			if err != nil && !errors.Is(err, sqlite.ErrDamaged) && !errors.Is(err, ErrNotFound) {
				return nil, err
			}
			read += other.Unpacked()
			other.SecretKeys = events[i].Body.SecretKeys
			if err != nil || other.Unpacked() > maxSearchedDiffering {
				other.Body, err = Body{}, nil
			}
			events[i].Others = append(events[i].Others, other.Body)
		}
	}
	return events, nil
}

// Index stores search entries, references and money reports, and moves the indexer's cursor up to through.
func (s *Store) Index(entries []SearchEntry, through int64) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`UPDATE cursors SET seq = ?1 WHERE name = 'search' AND seq < ?1`, through); err != nil {
			return err
		}
		return index(tx, entries)
	})
}

func index(tx *sql.Tx, entries []SearchEntry) error {
	read := make(map[int64]*SearchEntry, len(entries))
	seqs := make(seqList, len(entries))
	for i := range entries {
		seqs[i] = entries[i].Of.Seq
		read[seqs[i]] = &entries[i]
	}
	// An event that has been removed since it was read gets no entry.
	present, err := all(context.Background(), tx, func(e *SearchEntry) []any {
		return []any{&e.Of.Seq, &e.Of.Type, &e.Of.Summary, &e.Others}
	}, `
		SELECT seq, type, summary, iif(differing_count > 0, (SELECT count(*) FROM differing_bodies WHERE seq = e.seq), 0)
		FROM events e WHERE seq IN `+listed+` AND removed = '' ORDER BY seq`, seqs)
	if err != nil {
		return err
	}
	var changed seqList
	for i, now := range present {
		present[i] = *read[now.Of.Seq]
		if now.Of.Type != present[i].Of.Type || now.Of.Summary != present[i].Of.Summary || now.Others != present[i].Others {
			changed = append(changed, now.Of.Seq)
		}
	}
	if err := storeReferences(tx, seqs, present); err != nil {
		return err
	}
	if err := storeReports(tx, present); err != nil {
		return err
	}
	if _, err := tx.Exec(`DELETE FROM search_queue WHERE seq IN `+listed, seqs); err != nil {
		return err
	}
	if err := reindex(tx, changed); err != nil {
		return err
	}
	// These come last and in order: anything else makes FTS5 flush its words for each entry.
	for _, entry := range present {
		if _, err := tx.Exec(`REPLACE INTO search (rowid, words) VALUES (?, ?)`, entry.Of.Seq, entry.Words); err != nil {
			return err
		}
	}
	return nil
}

// Backlog says whether any event is waiting for the search index, or its money for the ledger.
type Backlog struct{ Search, Money bool }

// IndexBacklog counts the events of release 1 as waiting until they are converted.
func (s *Store) IndexBacklog(ctx context.Context) (Backlog, error) {
	return one(ctx, s.reader, func(b *Backlog) []any { return []any{&b.Search, &b.Money} }, `SELECT
		EXISTS (SELECT 1 FROM events WHERE seq > `+searchCursorSQL+`) OR EXISTS (SELECT 1 FROM search_queue)
		OR EXISTS (SELECT 1 FROM search_rules WHERE below > 0) OR EXISTS (SELECT 1 FROM conversion WHERE below > 0),
		`+unweighedSQL)
}

// IndexBehind reports whether there is any [Backlog].
func (s *Store) IndexBehind(ctx context.Context) (bool, error) {
	behind, err := s.IndexBacklog(ctx)
	return behind.Search || behind.Money, err
}

// Matching returns those of the events whose search entries match an FTS5 expression.
func (s *Store) Matching(ctx context.Context, seqs []int64, match string) ([]int64, error) {
	return all(ctx, s.reader, value[int64], `SELECT search.rowid FROM json_each(?1) CROSS JOIN search ON search.rowid = value WHERE search MATCH ?2`, seqList(seqs), match)
}

// Reindex queues an event for the indexer.
func (s *Store) Reindex(_ context.Context, seq int64) error {
	return s.write(func(tx *sql.Tx) error { return reindex(tx, seqList{seq}) })
}
