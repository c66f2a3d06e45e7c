package destinations

import (
	"errors"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
	"onceover/views"
	view "onceover/views/destinations"
)

const forwardsPerPage = 50

func (p *Pages) forwardList(e *core.RequestEvent) error {
	d, err := p.destinationOf(e)
	if err != nil {
		return err
	}
	query := e.Request.URL.Query()
	page := view.ForwardsPage{DestinationRow: rowOf(p.Sources, d), State: query.Get("state"), Paged: query.Has("before")}
	states := forward.StatesOf(page.State)
	if states == nil {
		return e.BadRequestError("The state must be waiting, failed, delivered or other.", nil)
	}
	before := store.ParseForwardKey(query.Get("before"))
	page.Forwards, err = p.Forwarder.List(e.Request.Context(), d, before, forwardsPerPage+1, states...)
	if err != nil {
		return err
	}
	page.More = len(page.Forwards) > forwardsPerPage
	if page.More {
		page.Forwards = page.Forwards[:forwardsPerPage]
	}
	return p.Show(e, view.Forwards(page))
}

func (p *Pages) forwardOf(e *core.RequestEvent) (d forward.Destination, f forward.Forward, err error) {
	d, err = p.destinationOf(e)
	if err == nil {
		f, err = p.Forwarder.Forward(e.Request.Context(), d, store.ParseForwardKey(e.Request.PathValue("key")))
	}
	return d, f, err
}

func (p *Pages) forwardPage(e *core.RequestEvent) error {
	_, f, err := p.forwardOf(e)
	if err != nil {
		return err
	}
	tries, err := p.Forwarder.Tries(e.Request.Context(), f)
	if err != nil {
		return err
	}
	return p.Show(e, view.Forward(f, tries))
}

func (p *Pages) skipForward(e *core.RequestEvent) error {
	d, f, err := p.forwardOf(e)
	if err != nil {
		return err
	}
	back := "/destinations/" + f.DestinationID
	err = p.Forwarder.Skip(e.Request.Context(), d, f)
	if errors.Is(err, forward.ErrNotWaiting) {
		return p.Done(e, back, views.Warn, "Nothing was skipped: that forward is no longer waiting. "+f.Note)
	}
	if err != nil {
		return err
	}
	if f, err = p.Forwarder.Forward(e.Request.Context(), d, f.ForwardKey); err != nil {
		return err
	}
	if f.UnderWay || f.State == store.ForwardDelivered {
		return p.Done(e, back, views.Warn, "Its request had already left, and keeps its result. It will not be tried again.")
	}
	return p.Done(e, back, views.Good, "That forward is skipped. The event is kept, and can be resent from its page.")
}
