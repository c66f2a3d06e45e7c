package store

import (
	"database/sql"
	"errors"

	"onceover/hooks/event/inbound"
)

// knownID returns the id that release 1 stored an event under, if it did, so that a retry across the upgrade
// is a duplicate.
func (a *acceptance) knownID(arrival *inbound.Arrival, in *inbound.Event) (string, error) {
	if in.FormerID == "" || arrival.Window != 0 {
		return in.ID, nil
	}
	err := a.queryRow(a.statements.window.storedAt, in.FormerID, arrival.SourceID).Scan(new(string))
	if errors.Is(err, sql.ErrNoRows) {
		return in.ID, nil
	}
	return in.FormerID, err
}
