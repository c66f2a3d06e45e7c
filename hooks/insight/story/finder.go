package story

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"onceover/hooks/event/wording"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// These bound the work on a reference that thousands of events share.
const (
	maxEventsOfKey = 300
	maxEvents      = 1000
	maxKeys        = 100
	maxStories     = 10
)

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
	for _, g := range n.groups {
		if slices.Contains(g.entries, e) {
			return n.story(g), nil
		}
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
			// One order's short id can be the number of another that never came.
			isOnlyID := m.Form != wording.Number && !unique && g.has(func(o mark) bool {
				return o.Kind == m.Kind && o.Form == wording.Number && o.Own
			})
			return is(m.Reference) && !isOnlyID && (k.kind != "" || unique || m.Kind == g.lead)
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
	return found, nil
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
	return n.stories(groups), nil
}

func (f Finder) entry(event store.Referring) *Entry {
	entry := &Entry{Event: event.Event, At: cmp.Or(event.HappenedAt, event.CreatedAt), Facts: event.Facts}
	if from := f.Source(event.SourceID); from != nil {
		entry.Source, entry.shop = from.Title(), from.Options.Shop
	}
	return entry
}

// lookUp gathers from the events that have a key, or with the start of an id, any of several.
func (f Finder) lookUp(ctx context.Context, id string, is func(wording.Reference) bool) (*neighbours, error) {
	events, err := f.Store.Referring(ctx, storyWord+id, len(id) == valueDigits, 0, maxEventsOfKey)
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

// neighbours are the events that references lead to from some first ones, sorted into stories.
type neighbours struct {
	entries  []*Entry
	groups   []*group
	complete map[key]bool // the keys whose events were all read
}

// gather follows references from event to event.
func (f Finder) gather(ctx context.Context, first []*Entry) (*neighbours, error) {
	n, bySeq, queued := &neighbours{complete: map[key]bool{}}, map[int64]*Entry{}, map[key]bool{}
	var queue []key
	add := func(e *Entry) {
		bySeq[e.Seq] = e
		for _, r := range e.Facts.References {
			if k := keyOf(r); r.Role == wording.Joins && !queued[k] {
				queued[k], queue = true, append(queue, k)
			}
		}
	}
	for _, e := range first {
		add(e)
	}
	// Hidden events are read too: a payment may be for a hidden shop's order of the same number.
	everywhere := store.WithScope(ctx, store.Scope{})
	for i := 0; i < min(len(queue), maxKeys) && len(bySeq) < maxEvents; i++ {
		events, err := f.Store.Referring(everywhere, storyWord+queue[i].id(), false, 0, maxEventsOfKey)
		if err != nil {
			return nil, fmt.Errorf("follow a reference: %w", err)
		}
		n.complete[queue[i]] = len(events) < maxEventsOfKey
		for _, event := range events {
			if bySeq[event.Seq] == nil {
				add(f.entry(event))
			}
		}
	}
	n.entries = slices.SortedFunc(maps.Values(bySeq), func(a, b *Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	n.groups = partition(n.entries)
	if store.ScopeOf(ctx).Limited() {
		n.hide(store.ScopeOf(ctx))
	}
	return n, nil
}

// hide removes the events that the reader may not see. They were used to keep stories apart, but must not join any.
func (n *neighbours) hide(scope store.Scope) {
	hidden := func(e *Entry) bool { return !scope.Allows(e.SourceID) }
	n.entries = slices.DeleteFunc(n.entries, hidden)
	pieces := map[*group][]*group{}
	var visible []*group
	for _, g := range n.groups {
		pieces[g] = partition(slices.DeleteFunc(slices.Clone(g.entries), hidden))
		visible = append(visible, pieces[g]...)
	}
	for _, g := range n.groups {
		for _, other := range g.maybe {
			for _, piece := range pieces[g] {
				for _, otherPiece := range pieces[other] {
					if _, shares := piece.shared(otherPiece); shares {
						piece.maybe = append(piece.maybe, otherPiece)
					}
				}
			}
		}
	}
	n.groups = visible
}

// shared returns a reference that both groups have.
func (g *group) shared(other *group) (wording.Reference, bool) {
	for _, m := range g.marks {
		if other.has(func(o mark) bool { return o.key == m.key }) {
			return m.Reference, true
		}
	}
	return wording.Reference{}, false
}

// stories returns the latest of the groups, without those that are only an unsure piece of another.
func (n *neighbours) stories(groups []*group) (list []Story) {
	latest := func(g *group) int64 {
		return slices.MaxFunc(g.entries, func(a, b *Entry) int { return cmp.Compare(a.Seq, b.Seq) }).Seq
	}
	for _, g := range slices.SortedFunc(slices.Values(groups), func(a, b *group) int {
		return cmp.Compare(latest(b), latest(a))
	}) {
		isPiece := slices.ContainsFunc(g.maybe, func(o *group) bool { return o.outranks(g) && slices.Contains(groups, o) })
		if !isPiece && len(list) < maxStories {
			list = append(list, n.story(g))
		}
	}
	return list
}

func (n *neighbours) story(g *group) Story {
	s := g.describe()
	s.Cut = g.has(func(m mark) bool { return m.Role == wording.Joins && !n.complete[m.key] })
	unsure := func(why string, entries ...*Entry) {
		for _, e := range entries {
			if !slices.Contains(g.entries, e) && !slices.ContainsFunc(s.Unsure, func(o Entry) bool { return o.Seq == e.Seq }) {
				s.Unsure = append(s.Unsure, *e)
				s.Unsure[len(s.Unsure)-1].Why = why
			}
		}
	}
	for _, other := range n.groups {
		r, shares := g.shared(other)
		isMaybe := slices.Contains(g.maybe, other)
		switch {
		case other == g || !shares:
		case isMaybe && g.outranks(other):
			unsure(fmt.Sprintf("Tied to %s %s, which also fits another %s", r.Kind, short(r), g.lead), other.entries...)
		case (isMaybe && other.outranks(g) || !isMaybe && r.Kind == g.lead && other.lead == g.lead) &&
			len(s.Rivals) < maxStories:
			s.Rivals = append(s.Rivals, other.heading())
		}
	}
	for _, e := range n.entries {
		for _, r := range e.Facts.References {
			if r.Role != wording.Listed && r.Role != wording.Hints || !g.has(func(m mark) bool { return m.key == keyOf(r) }) {
				continue
			}
			at := slices.IndexFunc(n.groups, func(o *group) bool { return slices.Contains(o.entries, e) })
			if r.Role == wording.Listed {
				unsure(fmt.Sprintf("Lists %s %s among others", r.Kind, short(r)), e)
			} else if at >= 0 && n.groups[at].lead != r.Kind {
				unsure(fmt.Sprintf("Tied to %s by a field that may not hold the %s", short(r), r.Kind), n.groups[at].entries...)
			}
		}
	}
	slices.SortFunc(s.Unsure, byTime)
	return s
}
