package events

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/event/redact"
	"onceover/hooks/insight/summary"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

// eventAdmin gathers what the background work did with an event.
func (p *Pages) eventAdmin(ctx context.Context, event store.Event, body store.Body) (a *view.EventAdmin, err error) {
	a = &view.EventAdmin{UsesModel: p.Summaries.MayAsk(event.SourceID, event.Type) == nil}
	if event.Removed == "" {
		a.Prompt = summary.Preview(p.Summaries.Config(), event, body)
	}
	if a.Tries, err = p.Store.Tries(ctx, event.Seq); err != nil {
		return nil, err
	}
	a.Forwards, a.Misses, err = p.Forwarder.Of(ctx, event)
	return a, err
}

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

func (p *Pages) confirmErase(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	if event.Removed == store.Erased {
		return e.Redirect(http.StatusSeeOther, "/events/"+event.ID)
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Erase this event’s content?", Button: "Erase for good", Danger: true,
		Explanation: "The payload and summary of “" + event.Summary + "” will be gone from here, from search and from later backups, and its waiting " +
			"forwards are cancelled. Its id stays, so a repeat still counts as a duplicate. Earlier backups are not changed. This cannot be undone.",
		Action: e.Request.URL.Path, Back: "/events/" + event.ID}))
}

func (p *Pages) erase(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	if err := p.Store.Erase(event.Seq, redact.WithoutItem); err != nil {
		return err
	}
	// A small index is purged at once. A large one is finished in the background.
	ctx, cancel := context.WithTimeout(e.Request.Context(), time.Second)
	defer cancel()
	if p.Store.Purge(ctx) != nil {
		return p.Done(e, "/events/"+event.ID, views.Good, "The content is erased. The search index is being cleared of its words, and a backup waits for that.")
	}
	return p.Done(e, "/events/"+event.ID, views.Good, "The content is erased.")
}
