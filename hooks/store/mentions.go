package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/platform/memory"
)

// EventsMentioning returns the first events, at most limit, that have a mention in their summary, request or
// differing bodies. It reads them all, since the search index lacks pruned events and the ends of long ones.
// A JSON body is searched as it is. Only those of the events in opened are also searched for documents inside them.
func (s *Store) EventsMentioning(
	ctx context.Context, m payload.Mention, opened []int64, limit int,
) (found []int64, err error) {
	for after := int64(0); len(found) < limit; memory.Release(ctx) {
		events, err := s.readWithBodies(ctx, memory.Large,
			`WHERE e.seq > ? AND e.removed != 'erased' AND `+visible(ctx, "e.source")+` ORDER BY e.seq LIMIT 500`, after)
		if err == nil {
			events, err = s.WithDifferingBodies(ctx, events)
		}
		if err != nil || len(events) == 0 {
			return found, err
		}
		for _, event := range events {
			after = event.Seq
			has := func(b Body) bool { return b.mentions(m, slices.Contains(opened, event.Seq)) }
			if m.In([]byte(event.Summary)) || has(event.Body) || slices.ContainsFunc(event.Others, has) {
				found = append(found, event.Seq)
			}
		}
	}
	return found, nil
}

func (b Body) mentions(m payload.Mention, open bool) bool {
	plainJSON := b.plain == nil && len(b.Bytes) > 1 && b.Bytes[0] == '{' && b.Bytes[1] != 0
	return m.In(b.Bytes, b.head.Append(nil)) || (open || !plainJSON && len(b.Bytes) > 0) && m.In(textsOf(b.Read())...)
}

// Mentions is what mentions somebody outside the events' own content.
type Mentions struct {
	Held  []Held
	Notes []Note
	// SetAside are the relay's dead letters, and Searches the saved ones.
	SetAside []int64
	Searches []string
}

// MentionsOf finds them within the context's scope. A limited one has no dead letters and no searches.
func (s *Store) MentionsOf(ctx context.Context, m payload.Mention) (found Mentions, err error) {
	if found.Held, err = s.heldMentioning(ctx, m); err != nil {
		return found, err
	}
	found.Notes, err = all(ctx, s.reader, (*Note).columns, `SELECT `+noteColumns+` FROM notes n
		CROSS JOIN events e INDEXED BY events_seq ON e.seq = n.seq WHERE n.text != '' AND `+visible(ctx, "e.source"))
	found.Notes = slices.DeleteFunc(found.Notes, func(n Note) bool { return !m.In([]byte(n.Text)) })
	if err != nil || ScopeOf(ctx).Limited() {
		return found, err
	}
	searches, err := all(ctx, s.reader, (*SavedSearch).columns, `SELECT id, name, query FROM saved_searches`)
	if err != nil {
		return found, err
	}
	for _, search := range searches {
		if m.In([]byte(search.Name), []byte(search.Query)) {
			found.Searches = append(found.Searches, search.ID)
		}
	}
	ids, err := all(ctx, s.reader, value[int64], `SELECT id FROM set_aside`)
	for _, id := range ids {
		message, err := s.RelayDeadLetter(ctx, id)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return found, err
		}
		if _, has := withoutMentions(message, m); has {
			found.SetAside = append(found.SetAside, id)
		}
		memory.Release(ctx)
	}
	return found, err
}

func (s *Store) heldMentioning(ctx context.Context, m payload.Mention) (found []Held, err error) {
	list, err := all(ctx, s.reader, (*Held).columns,
		`SELECT `+heldColumns+` FROM held_requests WHERE `+visible(ctx, "source")+` ORDER BY id`)
	for _, h := range list {
		held, err := s.HeldRequest(ctx, h.SourceID, h.ID)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		if m.In(append(textsOf(held.Read()), held.Head.Append(nil))...) {
			found = append(found, h)
		}
	}
	return found, err
}

// withoutMentions returns a relay's message without the events that have a mention.
func withoutMentions(message []byte, m payload.Mention) (rest []byte, found bool) {
	arrival, slug, err := inbound.DecodeMessage(message)
	if err != nil {
		return nil, m.In(message)
	}
	return withoutEvents(arrival, slug, func(in inbound.Event) bool {
		return m.In(append(textsOf(readSent(arrival.Head, in.Body)), in.Body)...)
	})
}

// EraseMentions removes what [Store.MentionsOf] found. Of a dead letter, only the events with the mention go.
func (s *Store) EraseMentions(ctx context.Context, found Mentions, m payload.Mention) (err error) {
	for _, held := range found.Held {
		_, failed := s.DeleteHeld(held.SourceID, []int64{held.ID})
		err = errors.Join(err, failed)
	}
	for _, note := range found.Notes {
		err = errors.Join(err, s.DeleteNote(note.ID))
	}
	for _, id := range found.SetAside {
		message, failed := s.RelayDeadLetter(ctx, id)
		if rest, has := withoutMentions(message, m); has {
			failed = s.replaceDeadLetter(id, rest)
		}
		if !errors.Is(failed, ErrNotFound) {
			err = errors.Join(err, failed)
		}
	}
	return errors.Join(err, s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM saved_searches WHERE id IN `+listed+`; `+askPurgeSQL, textList(found.Searches))
		return err
	}))
}
