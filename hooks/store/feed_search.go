package store

import (
	"context"
	"strings"
)

const (
	// A word is common once so many events have it. Fewer matches can all be read in the time of a page.
	commonWord = 10_000
	// Looking one event up in a search index takes as long as reading so many matches in a row.
	lookUpCost = 500
)

// beyondSearchIndex reports whether the filter asks for more than words and a source, which are all that a search index knows.
func (f Filter) beyondSearchIndex() bool {
	return f.State != "" || f.Repeated || f.Type != "" || f.ForwardFailed || f.Corrected || f.Attention != ""
}

// Weigh reports whether a count may have to read much of the log: the filter pairs a common word with something
// that the search index does not know. The filter keeps what was learnt, which spares its queries the same question.
func (s *Store) Weigh(ctx context.Context, f *Filter) (slowToCount bool, err error) {
	if f.Match == "" || !f.beyondSearchIndex() {
		return false, nil
	}
	matches, err := s.countMatches(ctx, "search", f.Match)
	f.rare = matches < commonWord
	return !f.rare, err
}

func (s *Store) countMatches(ctx context.Context, table, match string) (int64, error) {
	return s.countUpTo(ctx, commonWord, table+` WHERE `+table+` MATCH ?`, match)
}

// matching runs a filter that has a text search, in one of the search indexes.
func (q feedQuery) matching(ctx context.Context, table string) ([]Event, error) {
	if !q.filter.beyondSearchIndex() {
		return q.readMatches(ctx, table, q.filter.SourceID != "" && q.size < int64(2*q.limit))
	}
	if q.filter.rare && table == "search" {
		return q.readMatches(ctx, table, false)
	}
	switch matches, err := q.store.countMatches(ctx, table, q.filter.Match); {
	case err != nil || matches == 0:
		return nil, err
	case matches == commonWord:
		return q.amongCandidates(ctx, table)
	}
	return q.readMatches(ctx, table, false)
}

// amongCandidates is for a common word. It first finds two pages of events that pass the rest of the filter.
// They show where to begin, since such events often lie together, long ago. If they lie far apart, each is looked
// up. That stops with these two pages, so a word that few of them have costs little more than reading its matches.
func (q feedQuery) amongCandidates(ctx context.Context, table string) (events []Event, err error) {
	probe := q
	probe.limit, probe.filter.onlySeq = 2*q.limit, true
	candidates, err := probe.walk(ctx, "")
	if len(candidates) == 0 {
		return nil, err
	}
	newest, oldest, areAll := candidates[0].Seq, candidates[len(candidates)-1].Seq, len(candidates) < probe.limit
	q.filter.Before = newest + 1
	near := q
	near.filter.After = oldest - 1
	if (newest-oldest)/int64(len(candidates)) > lookUpCost {
		if events, err = near.walk(ctx, table); err != nil || areAll || len(events) == q.limit {
			return events, err
		}
		q.filter.Before, q.limit = oldest, q.limit-len(events)
	} else if areAll {
		return near.readMatches(ctx, table, true)
	}
	older, err := q.readMatches(ctx, table, false)
	return append(events, older...), err
}

// readMatches goes through the search index, and tests each match against the rest of the filter. Where few
// events can pass, it reads them all, forwards: FTS5 is slow to skip far backwards.
func (q feedQuery) readMatches(ctx context.Context, table string, few bool) ([]Event, error) {
	f, list := q.filter, eventList{from: table, seq: table + ".rowid", short: few}
	if !f.onlySeq || f.beyondSearchIndex() || f.SourceID != "" || !f.From.IsZero() || !f.To.IsZero() {
		list.from += ` CROSS JOIN ` + q.events + ` ON e.seq = ` + list.seq
	}
	if f.SourceID != "" {
		f.Match = `(` + f.Match + `) AND "` + strings.ReplaceAll(f.SourceID, `"`, `""`) + `"`
	}
	return q.newest(ctx, list, table, f.Match)
}
