package v1

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/token"
	"onceover/hooks/deliver/stream"
	"onceover/hooks/event/payload"
	"onceover/hooks/insight/search"
	"onceover/hooks/store"
)

// filterNames are the feed's parameters, and the API's three.
var filterNames = []string{"q", "source", "type", "state", "repeated", "forward", "attention",
	"period", "from", "to", "since", "until", "by"}

// The values of the parameter by.
const (
	byReceived = "received"
	byHappened = "happened"
)

// readFilter reads the filter in a request's URL, beside which only the route's own parameters may stand.
// by is the route's default.
func (a *API) readFilter(e *core.RequestEvent, by string, own ...string) (store.Filter, error) {
	values, err := url.ParseQuery(e.Request.URL.RawQuery)
	if err != nil {
		return store.Filter{}, e.BadRequestError("The query cannot be read: "+payload.Line(err.Error(), 200), nil)
	}
	reader := search.Reader{Sources: a.Sources, Scope: store.ScopeOf(e.Request.Context()),
		Admin: token.Administers(e), Now: a.Store.Clock.Now().UTC()}
	filter, err := parseFilter(reader, values, by, own)
	if err != nil {
		return filter, e.BadRequestError(err.Error(), nil)
	}
	found, err := search.Resolve(e.Request.Context(), a.Stories, values.Get("q"), filter)
	return found.Filter, err
}

// parseFilter refuses what it would otherwise ignore, since a filter that is dropped chooses too much.
func parseFilter(reader search.Reader, values url.Values, by string, own []string) (f store.Filter, err error) {
	known := slices.Concat(filterNames, own)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return f, fmt.Errorf("there is no parameter %q; there are: %s", payload.Line(name, 40), strings.Join(known, ", "))
		}
		if len(values[name]) > 1 {
			return f, fmt.Errorf("the parameter %q is given more than once", name)
		}
	}
	query, f, err := reader.ReadQuery(values)
	if err != nil {
		return f, err
	}
	if query.Period != "dates" && query.From+query.To != "" {
		return f, errors.New("give either period, or from and to")
	}
	since, badSince := ParseMoment("since", values.Get("since"), reader.Now)
	until, badUntil := ParseMoment("until", values.Get("until"), reader.Now)
	if err := cmp.Or(badSince, badUntil); err != nil {
		return f, err
	}
	if !since.IsZero() && !f.From.IsZero() || !until.IsZero() && !f.To.IsZero() {
		return f, errors.New("give each end of the period once: by since and until, or by period, from and to")
	}
	f.From, f.To = cmp.Or(since, f.From), cmp.Or(until, f.To)
	if !f.To.IsZero() && !f.From.Before(f.To) {
		return f, errors.New("since must be before until")
	}
	switch by = cmp.Or(strings.ToLower(payload.Line(values.Get("by"), 40)), by); by {
	case byReceived:
	case byHappened:
		f.HappenedFrom, f.HappenedTo = f.From, f.To
		f.From, f.To = time.Time{}, time.Time{}
	default:
		return f, fmt.Errorf("by can only be received or happened, not %q", by)
	}
	return f, nil
}

// ParseMoment reads the value of since or until. Empty text is the zero time.
func ParseMoment(name, text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, nil
	}
	at, err := stream.ParseSince(text, now)
	if err != nil {
		return at, fmt.Errorf("%s must be a period such as 2h or 7d, a date, or a time such as 2026-03-31T08:00:00Z, and not %q",
			name, payload.Line(text, 40))
	}
	return at, nil
}
