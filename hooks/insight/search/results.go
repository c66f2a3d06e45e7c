package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"onceover/hooks/store"
)

// Place is where a page of results begins. The zero Place is the first result.
type Place struct {
	Before int64 // a place in the log, or 0 for its end
	// Similar is true past the events that have the words exactly.
	Similar bool
}

// Page is some results: first those with the words as typed, then the similar ones, each from the end of the log.
type Page struct {
	Events []store.Event
	Exact  int // how many of Events come before the similar ones
	More   bool
	Next   Place
}

// Page returns at most limit results.
func (s Search) Page(ctx context.Context, from Place, limit int) (Page, error) {
	return paginate(from, limit, func(at Place, most int) ([]store.Event, error) {
		f := s.Filter
		f.Match = s.exact
		if at.Similar && !s.hasSimilar() {
			return nil, nil
		} else if at.Similar {
			f.Match = group("NOT", s.Filter.Match, s.exact)
			f.ExactID, f.Also, f.Except = "", nil, f.Also
		}
		if at.Before > 0 {
			f.Before = min(at.Before, cmp.Or(f.Before, math.MaxInt64))
		}
		return s.store.Events(ctx, f, most)
	})
}

// hasSimilar reports whether a result can lack the words as they were typed.
func (s Search) hasSimilar() bool { return s.exact != s.Filter.Match }

// paginate makes a page with find, which returns either exact or similar results, from a place on.
func paginate(from Place, limit int, find func(at Place, most int) ([]store.Event, error)) (p Page, err error) {
	if !from.Similar {
		if p.Events, err = find(from, limit+1); err != nil {
			return p, err
		}
		from = Place{Similar: true}
	}
	p.Exact = min(len(p.Events), limit)
	if len(p.Events) <= limit {
		similar, err := find(from, limit+1-len(p.Events))
		if err != nil {
			return p, err
		}
		p.Events = append(p.Events, similar...)
	}
	p.More = len(p.Events) > limit
	if p.More {
		p.Events = p.Events[:limit]
		p.Next = Place{Before: p.Events[limit-1].Seq, Similar: p.Exact < limit}
	}
	return p, nil
}

// MaxCounted is where the counting of results stops.
const MaxCounted = 1000

// Tally is a number of results.
type Tally struct {
	N    int
	More bool // there are more than N
}

// Count returns how many results there are, up to [MaxCounted].
func (s Search) Count(ctx context.Context) (Tally, error) {
	_, total, err := s.countUpTo(ctx, MaxCounted)
	return total, err
}

// countUpTo also returns the seqs of the results that it saw, from the end of the log.
func (s Search) countUpTo(ctx context.Context, most int) ([]int64, Tally, error) {
	seqs, err := s.store.Seqs(ctx, s.Filter, most+1)
	return seqs, Tally{N: min(len(seqs), most), More: len(seqs) > most}, err
}

// Listing is a page, with what a reader is told of all the results.
type Listing struct {
	Page
	// Total stops at [MaxCounted], or where a count would be slow, at the size of a page.
	Total Tally
	// Newest is the seq of the latest result, which need not be on the page. With no result it is 0.
	Newest int64
}

// List is [Search.Page] with a count. It counts first, and takes the page from what the count saw where it
// can: words that seldom meet take a walk through the whole index, which should not be made for each part.
func (s Search) List(ctx context.Context, from Place, limit int) (l Listing, err error) {
	if s.Filter, err = s.store.WithSelectivity(ctx, s.Filter); err != nil {
		return l, err
	}
	most := MaxCounted
	if s.Filter.SlowToCount() {
		if from == (Place{}) {
			return s.firstPageUncounted(ctx, limit)
		}
		most = limit
	}
	var seqs []int64
	if seqs, l.Total, err = s.countUpTo(ctx, most); err != nil || len(seqs) == 0 {
		return l, err
	}
	l.Newest = seqs[0]
	if l.Total.More && (s.hasSimilar() || from != Place{}) {
		l.Page, err = s.Page(ctx, from, limit)
	} else {
		l.Page, err = s.pageAmong(ctx, seqs, from, limit)
	}
	return l, err
}

// firstPageUncounted lets the page be its own count. A common word's other endings, which a count would
// look up for each event, are then needed only if the word as typed does not fill the page.
func (s Search) firstPageUncounted(ctx context.Context, limit int) (l Listing, err error) {
	if l.Page, err = s.Page(ctx, Place{}, limit); err != nil || len(l.Events) == 0 {
		return l, err
	}
	l.Total = Tally{N: len(l.Events), More: l.More}
	l.Newest = l.Events[0].Seq
	if !s.hasSimilar() {
		return l, nil
	}
	s.Filter.After = l.Newest // a similar result may be later than the first exact one
	later, err := s.store.Seqs(ctx, s.Filter, 1)
	l.Newest = slices.Max(append(later, l.Newest))
	return l, err
}

// pageAmong is [Search.Page] for results whose seqs are known.
func (s Search) pageAmong(ctx context.Context, seqs []int64, from Place, limit int) (_ Page, err error) {
	exact := seqs
	if f := s.Filter; s.hasSimilar() {
		f.Match = s.exact
		f.After = seqs[len(seqs)-1] - 1
		f.Before = seqs[0] + 1
		if exact, err = s.store.Seqs(ctx, f, len(seqs)); err != nil {
			return Page{}, err
		}
	}
	return paginate(from, limit, func(at Place, most int) ([]store.Event, error) {
		wanted := slices.DeleteFunc(slices.Clone(seqs), func(seq int64) bool {
			return at.Before > 0 && seq >= at.Before || slices.Contains(exact, seq) == at.Similar
		})
		return s.store.EventsAt(ctx, wanted[:min(len(wanted), most)])
	})
}
