package search

import (
	"net/url"
	"strconv"
	"strings"
)

// Query is the feed's search and filters, as they stand in its URL.
type Query struct {
	Text     string
	Source   string // a slug
	Period   string // "24h", "7d", "30d", "dates" for From and To, or "times" for Since and Until
	From, To string // days, both included
	// Since and Until are times or periods before now, and Until is excluded. Times has both as a form shows them.
	Since, Until string
	Times        [2]string
	ByHappened   bool // the period goes by the sender's time, and not by arrival
	Repeated     bool
	State        string
	Type         string // exact, or ending in *
	// Destination, Forward, Status and Reply describe one of the event's forwards.
	Destination string // a slug
	Forward     string // "failed", "waiting", "delivered" or "skipped"
	Status      string // such as 500 or 5xx
	Reply       string
	Attention   string // Unhandled, Dealt or empty
	Before      int64  // where the previous page ended
	Similar     bool   // that was past the exact matches
	// Others asks for the events that hold a story's number under another name, in place of the results.
	Others bool
}

// Searching reports whether the query leaves any event out.
func (q Query) Searching() bool { return q.Text != "" || q.Filtered() }

// Filtered reports whether anything but the text narrows the query.
func (q Query) Filtered() bool {
	return q.Source != "" || q.Period != "" || q.Repeated || q.State != "" ||
		q.Type != "" || q.ByForwards() || q.Attention != ""
}

// ByForwards reports whether the query asks about forwards, which only an admin may.
func (q Query) ByForwards() bool { return q.Destination+q.Forward+q.Status+q.Reply != "" }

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
	set("since", q.Since, q.Period == "times")
	set("until", q.Until, q.Period == "times")
	set("by", "happened", q.ByHappened && q.Period != "")
	set("destination", q.Destination, true)
	set("status", q.Status, true)
	set("reply", q.Reply, true)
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
