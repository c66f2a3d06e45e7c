package store

import (
	"database/sql"
	"errors"
	"time"

	"onceover/hooks/event/inbound"
)

// retriedFor is how long after an event a request under its shared id is taken for a retry, where there is no
// content to compare.
const retriedFor = 24 * time.Hour

// sameAsSharedSQL finds the event that release 2 stored under an id, if this one is its retry. Content cannot be
// compared once it is removed, nor for a request that was all query, since release 2 dropped some of that.
const sameAsSharedSQL = `
	SELECT e.created_at FROM events e LEFT JOIN bodies b ON b.seq = e.seq
	WHERE e.event_id = ?1 AND e.source = ?2 AND e.seq <= (SELECT seq FROM cursors WHERE name = 'release 2')
		AND (b.fingerprint = ?3 OR coalesce(b.size, length(b.body), 0) = 0 AND e.created_at > ?4)`

// knownID returns the id that an earlier release stored an event under, if it did, so that a retry across the upgrade
// is a duplicate.
func (a *acceptance) knownID(arrival *inbound.Arrival, in *inbound.Event) (string, error) {
	var id string
	var row *sql.Row
	switch {
	case arrival.Window != 0 || in.FormerID == "" && in.SharedID == "":
		return in.ID, nil
	case in.FormerID != "":
		id, row = in.FormerID, a.tx.QueryRow(storedAtSQL, in.FormerID, arrival.SourceID)
	default:
		id, row = in.SharedID, a.tx.QueryRow(sameAsSharedSQL,
			in.SharedID, arrival.SourceID, in.Fingerprint, date(arrival.ReceivedAt.Add(-retriedFor)))
	}
	err := row.Scan(new(string))
	if errors.Is(err, sql.ErrNoRows) {
		return in.ID, nil
	}
	return id, err
}
