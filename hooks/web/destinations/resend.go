package destinations

import (
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/destinations"
)

// confirmResend counts what the feed's search would send to each destination.
func (p *Pages) confirmResend(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	query, filter, err := p.ReadQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	page := view.ResendPage{Query: query}
	if page.Destinations, err = Rows(ctx, p.Forwarder, p.Sources); err != nil {
		return err
	}
	if len(page.Destinations) == 0 {
		return e.BadRequestError("There is no destination to send to. Add one under Destinations.", nil)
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
	return p.Show(e, view.Resend(page))
}

type resendForm struct {
	Destination string `form:"destination"`
	UpTo        string `form:"up_to"`
	KeepIDs     bool   `form:"keep_ids"`
}

func (p *Pages) startResend(e *core.RequestEvent) error {
	form, err := web.Fields[resendForm](e)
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
	events := forward.Selection{Filter: found.Filter, KeepIDs: form.KeepIDs, Description: p.Selection(e)}
	if _, err := p.Forwarder.Resend(e.Request.Context(), d, events); err != nil {
		return err
	}
	return p.Done(e, "/destinations/"+d.ID, views.Good, "The events are being resent, oldest first. You can leave this page.")
}

func (p *Pages) cancelResend(e *core.RequestEvent) error {
	d, err := p.destinationOf(e)
	if err != nil {
		return err
	}
	backfill, err := store.ParseResend(e.Request.PathValue("again"))
	if err != nil {
		return web.NotFound(e)
	}
	if err := p.Forwarder.CancelResend(e.Request.Context(), d, backfill); err != nil {
		return err
	}
	return p.Done(e, "/destinations/"+d.ID, views.Good, "No more of those events are sent. Requests that had left keep their results. New events go on as before.")
}
