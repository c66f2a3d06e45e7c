package story

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"onceover/hooks/event/wording"
)

// holding is a reference's key, and the events that it joins.
type holding struct {
	key     key
	unique  bool
	holders []holder
	// issuers are the sources within which a short value means most, since they gave it out.
	issuers []string
}

type holder struct {
	cluster int
	source  string
}

// cluster is a group while events are being sorted. Its place in [partitioner.clusters] is its id.
type cluster struct {
	mergedInto int // its own id until it is merged
	entries    []*Entry
	lead       string
	traits     map[trait]bool
	sharing    *sharing // nil until it is asked for
}

// partitioner sorts events into stories. It never compares two groups: it asks an index for the set of all that
// fit one. So its steps grow with the references, and not with the pairs of events that share one.
type partitioner struct {
	clusters []cluster
	holdings []*holding
	having   map[trait]set  // also has clusters that were merged
	ledBy    map[string]set // by kind
	merges   int
}

// partition sorts events, given in the log's order, into stories. It follows the surest references first, and
// never joins by one that leads two ways, or that is among the common ones.
func partition(ctx context.Context, entries []*Entry, common map[key]bool) ([]*group, error) {
	p := newPartitioner(entries, common)
	for before := -1; p.merges > before; {
		before = p.merges
		for h, source := range p.joins {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			p.join(h, p.holders(h, source))
		}
	}
	maybe := make([]set, len(p.clusters))
	for _, h := range p.holdings {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		holders := p.holders(h, "")
		for id := range holders.all() {
			maybe[id] = maybe[id].or(p.allowed(h, id, holders))
		}
	}
	var groups []*group
	for id, c := range p.clusters {
		if c.mergedInto == id {
			slices.SortFunc(c.entries, bySeq)
			groups = append(groups, newGroup(id, c.entries, maybe[id]))
		}
	}
	slices.SortFunc(groups, func(a, b *group) int { return bySeq(a.entries[0], b.entries[0]) })
	return groups, nil
}

func bySeq(a, b *Entry) int { return cmp.Compare(a.Seq, b.Seq) }

// newPartitioner puts together the events of one source that have the same references.
func newPartitioner(entries []*Entry, common map[key]bool) *partitioner {
	p := &partitioner{having: map[trait]set{}, ledBy: map[string]set{}}
	alike, byKey := map[string]int{}, map[key]*holding{}
	for _, e := range entries {
		if len(e.marks) == 0 {
			continue
		}
		signature := e.SourceID + wording.StoryFacts{References: e.Facts.References}.Encode()
		id, seen := alike[signature]
		if !seen {
			id = p.addCluster(e, byKey, common)
			alike[signature] = id
		}
		p.clusters[id].entries = append(p.clusters[id].entries, e)
		p.addTraits(id, slices.Values(traitsOf(e)))
	}
	for _, h := range byKey {
		if len(h.holders) > 1 {
			p.holdings = append(p.holdings, h)
		}
	}
	slices.SortFunc(p.holdings, func(a, b *holding) int {
		return cmp.Or(cmp.Compare(wording.Rank(a.key.kind), wording.Rank(b.key.kind)),
			cmp.Compare(a.key.kind, b.key.kind), cmp.Compare(a.key.value, b.key.value))
	})
	return p
}

func (p *partitioner) addCluster(e *Entry, byKey map[key]*holding, common map[key]bool) (id int) {
	id = len(p.clusters)
	c := cluster{mergedInto: id, traits: map[trait]bool{}}
	for _, m := range e.marks {
		c.lead = leading(c.lead, m.Kind)
		if m.Role != wording.Joins || common[m.key] {
			continue
		}
		h := cmp.Or(byKey[m.key], &holding{key: m.key, unique: true})
		byKey[m.key] = h
		h.unique = h.unique && m.isUnique()
		h.holders = append(h.holders, holder{id, e.SourceID})
		if (m.Own || wording.IsPart(m.Kind)) && !slices.Contains(h.issuers, e.SourceID) {
			h.issuers = append(h.issuers, e.SourceID)
		}
	}
	p.clusters = append(p.clusters, c)
	p.ledBy[c.lead] = p.ledBy[c.lead].with(id)
	return id
}

func (p *partitioner) addTraits(id int, traits iter.Seq[trait]) {
	for t := range traits {
		if own := p.clusters[id].traits; !own[t] {
			own[t] = true
			p.having[t] = p.having[t].with(id)
		}
	}
}

// joins yields one round of joins, the surest first: each a holding, and the source whose holders it is for, or ""
// for all.
func (p *partitioner) joins(yield func(*holding, string) bool) {
	for _, h := range p.holdings {
		if h.unique && !yield(h, "") {
			return
		}
	}
	for _, h := range p.holdings {
		for _, source := range h.issuers {
			if !h.unique && !yield(h, source) {
				return
			}
		}
	}
	for _, h := range p.holdings {
		if !h.unique && !yield(h, "") {
			return
		}
	}
}

// holders returns the clusters that hold a key: all of them, or those that have it from one source.
func (p *partitioner) holders(h *holding, source string) set {
	var ids []int
	for _, holder := range h.holders {
		if source == "" || holder.source == source {
			ids = append(ids, p.root(holder.cluster))
		}
	}
	return setOf(ids...)
}

func (p *partitioner) root(id int) int {
	for p.clusters[id].mergedInto != id {
		id = p.clusters[id].mergedInto
	}
	return id
}

// join merges the holders that may be one story. It leaves out one that fits two others which do not fit each
// other, since it could belong to either. Any two that it merges therefore fit exactly the same holders.
func (p *partitioner) join(h *holding, holders set) {
	fits := p.fits(h, holders)
	twins := map[string][]int{} // by what they fit
	var firsts []int
	for id := range holders.all() {
		key := fits[id].key()
		if twins[key] == nil {
			firsts = append(firsts, id)
		}
		twins[key] = append(twins[key], id)
	}
	distinct := setOf(firsts...)
	isTorn := func(id int) bool {
		for other := range fits[id].and(distinct).all() {
			if !fits[id].minus(fits[other]).empty() {
				return true
			}
		}
		return false
	}
	for _, first := range firsts {
		if same := twins[fits[first].key()]; len(same) > 1 && !isTorn(first) {
			for _, id := range same[1:] {
				p.merge(p.root(first), id)
			}
		}
	}
}

// merge moves the smaller cluster into the larger, so that no event is moved often.
func (p *partitioner) merge(a, b int) {
	if len(p.clusters[a].entries) < len(p.clusters[b].entries) {
		a, b = b, a
	}
	into, from := &p.clusters[a], p.clusters[b]
	p.clusters[b] = cluster{mergedInto: a}
	into.entries = append(into.entries, from.entries...)
	p.addTraits(a, maps.Keys(from.traits))
	if lead := leading(into.lead, from.lead); lead != into.lead {
		p.ledBy[into.lead] = p.ledBy[into.lead].minus(setOf(a))
		p.ledBy[lead] = p.ledBy[lead].with(a)
		into.lead = lead
	}
	p.merges++
}
