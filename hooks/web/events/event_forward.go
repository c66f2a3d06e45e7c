package events

import (
	"cmp"
	"errors"
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

func (p *Pages) confirmForward(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	destinations, err := p.Forwarder.Destinations(e.Request.Context())
	if err != nil {
		return err
	}
	if len(destinations) == 0 {
		return e.BadRequestError("There is no destination to forward to. Add one under Destinations.", nil)
	}
	before, _, err := p.Forwarder.Of(e.Request.Context(), event)
	if err != nil {
		return err
	}
	form := url.Values{}
	if len(before) > 0 {
		form.Set("destination", before[0].DestinationID)
	}
	return p.Show(e, view.ForwardAgain(p.titled(event)[0], destinations, views.Form{Values: form}))
}

func (p *Pages) forwardAgain(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	switch err := p.Forwarder.Again(e.Request.Context(), event, web.Trimmed(e, "destination")); {
	case errors.Is(err, forward.ErrNoBody), errors.Is(err, forward.ErrOtherSender):
		return e.BadRequestError(err.Error(), nil)
	case errors.Is(err, store.ErrNotFound):
		return e.BadRequestError("The form names no destination that exists. Go back and choose one.", nil)
	case err != nil:
		return err
	}
	if d, err := p.Forwarder.Destination(e.Request.Context(), web.Trimmed(e, "destination")); err == nil {
		audit.Detail(e, "to "+cmp.Or(d.Name, d.Slug))
	}
	return p.Done(e, "/events/"+event.ID, views.Good, "The event is being delivered, under a new id.")
}
