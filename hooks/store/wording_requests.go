package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// maxWordingRequests bounds the types that are counted for one source, whose sender may make up a type for each event.
const maxWordingRequests = 500

// WordingRequest is a type with only the general line, for which the model may be asked for a wording.
type WordingRequest struct {
	SourceID, Type string
	Events         int64
	Asked          bool // by an admin
	Attempts       int
	Open           bool
	Cause          string // why no proposal came of it
}

const requestColumns = `source, type, events, asked_at > 0, attempts, open, cause`

func (r *WordingRequest) columns() []any {
	return []any{&r.SourceID, &r.Type, &r.Events, &r.Asked, &r.Attempts, &r.Open, &r.Cause}
}

func countUnworded(tx *sql.Tx, v TypeVolume) error {
	if known, err := affected(tx.Exec(`UPDATE wording_requests SET events = events + ? WHERE source = ? AND type = ?`, v.Events, v.SourceID, v.Type)); known > 0 || err != nil {
		return err
	}
	_, err := tx.Exec(`INSERT INTO wording_requests (source, type, events) SELECT ?1, ?2, ?3
		WHERE (SELECT count(*) FROM wording_requests WHERE source = ?1) < ?4`,
		v.SourceID, v.Type, v.Events, maxWordingRequests)
	return err
}

// requestWait lasts a provider's day at most, or a lease for four slow calls.
var requestWait = wait{due: `due`, began: fmt.Sprintf(`due - %d`, (26 * time.Hour).Milliseconds())}

// DueWording returns the type that an admin last asked for, else the most frequent with at least so
// many events and no wording in any state. With none it returns ErrNotFound, and when one is due, if ever.
func (s *Store) DueWording(
	ctx context.Context, now time.Time, least int,
) (r WordingRequest, later time.Time, err error) {
	const wanted = ` FROM wording_requests r INDEXED BY wording_requests_open WHERE open AND (asked_at > 0 OR events >= ?1
		AND NOT EXISTS (SELECT 1 FROM wordings w WHERE w.source = r.source AND r.type = w.type))`
	if later, err = one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} },
		`SELECT min(due)`+wanted+` AND due > ?2`, least, millis(now)); err != nil {
		return r, later, err
	}
	r, err = one(ctx, s.reader, (*WordingRequest).columns,
		`SELECT `+requestColumns+wanted+` AND `+requestWait.isOver(`?2`)+` ORDER BY asked_at DESC, events DESC LIMIT 1`,
		least, millis(now))
	return r, later, err
}

// WordingRequest returns the request for a type, or ErrNotFound.
func (s *Store) WordingRequest(ctx context.Context, sourceID, eventType string) (WordingRequest, error) {
	return one(ctx, s.reader, (*WordingRequest).columns,
		`SELECT `+requestColumns+` FROM wording_requests WHERE source = ? AND type = ?`, sourceID, eventType)
}

// AskWording puts a type first, as an admin has asked.
func (s *Store) AskWording(sourceID, eventType string) error {
	_, err := s.exec(`INSERT INTO wording_requests (source, type, asked_at) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET asked_at = excluded.asked_at, due = iif(open, due, 0), attempts = 0, open = 1, cause = ''`,
		sourceID, eventType, millis(s.Clock.Now()))
	return err
}

// LeaseWording takes a request off the queue until the given time, and counts its call.
func (s *Store) LeaseWording(r WordingRequest, now, until time.Time) error {
	return s.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`UPDATE wording_requests SET due = ? WHERE source = ? AND type = ?`, millis(until), r.SourceID, r.Type); err != nil {
			return err
		}
		return addUsage(tx, now, Use{ForWording, r.SourceID, r.Type}, ModelUsage{Calls: 1})
	})
}

// FinishWording saves a request's attempts, cause and whether it is open. An open one comes back when it is due.
func (s *Store) FinishWording(r WordingRequest, due time.Time) error {
	_, err := s.exec(`UPDATE wording_requests SET open = ?1, asked_at = iif(?1, asked_at, 0), attempts = ?2, cause = ?3, due = ?4 WHERE source = ?5 AND type = ?6`,
		r.Open, r.Attempts, r.Cause, millis(due), r.SourceID, r.Type)
	return err
}

// ForgetWording drops a request that cannot be served now. The type's next events bring it back.
func (s *Store) ForgetWording(r WordingRequest) error {
	_, err := s.exec(`DELETE FROM wording_requests WHERE source = ? AND type = ?`, r.SourceID, r.Type)
	return err
}
