package story

import (
	"cmp"
	"maps"
	"slices"

	"onceover/hooks/event/wording"
)

// This file is the rules of grouping, written to compare every pair of groups and every triple.

type naiveGroup struct {
	entries    []*Entry
	marks      []mark // each source's use of a reference once
	lead       string // the kind that it is a story of
	shops      []string
	emails     []string
	buyers     []string // those of the emails that the order itself gives
	mergedInto *naiveGroup
	maybe      []*naiveGroup
}

func newNaiveGroup(e *Entry) *naiveGroup {
	g := &naiveGroup{entries: []*Entry{e}}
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
	if ownsOrder || !hasPayment && e.Facts.Step.Word == wording.Paid {
		g.buyers = slices.Clone(g.emails)
	}
	if e.shop != "" {
		g.shops = []string{plain(e.shop)}
	}
	return g
}

func (g *naiveGroup) addMark(m mark) {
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

func (g *naiveGroup) absorb(other *naiveGroup) {
	other.mergedInto, g.entries = g, append(g.entries, other.entries...)
	for _, m := range other.marks {
		g.addMark(m)
	}
	g.shops = union(g.shops, other.shops)
	g.emails = union(g.emails, other.emails)
	g.buyers = union(g.buyers, other.buyers)
}

func (g *naiveGroup) root() *naiveGroup {
	for g.mergedInto != nil {
		g = g.mergedInto
	}
	return g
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

type naiveHolding struct {
	key     key
	unique  bool
	holders []naiveHolder
}

type naiveHolder struct {
	group  *naiveGroup
	source string
	own    bool
}

func (h naiveHolding) groups(source string) (list []*naiveGroup) {
	for _, holder := range h.holders {
		if g := holder.group.root(); (source == "" || holder.source == source) && !slices.Contains(list, g) {
			list = append(list, g)
		}
	}
	return list
}

func naivePartition(entries []*Entry) []*naiveGroup {
	groups, holdings := firstGroups(entries)
	for merged := true; merged; {
		merged = false
		for _, h := range holdings {
			if h.unique {
				merged = h.join(h.groups("")) || merged
			}
		}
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
	return slices.DeleteFunc(groups, func(g *naiveGroup) bool { return g.mergedInto != nil })
}

func firstGroups(entries []*Entry) (groups []*naiveGroup, holdings []naiveHolding) {
	alike, byKey := map[string]*naiveGroup{}, map[key]naiveHolding{}
	for _, e := range entries {
		g := newNaiveGroup(e)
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
				byKey[m.key] = naiveHolding{m.key, m.isUnique() && (h.unique || !known), append(h.holders, naiveHolder{g, e.SourceID, m.Own})}
			}
		}
	}
	return groups, slices.SortedFunc(maps.Values(byKey), func(a, b naiveHolding) int {
		return cmp.Or(cmp.Compare(wording.Rank(a.key.kind), wording.Rank(b.key.kind)),
			cmp.Compare(a.key.kind, b.key.kind), cmp.Compare(a.key.value, b.key.value))
	})
}

func (h naiveHolding) join(groups []*naiveGroup) (merged bool) {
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

func (h naiveHolding) fits(groups []*naiveGroup) [][]bool {
	fit := make([][]bool, len(groups))
	for i, a := range groups {
		fit[i] = make([]bool, len(groups))
		for j, b := range groups[:i+1] {
			fit[i][j] = i == j || h.allows(a, b)
			fit[j][i] = fit[i][j]
		}
	}
	isPayer := make([]bool, len(groups))
	for i, a := range groups {
		for j, b := range groups {
			isPayer[i] = isPayer[i] || !h.unique && i != j && fit[i][j] && overlap(a.emails, b.buyers)
		}
	}
	for i, a := range groups {
		for j, b := range groups {
			if isPayer[i] && differ(a.emails, b.buyers) {
				fit[i][j], fit[j][i] = false, false
			}
		}
	}
	return fit
}

func (h naiveHolding) allows(a, b *naiveGroup) bool {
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
	return h.unique && a.lead == wording.KindOrder && !c.comparable
}

func (g *naiveGroup) issuers(k key) (sources []string) {
	for _, m := range g.marks {
		if m.Own && m.key == k {
			sources = append(sources, m.entry.SourceID)
		}
	}
	return sources
}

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
