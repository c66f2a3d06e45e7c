package destinations

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
	"onceover/views"
	view "onceover/views/destinations"
)

const forwardsPerPage = 50

// forwardKey reads what views.ForwardKey wrote. A damaged one names nothing.
func forwardKey(text string) (key store.ForwardKey) {
	if _, err := fmt.Sscanf(text, "%d_%d", &key.Seq, &key.Again); err != nil {
		return store.ForwardKey{}
	}
	return key
}

func (p *Pages) forwardList(e *core.RequestEvent) error {
	d, err := p.destinationOf(e)
	if err != nil {
		return err
	}
	query := e.Request.URL.Query()
	page := view.ForwardsPage{DestinationRow: rowOf(p.Sources, d), State: query.Get("state"), Paged: query.Has("before")}
	states := view.ForwardStates(page.State)
	if states == nil {
		return e.BadRequestError("The state must be waiting, failed, delivered or other.", nil)
	}
	if page.Forwards, err = p.Forwarder.List(e.Request.Context(), d, forwardKey(query.Get("before")), forwardsPerPage+1, states...); err != nil {
		return err
	}
	page.More = len(page.Forwards) > forwardsPerPage
	if page.More {
		page.Forwards = page.Forwards[:forwardsPerPage]
	}
	return p.Show(e, view.Forwards(page))
}

func (p *Pages) forwardOf(e *core.RequestEvent) (forward.Forward, error) {
	d, err := p.destinationOf(e)
	if err != nil {
		return forward.Forward{}, err
	}
	return p.Forwarder.Forward(e.Request.Context(), d, forwardKey(e.Request.PathValue("key")))
}

func (p *Pages) forwardPage(e *core.RequestEvent) error {
	f, err := p.forwardOf(e)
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
	f, err := p.forwardOf(e)
	if err != nil {
		return err
	}
	back := "/destinations/" + f.DestinationID
	if f.State != store.ForwardPending && f.State != store.ForwardFailed {
		return p.Done(e, back, views.Warn, "Nothing was skipped: that forward is no longer waiting. "+f.Note)
	}
	if err := p.Forwarder.Skip(f); err != nil {
		return err
	}
	return p.Done(e, back, views.Good, "That forward is skipped. The event is kept, and can be forwarded from its page.")
}
