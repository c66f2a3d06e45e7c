package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/platform/clock"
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
	Store   *store.Store
	Sources *source.Set
	Admin   bool
	Now     time.Time // in the zone whose days the query names
}

// FilterNames are the parameters that choose events.
var FilterNames = []string{"q", "source", "type", "state", "repeated", "attention",
	"period", "from", "to", "since", "until", "by", "destination", "forward", "status", "reply"}

// Describe tells the audit trail which events some parameters chose. Typed text is left out, since it may name a
// customer.
func (r Reader) Describe(ctx context.Context, values url.Values) string {
	var parts []string
	named := r.Sources.BySlug(strings.ToLower(strings.TrimSpace(values.Get("source"))))
	if named != nil && store.ScopeOf(ctx).Allows(named.ID) {
		parts = append(parts, "source: "+named.Title())
	}
	if strings.TrimSpace(values.Get("q")) != "" {
		parts = append(parts, "a search")
	}
	if slices.ContainsFunc(FilterNames[2:], func(name string) bool { return values.Get(name) != "" }) {
		parts = append(parts, "filters")
	}
	return strings.Join(parts, " · ")
}

// ReadQuery reads the feed's parameters. An error says what is wrong with them.
// The filter leaves the text to [Resolve].
func (r Reader) ReadQuery(ctx context.Context, values url.Values) (Query, store.Filter, error) {
	word := func(name string) string { return strings.ToLower(payload.Line(values.Get(name), 64)) }
	query := Query{
		Text:        payload.Line(values.Get("q"), MaxTyped),
		Type:        payload.Line(values.Get("type"), MaxType),
		Source:      word("source"),
		State:       word("state"),
		Forward:     word("forward"),
		Period:      word("period"),
		From:        word("from"),
		To:          word("to"),
		Since:       payload.Line(values.Get("since"), 64),
		Until:       payload.Line(values.Get("until"), 64),
		Destination: word("destination"),
		Status:      word("status"),
		Reply:       payload.Line(values.Get("reply"), 200),
		Repeated:    !slices.Contains([]string{"", "0", "false", "no", "off"}, word("repeated")),
	}
	if !values.Has("period") && query.From+query.To != "" {
		query.Period = "dates"
	}
	if !values.Has("period") && query.Since+query.Until != "" {
		query.Period = "times"
	}
	query.ByHappened = word("by") == "happened"
	if by := word("by"); by != "" && by != "received" && !query.ByHappened {
		return query, store.Filter{}, fmt.Errorf("by can only be received or happened, not %q", by)
	}
	query.Before, _ = strconv.ParseInt(word("before"), 10, 64) // a damaged link leads to the first page
	query.Similar = word("similar") == "1" && query.Before != 0
	query.Others = word("others") == "1" && query.Text != ""

	filter, badFilter := r.filterOf(ctx, &query)
	var badAttention error
	query.Attention, filter.Attention, badAttention = attentionOf(word("attention"))
	if err := cmp.Or(badFilter, badAttention); err != nil {
		return query, filter, err
	}
	filter.WithForwards = r.Admin
	if query.ByForwards() {
		err := r.addForwards(ctx, query, &filter)
		return query, filter, err
	}
	return query, filter, nil
}

var statusPattern = regexp.MustCompile(`^[1-5](\d\d|xx)$`)

func (r Reader) addForwards(ctx context.Context, q Query, f *store.Filter) (err error) {
	states := map[string]store.ForwardState{"": "", "failed": "",
		"waiting": store.ForwardPending, "delivered": store.ForwardDelivered, "skipped": store.ForwardSkipped}
	state, known := states[q.Forward]
	switch {
	case !r.Admin:
		return errors.New("only an admin can filter by forwards")
	case !known:
		return fmt.Errorf("forward can only be failed, waiting, delivered or skipped, not %q", q.Forward)
	case q.Status != "" && !statusPattern.MatchString(q.Status):
		return fmt.Errorf("the status %q is not written like 500 or 5xx", q.Status)
	case q.Destination == "" && store.ScopeOf(ctx).Limited():
		return errors.New("name a destination too, since this token may not see them all")
	}
	f.ForwardFailed = q.Forward == "failed"
	f.Forward = store.ForwardFilter{State: state, Reply: q.Reply}
	f.Forward.LeastStatus, _ = strconv.Atoi(strings.ReplaceAll(q.Status, "x", "0")) // none is 0
	f.Forward.MostStatus, _ = strconv.Atoi(strings.ReplaceAll(q.Status, "x", "9"))
	if q.Destination != "" {
		if f.Forward.Outbox, err = r.Store.OutboxOf(ctx, q.Destination); errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("there is no destination named %q", q.Destination)
		}
	}
	return err
}

// filterOf also sets the query's Times.
func (r Reader) filterOf(ctx context.Context, q *Query) (f store.Filter, err error) {
	f = store.Filter{Repeated: q.Repeated, State: store.SummaryState(q.State), Type: q.Type}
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
		if named == nil || !store.ScopeOf(ctx).Allows(named.ID) {
			return f, fmt.Errorf("there is no source named %q", q.Source)
		}
		f.SourceID = named.ID
	}
	f.From, f.To, err = periodOf(*q, r.Now)
	for i, end := range []time.Time{f.From, f.To} {
		if q.Period == "times" && !end.IsZero() {
			q.Times[i] = end.In(r.Now.Location()).Format(clock.LocalTime)
		}
	}
	if q.ByHappened {
		f.HappenedFrom, f.HappenedTo = f.From, f.To
		f.From, f.To = time.Time{}, time.Time{}
	}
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
	case "times":
		var badSince, badUntil error
		from, badSince = clock.ParseMoment("since", q.Since, now)
		to, badUntil = clock.ParseMoment("until", q.Until, now)
		err = cmp.Or(badSince, badUntil)
		if err == nil && !to.IsZero() && !from.Before(to) {
			err = errors.New("since must be before until")
		}
	default:
		err = fmt.Errorf("the period %q is not one of 24h, 7d, 30d, dates and times", q.Period)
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
