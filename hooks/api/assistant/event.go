package assistant

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"onceover/hooks/event/redact"
	"onceover/hooks/store"
)

const (
	shownBytes = 8 << 10
	shownNotes = 10
)

type eventWanted struct {
	Event   string `json:"event" jsonschema:"the event's link, or the id that its sender gave it"`
	Payload bool   `json:"payload,omitempty" jsonschema:"also give the first 8 KB of its payload"`
}

type eventResult struct {
	preface
	Event     event     `json:"event"`
	Stories   []heading `json:"stories,omitempty" jsonschema:"the one that it belongs to"`
	Untrusted content   `json:"untrusted"`
}

type content struct {
	Facts   []string `json:"facts,omitempty"`
	Payload string   `json:"payload,omitempty"`
	// A colleague may have pasted a customer's words.
	Notes []string `json:"notes,omitempty" jsonschema:"the latest that colleagues wrote"`
}

var errNoEvent = mistaken("this token has no such event; give the link of one that search_events found")

func (r reader) event(ctx context.Context, in eventWanted) (out eventResult, err error) {
	stored, err := r.findEvent(ctx, in.Event)
	if errors.Is(err, store.ErrNotFound) {
		return out, errNoEvent
	}
	if err != nil {
		return out, err
	}
	if out.preface, err = r.begin(ctx); err != nil {
		return out, err
	}
	events, err := r.events(ctx, stored)
	if err != nil {
		return out, err
	}
	out.Event = events[0]
	s, err := r.Stories.Of(ctx, stored.Seq)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return out, err
	}
	if err == nil {
		out.Stories = r.headings(s)
	}
	notes, err := r.Store.Notes(ctx, []int64{stored.Seq})
	if err != nil {
		return out, err
	}
	for _, n := range notes[stored.Seq][max(0, len(notes[stored.Seq])-shownNotes):] {
		note := fmt.Sprintf("%s %s %s: %s", stamp(n.At), n.Author, n.Mark, n.Text)
		out.Untrusted.Notes = append(out.Untrusted.Notes, line(note))
	}
	return out, r.addBody(ctx, &out, stored, in.Payload)
}

func (r reader) addBody(ctx context.Context, out *eventResult, stored store.Event, whole bool) error {
	body, err := r.Store.Body(ctx, stored.Seq)
	if errors.Is(err, store.ErrNotFound) {
		return nil // the event says that it was removed
	}
	if err != nil {
		return err
	}
	read := body.Read()
	if source := r.Sources.ByID(stored.SourceID); source != nil && read.Readable {
		facts, _ := source.Preset.Facts(redact.Excerpt(read))
		for _, fact := range facts {
			out.Untrusted.Facts = append(out.Untrusted.Facts, line(fact.Label+": "+fact.Value))
		}
	}
	if whole {
		text, cut := redact.Show(read, shownBytes)
		out.Untrusted.Payload = visible(text)
		if cut {
			out.Caveats = append(out.Caveats, "The payload is cut short. The event's page has more.")
		}
	}
	return nil
}

// findEvent takes a link, a record id or a sender's id.
func (r reader) findEvent(ctx context.Context, name string) (store.Event, error) {
	name = strings.TrimSpace(name)
	if found, err := r.Store.Event(ctx, idAfter("/events/", name)); !errors.Is(err, store.ErrNotFound) {
		return found, err
	}
	found, err := r.Store.EventsWithID(ctx, name)
	switch {
	case err != nil:
		return store.Event{}, err
	case len(found) == 0:
		return store.Event{}, store.ErrNotFound
	case len(found) == 1:
		return found[0], nil
	}
	events, err := r.events(ctx, found...)
	if err != nil {
		return store.Event{}, err
	}
	var choices []string
	for _, e := range events {
		choices = append(choices, e.Link+" ("+e.Source+")")
	}
	return store.Event{}, mistaken("several sources have an event with this id; give one of these links: %s", strings.Join(choices, ", "))
}

// idAfter returns the id in a link to a kind of page. Any other text comes back whole.
func idAfter(page, text string) string {
	_, id, isLink := strings.Cut(text, page)
	if !isLink {
		return text
	}
	if end := strings.IndexAny(id, "/?#"); end >= 0 {
		return id[:end]
	}
	return id
}
