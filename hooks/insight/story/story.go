// Package story joins events by their references.
//
// The indexer stores each event's references by itself, and they are joined only when a story is read. So the
// order of arrival makes no difference, and an erased or hidden event leaves nothing behind that it had joined.
package story

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Entry is an event in a story. Its line is never a model's.
type Entry struct {
	store.Event
	At     time.Time // when it happened or, if its sender does not say, arrived
	Source string    // its title
	Why    string    // why it belongs
	Facts  wording.StoryFacts

	shop         string
	marks        []mark
	accounts     []*account
	besideErased bool
}

// Heading is enough of a story to link to it.
type Heading struct {
	// ID stays good as events are added, while any event is kept that has the reference it is made from.
	ID    string
	Kind  string // "order"
	Title string // "Order 5512"
	Place string // the shop, repository or source that numbered it
}

// Path is the story's page.
func (h Heading) Path() string { return "/stories/" + h.ID }

// Story is the events about one order, pull request or other thing.
type Story struct {
	Heading
	Entries []Entry // by when they happened
	// Unsure may belong to it. They count for nothing in its state.
	Unsure []Entry
	// Rivals are other stories with the same number, or that its events may belong to.
	Rivals     []Heading
	References []wording.Reference
	Customer   Customer // zero if no event names one
	// Cut is true when it has more events than were read.
	Cut bool
	// Hidden is true when some of its events are outside the reader's scope, and Erased when some were erased.
	Hidden, Erased bool
	// Shops are the sources from which its order should have come, if there is only the payment.
	Shops []string
}

// Partial reports whether the story has, or had, events that it does not show.
func (s Story) Partial() bool { return s.Cut || s.Hidden || s.Erased }

// Latest is when its last event happened.
func (s Story) Latest() time.Time { return s.Entries[len(s.Entries)-1].At }

// Text gives the story for a ticket. address is the inbox's own.
func (s Story) Text(zone *time.Location, address string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s (%s)\n%s.\n", s.Title, s.Place, s.State(zone, time.Time{}))
	if s.Customer.ID != "" {
		fmt.Fprintf(&b, "Customer: %s\n", s.Customer.Name)
	}
	b.WriteByte('\n')
	for _, e := range s.Entries {
		fmt.Fprintf(&b, "%s  %s: %s", e.At.In(zone).Format("2 Jan 2006, 15:04 MST"), e.Source, e.Summary)
		if e.Test {
			b.WriteString(" (test event)")
		}
		b.WriteByte('\n')
	}
	if s.Cut {
		b.WriteString("The story has more events than are listed here.\n")
	}
	return b.String() + "\n" + address + s.Path()
}

func byTime(a, b Entry) int {
	// Senders give whole seconds, in which a payment and its order often tie.
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(stepOrder(a.Facts.Step.Word), stepOrder(b.Facts.Step.Word)),
		cmp.Compare(a.Seq, b.Seq))
}

// describe makes the story of a group.
func (g *group) describe() Story {
	s := Story{Heading: g.heading(), Entries: g.explain()}
	shown := map[key]bool{}
	for _, e := range s.Entries {
		for _, r := range e.Facts.References {
			if len(s.References) == maxShownReferences || r.Role != wording.Joins && r.Role != wording.Names {
				continue
			}
			if k := keyOf(r); !shown[k] {
				shown[k] = true
				s.References = append(s.References, r)
			}
		}
	}
	slices.SortStableFunc(s.References, func(a, b wording.Reference) int {
		return cmp.Compare(wording.Rank(a.Kind), wording.Rank(b.Kind))
	})
	s.Customer = customerOf(s.Entries)
	s.Hidden = len(g.whole.entries) > len(g.entries)
	s.Erased = slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.besideErased })
	return s
}

const maxShownReferences = 20

// name prefers the sender's own number, which is what people quote.
func (g *group) name() mark {
	return g.best(func(m mark) int {
		return score(m.Kind == g.lead, m.Own && m.Form == wording.Number, !isUnique(m.Value), m.Own)
	})
}

func (g *group) heading() Heading {
	name := g.name()
	// An id that no other sender uses makes the best link.
	link := g.best(func(m mark) int {
		return score(m.Role == wording.Joins, m.Kind == g.lead && (m.Own || m.isUnique()),
			m.isUnique(), m.Kind == g.lead, m.Form == wording.ID)
	})
	h := Heading{ID: keyOf(link.Reference).id(), Kind: g.lead,
		Title: wording.Capitalise(g.lead) + " " + short(name.Reference),
		Place: cmp.Or(name.entry.shop, name.entry.Source)}
	if !link.isUnique() {
		h.ID += "-" + link.entry.SourceID
	}
	for _, r := range name.entry.Facts.References {
		if r.Kind == "repository" || r.Kind == "project" && strings.Contains(r.Value, "/") {
			h.Place = r.Value
		}
	}
	return h
}

// score weighs its conditions, of which each counts for more than all that follow.
func score(conditions ...bool) (n int) {
	for _, holds := range conditions {
		n *= 2
		if holds {
			n++
		}
	}
	return n
}

// best returns the mark with the highest score, and among those the one that was stored first.
func (g *group) best(score func(mark) int) mark {
	return slices.MaxFunc(g.marks, func(a, b mark) int {
		return cmp.Or(cmp.Compare(score(a), score(b)), cmp.Compare(b.entry.Seq, a.entry.Seq))
	})
}

// short gives a value as a title has it: the end of a link, and the start of a commit's hash.
func short(r wording.Reference) string {
	switch {
	case strings.Contains(r.Value, "://"):
		return path.Base(r.Value)
	case r.Kind == "commit" && len(r.Value) >= 40:
		return r.Value[:7]
	}
	return payload.Line(r.Value, 80)
}

func (g *group) byTime() []Entry {
	entries := make([]Entry, len(g.entries))
	for i, e := range g.entries {
		entries[i] = *e
	}
	slices.SortFunc(entries, byTime)
	return entries
}

// explain returns the group's events by time, each with the reference that leads from it to the story's subject.
func (g *group) explain() []Entry {
	entries := g.byTime()
	tiedBy := map[key]string{} // the source of an event that is already explained
	for found := true; found; {
		found = false
		next := map[key]string{}
		for i := range entries {
			e := &entries[i]
			if e.Why != "" {
				continue
			}
			e.Why = g.why(e, tiedBy)
			if e.Why == "" {
				continue
			}
			found = true
			for _, r := range e.Facts.References {
				if r.Role == wording.Joins {
					next[keyOf(r)] = cmp.Or(next[keyOf(r)], e.Source)
				}
			}
		}
		tiedBy = next
	}
	return entries
}

func (g *group) why(e *Entry, tiedBy map[key]string) string {
	for _, r := range e.Facts.References {
		source := tiedBy[keyOf(r)]
		switch {
		case r.Role != wording.Joins && r.Role != wording.Names:
		case r.Kind == g.lead && r.Form == wording.ID && r.Kind == wording.KindOrder:
			return "Names the order by its id, " + short(r)
		case r.Kind == g.lead:
			return "Names " + r.Kind + " " + short(r)
		case source != "":
			return fmt.Sprintf("Names %s %s, which %s ties to this %s", r.Kind, short(r), source, g.lead)
		}
	}
	return ""
}
