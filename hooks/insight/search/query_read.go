package search

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// MaxType has room for the longest type, with a *.
const MaxType = 301

// The values of [Query.Attention].
const (
	Unhandled = "1"
	Dealt     = "handled"
)

// Reader is whoever asks a query, on a page or through the API.
type Reader struct {
	Sources *source.Set
	Scope   store.Scope
	Admin   bool
	Now     time.Time // in the zone whose days the query names
}

// ReadQuery reads the feed's parameters. An error says what is wrong with them.
// The filter leaves the text to [Resolve].
func (r Reader) ReadQuery(values url.Values) (Query, store.Filter, error) {
	word := func(name string) string { return strings.ToLower(payload.Line(values.Get(name), 64)) }
	query := Query{
		Text:     payload.Line(values.Get("q"), MaxTyped),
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

	filter, badFilter := r.filterOf(query)
	var badAttention error
	query.Attention, filter.Attention, badAttention = attentionOf(word("attention"))
	if err := cmp.Or(badFilter, badAttention); err != nil {
		return query, filter, err
	}
	filter.WithForwards = r.Admin
	if filter.ForwardFailed && !filter.WithForwards {
		return query, filter, errors.New("only an admin can filter by forwards")
	}
	return query, filter, nil
}

func (r Reader) filterOf(q Query) (f store.Filter, err error) {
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
		named := r.Sources.BySlug(q.Source)
		if named == nil || !r.Scope.Allows(named.ID) {
			return f, fmt.Errorf("there is no source named %q", q.Source)
		}
		f.SourceID = named.ID
	}
	f.From, f.To, err = periodOf(q, r.Now)
	return f, err
}

func periodOf(q Query, now time.Time) (from, to time.Time, err error) {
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

// attentionOf reads the value of ?attention=.
func attentionOf(word string) (value string, chosen store.Attention, err error) {
	switch word {
	case "", "0", "false", "no", "off":
		return "", "", nil
	case Unhandled, "true", "yes", "on", "open":
		return Unhandled, store.Unhandled, nil
	case Dealt:
		return Dealt, store.Dealt, nil
	}
	return "", "", fmt.Errorf("attention can only be 1 or handled, not %q", word)
}
