package events

import (
	"context"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/redact"
	"onceover/hooks/store"
	"onceover/views"
)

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
