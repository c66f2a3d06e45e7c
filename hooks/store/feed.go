package store

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"
)

// Filter chooses events. Zero fields choose everything.
type Filter struct {
	Match   string // an FTS5 expression, from search.Resolve
	ExactID string // found as well as Match, even when unindexed or pruned
	// Also lists events that are found even if Match does not find them, and Except those that never are.
	Also, Except []int64
	SourceID     string
	From, To     time.Time // by time of receipt; To is excluded
	Repeated     bool
	State        SummaryState
	Corrected    bool   // by an admin
	Type         string // in any letter case; a final * stands for any ending
	// ForwardFailed chooses events with a forward that was given up, or that a failure keeps waiting.
	ForwardFailed bool
	// Forward chooses events with such a forward. With ForwardFailed, one forward must meet both.
	Forward   ForwardFilter
	Attention Attention
	// WithForwards lets a forward that was given up count for Attention. It is for admins.
	WithForwards bool
	// After and Before are places in the log, both excluded.
	After, Before int64
	// HappenedFrom and HappenedTo go by the sender's time, or else by receipt. No index serves them.
	HappenedFrom, HappenedTo time.Time

	onlySeq     bool // no other field of the events is read
	selectivity selectivity
}

func (f Filter) byForwards() bool { return f.ForwardFailed || f.Forward != ForwardFilter{} }

// Events returns the events that pass the filter, from the end of the log. Pages
// are found by keyset, so a deep one costs what the first does.
func (s *Store) Events(ctx context.Context, f Filter, limit int) (events []Event, err error) {
	ctx, filters := f.withinScope(ctx)
	for _, f := range filters {
		found, err := s.filtered(ctx, f, limit)
		if err != nil {
			return nil, err
		}
		events = newestOf(append(events, found...), limit)
	}
	return events, nil
}

func (s *Store) filtered(ctx context.Context, f Filter, limit int) ([]Event, error) {
	period, err := s.RangeOf(ctx, f.From, f.To)
	if err != nil {
		return nil, err
	}
	f.After = max(f.After, period.First-1)
	f.Before = min(cmp.Or(f.Before, math.MaxInt64)-1, period.Last) + 1
	index, size, err := s.narrowest(ctx, f)
	if err != nil || size == 0 {
		return nil, err
	}
	q := feedQuery{store: s, filter: f, events: `events e INDEXED BY ` + index, size: size, limit: limit}
	if err := q.chooseLists(ctx); err != nil {
		return nil, err
	}
	if f.Match == "" {
		return q.walk(ctx, "")
	}

	events, err := q.matching(ctx)
	if err != nil {
		return nil, err
	}
	if f.ExactID != "" {
		where, args := f.conditions("e.seq")
		exact, err := all(ctx, s.reader, (*Event).columns,
			`SELECT `+eventColumns+` FROM events e INDEXED BY events_event_id WHERE `+where+` AND e.event_id = ?`,
			append(args, f.ExactID)...)
		if err != nil {
			return nil, err
		}
		events = append(events, exact...)
	}
	if len(f.Also) > 0 {
		where, args := f.conditions("e.seq")
		also, err := all(ctx, s.reader, (*Event).columns, `SELECT `+eventColumns+` FROM events e INDEXED BY events_seq
			WHERE `+where+` AND e.seq IN (SELECT value FROM json_each(?))`, append(args, seqList(f.Also))...)
		if err != nil {
			return nil, err
		}
		events = append(events, also...)
	}
	return newestOf(events, limit), nil
}

// Seqs is [Store.Events] for a caller who needs only their places in the log, as to count them.
func (s *Store) Seqs(ctx context.Context, f Filter, limit int) ([]int64, error) {
	f.onlySeq = true
	events, err := s.Events(ctx, f, limit)
	seqs := make([]int64, len(events))
	for i, event := range events {
		seqs[i] = event.Seq
	}
	return seqs, err
}

// newestOf merges what several queries found.
func newestOf(events []Event, limit int) []Event {
	slices.SortFunc(events, func(a, b Event) int { return cmp.Compare(b.Seq, a.Seq) })
	events = slices.CompactFunc(events, func(a, b Event) bool { return a.Seq == b.Seq })
	return events[:min(len(events), limit)]
}

// feedQuery is the plan for one filter: which index, or which lists, to read its events from.
type feedQuery struct {
	store  *Store
	filter Filter
	events string      // that index, for a FROM clause
	lists  []eventList // walked in its place, unless nil
	size   int64       // at most so many pass it, or are in the lists
	limit  int
}

// walk reads the lists, or else the index of events. Given a match, it looks each event up in the search index.
func (q feedQuery) walk(ctx context.Context, match string) (events []Event, err error) {
	lists := q.lists
	if lists == nil {
		lists = []eventList{{from: q.events, seq: "e.seq"}}
	}
	for _, list := range lists {
		if match != "" {
			list.from += ` CROSS JOIN search ON search.rowid = e.seq`
		}
		found, err := q.newest(ctx, list, match)
		if err != nil {
			return nil, err
		}
		// Once the page is full, only a newer event can enter it.
		events = newestOf(append(events, found...), q.limit)
		if len(events) > 0 && len(events) == q.limit {
			q.filter.After = events[len(events)-1].Seq
		}
	}
	return events, nil
}

// newest returns a list's last events that pass the filter. They are ordered by seq, which is the search
// index's own order, and not by relevance: ranking a common word takes seconds.
func (q feedQuery) newest(ctx context.Context, list eventList, match string) ([]Event, error) {
	q.filter.After = max(q.filter.After, list.after)
	where, args := q.filter.conditions(list.seq)
	if list.where != "" {
		where, args = where+` AND `+list.where, append(args, list.key)
	}
	if match != "" {
		where, args = where+` AND search MATCH ?`, append(args, match)
	}
	names, columns := eventColumns, (*Event).columns
	if q.filter.onlySeq {
		names = list.seq
		columns = func(e *Event) []any { return []any{&e.Seq} }
	}
	if !list.short {
		where += ` ORDER BY ` + list.seq + ` DESC LIMIT ?`
		args = append(args, q.limit)
	}
	return all(ctx, q.store.reader, columns, `SELECT `+names+` FROM `+list.from+` WHERE `+where, args...)
}

const happenedSQL = `iif(e.happened_at = '', e.created_at, e.happened_at)`

func (f Filter) conditions(seq string) (where string, args []any) {
	where, args = seq+` > ? AND `+seq+` < ?`, []any{f.After, f.Before}
	and := func(condition string, arg any) { where, args = where+` AND `+condition, append(args, arg) }
	if !f.From.IsZero() {
		and(`e.created_at >= ?`, date(f.From))
	}
	if !f.To.IsZero() {
		and(`e.created_at < ?`, date(f.To))
	}
	if !f.HappenedFrom.IsZero() {
		and(happenedSQL+` >= ?`, date(f.HappenedFrom))
	}
	if !f.HappenedTo.IsZero() {
		and(happenedSQL+` < ?`, date(f.HappenedTo))
	}
	if f.SourceID != "" {
		and(`e.source = ?`, f.SourceID)
	}
	if f.State != "" {
		and(`e.summary_state = ?`, string(f.State))
	}
	if f.Corrected {
		where += ` AND e.summary_by = 'admin'`
	}
	if len(f.Except) > 0 {
		and(`+`+seq+` NOT IN (SELECT value FROM json_each(?))`, seqList(f.Except))
	}
	if f.Repeated {
		where += ` AND e.duplicate_count > 0`
	}
	if f.Type != "" {
		and(`e.type GLOB ?`, typeGlob(f.Type))
	}
	if f.byForwards() {
		forwards, more := f.Forward.conditions(f.ForwardFailed)
		where, args = where+` AND EXISTS (SELECT 1 FROM `+forwards+` AND f.seq = e.seq)`, append(args, more...)
	}
	if f.Attention != "" {
		where += ` AND ` + f.Attention.condition(f.WithForwards)
	}
	return where, args
}
