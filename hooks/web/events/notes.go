package events

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/insight/attention"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

// noteForm is the form of a note, and of a mark that may carry one.
type noteForm struct {
	Note string `form:"note"`
	// Seen is when the page was shown, in Unix milliseconds.
	Seen string `form:"seen"`
}

// seenAt is now for a form that does not say.
func (p *Pages) seenAt(form noteForm) time.Time {
	if seen, err := strconv.ParseInt(form.Seen, 10, 64); err == nil {
		return time.UnixMilli(seen)
	}
	return p.Store.Clock.Now()
}

func (p *Pages) person(e *core.RequestEvent) attention.Person {
	name := cmp.Or(payload.Line(e.Auth.GetString("name"), 80), e.Auth.Email())
	return attention.Person{Store: p.Store, AccountID: e.Auth.Id, Name: name, Admin: web.RoleOf(e) == web.Admin}
}

func (p *Pages) readNote(e *core.RequestEvent) (store.Event, noteForm, error) {
	event, err := p.EventOf(e)
	if err != nil {
		return event, noteForm{}, err
	}
	form, err := web.Fields[noteForm](e)
	return event, form, err
}

func (p *Pages) addNote(e *core.RequestEvent) error {
	event, form, err := p.readNote(e)
	if err != nil {
		return err
	}
	if err := p.person(e).WriteNote(e.Request.Context(), event, form.Note); err != nil {
		return p.refuseNote(e, err)
	}
	return p.Done(e, p.afterNote(e, event), views.Good, "Your note is saved.")
}

func (p *Pages) markHandled(e *core.RequestEvent) error {
	event, form, err := p.readNote(e)
	if err != nil {
		return err
	}
	marked, err := p.person(e).Handle(e.Request.Context(), event, form.Note, p.seenAt(form))
	if err != nil {
		return p.refuseNote(e, err)
	}
	next := p.afterNote(e, event)
	switch {
	case marked.StillOpen:
		return p.Done(e, next, views.Warn,
			"It still needs attention, for a reason that came up after you opened the page."+noteSaved(marked))
	case marked.Changed:
		return p.Done(e, next, views.Good, "Marked as handled: "+event.Labelled())
	case marked.HandledBy != "":
		return p.Done(e, next, views.Warn, marked.HandledBy+" had already marked it handled."+noteSaved(marked))
	}
	return p.Done(e, next, views.Plain, "It does not need attention now, so there was nothing to mark."+noteSaved(marked))
}

func (p *Pages) reopen(e *core.RequestEvent) error {
	event, form, err := p.readNote(e)
	if err != nil {
		return err
	}
	marked, err := p.person(e).Reopen(e.Request.Context(), event, form.Note)
	if err != nil {
		return p.refuseNote(e, err)
	}
	if !marked.Changed {
		return p.Done(e, p.afterNote(e, event), views.Warn,
			"It was not marked as handled, so there was nothing to reopen."+noteSaved(marked))
	}
	return p.Done(e, p.afterNote(e, event), views.Good, "It needs attention again.")
}

func noteSaved(marked attention.Marked) string {
	if marked.Noted {
		return " Your note is saved."
	}
	return ""
}

// afterNote leads back to the list that the form was on, or else to the event.
func (p *Pages) afterNote(e *core.RequestEvent, event store.Event) string {
	if from := p.CameFrom(e); isFeed(from) {
		return from
	}
	return "/events/" + event.ID
}

// isNoteRefused reports whether an error is about the note that was typed.
func isNoteRefused(err error) bool {
	_, tooLong := errors.AsType[attention.LongNoteError](err)
	return tooLong || errors.Is(err, attention.ErrEmptyNote) ||
		errors.Is(err, store.ErrErased) || errors.Is(err, store.ErrTooManyNotes)
}

// refuseNote shows the event again with the note as it was typed. It passes on any other error.
func (p *Pages) refuseNote(e *core.RequestEvent, cause error) error {
	if !isNoteRefused(cause) {
		return cause
	}
	page, err := p.eventPage(e)
	if err != nil {
		return err
	}
	page.Noting.Form = web.RefusedForm(e, "note", cause.Error())
	return p.Refuse(e, view.Event(page))
}

func noteIDOf(e *core.RequestEvent) int64 {
	id, _ := strconv.ParseInt(e.Request.PathValue("note"), 10, 64) // no note has the id 0
	return id
}

func refuseToDelete(e *core.RequestEvent, err error) error {
	if errors.Is(err, attention.ErrNotAuthor) {
		return e.ForbiddenError(err.Error(), nil)
	}
	return err
}

func (p *Pages) confirmDeleteNote(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	note, err := p.person(e).NoteToDelete(e.Request.Context(), event, noteIDOf(e))
	if err != nil {
		return refuseToDelete(e, err)
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Delete this note?", Button: "Delete", Danger: true,
		Explanation: note.Author + " wrote: “" + payload.Line(note.Text, 300) + "”",
		Action:      e.Request.URL.Path, Back: "/events/" + event.ID}))
}

func (p *Pages) deleteNote(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	if err := p.person(e).DeleteNote(e.Request.Context(), event, noteIDOf(e)); err != nil {
		return refuseToDelete(e, err)
	}
	return p.Done(e, "/events/"+event.ID, views.Good, "The note is deleted.")
}
