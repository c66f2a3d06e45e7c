package story

import (
	"context"
	"slices"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Outline is as much of an event's story as a list of events needs. Any part may be missing.
type Outline struct {
	Order    string // as in the story's title
	Customer Customer
	// Entries are the story's events, in the order of the log.
	Entries []*Entry
}

// Purchases returns, by seq, the order and the customer that each of some visible events is about. It reads an
// event's story only if that can add one of them.
func (f Finder) Purchases(ctx context.Context, seqs []int64) (map[int64]Outline, error) {
	return f.outlines(ctx, seqs, func(e *Entry) bool {
		hasNumber := slices.ContainsFunc(e.marks, func(m mark) bool {
			return m.Kind == wording.KindOrder && m.Own && m.Form == wording.Number
		})
		hasAddress := slices.ContainsFunc(e.Facts.References, func(r wording.Reference) bool {
			return r.Kind == wording.KindEmail
		})
		return (!hasNumber || !hasAddress) && slices.ContainsFunc(e.marks,
			func(m mark) bool { return wording.IsPurchase(m.Kind) })
	})
}

// Outlines returns, by seq, the stories of some visible events.
func (f Finder) Outlines(ctx context.Context, seqs []int64) (map[int64]Outline, error) {
	return f.outlines(ctx, seqs, func(e *Entry) bool { return len(e.marks) > 0 })
}

// outlines takes an event whose story is not wanted for a story of its own.
func (f Finder) outlines(ctx context.Context, seqs []int64, wantsStory func(*Entry) bool) (map[int64]Outline, error) {
	r := f.newReader()
	entries, err := r.appendEntries(ctx, nil, seqs)
	if err != nil {
		return nil, err
	}
	outlines, known := make(map[int64]Outline, len(entries)), map[int64]Outline{}
	for _, e := range entries {
		if _, read := known[e.Seq]; !read && wantsStory(e) {
			if r.references > maxReferences {
				r = f.newReader()
			}
			r.keep(e)
			g, err := r.groupOf(ctx, e)
			if err != nil {
				return nil, err
			}
			outline := g.outline()
			for _, member := range g.entries {
				known[member.Seq] = outline
			}
		}
		if outline, read := known[e.Seq]; read {
			outlines[e.Seq] = outline
		} else {
			outlines[e.Seq] = newGroup(0, []*Entry{e}, set{}).outline()
		}
	}
	return outlines, nil
}

func (r *reader) groupOf(ctx context.Context, e *Entry) (*group, error) {
	n, err := r.gather(ctx, []*Entry{e}, near)
	if scope := store.ScopeOf(ctx); err == nil && scope.Limited() {
		err = n.hide(ctx, scope)
	}
	if err != nil {
		return nil, err
	}
	if g := n.groupsBySeq()[e.Seq]; g != nil {
		return g, nil
	}
	return newGroup(0, []*Entry{e}, set{}), nil
}

func (g *group) outline() Outline {
	o := Outline{Customer: customerOf(g.byTime()), Entries: g.entries}
	if g.lead == wording.KindOrder {
		o.Order = short(g.name().Reference)
	}
	return o
}

// Others returns the other events of an event's story, in any source.
func (f Finder) Others(ctx context.Context, seq int64) (seqs []int64, err error) {
	outlines, err := f.Outlines(store.WithScope(ctx, store.AllSources()), []int64{seq})
	for _, e := range outlines[seq].Entries {
		if e.Seq != seq {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs, err
}
