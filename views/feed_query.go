package views

import (
	"net/url"
	"strconv"
)

// Query is the feed's search and filters, as they stand in its URL.
type Query struct {
	Text     string
	Source   string // a slug
	Period   string // "24h", "7d", "30d", or "dates" for From and To
	From, To string // days, both included
	Repeated bool
	State    string
	Type     string // exact, or ending in *
	Forward  string // "failed", or empty
	Before   int64  // where the previous page ended
}

// Searching reports whether the query leaves any event out.
func (q Query) Searching() bool { return q.Text != "" || q.filtered() }

func (q Query) filtered() bool {
	return q.Source != "" || q.Period != "" || q.Repeated || q.State != "" || q.Type != "" || q.Forward != ""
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
	set("before", strconv.FormatInt(q.Before, 10), q.Before != 0)
	return (&url.URL{Path: path, RawQuery: values.Encode()}).String()
}

func (q Query) before(seq int64) Query {
	q.Before = seq
	return q
}
