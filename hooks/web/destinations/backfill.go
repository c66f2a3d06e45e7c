package destinations

import (
	"cmp"
	"net/url"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/destinations"
)

// confirmBackfill counts what the feed's search would forward to each destination.
func (p *Pages) confirmBackfill(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	query, filter, err := p.ReadQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	page := view.BackfillPage{Query: query}
	if page.Destinations, err = Rows(ctx, p.Forwarder, p.Sources); err != nil {
		return err
	}
	if len(page.Destinations) == 0 {
		return e.BadRequestError("There is no destination to forward to. Add one under Destinations.", nil)
	}
	if page.UpTo, err = p.Store.LogEnd(ctx); err != nil {
		return err
	}
	destinations := make([]store.Destination, len(page.Destinations))
	for i, row := range page.Destinations {
		destinations[i] = row.Destination.Destination
	}
	found, err := p.Resolve(e, query, filter)
	if err != nil {
		return err
	}
	found.Filter.Before = page.UpTo + 1
	if page.Tallies, err = p.Forwarder.Count(ctx, found.Filter, destinations...); err != nil {
		return err
	}
	page.Form.Values = url.Values{"ids": {view.SameIDs}}
	return p.Show(e, view.Backfill(page))
}

func (p *Pages) startBackfill(e *core.RequestEvent) error {
	query, filter, err := p.ReadQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	d, err := p.Forwarder.Destination(e.Request.Context(), web.Trimmed(e, "destination"))
	if err != nil {
		return e.BadRequestError("The form names no destination that exists. Go back and choose one.", nil)
	}
	// Events that arrived after the count was shown are not part of it.
	upTo, err := strconv.ParseInt(web.Trimmed(e, "up_to"), 10, 64)
	if err != nil {
		return e.BadRequestError("The form is incomplete. Go back, reload it and send it again.", nil)
	}
	found, err := p.Resolve(e, query, filter)
	if err != nil {
		return err
	}
	found.Filter.Before = upTo + 1
	if err := p.Forwarder.Backfill(d, found.Filter, web.Trimmed(e, "ids") != view.NewIDs); err != nil {
		return err
	}
	audit.About(e, cmp.Or(d.Name, d.Slug))
	p.AuditSelection(e)
	return p.Done(e, "/destinations/"+d.ID, views.Good, "The events are being forwarded, oldest first. You can leave this page.")
}

func (p *Pages) cancelBackfill(e *core.RequestEvent) error {
	d, err := p.destinationOf(e)
	if err != nil {
		return err
	}
	again, err := strconv.ParseInt(e.Request.PathValue("again"), 10, 64)
	if err != nil {
		return web.NotFound(e)
	}
	if err := p.Forwarder.CancelBackfill(d, again); err != nil {
		return err
	}
	return p.Done(e, "/destinations/"+d.ID, views.Good, "No more of those events are sent. New events go on as before.")
}
