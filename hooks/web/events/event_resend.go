package events

import (
	"errors"
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

func (p *Pages) confirmResend(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	destinations, err := p.Forwarder.Destinations(e.Request.Context())
	if err != nil {
		return err
	}
	if len(destinations) == 0 {
		return e.BadRequestError("There is no destination to send to. Add one under Destinations.", nil)
	}
	before, _, err := p.Forwarder.Of(e.Request.Context(), event)
	if err != nil {
		return err
	}
	form := url.Values{}
	if len(before) > 0 {
		form.Set("destination", before[0].DestinationID)
	}
	return p.Show(e, view.Resend(p.titled(event)[0], destinations, views.Form{Values: form}))
}

type resendForm struct {
	Destination string `form:"destination"`
}

func (p *Pages) resend(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	form, err := web.Fields[resendForm](e)
	if err != nil {
		return err
	}
	d, err := p.Forwarder.Destination(e.Request.Context(), form.Destination)
	wasOwed := false
	if err == nil {
		wasOwed, err = p.Forwarder.ResendOne(e.Request.Context(), d, event)
	}
	switch {
	case errors.Is(err, forward.ErrNoBody), errors.Is(err, forward.ErrOtherSender):
		return e.BadRequestError(err.Error(), nil)
	case errors.Is(err, store.ErrNotFound):
		return e.BadRequestError("The form names no destination that exists. Go back and choose one.", nil)
	case err != nil:
		return err
	case wasOwed:
		return p.Done(e, "/events/"+event.ID, views.Good, "Its forward was waiting or had failed, so that one is sent.")
	}
	return p.Done(e, "/events/"+event.ID, views.Good, "The event is being resent.")
}
