package assistant

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story"
	"onceover/hooks/store"
)

const shownEntries, shownUnsure = 30, 5

type storyWanted struct {
	About string `json:"about" jsonschema:"such as order 1234, a payment's id, a customer's e-mail address, or the link of a story or of one of its events"`
}

type storyResult struct {
	preface
	Stories []heading `json:"stories,omitempty" jsonschema:"one, or else those to choose from by link"`
	Events  []event   `json:"events,omitempty" jsonschema:"of the one story, in the order in which they happened"`
	Unsure  []event   `json:"unsure,omitempty" jsonschema:"these may belong to another story, and count for nothing in its state"`
}

func (r reader) story(ctx context.Context, in storyWanted) (out storyResult, err error) {
	if out.preface, err = r.begin(ctx); err != nil {
		return out, err
	}
	stories, err := r.findStories(ctx, strings.TrimSpace(in.About), &out.preface)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return out, err
	}
	out.Stories = r.headings(stories...)
	switch {
	case len(stories) == 0:
		out.Caveats = append(out.Caveats, "No story was found. Try search_events, which also finds mere mentions.")
		return out, r.addOutages(ctx, &out.preface, store.Filter{})
	case len(stories) > 1:
		out.Caveats = append(out.Caveats, "These are separate stories. Ask again with the link of the one that is meant.")
		return out, nil
	}
	s := stories[0]
	if s.Cut || len(s.Entries) > shownEntries {
		out.Caveats = append(out.Caveats, fmt.Sprintf("Only the latest %d events are listed. The story's page has more.", min(len(s.Entries), shownEntries)))
	}
	if len(s.Shops) > 0 {
		if err := r.addOutages(ctx, &out.preface, store.Filter{From: s.Entries[0].At.AddDate(0, 0, -1)}); err != nil {
			return out, err
		}
	}
	if out.Events, err = r.latest(ctx, s.Entries, shownEntries); err != nil {
		return out, err
	}
	out.Unsure, err = r.latest(ctx, s.Unsure, shownUnsure)
	return out, err
}

func (r reader) latest(ctx context.Context, entries []story.Entry, most int) ([]event, error) {
	var stored []store.Event
	for _, entry := range entries[max(0, len(entries)-most):] {
		stored = append(stored, entry.Event)
	}
	return r.events(ctx, stored...)
}

func (r reader) findStories(ctx context.Context, about string, p *preface) ([]story.Story, error) {
	if id := idAfter("/stories/", about); id != about {
		return r.Stories.ByID(ctx, id)
	}
	if id := idAfter("/customers/", about); id != about {
		return r.storiesOfCustomer(ctx, id, p)
	}
	found, err := search.Resolve(ctx, r.Stories, about, store.Filter{})
	switch {
	case err != nil || len(found.Stories) > 0:
		return found.Stories, err
	case found.Customer.ID != "":
		return r.storiesOfCustomer(ctx, found.Customer.ID, p)
	case strings.Trim(about, "0123456789") == "":
		return nil, nil // an order's number must not lead to the event that happens to have it as its id
	}
	member, err := r.findEvent(ctx, about)
	if err != nil {
		return nil, err
	}
	s, err := r.Stories.Of(ctx, member.Seq)
	if err != nil {
		return nil, err
	}
	return []story.Story{s}, nil
}

func (r reader) storiesOfCustomer(ctx context.Context, id string, p *preface) ([]story.Story, error) {
	history, err := r.Stories.History(ctx, id, 0)
	if history.Next != 0 || len(history.Loose) > 0 {
		p.Caveats = append(p.Caveats, "This customer has further events, at "+r.address+history.Path())
	}
	return history.Stories, err
}
