package web

import (
	"cmp"
	"net/url"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
	"onceover/views"
)

// confirmBackfill counts what the feed's search would forward to each destination.
func (s *Site) confirmBackfill(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	query, filter, err := s.readQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	page := views.BackfillPage{Query: query}
	if page.Destinations, err = s.destinationRows(ctx); err != nil {
		return err
	}
	if len(page.Destinations) == 0 {
		return e.BadRequestError("There is no destination to forward to. Add one under Destinations.", nil)
	}
	if page.UpTo, err = s.Store.LogEnd(ctx); err != nil {
		return err
	}
	destinations := make([]store.Destination, len(page.Destinations))
	for i, row := range page.Destinations {
		destinations[i] = row.Destination.Destination
	}
	found, err := s.resolve(e, query, filter)
	if err != nil {
		return err
	}
	found.Filter.Before = page.UpTo + 1
	if page.Tallies, err = s.Forwarder.Count(ctx, found.Filter, destinations...); err != nil {
		return err
	}
	page.Form.Values = url.Values{"ids": {views.SameIDs}}
	return s.show(e, views.Backfill(page))
}

func (s *Site) startBackfill(e *core.RequestEvent) error {
	query, filter, err := s.readQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	d, err := s.Forwarder.Destination(e.Request.Context(), trimmed(e, "destination"))
	if err != nil {
		return e.BadRequestError("The form names no destination that exists. Go back and choose one.", nil)
	}
	// Events that arrived after the count was shown are not part of it.
	upTo, err := strconv.ParseInt(trimmed(e, "up_to"), 10, 64)
	if err != nil {
		return e.BadRequestError("The form is incomplete. Go back, reload it and send it again.", nil)
	}
	found, err := s.resolve(e, query, filter)
	if err != nil {
		return err
	}
	found.Filter.Before = upTo + 1
	if err := s.Forwarder.Backfill(d, found.Filter, trimmed(e, "ids") != views.NewIDs); err != nil {
		return err
	}
	audit.About(e, cmp.Or(d.Name, d.Slug))
	s.auditSelection(e)
	return s.done(e, "/destinations/"+d.ID, views.Good, "The events are being forwarded, oldest first. You can leave this page.")
}

func (s *Site) cancelBackfill(e *core.RequestEvent) error {
	d, err := s.destinationOf(e)
	if err != nil {
		return err
	}
	again, err := strconv.ParseInt(e.Request.PathValue("again"), 10, 64)
	if err != nil {
		return notFound(e)
	}
	if err := s.Forwarder.CancelBackfill(d, again); err != nil {
		return err
	}
	return s.done(e, "/destinations/"+d.ID, views.Good, "No more of those events are sent. New events go on as before.")
}
