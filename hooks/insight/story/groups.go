package story

import (
	"cmp"
	"slices"

	"onceover/hooks/event/wording"
)

// mark is one event's use of a reference.
type mark struct {
	wording.Reference
	key   key
	entry *Entry
}

// isUnique is false for a number, however long: two shops can count in the same way.
func (m mark) isUnique() bool { return m.Form != wording.Number && isUnique(m.Value) }

// marksOf returns the references that join or name an event's story.
func marksOf(e *Entry) (marks []mark) {
	for _, r := range e.Facts.References {
		if r.Kind != wording.KindEmail && (r.Role == wording.Joins || r.Role == wording.Names) {
			marks = append(marks, mark{r, keyOf(r), e})
		}
	}
	return marks
}

// leading returns the one of two kinds that names a story. The first may be "".
func leading(a, b string) string {
	if a == "" || a != b && cmp.Or(cmp.Compare(wording.Rank(b), wording.Rank(a)), cmp.Compare(b, a)) < 0 {
		return b
	}
	return a
}

// group is events that are known to belong together.
type group struct {
	id      int
	entries []*Entry // in the log's order
	lead    string   // the kind that it is a story of
	marks   []mark   // each source's first use of a reference
	keys    map[key]bool
	// maybe are groups that it could be one with, by a reference that also leads elsewhere.
	maybe set
	// whole is the group that it is a piece of, once hidden events are taken out. Otherwise it is the group itself.
	whole *group
}

func newGroup(id int, entries []*Entry, maybe set) *group {
	type use struct {
		wording.Reference
		source string
	}
	g := &group{id: id, entries: entries, keys: map[key]bool{}, maybe: maybe}
	g.whole = g
	used := map[use]bool{}
	for _, e := range entries {
		for _, m := range e.marks {
			if u := (use{m.Reference, e.SourceID}); !used[u] {
				used[u], g.keys[m.key] = true, true
				g.marks = append(g.marks, m)
				g.lead = leading(g.lead, m.Kind)
			}
		}
	}
	return g
}

func (g *group) has(is func(mark) bool) bool { return slices.ContainsFunc(g.marks, is) }

func (g *group) latest() int64 { return g.entries[len(g.entries)-1].Seq }

// outranks reports whether g is a story that other can only be a piece of.
func (g *group) outranks(other *group) bool {
	owns := func(g *group) bool { return g.has(func(m mark) bool { return m.Own && m.Kind == g.lead }) }
	return wording.Rank(g.lead) < wording.Rank(other.lead) || g.lead == other.lead && owns(g) && !owns(other)
}

// shared returns a reference of another group that g has too.
func (g *group) shared(other *group) (wording.Reference, bool) {
	i := slices.IndexFunc(other.marks, func(m mark) bool { return g.keys[m.key] })
	if i < 0 {
		return wording.Reference{}, false
	}
	return other.marks[i].Reference, true
}

// mayBeOneWith reports whether two groups that share a reference could be one story.
func (g *group) mayBeOneWith(other *group) bool {
	if g.whole == other.whole {
		return g.maybe.has(other.id)
	}
	return g.whole.maybe.has(other.whole.id)
}
