package story

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"onceover/hooks/event/wording"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// maxStories bounds a list of stories.
const maxStories = 10

// Finder reads stories. It shows only what the context's [store.Scope] allows.
type Finder struct {
	Store  *store.Store
	Source source.Lookup
}

// Of returns an event's story. It is [store.ErrNotFound] if the event has no reference that joins, or is not indexed
// yet.
func (f Finder) Of(ctx context.Context, seq int64) (Story, error) {
	event, err := f.Store.ReferringAt(ctx, seq)
	if err != nil {
		return Story{}, err
	}
	return f.around(ctx, f.entry(event))
}

func (f Finder) around(ctx context.Context, e *Entry) (Story, error) {
	n, err := f.gather(ctx, []*Entry{e})
	if err != nil {
		return Story{}, err
	}
	if g := n.groupsBySeq()[e.Seq]; g != nil {
		stories := []Story{n.story(g)}
		err := f.noteMissingShops(ctx, stories)
		return stories[0], err
	}
	return Story{}, store.ErrNotFound
}

// Found is what a number or an id stands for.
type Found struct {
	Stories []Story // the latest first; several when, say, two shops have the number
	// Seqs are the stories' events, and any others that name the same thing.
	Seqs []int64
}

// Named looks a value up as people type it. With no kind, a short number must be the one in a story's title.
func (f Finder) Named(ctx context.Context, kind, value string) (found Found, err error) {
	k := key{wording.KindOf(kind), plain(strings.TrimLeft(strings.TrimSpace(value), "#"))}
	unique := isUnique(value)
	is := func(r wording.Reference) bool {
		return plain(r.Value) == k.value &&
			(r.Kind == k.kind || k.kind == "" && (unique || wording.Rank(r.Kind) < wording.Rank("")))
	}
	n, err := f.lookUp(ctx, k.id(), is)
	if err != nil {
		return found, err
	}
	groups := slices.DeleteFunc(slices.Clone(n.groups), func(g *group) bool {
		return !g.has(func(m mark) bool {
			if !is(m.Reference) {
				return false
			}
			// One order's short id can be the number of another that never came.
			isOnlyID := m.Form != wording.Number && !unique && g.has(func(o mark) bool {
				return o.Kind == m.Kind && o.Form == wording.Number && o.Own
			})
			return !isOnlyID && (k.kind != "" || unique || m.Kind == g.lead)
		})
	})
	for _, g := range groups {
		for _, e := range g.entries {
			found.Seqs = append(found.Seqs, e.Seq)
		}
	}
	for _, e := range n.entries {
		if slices.ContainsFunc(e.Facts.References, func(r wording.Reference) bool {
			return r.Role == wording.Listed && is(r)
		}) {
			found.Seqs = append(found.Seqs, e.Seq)
		}
	}
	found.Stories = n.stories(groups)
	return found, f.noteMissingShops(ctx, found.Stories)
}

// ByID returns the story behind a link. Later events can show that its reference stands for several.
func (f Finder) ByID(ctx context.Context, id string) ([]Story, error) {
	id, source, _ := strings.Cut(strings.ToLower(id), "-")
	if !validID.MatchString(id) {
		return nil, nil
	}
	is := func(r wording.Reference) bool { return keyOf(r).id() == id }
	n, err := f.lookUp(ctx, id, is)
	if err != nil {
		return nil, err
	}
	groups := slices.DeleteFunc(slices.Clone(n.groups), func(g *group) bool {
		return !g.has(func(m mark) bool { return (source == "" || m.entry.SourceID == source) && is(m.Reference) })
	})
	at := slices.IndexFunc(groups,
		func(g *group) bool { return g.heading().ID == strings.TrimSuffix(id+"-"+source, "-") })
	if at >= 0 && source != "" {
		groups = groups[at : at+1] // the id of one order, and not the same number of another
	}
	stories := n.stories(groups)
	return stories, f.noteMissingShops(ctx, stories)
}

func (f Finder) entry(event store.Referring) *Entry {
	entry := &Entry{Event: event.WithoutModel(), At: cmp.Or(event.HappenedAt, event.CreatedAt), Facts: event.Facts}
	entry.marks, entry.besideErased = marksOf(entry), event.BesideErased
	if from := f.Source(event.SourceID); from != nil {
		entry.Source, entry.shop = from.Title(), from.Options.Shop
	}
	return entry
}

// lookUp gathers from the events that have a key, or with the start of an id, any of several.
func (f Finder) lookUp(ctx context.Context, id string, is func(wording.Reference) bool) (*neighbours, error) {
	events, err := f.Store.Referring(ctx, storyWord+id, len(id) == valueDigits, 0, shownOfKey)
	if err != nil {
		return nil, fmt.Errorf("look a reference up: %w", err)
	}
	var first []*Entry
	for _, event := range events {
		if e := f.entry(event); slices.ContainsFunc(e.Facts.References, is) {
			first = append(first, e)
		}
	}
	return f.gather(ctx, first)
}

// gather reads the stories around some events, as far as a page shows them and its reader may see them.
func (f Finder) gather(ctx context.Context, first []*Entry) (*neighbours, error) {
	r := f.newReader()
	for _, e := range first {
		r.keep(e)
	}
	n, err := r.gather(ctx, first, near)
	if scope := store.ScopeOf(ctx); err == nil && scope.Limited() {
		err = n.hide(ctx, scope)
	}
	if err == nil {
		err = f.addMoney(ctx, n.entries)
	}
	return n, err
}
