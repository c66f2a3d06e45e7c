package events

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/receive/replay"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
	sourcesview "onceover/views/sources"
)

const (
	pageSize = 50
	// pinHeader is sent by app.js while someone reads the feed: the seq from which events are held back.
	pinHeader    = "Onceover-Pin"
	maxArrived   = 99
	shownOutages = 10
)

func (p *Pages) feed(e *core.RequestEvent) error {
	query, filter, badFilter := p.ReadQuery(e)
	ctx := e.Request.Context()
	page := view.FeedPage{Query: query, Sources: p.sourceNames(e), Problem: p.Monitor.Problem()}
	if badFilter != nil {
		return p.Refuse(e, view.BadFilter(page, badFilter.Error()))
	}
	p.rememberFeed(e, query.URL("/"))
	offers, err := p.Store.FeedOffers(ctx)
	if err != nil {
		return err
	}
	page.OfferType = offers.Types
	page.OfferForward = offers.Forwards && web.RoleOf(e) == web.Admin
	// Asked first: an index that catches up after the search must not hide that it was behind.
	var behind store.Backlog
	if query.Text != "" {
		if behind, err = p.Store.IndexBacklog(ctx); err != nil {
			return err
		}
		if page.Conversion, err = p.Store.Conversion(ctx); err != nil {
			return err
		}
	}
	if query.Attention != "" {
		if page.Examining, err = p.Store.Examining(ctx); err != nil {
			return err
		}
	}
	found, err := p.Resolve(e, query, filter)
	if err != nil {
		return err
	}
	if pin, err := strconv.ParseInt(e.Request.Header.Get(pinHeader), 10, 64); err == nil && query.Before == 0 {
		newer := found.Filter
		newer.After, found.Filter.Before = pin-1, pin
		if page.Arrived, page.MoreArrived, err = p.rows(ctx, newer, maxArrived); err != nil {
			return err
		}
	}
	if err := p.addResults(ctx, &page, found); err != nil {
		return err
	}
	page.Indexing = behind.Search || behind.Money && len(page.Results.Stories) > 0
	if err := p.addFeedAttention(e, &page); err != nil {
		return err
	}
	if page.Saved, err = p.Store.SavedSearches(ctx, e.Auth.Id); err != nil {
		return err
	}
	if page.OfferForward {
		destinations, err := p.Store.Destinations(ctx)
		if err != nil {
			return err
		}
		for _, d := range destinations {
			page.Destinations = append(page.Destinations, views.Option{Value: d.Slug, Label: d.Title()})
		}
		if page.Troubles, err = p.Store.ForwardTroubles(ctx, seqsOf(page.Rows)); err != nil {
			return err
		}
	}
	switch {
	case !query.Searching():
		err = p.addOverview(e, &page)
	case query.Attention == "" && (len(page.Rows) == 0 || found.Unknown != ""):
		page.Nothing, err = p.coverage(ctx, filter, filter.SourceID)
	}
	if err != nil {
		return err
	}
	return p.Show(e, view.Feed(page))
}

// rows returns the newest events that pass the filter, and whether there are more.
func (p *Pages) rows(ctx context.Context, filter store.Filter, limit int) ([]view.Row, bool, error) {
	events, err := p.Store.Events(ctx, filter, limit+1)
	return p.titled(events[:min(len(events), limit)]...), len(events) > limit, err
}

func (p *Pages) titled(events ...store.Event) []view.Row {
	rows := make([]view.Row, len(events))
	for i, event := range events {
		rows[i] = view.Row{Event: event, Source: p.sourceTitle(event.SourceID)}
	}
	return rows
}

func (p *Pages) sourceNames(e *core.RequestEvent) (names view.SourceNames) {
	for _, source := range p.SourcesFor(e) {
		names = append(names, view.SourceName{Slug: source.Slug, Title: source.Title()})
	}
	return names
}

// sourceTitle is empty for an id that no source has.
func (p *Pages) sourceTitle(id string) string {
	if source := p.Sources.ByID(id); source != nil {
		return source.Title()
	}
	return ""
}

func (p *Pages) addOverview(e *core.RequestEvent, page *view.FeedPage) error {
	ctx := e.Request.Context()
	totals, err := p.Store.Totals(ctx)
	if err != nil {
		return err
	}
	repeated, err := p.Store.MostRepeated(ctx, 5)
	if err != nil {
		return err
	}
	status, err := p.Summaries.Status(ctx)
	if err != nil {
		return err
	}
	page.Totals = totals.Sum()
	page.MostRepeated = p.titled(repeated...)
	page.ModelNotice = modelNotice(status, web.ZoneOf(e))
	if web.RoleOf(e) == web.Admin {
		page.Warnings = sourcesview.SourceWarnings(p.Monitor.SourceHealth(totals), p.Store.Clock.Now())
		if page.Checklist, err = p.checklist(e, page.Totals.Events); err != nil {
			return err
		}
		if first := p.Sources.BySlug(store.DefaultSlug); first != nil && !first.Archived {
			page.CurlLine = replay.CurlLine(p.Address(e).String(), !first.Unchecked())
			if first.Closed() {
				page.ClosedSource = first.ID
			}
		}
	}
	page.Chart, err = p.TrafficChart(ctx, nil, p.Now(e))
	return err
}

// modelNotice says why summaries are late, in words fit for a viewer, or is empty.
func modelNotice(status summary.Status, zone *time.Location) string {
	if !status.Delayed() && (status.State != model.Off || status.Backlog == 0) {
		return ""
	}
	return status.Sentence(zone)
}

// coverage says what the inbox may have missed in a filter's period, of some sources or with "" of all.
func (p *Pages) coverage(ctx context.Context, filter store.Filter, sourceIDs ...string) (c view.Coverage, err error) {
	if c.From, err = p.Store.FirstStart(ctx); err != nil {
		return c, err
	}
	filter.From = cmp.Or(filter.From, filter.HappenedFrom) // such an event can arrive at any later time
	c.To = p.Store.Clock.Now()
	c.RetentionDays = p.Retention.Days()
	c.FromFirstStart = !filter.From.After(c.From)
	if !c.FromFirstStart {
		c.From = filter.From
	}
	if !filter.To.IsZero() && filter.To.Before(c.To) {
		c.To = filter.To
	}
	outages, err := p.Store.Outages(ctx, c.From, c.To, shownOutages+1)
	if err != nil {
		return c, err
	}
	c.Outages = outages[:min(len(outages), shownOutages)]
	c.MoreOutages = len(outages) > shownOutages
	for _, id := range sourceIDs {
		hours, err := p.Store.Hours(ctx, id, c.From, c.To.Add(-time.Millisecond))
		if err != nil {
			return c, err
		}
		for _, hour := range hours {
			c.Refusals += hour.Refusals
		}
		checked, err := catchup.Statuses(ctx, p.Store, p.Sources.All(), id)
		if err != nil {
			return c, err
		}
		c.CatchUp = append(c.CatchUp, checked...)
	}
	return c, nil
}
