package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// MissingState says whether catch-up still tries to get an event.
type MissingState string

// The states. A dismissed event was given up, and an admin has seen that.
const (
	Wanted    MissingState = "wanted"
	GivenUp   MissingState = "given up"
	Dismissed MissingState = "dismissed"
)

// The values of [MissingEvent.Way].
const (
	ByRedelivery        = "redelivery"
	ByFetch             = "fetch"
	ByFetchOtherVersion = "other version"
)

// MissingEvent is one that its sender lists, and that is not here.
type MissingEvent struct {
	EventID, Type string
	At            time.Time
	Ref           string // what the sender's API calls it
	// Unexplained means that the inbox was up at the time.
	Unexplained bool

	State MissingState
	Due   time.Time
	Tries int
	// Way is how it was last asked for. Without one, an event that arrives does not count as recovered.
	Way    string
	Reason string // why it is not here yet
}

const missingSQL = `SELECT event_id, type, at, ref, unexplained, state, due, tries, way, reason FROM missing_events`

func (m *MissingEvent) columns() []any {
	return []any{&m.EventID, &m.Type, when{&m.At}, &m.Ref, &m.Unexplained,
		&m.State, when{&m.Due}, &m.Tries, &m.Way, &m.Reason}
}

// everCame is the SQL condition that an id has arrived at a source. A tombstone stands for an event that was
// deleted, or erased or pruned and then lost to a restore.
func everCame(id, source string) string {
	return `(EXISTS (SELECT 1 FROM events e INDEXED BY events_event_id
			WHERE e.event_id = ` + id + ` AND e.source = ` + source + `)
		OR EXISTS (SELECT 1 FROM removals r
			WHERE r.event_id = ` + id + ` AND r.source = ` + source + ` AND r.event_id != ''))`
}

// NeverCame returns those of the ids that have never arrived at a source.
func (s *Store) NeverCame(ctx context.Context, sourceID string, ids []string) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return all(ctx, s.reader, value[string],
		`SELECT j.value FROM json_each(?1) j WHERE NOT `+everCame(`j.value`, `?2`), textList(ids), sourceID)
}

// addMissing keeps the earliest of several attempts at one event.
func addMissing(tx execer, sourceID string, missing []MissingEvent) error {
	for _, m := range missing {
		if _, err := tx.Exec(`
			INSERT INTO missing_events (source, event_id, type, at, ref, unexplained, due) VALUES (?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET at = excluded.at, ref = excluded.ref, unexplained = excluded.unexplained,
				due = iif(tries = 0 AND reason = '', min(due, excluded.due), due)
			WHERE excluded.at <= at`,
			sourceID, m.EventID, m.Type, millis(m.At), m.Ref, m.Unexplained, millis(m.Due)); err != nil {
			return err
		}
	}
	return nil
}

// NextMissing returns the wanted event that is due first, or ErrNotFound. Lists run from the newest event back,
// so of two with one time, the one that was found later is the earlier.
func (s *Store) NextMissing(ctx context.Context, sourceID string) (MissingEvent, error) {
	return one(ctx, s.reader, (*MissingEvent).columns,
		missingSQL+` WHERE source = ? AND state = 'wanted' ORDER BY due, rowid DESC LIMIT 1`, sourceID)
}

// SaveMissing records a try.
func (s *Store) SaveMissing(sourceID string, m MissingEvent) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		_, err := tx.Exec(`
			UPDATE catch_ups SET unexplained_at = ?8 WHERE source = ?1
				AND EXISTS (SELECT 1 FROM missing_events WHERE source = ?1 AND event_id = ?2 AND unexplained);
			UPDATE missing_events SET state = ?3, due = ?4, tries = ?5, way = ?6, reason = ?7, unexplained = 0
			WHERE source = ?1 AND event_id = ?2`,
			sourceID, m.EventID, string(m.State), millis(m.Due), m.Tries, m.Way, m.Reason, millis(s.Clock.Now()))
		return err
	})
}

// SettleMissing forgets the missing events that have arrived since, and counts those that were asked for.
func (s *Store) SettleMissing(ctx context.Context, sourceID string) error {
	arrived, err := all(ctx, s.reader, value[int64],
		`SELECT rowid FROM missing_events m WHERE m.source = ? AND `+everCame(`m.event_id`, `m.source`), sourceID)
	if err != nil {
		return err
	}
	for rows := range slices.Chunk(arrived, 1000) {
		if err := s.writeUnsynced(func(tx *sql.Tx) error {
			_, err := tx.Exec(`
				UPDATE catch_ups SET (recovered, other_version) = (
					SELECT recovered + count(*), other_version + count(*) FILTER (WHERE way = ?3)
					FROM missing_events WHERE rowid IN `+listed+` AND +source = ?2 AND way != '')
				WHERE source = ?2;
				DELETE FROM missing_events WHERE rowid IN `+listed+` AND +source = ?2`,
				seqList(rows), sourceID, ByFetchOtherVersion)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// DismissMissing records that an admin has seen which of a source's events were given up, and counts them.
func (s *Store) DismissMissing(sourceID string) (int64, error) {
	return s.exec(`UPDATE missing_events SET state = 'dismissed' WHERE source = ? AND state = 'given up'`, sourceID)
}

// MissingCount is how many of a source's events are missing, by state.
type MissingCount struct {
	Wanted, GivenUp, Dismissed int64
	Earliest                   time.Time // of them all
}

// CountMissing counts a source's missing events.
func (s *Store) CountMissing(ctx context.Context, sourceID string) (MissingCount, error) {
	return one(ctx, s.reader, func(c *MissingCount) []any {
		return []any{&c.Wanted, &c.GivenUp, &c.Dismissed, when{&c.Earliest}}
	}, `SELECT count(*) FILTER (WHERE state = 'wanted'), count(*) FILTER (WHERE state = 'given up'),
			count(*) FILTER (WHERE state = 'dismissed'), min(at)
		FROM missing_events WHERE source = ?`, sourceID)
}

// MissingEvents returns the first of a source's missing events: those just given up, then the others, oldest first.
func (s *Store) MissingEvents(ctx context.Context, sourceID string, limit int) ([]MissingEvent, error) {
	return all(ctx, s.reader, (*MissingEvent).columns,
		missingSQL+` WHERE source = ? ORDER BY state != 'given up', at LIMIT ?`, sourceID, limit)
}

// MissingIDs returns the ids of a source's events that were found missing, and still are.
func (s *Store) MissingIDs(ctx context.Context, sourceID string) ([]string, error) {
	return all(ctx, s.reader, value[string],
		`SELECT event_id FROM missing_events m WHERE m.source = ? AND NOT `+everCame(`m.event_id`, `m.source`), sourceID)
}
