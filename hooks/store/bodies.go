package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/platform/worker"
)

// Body is what the first delivery of an event carried.
type Body struct {
	Fingerprint int64
	Line        string // the built-in summary
	ContentType string
	Checked     bool     // its request passed a signature or token check
	Bytes       []byte   // exactly as they were sent
	SecretKeys  []string // from [Store.SecretKeys]

	head                inbound.Head // of a request that was not split
	sourceID, eventType string
	envelope            int64
	stored              packed
	plain               *payload.Unpacked // set where the request had a Content-Encoding or no body
}

// Read gives the body as its preset read it. Every reader of a stored body goes through it.
func (b Body) Read() (read payload.Body) {
	if b.plain != nil {
		read = b.plain.Read()
	} else {
		read = payload.ReadBody(b.Bytes, b.ContentType)
	}
	read.SecretKeys = b.SecretKeys
	if read.Format == payload.Query {
		read.SecretKeys = append(slices.Clip(b.SecretKeys), redact.QueryKey)
	}
	return read
}

// Unpacked is the body's size without its Content-Encoding.
func (b Body) Unpacked() int {
	if b.plain != nil {
		return b.plain.Size()
	}
	return len(b.Bytes)
}

// decode undoes a body's Content-Encoding within the memory budget, and notes the head of a request with no body.
func (s *Store) decode(ctx context.Context, b *Body) (err error) {
	bodyless := len(b.Bytes) == 0 && b.head.Method != "" // release 1 kept too little of a head
	if !bodyless && !strings.Contains(b.head.Headers, "Content-Encoding: ") {
		return nil
	}
	header := b.head.Header()
	sent := payload.Sent{Bytes: b.Bytes, ContentType: b.ContentType, Encoding: payload.Encoding(header),
		Query: b.head.Query, Header: header}
	b.plain = new(sent.Unpack(payload.Room{Take: func(size int64) bool {
		if size > memory.Large {
			err = s.Memory.Hold(ctx, size)
		}
		return err == nil
	}}))
	return err
}

// checkedSQL says whether a body's request passed a check. Release 1 did not record that, so for its
// requests the answer is whether the source has a secret now.
const checkedSQL = `coalesce(b.checked, (SELECT secret != '' FROM sources WHERE id = e.source), 0)`

// bodyColumns are those of bodies b, joined to events e. They are empty where an
// outer join finds no body. A large body is left for load.
const bodyColumns = `coalesce(b.fingerprint, 0), coalesce(b.line, ''), coalesce(b.content_type, ''), ` + checkedSQL + `,
	coalesce(b.headers, ''), coalesce(b.envelope, 0), e.source, e.type, ` + packedColumns

// columns gives the targets for bodyColumns. After the scan, call [Store.load] to unpack the bytes.
func (b *Body) columns() []any {
	own := []any{
		&b.Fingerprint, &b.Line, &b.ContentType, &b.Checked, &b.head.Headers, &b.envelope, &b.sourceID, &b.eventType,
	}
	return append(own, b.stored.columns()...)
}

// load completes a body whose columns have been read.
func (s *Store) load(ctx context.Context, q querier, seq int64, b *Body) error {
	if s.SecretKeys != nil {
		b.SecretKeys = s.SecretKeys(b.sourceID, b.eventType)
	}
	head, bytes, err := s.unpack(ctx, q, b.stored, `bodies WHERE seq = ?`, seq)
	if b.stored.compressed {
		b.head = head
	}
	b.Bytes = bytes
	b.stored.data = nil
	if err != nil {
		return err
	}
	return s.decode(ctx, b)
}

// Body returns an event's body, or ErrNotFound once it is pruned or erased.
func (s *Store) Body(ctx context.Context, seq int64) (Body, error) { return s.body(ctx, s.reader, seq) }

// BodyUpTo is Body, with ErrNotFound also for one of more than maxBytes.
func (s *Store) BodyUpTo(ctx context.Context, seq int64, maxBytes int) (Body, error) {
	_, err := one(ctx, s.reader, value[int],
		`SELECT 1 FROM bodies WHERE seq = ? AND coalesce(size, length(body)) <= ?`, seq, maxBytes)
	if err != nil {
		return Body{}, err
	}
	return s.Body(ctx, seq)
}

func (s *Store) body(ctx context.Context, q querier, seq int64) (Body, error) {
	body, err := one(ctx, q, (*Body).columns,
		`SELECT `+bodyColumns+` FROM bodies b CROSS JOIN events e ON e.seq = b.seq WHERE b.seq = ?`, seq)
	if err == nil {
		err = s.load(ctx, q, seq, &body)
	}
	return body, err
}

// StoredRequest is what came with a body.
type StoredRequest struct {
	inbound.Head
	// Envelope is nil unless the body is an item of a batch.
	Envelope inbound.Envelope
	// Items has the delivery that each of the envelope's items made.
	Items []Item
}

// Item is one event of a batch.
type Item struct {
	Seq       int64
	Duplicate bool // the event was stored before, so its body came with another request
}

// Request returns the request that brought a body, or ErrNotFound if that has just been removed.
func (s *Store) Request(ctx context.Context, body Body) (StoredRequest, error) {
	return s.request(ctx, s.reader, body)
}

func (s *Store) request(ctx context.Context, q querier, body Body) (request StoredRequest, err error) {
	if body.envelope == 0 {
		return StoredRequest{Head: body.head}, nil
	}
	var stored packed
	items, err := one(ctx, q, func(items *[]byte) []any { return append(stored.columns(), items) },
		`SELECT `+packedColumns+`, items FROM envelopes b WHERE id = ?`, body.envelope)
	if err != nil {
		return request, err
	}
	var seqs []int64
	if err := json.Unmarshal(items, &seqs); err != nil {
		return request, err
	}
	for _, seq := range seqs {
		request.Items = append(request.Items, Item{Seq: max(seq, -seq), Duplicate: seq < 0})
	}
	request.Head, request.Envelope, err = s.unpack(ctx, q, stored, `envelopes WHERE id = ?`, body.envelope)
	return request, err
}

// EnvelopeFilter returns an envelope without what it says about one of its items.
type EnvelopeFilter func(envelope inbound.Envelope, item []byte) inbound.Envelope

// filterEnvelope rewrites the envelope that an event came in, if it has one.
func (s *Store) filterEnvelope(tx *sql.Tx, seq int64, filter EnvelopeFilter) error {
	// A body that is no item is not read, since unpacking it could hold the writer for long.
	inBatch, err := one(context.Background(), tx, value[bool],
		`SELECT EXISTS (SELECT 1 FROM bodies WHERE seq = ? AND envelope IS NOT NULL)`, seq)
	if err != nil || !inBatch {
		return err
	}
	body, _ := s.body(context.Background(), tx, seq) // a damaged body must stay erasable
	request, err := s.request(context.Background(), tx, body)
	if err != nil {
		return err
	}
	envelope := filter(request.Envelope, body.Bytes)
	_, err = tx.Exec(`UPDATE envelopes SET size = ?, body = ? WHERE id = ?`,
		len(envelope), pack(request.Head, envelope), body.envelope)
	return err
}

// DifferingBody is a duplicate's body that was not the first one's.
type DifferingBody struct {
	Number int64 // the delivery that first brought it
	Size   int
	Body   // in a list, only its ContentType
}

const differingColumns = `number, content_type, coalesce(size, length(body))`

func (b *DifferingBody) columns() []any { return []any{&b.Number, &b.ContentType, &b.Size} }

// DifferingBodies lists the differing bodies kept for an event.
func (s *Store) DifferingBodies(ctx context.Context, seq int64) ([]DifferingBody, error) {
	return all(ctx, s.reader, (*DifferingBody).columns,
		`SELECT `+differingColumns+` FROM differing_bodies WHERE seq = ? ORDER BY number`, seq)
}

// DifferingBody returns the differing body that a delivery first brought.
func (s *Store) DifferingBody(ctx context.Context, key DeliveryKey) (DifferingBody, error) {
	const row = `differing_bodies b WHERE seq = ? AND number = ?`
	var stored packed
	body, err := one(ctx, s.reader, func(b *DifferingBody) []any { return append(b.columns(), stored.columns()...) },
		`SELECT `+differingColumns+`, `+packedColumns+` FROM `+row, key.Seq, key.Number)
	if err == nil {
		body.head, body.Bytes, err = s.unpack(ctx, s.reader, stored, row, key.Seq, key.Number)
	}
	if err == nil {
		err = s.decode(ctx, &body.Body)
	}
	return body, err
}

// EventWithBody is an event with its body, which is empty once it is pruned or erased.
type EventWithBody struct {
	Event
	Body   Body
	Others []Body // the bodies of duplicates that differed; set by [Store.WithDifferingBodies]
	// Skipped says that it is a dead letter of the job that asked, so its body was not read.
	Skipped bool
}

// withBodyFrom needs events as e.
const withBodyFrom = `SELECT ` + eventColumns + `, ` + bodyColumns + `
	FROM events e INDEXED BY events_seq LEFT JOIN bodies b ON b.seq = e.seq `

// readWithBodies returns a query's events, and stops once their bodies pass maxBytes.
// A damaged body is left empty, so that it holds up no cursor. Each event is taken from the worker first.
func (s *Store) readWithBodies(ctx context.Context, maxBytes int, where string, args ...any) ([]EventWithBody, error) {
	rows, err := s.reader.QueryContext(ctx, withBodyFrom+where, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var list []EventWithBody
	for left := maxBytes; left > 0 && rows.Next(); {
		var w EventWithBody
		if err := rows.Scan(append(w.columns(), w.Body.columns()...)...); err != nil {
			return nil, err
		}
		list = append(list, w)
		left -= w.Body.stored.size
	}
	if err := errors.Join(rows.Err(), rows.Close()); err != nil {
		return nil, err
	}
	for i := range list {
		switch verdict, err := worker.Take(ctx, list[i].Seq); {
		case err != nil || verdict == worker.Later:
			return list[:i], err
		case verdict == worker.Skip:
			list[i].Skipped = true
			list[i].Body.stored = packed{}
			continue
		}
		err := s.load(ctx, s.reader, list[i].Seq, &list[i].Body)
		if err != nil && !errors.Is(err, sqlite.ErrDamaged) && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		// Only now is the size known of a body that its sender compressed.
		maxBytes -= list[i].Body.Unpacked()
		if maxBytes <= 0 {
			return list[:i+1], nil
		}
	}
	return list, nil
}

// EventWithBodyAt returns the one event with this seq, or none.
func (s *Store) EventWithBodyAt(ctx context.Context, seq int64) ([]EventWithBody, error) {
	return s.readWithBodies(ctx, 1, `WHERE e.seq = ?`, seq)
}
