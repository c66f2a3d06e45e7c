package store

import (
	"context"
	"database/sql"
	"time"
)

// KeptRefusals is how many refusals of each source are kept. All are counted.
const KeptRefusals = 20

// Refusal is a request that was not accepted.
type Refusal struct {
	At      time.Time
	Status  int
	Kind    string
	Message string
}

// Refused is what one source refused since the last save.
type Refused struct {
	SourceID string // empty for unknown URLs
	Count    int64
	Latest   []Refusal // oldest first, at most KeptRefusals, never empty
}

// SaveRefusals adds to the counts and keeps the latest refusals of each source.
func (s *Store) SaveRefusals(list []Refused) error {
	return s.write(func(tx *sql.Tx) error {
		for _, refused := range list {
			if err := saveRefused(tx, refused, s.Clock.Now()); err != nil {
				return err
			}
		}
		return nil
	})
}

func saveRefused(tx *sql.Tx, refused Refused, now time.Time) error {
	// The source may have been deleted since; its refusals went with it.
	var known bool
	err := tx.QueryRow(`SELECT ?1 = '' OR EXISTS (SELECT 1 FROM sources WHERE id = ?1)`, refused.SourceID).Scan(&known)
	if err != nil || !known {
		return err
	}
	for _, r := range refused.Latest {
		if _, err := tx.Exec(`INSERT INTO refusals (source, refused_at, status, kind, message) VALUES (?, ?, ?, ?, ?)`,
			refused.SourceID, millis(r.At), r.Status, r.Kind, r.Message); err != nil {
			return err
		}
	}
	last := refused.Latest[len(refused.Latest)-1].At
	_, err = tx.Exec(`
		DELETE FROM refusals WHERE source = ?1
			AND id <= (SELECT id FROM refusals WHERE source = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?5);
		INSERT INTO source_totals (source, refusals, last_refusal_at) VALUES (?1, ?2, ?3)
			ON CONFLICT DO UPDATE SET refusals = refusals + ?2, `+latestSQL(`last_refusal_at`, `?3`, `?6`)+`,
				`+latestSQL(`last_delivery_at`, `0`, `?6`)+`;
		INSERT INTO hourly_totals (hour, source, refusals) VALUES (?4, ?1, ?2)
			ON CONFLICT DO UPDATE SET refusals = refusals + ?2`,
		refused.SourceID, refused.Count, millis(last), hourOf(last), KeptRefusals, millis(now))
	return err
}

// Refusals returns a source's latest refusals, newest first.
func (s *Store) Refusals(ctx context.Context, sourceID string) ([]Refusal, error) {
	return all(ctx, s.reader, func(r *Refusal) []any { return []any{when{&r.At}, &r.Status, &r.Kind, &r.Message} },
		`SELECT refused_at, status, kind, message FROM refusals WHERE source = ? ORDER BY id DESC`, sourceID)
}
