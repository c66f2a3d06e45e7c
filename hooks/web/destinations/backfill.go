package destinations

import (
	"net/url"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/forward"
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
	found, err := p.ResolveAll(e, query, filter)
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

type backfillForm struct {
	Destination string `form:"destination"`
	UpTo        string `form:"up_to"`
	IDs         string `form:"ids"`
}

func (p *Pages) startBackfill(e *core.RequestEvent) error {
	form, err := web.Fields[backfillForm](e)
	if err != nil {
		return err
	}
	query, filter, err := p.ReadQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	d, err := p.Forwarder.Destination(e.Request.Context(), form.Destination)
	if err != nil {
		return e.BadRequestError("The form names no destination that exists. Go back and choose one.", nil)
	}
	// Events that arrived after the count was shown are not part of it.
	upTo, err := strconv.ParseInt(form.UpTo, 10, 64)
	if err != nil {
		return e.BadRequestError("The form is incomplete. Go back, reload it and send it again.", nil)
	}
	found, err := p.ResolveAll(e, query, filter)
	if err != nil {
		return err
	}
	found.Filter.Before = upTo + 1
	events := forward.Selection{Filter: found.Filter, KeepIDs: form.IDs != view.NewIDs, Description: p.Selection(e)}
	if _, err := p.Forwarder.Backfill(e.Request.Context(), d, events); err != nil {
		return err
	}
	return p.Done(e, "/destinations/"+d.ID, views.Good, "The events are being forwarded, oldest first. You can leave this page.")
}

func (p *Pages) cancelBackfill(e *core.RequestEvent) error {
	d, err := p.destinationOf(e)
	if err != nil {
		return err
	}
	backfill, err := store.ParseResend(e.Request.PathValue("again"))
	if err != nil {
		return web.NotFound(e)
	}
	if err := p.Forwarder.CancelBackfill(e.Request.Context(), d, backfill); err != nil {
		return err
	}
	return p.Done(e, "/destinations/"+d.ID, views.Good, "No more of those events are sent. New events go on as before.")
}
