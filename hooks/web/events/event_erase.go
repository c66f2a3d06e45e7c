package events

import (
	"net/http"

	"github.com/pocketbase/pocketbase/core"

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
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Erase this event’s content?", Button: "Erase for good", Danger: true,
		Explanation: "The payload and summary of “" + event.WithoutModel().Summary +
			"” will be gone from here, from search and " +
			"from later backups, and its waiting forwards are cancelled. Its id stays, so a repeat still counts as a duplicate. " +
			"Earlier backups are not changed. This cannot be undone.",
		Action: e.Request.URL.Path, Back: "/events/" + event.ID,
	}))
}

func (p *Pages) erase(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	erasure, err := p.Retention.Erase(e.Request.Context(), event)
	if err != nil {
		return err
	}
	message := "The content is erased."
	if !erasure.Cleared {
		message += " Its last traces are being cleared from the database’s file. No later backup holds them."
	}
	return p.Done(e, "/events/"+event.ID, views.Good, message)
}
