package store

import (
	"context"
	"database/sql"
	"math"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/platform/memory"
)

// Held is a refused request that is kept to be checked again.
type Held struct {
	ID       int64
	SourceID string
	// Refusal has the time of its arrival, and the reason from its latest check.
	Refusal
	// NeedsCheck says that its source asked for a token or signature when it came.
	NeedsCheck bool
	// Local says that it came from the same machine.
	Local bool
	// Pasted marks an admin's sample for setting up a source. It never becomes an event.
	Pasted bool
	Size   int // of the body
}

const heldColumns = `id, source, received_at, status, kind, message, needs_check, local, pasted, size`

func (h *Held) columns() []any {
	return []any{
		&h.ID, &h.SourceID, when{&h.At}, &h.Status, &h.Kind, &h.Message, &h.NeedsCheck, &h.Local, &h.Pasted, &h.Size,
	}
}

// HeldRequest is a held request with its content.
type HeldRequest struct {
	Held
	URL   string // without the query
	Head  inbound.Head
	Seals []byte // what is needed to recognise the credentials that Head lacks
	Body  []byte

	// Share and Weight are only written.
	Share  HeldShare
	Weight int64
}

// Read gives the request's body as intake would read it.
func (r HeldRequest) Read() payload.Body { return readSent(r.Head, r.Body) }

func readSent(head inbound.Head, body []byte) payload.Body {
	header := head.Header()
	sent := payload.Sent{Bytes: body, ContentType: header.Get("Content-Type"), Encoding: payload.Encoding(header),
		Query: head.Query, Header: header}
	return sent.Read(payload.Room{Limit: memory.Large})
}

// HeldShare says whose allowance a held request counts against: its source, and hashes of its client's
// network and of the shape of its headers.
type HeldShare struct {
	SourceID    string
	Peer, Shape int64
}

// Hold saves requests, and notes for each source in unheld when it last refused
// one that is not kept. A sample replaces its source's last one. The senders got
// no 2xx, so nothing is synced, and a flood of refusals costs intake no sync.
func (s *Store) Hold(requests []HeldRequest, unheld map[string]time.Time) error {
	bodies := make([][]byte, len(requests))
	for i, r := range requests {
		bodies[i] = pack(r.Head, r.Body)
	}
	return s.writeUnsynced(func(tx *sql.Tx) error {
		for i, r := range requests {
			if r.Pasted {
				if _, err := tx.Exec(`DELETE FROM held_requests WHERE source = ? AND pasted = 1`, r.SourceID); err != nil {
					return err
				}
			}
			if _, err := tx.Exec(`
				INSERT INTO held_requests (source, received_at, status, kind, message, needs_check, local, pasted,
					peer, shape, weight, url, seals, size, body)
				SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM sources WHERE id = ?`,
				millis(r.At), r.Status, r.Kind, r.Message, r.NeedsCheck, r.Local, r.Pasted,
				r.Share.Peer, r.Share.Shape, r.Weight, r.URL, r.Seals, len(r.Body), bodies[i], r.SourceID); err != nil {
				return err
			}
		}
		for sourceID, at := range unheld {
			if _, err := tx.Exec(`
				INSERT INTO source_totals (source, last_unheld_at) SELECT id, ? FROM sources WHERE id = ?
				ON CONFLICT DO UPDATE SET last_unheld_at = excluded.last_unheld_at`, millis(at), sourceID); err != nil {
				return err
			}
		}
		return nil
	})
}

// HeldUse is how much one share has held.
type HeldUse struct {
	HeldShare
	Requests, Bytes int64
}

// HeldUses returns every share that holds a request.
func (s *Store) HeldUses(ctx context.Context) ([]HeldUse, error) {
	columns := func(u *HeldUse) []any { return []any{&u.SourceID, &u.Peer, &u.Shape, &u.Requests, &u.Bytes} }
	return all(ctx, s.reader, columns,
		`SELECT source, peer, shape, count(*), sum(weight) FROM held_requests WHERE NOT pasted GROUP BY source, peer, shape`)
}

// HeldCount returns how many requests a source holds.
func (s *Store) HeldCount(ctx context.Context, sourceID string) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT count(*) FROM held_requests WHERE source = ? AND pasted = 0`, sourceID)
}

// HeldList returns a source's held requests, newest first. With before other than 0, it starts past that id.
func (s *Store) HeldList(ctx context.Context, sourceID string, before int64, limit int) ([]Held, error) {
	if before == 0 {
		before = math.MaxInt64
	}
	return all(ctx, s.reader, (*Held).columns, `SELECT `+heldColumns+` FROM held_requests
		WHERE source = ? AND pasted = 0 AND id < ? ORDER BY id DESC LIMIT ?`, sourceID, before, limit)
}

// HeldIDs returns the ids of a source's held requests, oldest first.
func (s *Store) HeldIDs(ctx context.Context, sourceID string) ([]int64, error) {
	return all(ctx, s.reader, value[int64], `SELECT id FROM held_requests WHERE source = ? AND pasted = 0 ORDER BY id`, sourceID)
}

// PastedID returns the id of a source's sample, or ErrNotFound.
func (s *Store) PastedID(ctx context.Context, sourceID string) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT id FROM held_requests WHERE source = ? AND pasted = 1`, sourceID)
}

// HeldRequest returns one of a source's held requests or its sample, or ErrNotFound.
func (s *Store) HeldRequest(ctx context.Context, sourceID string, id int64) (HeldRequest, error) {
	const row = `held_requests b WHERE id = ? AND source = ?`
	var stored packed
	columns := func(r *HeldRequest) []any { return append(append(r.columns(), &r.URL, &r.Seals), stored.columns()...) }
	request, err := one(ctx, s.reader, columns,
		`SELECT `+heldColumns+`, url, seals, `+packedColumns+` FROM `+row, id, sourceID)
	if err == nil {
		request.Head, request.Body, err = s.unpack(ctx, s.reader, stored, row, id, sourceID)
	}
	return request, err
}

// RefuseHeld replaces the reasons of requests that were refused once more.
func (s *Store) RefuseHeld(list []Held) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		for _, h := range list {
			if _, err := tx.Exec(`UPDATE held_requests SET status = ?, kind = ?, message = ? WHERE id = ?`, h.Status, h.Kind, h.Message, h.ID); err != nil {
				return err
			}
		}
		return nil
	})
}
