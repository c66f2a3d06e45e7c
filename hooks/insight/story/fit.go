package story

import (
	"strconv"

	"onceover/hooks/event/wording"
)

// trait is something that two clusters can have in common, and that bears on whether they are one story.
type trait struct {
	facet  facet
	key    key // with only a kind or only a value where the facet needs no more
	source string
}

type facet int

// Two clusters differ in something when both have its "any" facet, and they share no value of it.
const (
	shop facet = iota
	anyShop
	email
	buyer // an address that the order itself gives
	anyBuyer
	issuer // the source that gave a key out
	anyIssuer

	// These count only for the kind that leads a cluster.
	value
	identity // an id within its source, or a unique value anywhere
	anyID    // within a source
	number
	anyNumber
	shape // unique or short; only values of one shape can be compared

	facets
)

func traitsOf(e *Entry) (traits []trait) {
	add := func(f facet, k key, source string) { traits = append(traits, trait{f, k, source}) }
	if e.shop != "" {
		add(shop, key{value: plain(e.shop)}, "")
		add(anyShop, key{}, "")
	}
	ownsOrder, hasPayment := false, false
	for _, m := range e.marks {
		ownsOrder = ownsOrder || m.Own && m.Kind == wording.KindOrder
		hasPayment = hasPayment || m.Kind == wording.KindPayment
		if wording.IsPart(m.Kind) {
			continue // a story can have several
		}
		add(value, m.key, "")
		add(shape, key{m.Kind, strconv.FormatBool(m.isUnique())}, "")
		if m.isUnique() {
			add(identity, m.key, "")
		}
		if m.Own {
			add(issuer, m.key, e.SourceID)
			add(anyIssuer, m.key, "")
		}
		switch m.Form {
		case wording.ID:
			add(identity, m.key, e.SourceID)
			add(anyID, key{kind: m.Kind}, e.SourceID)
		case wording.Number:
			add(number, m.key, "")
			add(anyNumber, key{kind: m.Kind}, "")
		}
	}
	for _, r := range e.Facts.References {
		if r.Kind != wording.KindEmail {
			continue
		}
		add(email, key{value: r.Value}, "")
		// A payment may be made from another address than its order.
		if ownsOrder || !hasPayment && e.Facts.Step.Word == wording.Paid {
			add(buyer, key{value: r.Value}, "")
			add(anyBuyer, key{}, "")
		}
	}
	return traits
}

// sharing is what one cluster has in common with the others.
type sharing struct {
	with       [facets]set // the clusters that share a trait of each facet
	sameIssuer map[key]set
	paysFor    set // those whose buyer has one of its addresses
	paidBy     set // those that have its buyer's address
	merges     int // it holds until the next merge
}

func (s *sharing) differ(anyValue, sameValue facet) set {
	return s.with[anyValue].minus(s.with[sameValue])
}

func (p *partitioner) sharingOf(id int) *sharing {
	c := &p.clusters[id]
	if c.sharing != nil && c.sharing.merges == p.merges {
		return c.sharing
	}
	s := &sharing{sameIssuer: map[key]set{}, merges: p.merges}
	for t := range c.traits {
		switch t.facet {
		case issuer:
			s.sameIssuer[t.key] = s.sameIssuer[t.key].or(p.having[t])
		case email:
			s.paysFor = s.paysFor.or(p.having[trait{facet: buyer, key: t.key}])
		case buyer:
			s.paidBy = s.paidBy.or(p.having[trait{facet: email, key: t.key}])
		}
		if t.key.kind == "" || t.key.kind == c.lead {
			s.with[t.facet] = s.with[t.facet].or(p.having[t])
		}
	}
	c.sharing = s
	return s
}

// allowed returns those of a key's holders that may be one story with one of them, which is among the result.
func (p *partitioner) allowed(h *holding, id int, holders set) set {
	lead, s := p.clusters[id].lead, p.sharingOf(id)
	if !h.unique {
		// A short value is another thing in another shop, and where another source gave it out too.
		holders = holders.minus(s.differ(anyShop, shop))
		if same, issued := s.sameIssuer[h.key]; issued {
			holders = holders.minus(p.having[trait{facet: anyIssuer, key: h.key}].minus(same).minus(s.with[shop]))
		}
	}
	if wording.IsPart(lead) {
		return holders
	}
	// A story has one thing of its leading kind, so another with that lead must show that it is about the same one.
	rivals, same := p.ledBy[lead], s.with[value]
	if !h.unique {
		same = same.minus(s.differ(anyBuyer, buyer))
	} else if lead == wording.KindOrder {
		// One knows its order by number and the other by id, and they have a payment in common.
		same = same.or(rivals.minus(s.with[shape]))
	}
	same = same.minus(s.with[anyID]).minus(s.differ(anyNumber, number)).or(s.with[identity])
	return holders.minus(rivals.minus(same)).with(id)
}

// fits is [partitioner.allowed] for each holder, narrowed by addresses. A payer's address joins nothing, but it
// can say which of two orders with one number is meant.
func (p *partitioner) fits(h *holding, holders set) map[int]set {
	fits := map[int]set{}
	var known []int // the payers whose address is a buyer's
	for id := range holders.all() {
		fits[id] = p.allowed(h, id, holders)
		if !h.unique && !fits[id].and(p.sharingOf(id).paysFor).minus(setOf(id)).empty() {
			known = append(known, id)
		}
	}
	payers, buyers := setOf(known...), p.having[trait{facet: anyBuyer}]
	for id := range holders.all() {
		if payers.has(id) {
			fits[id] = fits[id].minus(buyers.minus(p.sharingOf(id).paysFor))
		}
		if buyers.has(id) {
			fits[id] = fits[id].minus(payers.minus(p.sharingOf(id).paidBy))
		}
	}
	return fits
}
