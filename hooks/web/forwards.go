package web

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
	"onceover/views"
)

const forwardsPerPage = 50

// forwardKey reads what views.ForwardKey wrote. A damaged one names nothing.
func forwardKey(text string) (key store.ForwardKey) {
	if _, err := fmt.Sscanf(text, "%d_%d", &key.Seq, &key.Again); err != nil {
		return store.ForwardKey{}
	}
	return key
}

func (s *Site) forwardList(e *core.RequestEvent) error {
	d, err := s.destinationOf(e)
	if err != nil {
		return err
	}
	query := e.Request.URL.Query()
	page := views.ForwardsPage{DestinationRow: s.destinationRow(d), State: query.Get("state"), Paged: query.Has("before")}
	states := views.ForwardStates(page.State)
	if states == nil {
		return e.BadRequestError("The state must be waiting, failed, delivered or other.", nil)
	}
	if page.Forwards, err = s.Forwarder.List(e.Request.Context(), d, forwardKey(query.Get("before")), forwardsPerPage+1, states...); err != nil {
		return err
	}
	if page.More = len(page.Forwards) > forwardsPerPage; page.More {
		page.Forwards = page.Forwards[:forwardsPerPage]
	}
	return s.show(e, views.Forwards(page))
}

func (s *Site) forwardOf(e *core.RequestEvent) (forward.Forward, error) {
	d, err := s.destinationOf(e)
	if err != nil {
		return forward.Forward{}, err
	}
	return s.Forwarder.Forward(e.Request.Context(), d, forwardKey(e.Request.PathValue("key")))
}

func (s *Site) forwardPage(e *core.RequestEvent) error {
	f, err := s.forwardOf(e)
	if err != nil {
		return err
	}
	tries, err := s.Forwarder.Tries(e.Request.Context(), f)
	if err != nil {
		return err
	}
	return s.show(e, views.Forward(f, tries))
}

func (s *Site) skipForward(e *core.RequestEvent) error {
	f, err := s.forwardOf(e)
	if err != nil {
		return err
	}
	back := "/destinations/" + f.DestinationID
	if f.State != store.ForwardPending && f.State != store.ForwardFailed {
		return s.done(e, back, views.Warn, "Nothing was skipped: that forward is no longer waiting. "+f.Note)
	}
	if err := s.Forwarder.Skip(f); err != nil {
		return err
	}
	return s.done(e, back, views.Good, "That forward is skipped. The event is kept, and can be forwarded from its page.")
}
