package story

import (
	"cmp"
	"maps"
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

// group is events that are known to belong together.
type group struct {
	entries []*Entry
	marks   []mark // each source's use of a reference once
	lead    string // the kind that it is a story of
	shops   []string
	emails  []string
	buyers  []string // those of the emails that the order itself gives

	mergedInto *group
	// maybe are groups with which it shares a reference that also leads elsewhere.
	maybe []*group
}

func newGroup(e *Entry) *group {
	g := &group{entries: []*Entry{e}}
	ownsOrder, hasPayment := false, false
	for _, r := range e.Facts.References {
		switch {
		case r.Kind == wording.KindEmail:
			g.emails = append(g.emails, r.Value)
		case r.Role == wording.Joins || r.Role == wording.Names:
			g.addMark(mark{r, keyOf(r), e})
			ownsOrder = ownsOrder || r.Own && r.Kind == wording.KindOrder
			hasPayment = hasPayment || r.Kind == wording.KindPayment
		}
	}
	// A payment may be made from another address than its order.
	if ownsOrder || !hasPayment && e.Facts.Step.Word == wording.Paid {
		g.buyers = slices.Clone(g.emails)
	}
	if e.shop != "" {
		g.shops = []string{plain(e.shop)}
	}
	return g
}

func (g *group) addMark(m mark) {
	if g.lead == "" || cmp.Or(cmp.Compare(wording.Rank(m.Kind), wording.Rank(g.lead)), cmp.Compare(m.Kind, g.lead)) < 0 {
		g.lead = m.Kind
	}
	at := slices.IndexFunc(g.marks, func(o mark) bool {
		return o.Reference == m.Reference && o.entry.SourceID == m.entry.SourceID
	})
	if at < 0 {
		g.marks = append(g.marks, m)
	} else if m.entry.Seq < g.marks[at].entry.Seq {
		g.marks[at] = m
	}
}

func (g *group) absorb(other *group) {
	other.mergedInto, g.entries = g, append(g.entries, other.entries...)
	for _, m := range other.marks {
		g.addMark(m)
	}
	g.shops = union(g.shops, other.shops)
	g.emails = union(g.emails, other.emails)
	g.buyers = union(g.buyers, other.buyers)
}

func (g *group) root() *group {
	for g.mergedInto != nil {
		g = g.mergedInto
	}
	return g
}

func (g *group) has(is func(mark) bool) bool { return slices.ContainsFunc(g.marks, is) }

// outranks reports whether g is a story that other can only be a piece of.
func (g *group) outranks(other *group) bool {
	owns := func(g *group) bool { return g.has(func(m mark) bool { return m.Own && m.Kind == g.lead }) }
	return wording.Rank(g.lead) < wording.Rank(other.lead) || g.lead == other.lead && owns(g) && !owns(other)
}

func union(a, b []string) []string {
	for _, text := range b {
		if !slices.Contains(a, text) {
			a = append(a, text)
		}
	}
	return a
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(text string) bool { return slices.Contains(b, text) })
}

func differ(a, b []string) bool { return len(a) > 0 && len(b) > 0 && !overlap(a, b) }

// holding is a reference's key and the groups that have it, each with the source that it came from.
type holding struct {
	key     key
	unique  bool
	holders []holder
}

type holder struct {
	group  *group
	source string
	own    bool
}

// groups returns the distinct groups that hold the key: all of them, or those that have it from one source.
func (h holding) groups(source string) (list []*group) {
	for _, holder := range h.holders {
		if g := holder.group.root(); (source == "" || holder.source == source) && !slices.Contains(list, g) {
			list = append(list, g)
		}
	}
	return list
}

// partition sorts events into stories. It follows the surest references first, and never joins by one that leads two
// ways.
func partition(entries []*Entry) []*group {
	groups, holdings := firstGroups(entries)
	for merged := true; merged; {
		merged = false
		for _, h := range holdings {
			if h.unique {
				merged = h.join(h.groups("")) || merged
			}
		}
		// A short number means most within the source that gave it out.
		for _, h := range holdings {
			var done []string
			for _, holder := range h.holders {
				if !h.unique && (holder.own || wording.IsPart(h.key.kind)) && !slices.Contains(done, holder.source) {
					merged = h.join(h.groups(holder.source)) || merged
					done = append(done, holder.source)
				}
			}
		}
		for _, h := range holdings {
			if !h.unique {
				merged = h.join(h.groups("")) || merged
			}
		}
	}
	for _, h := range holdings {
		left := h.groups("")
		for i, a := range left {
			for _, b := range left[:i] {
				if !slices.Contains(a.maybe, b) && h.allows(a, b) {
					a.maybe = append(a.maybe, b)
					b.maybe = append(b.maybe, a)
				}
			}
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return g.mergedInto != nil })
}

// firstGroups puts together the events of one source that have the same references.
func firstGroups(entries []*Entry) (groups []*group, holdings []holding) {
	alike, byKey := map[string]*group{}, map[key]holding{}
	for _, e := range entries {
		g := newGroup(e)
		signature := e.SourceID + wording.StoryFacts{References: e.Facts.References}.Encode()
		if g.lead == "" {
			continue
		}
		if first := alike[signature]; first != nil {
			first.absorb(g)
			continue
		}
		alike[signature], groups = g, append(groups, g)
		for _, m := range g.marks {
			if m.Role == wording.Joins {
				h, known := byKey[m.key]
				byKey[m.key] = holding{m.key, m.isUnique() && (h.unique || !known), append(h.holders, holder{g, e.SourceID, m.Own})}
			}
		}
	}
	return groups, slices.SortedFunc(maps.Values(byKey), func(a, b holding) int {
		return cmp.Or(cmp.Compare(wording.Rank(a.key.kind), wording.Rank(b.key.kind)),
			cmp.Compare(a.key.kind, b.key.kind), cmp.Compare(a.key.value, b.key.value))
	})
}

// join merges the groups that may be one story. It leaves out a group that fits two others which do not
// fit each other, since it could belong to either. It reports whether it merged any.
func (h holding) join(groups []*group) (merged bool) {
	if len(groups) < 2 {
		return false
	}
	fit := h.fits(groups)
	torn := make([]bool, len(groups))
	for i, row := range fit {
		for j := 0; j < len(row) && !torn[i]; j++ {
			for k := 0; row[j] && k < j && !torn[i]; k++ {
				torn[i] = row[k] && !fit[j][k]
			}
		}
	}
	for i, g := range groups {
		for j, first := range groups[:i] {
			if fit[i][j] && !torn[i] && !torn[j] {
				first.root().absorb(g)
				merged = true
				break
			}
		}
	}
	return merged
}

// fits says for each pair of groups whether they may be one story.
func (h holding) fits(groups []*group) [][]bool {
	fit := make([][]bool, len(groups))
	for i, a := range groups {
		fit[i] = make([]bool, len(groups))
		for j, b := range groups[:i+1] {
			fit[i][j] = i == j || h.allows(a, b)
			fit[j][i] = fit[i][j]
		}
	}
	// A payer's address joins nothing, but it can say which of two orders with one number is meant.
	for i, a := range groups {
		isPayers := false
		for j, b := range groups {
			isPayers = isPayers || !h.unique && i != j && fit[i][j] && overlap(a.emails, b.buyers)
		}
		for j, b := range groups {
			if isPayers && differ(a.emails, b.buyers) {
				fit[i][j], fit[j][i] = false, false
			}
		}
	}
	return fit
}

// allows reports whether two groups that both hold the key may be one story.
func (h holding) allows(a, b *group) bool {
	if !h.unique && (differ(a.shops, b.shops) ||
		!wording.IsPart(h.key.kind) && !overlap(a.shops, b.shops) && differ(a.issuers(h.key), b.issuers(h.key))) {
		return false
	}
	if a.lead != b.lead || wording.IsPart(a.lead) {
		return true
	}
	var c comparison
	for _, x := range a.marks {
		for _, y := range b.marks {
			if x.Kind == a.lead && y.Kind == a.lead {
				c.add(x, y)
			}
		}
	}
	switch {
	case c.sameID:
		return true
	case c.haveIDs || c.haveNumbers && !c.sameNumber:
		return false
	case c.sameValue:
		return h.unique || !differ(a.buyers, b.buyers)
	}
	// One knows its order by number and the other by id, and they have a payment in common.
	return h.unique && a.lead == wording.KindOrder && !c.comparable
}

// issuers are the sources that gave out a key's value themselves.
func (g *group) issuers(k key) (sources []string) {
	for _, m := range g.marks {
		if m.Own && m.key == k {
			sources = append(sources, m.entry.SourceID)
		}
	}
	return sources
}

// comparison is what two groups say about their leading things.
type comparison struct {
	haveIDs, sameID         bool // ids compare only within a source, unless they are unique
	haveNumbers, sameNumber bool
	comparable, sameValue   bool
}

func (c *comparison) add(x, y mark) {
	same, unique := x.key == y.key, x.isUnique() && y.isUnique()
	ids := x.Form == wording.ID && y.Form == wording.ID && x.entry.SourceID == y.entry.SourceID
	numbers := x.Form == wording.Number && y.Form == wording.Number
	c.haveIDs = c.haveIDs || ids
	c.sameID = c.sameID || same && (ids || unique)
	c.haveNumbers, c.sameNumber = c.haveNumbers || numbers, c.sameNumber || same && numbers
	c.comparable = c.comparable || x.isUnique() == y.isUnique()
	c.sameValue = c.sameValue || same
}
