package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/sqlite"
)

// Shorter ids and bodies also turn up in requests about other events.
const distinctID, distinctBody = 12, 24

// erased is what the copies of an event are known by.
type erased struct {
	sourceID, slug string
	preset         *preset.Preset // nil if this release does not know it
	options        preset.Options
	id             string // the sender's
	texts          [][]byte
	fingerprint    int64
}

// eraseCopies removes the copies of an event that never became deliveries of it: held requests and dead letters.
func (s *Store) eraseCopies(seq int64) error {
	ctx := context.Background()
	event, err := s.erasedAt(ctx, seq)
	if err != nil {
		return err
	}
	return errors.Join(s.eraseHeldRequests(ctx, event), s.eraseDeadLetters(ctx, event))
}

func (s *Store) erasedAt(ctx context.Context, seq int64) (erased, error) {
	var presetName string
	event, err := one(ctx, s.reader, func(e *erased) []any {
		return []any{&e.id, &e.sourceID, &e.slug, &presetName, decoded[preset.Options]{&e.options}, &e.fingerprint}
	}, `SELECT e.event_id, s.id, s.slug, s.preset, CAST(s.options AS TEXT), coalesce(b.fingerprint, 0)
		FROM events e CROSS JOIN sources s ON s.id = e.source LEFT JOIN bodies b ON b.seq = e.seq WHERE e.seq = ?`, seq)
	if err != nil {
		return event, err
	}
	event.id = SenderID(event.id)
	event.preset, _ = preset.Find(presetName)
	body, err := s.BodyUpTo(ctx, seq, memory.Large) // no held request is larger
	switch {
	case errors.Is(err, ErrNotFound), errors.Is(err, sqlite.ErrDamaged):
		return event, nil
	case err == nil && body.Unpacked() <= memory.Large:
		event.texts = textsOf(body.Read())
	}
	return event, err
}

// textsOf returns a body as it came, unpacked in UTF-8, and as JSON.
func textsOf(body payload.Body) [][]byte {
	texts := [][]byte{body.Bytes, bytes.TrimSpace(body.Text())}
	if body.Readable {
		texts = append(texts, body.Doc.Opened().JSON())
	}
	return slices.CompactFunc(texts, bytes.Equal)
}

// eraseHeldRequests deletes a batch whole. Its sender was not told that it arrived.
func (s *Store) eraseHeldRequests(ctx context.Context, event erased) error {
	ids, err := all(ctx, s.reader, value[int64], `SELECT id FROM held_requests WHERE source = ?`, event.sourceID)
	if err != nil {
		return err
	}
	var copies []int64
	for _, id := range ids {
		held, err := s.HeldRequest(ctx, event.sourceID, id)
		switch {
		case errors.Is(err, ErrNotFound):
		case errors.Is(err, sqlite.ErrDamaged), err == nil && event.isIn(held):
			copies = append(copies, id)
		case err != nil:
			return err
		}
	}
	_, err = s.DeleteHeld(event.sourceID, copies)
	return err
}

// isIn reads a held request as intake would, in whatever encoding, charset and format it came. One that was
// refused for its content, or came under other rules, is also searched as text.
func (e erased) isIn(held HeldRequest) bool {
	header := held.Head.Header()
	if e.preset != nil {
		address := &url.URL{RawQuery: held.Head.Query}
		request := preset.Request{
			Method: held.Head.Method, URL: address, SubPath: held.Head.Path, Header: header, Body: held.Body,
		}
		if found, _ := e.preset.Preview(request, e.options); slices.ContainsFunc(found.Events, e.hasID) {
			return true
		}
	}
	body := held.Read()
	if errors.Is(body.Err, payload.ErrTooLarge) {
		return true // release 2 held such a request, which cannot be searched and can never pass
	}
	for field := range body.Doc.Opened().Fields() {
		if field.Value == e.id && len(field.Path) > 0 && field.Path[len(field.Path)-1] == "event_id" {
			return true
		}
	}
	return slices.ContainsFunc(append(textsOf(body), held.Head.Append(nil)), e.isInText)
}

func (e erased) hasID(other inbound.Event) bool { return other.ID == e.id || other.FormerID == e.id }

func (e erased) isInText(text []byte) bool {
	return len(e.id) >= distinctID && hasWord(text, e.id) || slices.ContainsFunc(e.texts, func(own []byte) bool {
		return len(own) > 0 && bytes.Equal(text, own) || len(own) >= distinctBody && bytes.Contains(text, own)
	})
}

// hasWord reports whether text holds word other than as a part of a longer id.
func hasWord(text []byte, word string) bool {
	const idBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	inID := func(i int) bool { return i >= 0 && i < len(text) && strings.IndexByte(idBytes, text[i]) >= 0 }
	for from, wanted := 0, []byte(word); ; from++ {
		i := bytes.Index(text[from:], wanted)
		if i < 0 {
			return false
		}
		from += i
		if !inID(from-1) && !inID(from+len(word)) {
			return true
		}
	}
}

// eraseDeadLetters takes only the one event out of a batch. The sender was told that the others arrived, and
// this is their only copy.
func (s *Store) eraseDeadLetters(ctx context.Context, event erased) error {
	// A message's first line has its events' ids, however their bodies are encoded.
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(event.id) // a string always encodes
	ids, err := all(ctx, s.reader, value[int64], `SELECT id FROM set_aside WHERE instr(message, ?)`,
		append([]byte(`_id":`), bytes.TrimSpace(quoted.Bytes())...))
	if err != nil {
		return err
	}
	for _, id := range ids {
		message, err := s.RelayDeadLetter(ctx, id)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		if rest, found := event.without(message); found {
			if err := s.replaceDeadLetter(id, rest); err != nil {
				return err
			}
		}
	}
	return nil
}

// without returns a message without the event, or nil if nothing else can be read in it.
func (e erased) without(message []byte) (rest []byte, found bool) {
	// A dead letter whose source was deleted goes to the source that has its slug now.
	line, _, _ := bytes.Cut(message, []byte("\n"))
	if !bytes.Contains(line, []byte(`"source":"`+e.sourceID+`"`)) && !bytes.Contains(line, []byte(`"slug":"`+e.slug+`"`)) {
		return nil, false
	}
	arrival, slug, err := inbound.DecodeMessage(message)
	if err != nil {
		return nil, true
	}
	// At a source with a duplicate window, other content under the same id is another event.
	return withoutEvents(arrival, slug, func(in inbound.Event) bool {
		return e.hasID(in) && (arrival.Window == 0 || in.Fingerprint == e.fingerprint)
	})
}

// withoutEvents returns the message of an arrival without some of its events, or nil if none is left.
func withoutEvents(arrival *inbound.Arrival, slug string, goes func(inbound.Event) bool) (rest []byte, found bool) {
	for i, in := range slices.Backward(arrival.Events) {
		if !goes(in) {
			continue
		}
		found = true
		arrival.Events = slices.Delete(arrival.Events, i, i+1)
		if arrival.Envelope != nil {
			arrival.Envelope = redact.WithoutItem(arrival.Envelope, in.Body).Without(i)
		}
	}
	if !found || len(arrival.Events) == 0 {
		return nil, found
	}
	pieces, _ := inbound.EncodeMessage(arrival, arrival.RequestID, slug)
	return bytes.Join(pieces, nil), true
}

// replaceDeadLetter deletes it if message is nil.
func (s *Store) replaceDeadLetter(id int64, message []byte) error {
	return s.write(func(tx *sql.Tx) (err error) {
		if message == nil {
			_, err = tx.Exec(`DELETE FROM set_aside WHERE id = ?`, id)
		} else {
			_, err = tx.Exec(`UPDATE set_aside SET message = ? WHERE id = ?`, message, id)
		}
		return err
	})
}
