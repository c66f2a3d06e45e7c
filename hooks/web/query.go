package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/insight/search"
	"onceover/hooks/store"
	"onceover/views"
	eventsview "onceover/views/events"
)

// MaxType has room for the longest type, with a *.
const MaxType = 301

// ReadQuery reads the search and filters in the URL of the feed or an export.
// An error says what is wrong with them. The filter leaves the text to [Site.Resolve].
func (s *Site) ReadQuery(e *core.RequestEvent) (views.Query, store.Filter, error) {
	values := e.Request.URL.Query()
	word := func(name string) string { return strings.ToLower(payload.Line(values.Get(name), 64)) }
	query := views.Query{
		Text:     payload.Line(values.Get("q"), search.MaxTyped),
		Type:     payload.Line(values.Get("type"), MaxType),
		Source:   word("source"),
		State:    word("state"),
		Forward:  word("forward"),
		Period:   word("period"),
		From:     word("from"),
		To:       word("to"),
		Repeated: !slices.Contains([]string{"", "0", "false", "no", "off"}, word("repeated")),
	}
	if !values.Has("period") && query.From+query.To != "" {
		query.Period = "dates"
	}
	query.Before, _ = strconv.ParseInt(word("before"), 10, 64) // a damaged link leads to the first page
	query.Similar = word("similar") == "1" && query.Before != 0
	query.Others = word("others") == "1" && query.Text != ""

	filter, badFilter := s.filterOf(e, query, s.Store.Clock.Now().In(ZoneOf(e)))
	var badAttention error
	query.Attention, filter.Attention, badAttention = attentionOf(word("attention"))
	if err := cmp.Or(badFilter, badAttention); err != nil {
		return query, filter, err
	}
	filter.WithForwards = RoleOf(e) == Admin
	if filter.ForwardFailed && !filter.WithForwards {
		return query, filter, errors.New("only an admin can filter by forwards")
	}
	return query, filter, nil
}

func (s *Site) filterOf(e *core.RequestEvent, q views.Query, now time.Time) (f store.Filter, err error) {
	f = store.Filter{Repeated: q.Repeated, State: store.SummaryState(q.State), Type: q.Type}
	f.ForwardFailed = q.Forward != ""
	if f.ForwardFailed && q.Forward != "failed" {
		return f, fmt.Errorf("forward can only be failed, not %q", q.Forward)
	}
	if strings.Contains(strings.TrimSuffix(q.Type, "*"), "*") {
		return f, fmt.Errorf("the type %q may have a * only at its end, like invoice.*", q.Type)
	}
	f.Corrected = q.State == "corrected"
	if f.Corrected {
		f.State = ""
	}
	states := []store.SummaryState{store.SummaryPending, store.SummaryDone, store.SummaryFailed, store.SummarySkipped}
	if f.State != "" && !slices.Contains(states, f.State) {
		return f, fmt.Errorf("the summary state %q is not one of pending, done, corrected, failed and skipped", q.State)
	}
	if q.Source != "" {
		source := s.sourceBySlug(e, q.Source)
		if source == nil {
			return f, fmt.Errorf("there is no source named %q", q.Source)
		}
		f.SourceID = source.ID
	}
	f.From, f.To, err = periodOf(q, now)
	return f, err
}

func periodOf(q views.Query, now time.Time) (from, to time.Time, err error) {
	switch q.Period {
	case "":
	case "24h":
		from = now.Add(-24 * time.Hour)
	case "7d":
		from = now.AddDate(0, 0, -7)
	case "30d":
		from = now.AddDate(0, 0, -30)
	case "dates":
		var badFrom, badTo error
		from, badFrom = day(q.From, 0, now.Location())
		to, badTo = day(q.To, 1, now.Location())
		err = errors.Join(badFrom, badTo)
		if err == nil && !to.IsZero() && !from.Before(to) {
			err = errors.New("the first day is after the last; swap them")
		}
	default:
		err = fmt.Errorf("the period %q is not one of 24h, 7d, 30d and dates", q.Period)
	}
	return from, to, err
}

// day returns the reader's midnight so many days after a date, or the zero time for none.
func day(date string, after int, zone *time.Location) (time.Time, error) {
	if date == "" {
		return time.Time{}, nil
	}
	t, err := time.ParseInLocation(time.DateTime, date+" 12:00:00", zone)
	if err != nil {
		return t, fmt.Errorf("the date %q is not written as year-month-day, like 2026-03-31", date)
	}
	return store.DayStart(t, after), nil
}

// Resolve works out what a query's text means, for the feed, the export and a backfill alike.
func (s *Site) Resolve(e *core.RequestEvent, query views.Query, filter store.Filter) (search.Search, error) {
	found, err := search.Resolve(e.Request.Context(), s.Stories, e.Request.URL.Query().Get("q"), filter)
	if query.Others {
		found = found.Others()
	}
	return found, err
}

// ResolveAll is for an export or a resend, which cannot say that it is incomplete, and so is refused if it would be.
func (s *Site) ResolveAll(e *core.RequestEvent, query views.Query, filter store.Filter) (search.Search, error) {
	conversion, err := s.Store.Conversion(e.Request.Context())
	if err != nil {
		return search.Search{}, err
	}
	if conversion.Running && query.Text != "" {
		return search.Search{}, e.Error(http.StatusConflict, "Events from before the upgrade are still being added to the search index, "+
			"so this would miss some. Try again later, or go by the filters alone.", nil)
	}
	return s.Resolve(e, query, filter)
}

// attentionOf reads the value of ?attention=.
func attentionOf(word string) (value string, chosen store.Attention, err error) {
	switch word {
	case "", "0", "false", "no", "off":
		return "", "", nil
	case eventsview.Unhandled, "true", "yes", "on", "open":
		return eventsview.Unhandled, store.Unhandled, nil
	case eventsview.Dealt:
		return eventsview.Dealt, store.Dealt, nil
	}
	return "", "", fmt.Errorf("attention can only be 1 or handled, not %q", word)
}

// Selection tells the audit trail which events a request chose. Typed text is left out, since it may name a customer.
func (s *Site) Selection(e *core.RequestEvent) string {
	var parts []string
	if source := s.sourceBySlug(e, e.Request.FormValue("source")); source != nil {
		parts = append(parts, "source: "+source.Title())
	}
	if strings.TrimSpace(e.Request.FormValue("q")) != "" {
		parts = append(parts, "a search")
	}
	filters := []string{"type", "period", "from", "to", "state", "repeated", "forward", "attention"}
	if slices.ContainsFunc(filters, func(name string) bool { return e.Request.FormValue(name) != "" }) {
		parts = append(parts, "filters")
	}
	return strings.Join(parts, " · ")
}
