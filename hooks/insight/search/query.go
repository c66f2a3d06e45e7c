package search

import (
	"net/url"
	"strconv"
	"strings"
)

// Query is the feed's search and filters, as they stand in its URL.
type Query struct {
	Text      string
	Source    string // a slug
	Period    string // "24h", "7d", "30d", or "dates" for From and To
	From, To  string // days, both included
	Repeated  bool
	State     string
	Type      string // exact, or ending in *
	Forward   string // "failed", or empty
	Attention string // Unhandled, Dealt or empty
	Before    int64  // where the previous page ended
	Similar   bool   // that was past the exact matches
	// Others asks for the events that hold a story's number under another name, in place of the results.
	Others bool
}

// Searching reports whether the query leaves any event out.
func (q Query) Searching() bool { return q.Text != "" || q.Filtered() }

// Filtered reports whether anything but the text narrows the query.
func (q Query) Filtered() bool {
	return q.Source != "" || q.Period != "" || q.Repeated || q.State != "" ||
		q.Type != "" || q.Forward != "" || q.Attention != ""
}

// URL returns path with the query's parameters.
func (q Query) URL(path string) string {
	values := url.Values{}
	set := func(name, value string, wanted bool) {
		if wanted && value != "" {
			values.Set(name, value)
		}
	}
	set("q", q.Text, true)
	set("source", q.Source, true)
	set("period", q.Period, true)
	set("from", q.From, q.Period == "dates")
	set("to", q.To, q.Period == "dates")
	set("repeated", "1", q.Repeated)
	set("state", q.State, true)
	set("type", q.Type, true)
	set("forward", q.Forward, true)
	set("attention", q.Attention, true)
	set("others", "1", q.Others)
	set("similar", "1", q.Similar)
	set("before", strconv.FormatInt(q.Before, 10), q.Before != 0)
	return (&url.URL{Path: path, RawQuery: values.Encode()}).String()
}

// Saved returns the parameters of the query's first page, for a saved search.
func (q Query) Saved() string { return strings.TrimPrefix(q.Newest().URL(""), "?") }

// Place is where the query's page begins.
func (q Query) Place() Place { return Place{Before: q.Before, Similar: q.Similar} }

// At returns the query for another page.
func (q Query) At(place Place) Query {
	q.Before = place.Before
	q.Similar = place.Similar
	return q
}

// Newest returns the query for its first page.
func (q Query) Newest() Query { return q.At(Place{}) }

// WithOthers returns the first page, with or without [Query.Others].
func (q Query) WithOthers(wanted bool) Query {
	q.Others = wanted
	return q.Newest()
}

// WithAttention returns the first page of a list of what needs attention.
func (q Query) WithAttention(list string) Query {
	q.Attention = list
	return q.Newest()
}
