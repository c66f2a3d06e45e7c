package story

import (
	"context"
	"fmt"
	"slices"

	"onceover/hooks/event/wording"
)

// reach bounds a walk from event to event.
type reach struct{ events, keys int }

var (
	near = reach{events: 1000, keys: 100}
	far  = reach{events: 5000, keys: 5000}
)

const (
	// shownOfKey is how many of one reference's events a page reads, and how many are read at a time.
	shownOfKey = 300
	// maxReferences bounds the memory of a walk, whose events may each have dozens.
	maxReferences = 100_000
	// A reference that more orders than this share, such as the transaction id "free", is common: it says
	// nothing about any one of them, and joins nothing. The same goes for other leading kinds.
	maxSharers = 50
)

// reader follows references, and reads each event and each reference once. It reads hidden events too, since a
// payment may be for a hidden shop's order of the same number.
type reader struct {
	Finder
	// forVerdict reads far more of a reference, and uses none of its events unless it has them all.
	forVerdict bool
	entries    map[int64]*Entry
	keys       map[key]holders
	references int // of entries
	queries    int
}

func (f Finder) newReader() *reader {
	return &reader{Finder: f, entries: map[int64]*Entry{}, keys: map[key]holders{}}
}

// holders are the latest events that have a key.
type holders struct {
	entries          []*Entry
	complete, common bool
}

func (r *reader) holdersOf(ctx context.Context, k key) (h holders, err error) {
	if h, read := r.keys[k]; read {
		return h, nil
	}
	most := shownOfKey
	if r.forVerdict {
		most = far.events
	}
	r.queries++
	seqs, err := r.Store.SeqsInAnyScope(ctx, storyWord+k.id(), most+1)
	if err != nil {
		return h, err
	}
	h.complete = len(seqs) <= most
	before := r.references
	for some := range slices.Chunk(seqs[:min(len(seqs), most)], shownOfKey) {
		if h.common || r.references-before > maxReferences {
			h.complete = false
			break
		}
		if h.entries, err = r.appendEntries(ctx, h.entries, some); err != nil {
			return h, err
		}
		h.common = isCommon(k, h.entries)
	}
	h.entries = r.worthFollowing(k, h)
	r.keys[k] = h
	return h, nil
}

// appendEntries leaves out an event that has just been erased.
func (r *reader) appendEntries(ctx context.Context, entries []*Entry, seqs []int64) ([]*Entry, error) {
	unread := slices.DeleteFunc(slices.Clone(seqs), func(seq int64) bool { return r.entries[seq] != nil })
	if len(unread) > 0 {
		events, err := r.Store.ReferringInAnyScope(ctx, unread)
		if err != nil {
			return nil, err
		}
		for _, event := range events {
			r.keep(r.entry(event))
		}
	}
	for _, seq := range seqs {
		if e := r.entries[seq]; e != nil {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (r *reader) keep(e *Entry) {
	r.entries[e.Seq] = e
	r.references += len(e.Facts.References)
}

// leadAbove returns the key that names an event's story, if that is of a kind above the key k, which joins it.
func leadAbove(k key, e *Entry) (lead key, ok bool) {
	if !slices.ContainsFunc(e.marks, func(m mark) bool { return m.key == k && m.Role == wording.Joins }) {
		return key{}, false
	}
	first := e.marks[0]
	return first.key, !wording.IsPart(first.Kind) && wording.Rank(first.Kind) < wording.Rank(k.kind)
}

// isCommon counts within each source, since many shops may each have a payment 17.
func isCommon(k key, entries []*Entry) bool {
	if len(entries) <= maxSharers {
		return false
	}
	type series struct{ source, kind string }
	values := map[series]map[string]bool{}
	for _, e := range entries {
		lead, ok := leadAbove(k, e)
		if !ok {
			continue
		}
		s := series{e.SourceID, lead.kind}
		if values[s] == nil {
			values[s] = map[string]bool{}
		}
		values[s][lead.value] = true
		if len(values[s]) > maxSharers {
			return true
		}
	}
	return false
}

// worthFollowing keeps, of a common reference, what a page shows: the events that may belong to any of its
// orders, and a few of those orders.
func (r *reader) worthFollowing(k key, h holders) []*Entry {
	if r.forVerdict && (h.common || !h.complete) {
		return nil
	}
	others := 0
	return slices.DeleteFunc(h.entries, func(e *Entry) bool {
		if !h.common {
			return false
		}
		_, isOther := leadAbove(k, e)
		if isOther {
			others++
		}
		return isOther && others > maxStories
	})
}

// gather follows references from some first events, and sorts what it finds into stories.
func (r *reader) gather(ctx context.Context, first []*Entry, within reach) (*neighbours, error) {
	n := &neighbours{known: map[key]bool{}, common: map[key]bool{}}
	added, queued := map[int64]bool{}, map[key]bool{}
	var queue []key
	references, readBefore := 0, r.references
	add := func(entries []*Entry) {
		for _, e := range entries {
			if added[e.Seq] {
				continue
			}
			added[e.Seq] = true
			n.entries = append(n.entries, e)
			references += len(e.Facts.References)
			for _, m := range e.marks {
				if m.Role == wording.Joins && !queued[m.key] {
					queued[m.key] = true
					queue = append(queue, m.key)
				}
			}
		}
	}
	add(first)
	for i := 0; i < len(queue); i++ {
		n.stoppedShort = i == within.keys || len(n.entries) >= within.events ||
			max(references, r.references-readBefore) > maxReferences
		if n.stoppedShort {
			break
		}
		h, err := r.holdersOf(ctx, queue[i])
		if err != nil {
			return nil, fmt.Errorf("follow a reference: %w", err)
		}
		n.known[queue[i]], n.common[queue[i]] = h.complete || h.common, h.common
		add(h.entries)
	}
	slices.SortFunc(n.entries, bySeq)
	var err error
	n.groups, err = partition(ctx, n.entries, n.common)
	return n, err
}
