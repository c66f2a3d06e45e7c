package assistant

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"onceover/hooks/insight/search"
	"onceover/hooks/platform/clock"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	defaultLimit, maxLimit = 10, 50
	shownOutages           = 5
	// similarMark ends a cursor that is past the exact matches.
	similarMark = "s"
)

// listing is the arguments of every list of events.
type listing struct {
	Source string `json:"source,omitempty" jsonschema:"a source's slug, as get_status lists them"`
	Type   string `json:"type,omitempty" jsonschema:"an event type; a final * stands for any ending, as in invoice.*"`
	Since  string `json:"since,omitempty" jsonschema:"received from then on: a period before now such as 2h or 7d, a date (UTC), or an RFC 3339 time"`
	Until  string `json:"until,omitempty" jsonschema:"received up to then, written as since is; a date includes its whole day"`
	Limit  int    `json:"limit,omitempty" jsonschema:"how many events to give: 10 by default, at most 50"`
	Cursor string `json:"cursor,omitempty" jsonschema:"next_cursor of the last result, with the same other arguments"`
}

type searching struct {
	Query string `json:"query,omitempty" jsonschema:"as typed into the inbox's search box: words that must all be there, a \"phrase\", -word to leave out, or order 1234"`
	listing
}

type results struct {
	preface
	Total      int       `json:"total" jsonschema:"how many events match"`
	Link       string    `json:"link" jsonschema:"the same list in the inbox, where a period is whole days"`
	Stories    []heading `json:"stories,omitempty" jsonschema:"those that the query names"`
	Events     []event   `json:"events"`
	NextCursor string    `json:"next_cursor,omitempty"`
}

func (r reader) search(ctx context.Context, in searching) (results, error) {
	return r.list(ctx, in, "")
}

func (r reader) attention(ctx context.Context, in listing) (results, error) {
	return r.list(ctx, searching{listing: in}, store.Unhandled)
}

func (r reader) list(ctx context.Context, in searching, attention store.Attention) (out results, err error) {
	filter, err := r.filter(ctx, in.listing)
	if err != nil {
		return out, err
	}
	filter.Attention = attention
	filter.WithForwards = r.admin
	before, similar := strings.CutSuffix(cmp.Or(strings.TrimSpace(in.Cursor), "0"), similarMark)
	place := search.Place{Similar: similar}
	if place.Before, err = strconv.ParseInt(before, 10, 64); err != nil || place.Before < 0 {
		return out, mistaken("the cursor is not the next_cursor of a result; leave it out for the first page")
	}
	if out.preface, err = r.begin(ctx); err != nil {
		return out, err
	}
	found, err := search.Resolve(ctx, r.Stories, in.Query, filter)
	if err != nil {
		return out, err
	}
	page, err := found.List(ctx, place, min(cmp.Or(max(in.Limit, 0), defaultLimit), maxLimit))
	if err != nil {
		return out, err
	}
	out.Link = r.feedLink(in, filter)
	if place.Before == 0 {
		out.Stories = r.headings(found.Stories...)
	}
	if page.More {
		out.NextCursor = strconv.FormatInt(page.Next.Before, 10)
		if page.Next.Similar {
			out.NextCursor += similarMark
		}
	}
	if similar := len(page.Events) - page.Exact; similar > 0 {
		out.Caveats = append(out.Caveats,
			fmt.Sprintf("The last %d of these events have only similar words.", similar))
	}
	out.Total = page.Total.N
	if page.Total.More {
		out.Caveats = append(out.Caveats, "More events match than were counted.")
	}
	if found.Unknown != "" && out.Total > 0 {
		out.Caveats = append(out.Caveats, "No order or other story has that number. These events only mention it.")
	}
	if (out.Total == 0 || found.Unknown != "") && attention == "" {
		if err := r.addOutages(ctx, &out.preface, filter); err != nil {
			return out, err
		}
	}
	if out.Events, err = r.events(ctx, page.Events...); err != nil {
		return out, err
	}
	return out, r.explain(ctx, found, page.Events, out.Events)
}

// explain adds to each result its order and its customer, and why it was found.
func (r reader) explain(ctx context.Context, found search.Search, stored []store.Event, list []event) error {
	outlines, err := r.Stories.Purchases(ctx, seqsOf(stored))
	if err != nil {
		return err
	}
	for i, e := range stored {
		why, err := found.Why(ctx, e)
		if err != nil {
			return err
		}
		text := &list[i].Untrusted
		text.Order, text.Customer = line(outlines[e.Seq].Order), line(outlines[e.Seq].Customer.Name)
		text.Matched = line(why.String())
	}
	return nil
}

func (r reader) filter(ctx context.Context, in listing) (f store.Filter, err error) {
	f.Type = line(in.Type)
	if strings.Contains(strings.TrimSuffix(f.Type, "*"), "*") {
		return f, mistaken("the type may have a * only at its end, as in invoice.*")
	}
	if f.From, err = r.moment("since", in.Since); err != nil {
		return f, err
	}
	if f.To, err = r.moment("until", in.Until); err != nil {
		return f, err
	}
	if _, err := time.Parse(time.DateOnly, strings.TrimSpace(in.Until)); err == nil {
		f.To = f.To.AddDate(0, 0, 1)
	}
	if !f.To.IsZero() && !f.From.Before(f.To) {
		return f, mistaken("since is after until; swap them")
	}
	slug := strings.ToLower(line(in.Source))
	if slug == "" {
		return f, nil
	}
	var known []string
	for _, source := range r.sources(ctx) {
		known = append(known, source.Slug)
		if source.Slug == slug {
			f.SourceID = source.ID
			return f, nil
		}
	}
	return f, mistaken("this token has no such source; it has: %s", strings.Join(known, ", "))
}

func (r reader) moment(name, text string) (time.Time, error) {
	at, err := clock.ParseMoment(name, text, r.Store.Clock.Now().UTC())
	if err != nil {
		return at, mistaken("%s", err)
	}
	return at, nil
}

// sources returns those that the reader may see.
func (r reader) sources(ctx context.Context) (list []*source.Source) {
	for _, source := range r.Sources.All() {
		if store.ScopeOf(ctx).Allows(source.ID) {
			list = append(list, source)
		}
	}
	return list
}

func (r reader) feedLink(in searching, f store.Filter) string {
	query := url.Values{}
	set := func(name, value string, given bool) {
		if given && value != "" {
			query.Set(name, value)
		}
	}
	set("q", strings.TrimSpace(in.Query), true)
	set("source", line(in.Source), true)
	set("type", f.Type, true)
	set("from", f.From.UTC().Format(time.DateOnly), !f.From.IsZero())
	set("to", f.To.Add(-time.Millisecond).UTC().Format(time.DateOnly), !f.To.IsZero())
	set("attention", "1", f.Attention != "")
	return strings.TrimSuffix(r.address+"/?"+query.Encode(), "?")
}

// addOutages keeps "nothing found" from being taken for "it never happened".
func (r reader) addOutages(ctx context.Context, p *preface, f store.Filter) error {
	first, err := r.Store.FirstStart(ctx)
	if err != nil {
		return err
	}
	p.Caveats = append(p.Caveats, fmt.Sprintf(
		"Only what was sent to this inbox since %s can be found, and a pruned event only by its sender's id.", stamp(first)))
	outages, err := r.Store.Outages(ctx, cmp.Or(f.From, first), cmp.Or(f.To, r.Store.Clock.Now()), shownOutages)
	for _, outage := range outages {
		p.Caveats = append(p.Caveats, outageText(outage))
	}
	return err
}

func outageText(o store.Outage) string {
	switch {
	case o.Lost():
		return fmt.Sprintf("Events received from %s to %s were lost.", stamp(o.From), stamp(o.To))
	case o.Unmeasured:
		return fmt.Sprintf("The inbox stored nothing for an unknown time before %s.", stamp(o.To))
	}
	return fmt.Sprintf("The inbox stored nothing from %s to %s.", stamp(o.From), stamp(o.To))
}
