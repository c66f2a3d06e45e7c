package story

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// neighbours are the events that references lead to from some first ones, sorted into stories.
type neighbours struct {
	entries []*Entry
	groups  []*group
	// known has the keys through which no further event could join: all of their events were read, or they are common.
	known, common map[key]bool
	stoppedShort  bool // some keys were not followed
}

// isCut reports whether a group may have more events than were read.
func (n *neighbours) isCut(g *group) bool {
	return g.has(func(m mark) bool { return m.Role == wording.Joins && !n.known[m.key] })
}

func (n *neighbours) groupsBySeq() map[int64]*group {
	groups := make(map[int64]*group, len(n.entries))
	for _, g := range n.groups {
		for _, e := range g.entries {
			groups[e.Seq] = g
		}
	}
	return groups
}

// hide removes the events that the reader may not see. They were used to keep stories apart, but must not join any.
func (n *neighbours) hide(ctx context.Context, scope store.Scope) error {
	hidden := func(e *Entry) bool { return !scope.Allows(e.SourceID) }
	n.entries = slices.DeleteFunc(n.entries, hidden)
	var visible []*group
	for _, g := range n.groups {
		pieces, err := partition(ctx, slices.DeleteFunc(slices.Clone(g.entries), hidden), n.common)
		if err != nil {
			return err
		}
		for _, piece := range pieces {
			piece.whole = g
		}
		visible = append(visible, pieces...)
	}
	n.groups = visible
	return nil
}

// tie returns a reference that two groups share, and whether they could be one story.
func (n *neighbours) tie(g, other *group) (r wording.Reference, shares, isMaybe bool) {
	r, shares = g.shared(other)
	if !shares || other == g {
		return r, false, false
	}
	return r, true, g.mayBeOneWith(other) || n.common[keyOf(r)] && g.lead != other.lead
}

// stories returns the latest of the groups, without those that are only an unsure piece of another.
func (n *neighbours) stories(groups []*group) (list []Story) {
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Compare(b.latest(), a.latest()) })
	for _, g := range groups {
		if len(list) == maxStories {
			break
		}
		isPiece := slices.ContainsFunc(groups, func(other *group) bool {
			if !other.outranks(g) {
				return false
			}
			_, _, isMaybe := n.tie(g, other)
			return isMaybe
		})
		if !isPiece {
			list = append(list, n.story(g))
		}
	}
	return list
}

func (n *neighbours) story(g *group) Story {
	s := g.describe()
	s.Cut = n.isCut(g)
	groupOf, listed := n.groupsBySeq(), map[int64]bool{}
	unsure := func(why string, entries ...*Entry) {
		for _, e := range entries {
			if groupOf[e.Seq] != g && !listed[e.Seq] {
				listed[e.Seq] = true
				s.Unsure = append(s.Unsure, *e)
				s.Unsure[len(s.Unsure)-1].Why = why
			}
		}
	}
	for _, other := range n.groups {
		r, shares, isMaybe := n.tie(g, other)
		hasSameNumber := shares && !isMaybe && r.Kind == g.lead && other.lead == g.lead
		if isMaybe && g.outranks(other) {
			unsure(fmt.Sprintf("Tied to %s %s, which also fits another %s", r.Kind, short(r), g.lead), other.entries...)
		} else if (hasSameNumber || isMaybe && other.outranks(g)) && len(s.Rivals) < maxStories {
			s.Rivals = append(s.Rivals, other.heading())
		}
	}
	for _, e := range n.entries {
		for _, r := range e.Facts.References {
			if r.Role != wording.Listed && r.Role != wording.Hints || !g.keys[keyOf(r)] {
				continue
			}
			if r.Role == wording.Listed {
				unsure(fmt.Sprintf("Lists %s %s among others", r.Kind, short(r)), e)
			} else if other := groupOf[e.Seq]; other != nil && other.lead != r.Kind {
				unsure(fmt.Sprintf("Tied to %s by a field that may not hold the %s", short(r), r.Kind), other.entries...)
			}
		}
	}
	slices.SortFunc(s.Unsure, byTime)
	return s
}
