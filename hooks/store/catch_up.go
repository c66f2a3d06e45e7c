package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// CatchUp is what is known of a source from its sender's API.
type CatchUp struct {
	Progress CatchUpProgress
	// Request counts the admins' requests. RequestSince is how far back they reach, or zero for the usual start.
	Request      int64
	RequestSince time.Time
	// OtherVersion counts those of the Recovered that were fetched in another API version than the endpoint's.
	Recovered, OtherVersion int64
	// UnexplainedAt is when an event was last found missing although the inbox was up.
	UnexplainedAt time.Time
}

// Requested reports whether an admin's request still waits to be taken on.
func (c CatchUp) Requested() bool { return c.Request > c.Progress.Request }

// CatchUpProgress is how far the sender's list has been compared. It is in the same file as the events, so a
// restore takes both back together, and the next check covers what was lost.
type CatchUpProgress struct {
	Endpoint Endpoint `json:"endpoint,omitzero"`
	// The list is compared from From up to To, but for the Gaps. To is zero until a first listing has ended.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	Gaps []Gap     `json:"gaps,omitempty"`

	// TypesChanged is when the endpoint was last found with other types. An earlier event may not have been its own.
	TypesChanged time.Time `json:"types_changed,omitzero"`

	Listing Listing        `json:"listing,omitzero"`
	Request int64          `json:"request,omitempty"` // the last one that a listing took on
	Trouble CatchUpTrouble `json:"trouble,omitzero"`
	// TheirURL is the endpoint's when it was last known to lead here, and OurURL was the source's then.
	TheirURL string `json:"their_url,omitempty"`
	OurURL   string `json:"our_url,omitempty"`
}

// Endpoint is a webhook as its sender has it.
type Endpoint struct {
	ID string `json:"id"`
	// URL is only a host and a path, since the rest may hold a secret.
	URL       string    `json:"url"`
	Disabled  bool      `json:"disabled,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	// Types are those that it subscribes to, where the sender lists the events of the whole account.
	Types []string `json:"types,omitempty"`
	// Version is the API version that its events are sent in, if it has its own.
	Version string `json:"version,omitempty"`
	// Unsupported says why its events cannot be listed.
	Unsupported string `json:"unsupported,omitempty"`
}

// Gap is a period that could not be checked.
type Gap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Disabled means that the endpoint was, or was replaced. Otherwise the sender no longer listed the period.
	Disabled bool `json:"disabled,omitempty"`
}

// Listing is one pass over the sender's list. Began is zero when none is under way.
type Listing struct {
	Began time.Time `json:"began"`
	// Since is how far back it should reach, and From how far it can.
	Since     time.Time `json:"since"`
	From      time.Time `json:"from"`
	Requested bool      `json:"requested,omitempty"`
	Cursor    string    `json:"cursor,omitempty"`
}

// CatchUpTrouble is what stands in the way of a check. Message holds no words of the sender's.
type CatchUpTrouble struct {
	Kind    string    `json:"kind"`
	Message string    `json:"message"`
	Since   time.Time `json:"since"`
}

// CatchUp returns a source's, which is zero before its first check.
func (s *Store) CatchUp(ctx context.Context, sourceID string) (CatchUp, error) {
	c, err := one(ctx, s.reader, func(c *CatchUp) []any {
		return []any{decoded[CatchUpProgress]{&c.Progress}, &c.Request, when{&c.RequestSince},
			&c.Recovered, &c.OtherVersion, when{&c.UnexplainedAt}}
	}, `SELECT progress, request, request_since, recovered, other_version, unexplained_at
		FROM catch_ups WHERE source = ?`, sourceID)
	if errors.Is(err, ErrNotFound) {
		return c, nil
	}
	return c, err
}

// SaveCatchUp stores the progress together with what a page of the list showed to be missing, so that a kill
// skips nothing. For a source that is gone it does nothing.
func (s *Store) SaveCatchUp(sourceID string, progress CatchUpProgress, missing []MissingEvent) error {
	encoded, err := json.Marshal(progress)
	if err != nil {
		return err
	}
	return s.writeUnsynced(func(tx *sql.Tx) error {
		saved, err := affected(tx.Exec(`INSERT INTO catch_ups (source, progress) SELECT id, ?2 FROM sources WHERE id = ?1
			ON CONFLICT DO UPDATE SET progress = ?2`, sourceID, string(encoded)))
		if err != nil || saved == 0 {
			return err
		}
		return addMissing(tx, sourceID, missing)
	})
}

// RequestCatchUp asks for a check, and gives every missing event fresh tries. Of two requests that wait, the one
// that reaches further back holds.
func (s *Store) RequestCatchUp(sourceID string, since time.Time) error {
	_, err := s.exec(`
		INSERT INTO catch_ups (source, request, request_since) SELECT id, 1, ?2 FROM sources WHERE id = ?1
		ON CONFLICT DO UPDATE SET request = request + 1, request_since = iif(
			request > coalesce(progress ->> 'request', 0) AND request_since != 0 AND (?2 = 0 OR request_since < ?2),
			request_since, ?2);
		UPDATE missing_events SET state = 'wanted', tries = 0, due = at, reason = ''
		WHERE source = ?1 AND (state != 'wanted' OR reason != '')`, sourceID, millis(since))
	return err
}

// UptimePeriod names the present period of up-time. It changes after every outage.
func (s *Store) UptimePeriod(ctx context.Context) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT coalesce(max(id), 0) FROM uptime`)
}

// keepFetched marks the log's last event as fetched.
func (a *acceptance) keepFetched(arrival *Packed) error {
	_, err := a.tx.Exec(`REPLACE INTO deliveries (seq, slot, number, received_at, fetched) VALUES (?, 1, 1, ?, ?)`,
		a.logEnd, millis(arrival.ReceivedAt), arrival.Fetched)
	return err
}
