package web

import (
	"context"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/receive/replay"
	"onceover/hooks/store"
	"onceover/views"
)

const (
	pageSize = 50
	// pinHeader is sent by app.js while someone reads the feed: the seq from which events are held back.
	pinHeader    = "Onceover-Pin"
	maxArrived   = 99
	shownOutages = 10
)

func (s *Site) feed(e *core.RequestEvent) error {
	query, filter, badFilter := s.readQuery(e)
	ctx := e.Request.Context()
	page := views.FeedPage{Query: query, Problem: s.Monitor.Problem()}
	for _, source := range s.sourcesFor(e) {
		page.Sources = append(page.Sources, views.SourceName{Slug: source.Slug, Title: source.Title()})
	}
	if badFilter != nil {
		return s.refuse(e, views.BadFilter(page, badFilter.Error()))
	}
	s.rememberFeed(e, query.URL("/"))
	offers, err := s.Store.FeedOffers(ctx)
	if err != nil {
		return err
	}
	page.OfferType, page.OfferForward = offers.Types, offers.Forwards && roleOf(e) == admin
	// Asked first: an index that catches up after the search must not hide that it was behind.
	if query.Text != "" {
		if page.Indexing, err = s.Store.IndexBehind(ctx); err != nil {
			return err
		}
	}
	if query.Attention != "" {
		if page.Examining, err = s.Store.Examining(ctx); err != nil {
			return err
		}
	}
	found, err := s.resolve(e, query, filter)
	if err != nil {
		return err
	}
	if pin, err := strconv.ParseInt(e.Request.Header.Get(pinHeader), 10, 64); err == nil && query.Before == 0 {
		newer := found.Filter
		newer.After, found.Filter.Before = pin-1, pin
		if page.Arrived, page.MoreArrived, err = s.rows(ctx, newer, maxArrived); err != nil {
			return err
		}
	}
	if err := s.addResults(ctx, &page, found); err != nil {
		return err
	}
	if err := s.addFeedAttention(e, &page); err != nil {
		return err
	}
	if page.Saved, err = s.Store.SavedSearches(ctx, e.Auth.Id); err != nil {
		return err
	}
	if page.OfferForward {
		if page.Troubles, err = s.Store.ForwardTroubles(ctx, seqsOf(page.Rows)); err != nil {
			return err
		}
	}
	switch {
	case !query.Searching():
		err = s.addOverview(e, &page)
	case len(page.Rows) == 0 && query.Attention == "":
		page.Nothing, err = s.coverage(ctx, filter)
	}
	if err != nil {
		return err
	}
	return s.show(e, views.Feed(page))
}

// rows returns the newest events that pass the filter, and whether there are more.
func (s *Site) rows(ctx context.Context, filter store.Filter, limit int) ([]views.Row, bool, error) {
	events, err := s.Store.Events(ctx, filter, limit+1)
	return s.titled(events[:min(len(events), limit)]...), len(events) > limit, err
}

func (s *Site) titled(events ...store.Event) []views.Row {
	rows := make([]views.Row, len(events))
	for i, event := range events {
		rows[i].Event = event
		if source := s.Sources.ByID(event.SourceID); source != nil {
			rows[i].Source = source.Title()
		}
	}
	return rows
}

func (s *Site) addOverview(e *core.RequestEvent, page *views.FeedPage) error {
	ctx := e.Request.Context()
	totals, err := s.Store.Totals(ctx)
	if err != nil {
		return err
	}
	repeated, err := s.Store.MostRepeated(ctx, 5)
	if err != nil {
		return err
	}
	status, err := s.Summaries.Status(ctx)
	if err != nil {
		return err
	}
	page.Totals, page.MostRepeated, page.ModelNotice = totals.Sum(), s.titled(repeated...), modelNotice(status, zoneOf(e))
	if roleOf(e) == admin {
		page.Warnings = views.SourceWarnings(s.health(totals), time.Now())
		if page.Checklist, err = s.checklist(e, page.Totals.Events); err != nil {
			return err
		}
		if first := s.Sources.BySlug(store.DefaultSlug); first != nil && !first.Archived {
			page.CurlLine = replay.CurlLine(s.address(e).String(), !first.Open())
		}
	}
	page.Chart, err = s.chart(ctx, nil, time.Now().In(zoneOf(e)))
	return err
}

// modelNotice says why summaries are late, in words fit for a viewer, or is empty.
func modelNotice(status summary.Status, zone *time.Location) string {
	if !status.Delayed() && (status.State != model.Off || status.Backlog == 0) {
		return ""
	}
	return status.Sentence(zone)
}

// coverage says what a search that found nothing could not have seen.
func (s *Site) coverage(ctx context.Context, filter store.Filter) (c views.Coverage, err error) {
	if c.From, err = s.Store.FirstStart(ctx); err != nil {
		return c, err
	}
	c.To, c.RetentionDays = time.Now(), s.Retention.Days()
	if c.FromFirstStart = !filter.From.After(c.From); !c.FromFirstStart {
		c.From = filter.From
	}
	if !filter.To.IsZero() && filter.To.Before(c.To) {
		c.To = filter.To
	}
	outages, err := s.Store.Outages(ctx, c.From, c.To, shownOutages+1)
	if err != nil {
		return c, err
	}
	c.Outages, c.MoreOutages = outages[:min(len(outages), shownOutages)], len(outages) > shownOutages
	hours, err := s.Store.Hours(ctx, filter.SourceID, c.From, c.To.Add(-time.Millisecond))
	for _, hour := range hours {
		c.Refusals += hour.Refusals
	}
	return c, err
}
