package store

import (
	"context"
	"strings"
)

const (
	// A word is common once so many events have it. Fewer matches can all be read in the time of a page.
	commonWord = 10_000
	// Looking one event up in the search index takes as long as reading so many matches in a row.
	lookUpCost = 500
)

// beyondSearchIndex reports whether the filter asks for more than words and a source, which are all that the search
// index knows.
func (f Filter) beyondSearchIndex() bool {
	return f.State != "" || f.Repeated || f.Type != "" || f.byForwards() || f.Corrected || f.Attention != "" ||
		!f.HappenedFrom.IsZero() || !f.HappenedTo.IsZero()
}

// selectivity is what is known of how many events a filter's Match finds.
type selectivity int

const (
	notCounted selectivity = iota
	rareMatch              // fewer than commonWord, which also holds for any narrower match
	commonMatch
)

// WithSelectivity returns the filter with its matches counted, where its plan depends on them, so that its
// queries need not each count them again.
func (s *Store) WithSelectivity(ctx context.Context, f Filter) (Filter, error) {
	if f.Match == "" || !f.beyondSearchIndex() {
		return f, nil
	}
	matches, err := s.countMatches(ctx, f.Match)
	f.selectivity = rareMatch
	if matches == commonWord {
		f.selectivity = commonMatch
	}
	return f, err
}

// SlowToCount reports whether [Store.WithSelectivity] found a common word beside a condition that the search
// index does not know. Counting the results may then read much of the log.
func (f Filter) SlowToCount() bool { return f.selectivity == commonMatch }

func (s *Store) countMatches(ctx context.Context, match string) (int64, error) {
	return s.countUpTo(ctx, commonWord, `search WHERE search MATCH ?`, match)
}

// matching runs a filter that has a text search.
func (q feedQuery) matching(ctx context.Context) ([]Event, error) {
	if !q.filter.beyondSearchIndex() {
		return q.readMatches(ctx, q.filter.SourceID != "" && q.size < int64(2*q.limit))
	}
	if q.filter.selectivity == rareMatch {
		return q.readMatches(ctx, false)
	}
	matches, err := q.store.countMatches(ctx, q.filter.Match)
	switch {
	case err != nil || matches == 0:
		return nil, err
	case matches == commonWord:
		return q.amongCandidates(ctx)
	}
	return q.readMatches(ctx, false)
}

// amongCandidates is for a common word. It first finds two pages of events that pass the rest of the filter.
// They show where to begin, since such events often lie together, long ago. If they lie far apart, each is looked
// up. That stops with these two pages, so a word that few of them have costs little more than reading its matches.
func (q feedQuery) amongCandidates(ctx context.Context) (events []Event, err error) {
	probe := q
	probe.limit, probe.filter.onlySeq = 2*q.limit, true
	candidates, err := probe.walk(ctx, "")
	if len(candidates) == 0 {
		return nil, err
	}
	newest := candidates[0].Seq
	oldest := candidates[len(candidates)-1].Seq
	areAll := len(candidates) < probe.limit
	q.filter.Before = newest + 1
	near := q
	near.filter.After = oldest - 1
	if (newest-oldest)/int64(len(candidates)) > lookUpCost {
		if events, err = near.walk(ctx, q.filter.Match); err != nil || areAll || len(events) == q.limit {
			return events, err
		}
		q.filter.Before, q.limit = oldest, q.limit-len(events)
	} else if areAll {
		return near.readMatches(ctx, true)
	}
	older, err := q.readMatches(ctx, false)
	return append(events, older...), err
}

// readMatches goes through the search index, and tests each match against the rest of the filter. Where few
// events can pass, it reads them all, forwards: FTS5 is slow to skip far backwards.
func (q feedQuery) readMatches(ctx context.Context, few bool) ([]Event, error) {
	f, list := q.filter, eventList{from: "search", seq: "search.rowid", short: few}
	if !f.onlySeq || f.beyondSearchIndex() || f.SourceID != "" || !f.From.IsZero() || !f.To.IsZero() {
		list.from += ` CROSS JOIN ` + q.events + ` ON e.seq = ` + list.seq
	}
	if f.SourceID != "" {
		f.Match = `(` + f.Match + `) AND "` + strings.ReplaceAll(f.SourceID, `"`, `""`) + `"`
	}
	return q.newest(ctx, list, f.Match)
}
