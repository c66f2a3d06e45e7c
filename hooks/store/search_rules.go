package store

import (
	"context"
	"database/sql"
)

// IndexRules is how a source's events were indexed.
type IndexRules struct {
	SourceID string
	Rules    string // empty for a source that the indexer has not seen
	Stale    bool   // some events were indexed by earlier rules
}

// IndexRules returns those of every source.
func (s *Store) IndexRules(ctx context.Context) ([]IndexRules, error) {
	return all(ctx, s.reader, func(r *IndexRules) []any { return []any{&r.SourceID, &r.Rules, &r.Stale} },
		`SELECT id, coalesce(rules, ''), coalesce(below > 0, 0) FROM sources LEFT JOIN search_rules ON source = id`)
}

// SetIndexRules notes a source's rules. If it had others, all of its events are to be indexed again.
func (s *Store) SetIndexRules(sourceID, rules string) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		_, err := tx.Exec(`
			INSERT INTO search_rules SELECT id, ?2, 0 FROM sources WHERE id = ?1
			ON CONFLICT DO UPDATE SET rules = ?2, below = `+searchCursorSQL+` + 1`, sourceID, rules)
		return err
	})
}

// QueueReindex queues the next of a source's events that were indexed by earlier rules. After the
// last it asks for a purge, since the earlier entries may hold what is now a secret.
func (s *Store) QueueReindex(sourceID string, limit int) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		seqs, err := all(context.Background(), tx, value[int64], `
			SELECT seq FROM events INDEXED BY events_source
			WHERE source = ?1 AND seq > 0 AND seq < (SELECT below FROM search_rules WHERE source = ?1)
			ORDER BY seq DESC LIMIT ?2`, sourceID, limit)
		if err != nil {
			return err
		}
		if len(seqs) == 0 {
			_, err := tx.Exec(`UPDATE search_rules SET below = 0 WHERE source = ?; `+askPurgeSQL, sourceID)
			return err
		}
		if _, err := tx.Exec(`UPDATE search_rules SET below = ? WHERE source = ?`, seqs[len(seqs)-1], sourceID); err != nil {
			return err
		}
		return reindex(tx, seqs)
	})
}
