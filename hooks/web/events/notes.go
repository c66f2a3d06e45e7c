package events

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

// noteOf reads the form's note, which may be empty. Viewers read notes, so a secret that was pasted into one is hidden.
func noteOf(e *core.RequestEvent, mark store.Mark) (store.Note, error) {
	text := strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, e.Request.PostFormValue("note")))
	if length := utf8.RuneCountInString(text); length > view.MaxNote {
		return store.Note{}, fmt.Errorf("the note has %s, and the limit is %s", views.Count(int64(length), "character"), views.Count(view.MaxNote, "character"))
	}
	author := cmp.Or(payload.Line(e.Auth.GetString("name"), 80), e.Auth.Email())
	return store.Note{Mark: mark, AccountID: e.Auth.Id, Author: author, Text: redact.HideSecrets(text)}, nil
}

func markingOf(e *core.RequestEvent) store.Marking {
	marking := store.Marking{WithForwards: web.RoleOf(e) == web.Admin, Seen: time.Now()}
	if seen, err := strconv.ParseInt(web.Trimmed(e, view.SeenField), 10, 64); err == nil {
		marking.Seen = time.UnixMilli(seen)
	}
	return marking
}

func (p *Pages) addNote(e *core.RequestEvent) error { return p.saveNote(e, "") }

func (p *Pages) markHandled(e *core.RequestEvent) error {
	return p.saveNote(e, store.MarkHandled)
}

func (p *Pages) reopen(e *core.RequestEvent) error { return p.saveNote(e, store.MarkReopened) }

func (p *Pages) saveNote(e *core.RequestEvent, mark store.Mark) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	note, err := noteOf(e, mark)
	if err != nil {
		return p.refuseNote(e, err.Error())
	}
	note.Seq = event.Seq
	if mark == "" && note.Text == "" {
		return p.refuseNote(e, "Write the note first.")
	}
	marked, err := p.Store.AddNote(note, markingOf(e))
	if errors.Is(err, store.ErrErased) || errors.Is(err, store.ErrTooManyNotes) {
		return p.refuseNote(e, err.Error())
	}
	rows := p.titled(event)
	if err = cmp.Or(err, p.addAttention(e, rows)); err != nil {
		return err
	}
	next := "/events/" + event.ID
	if from := p.CameFrom(e); isFeed(from) {
		next = from
	}
	tone, outcome := noteOutcome(rows[0], note, marked)
	if tone != views.Good && (marked || note.Text != "") {
		audit.Detail(e, "without effect on the list, though any note is saved")
	}
	return p.Done(e, next, tone, outcome)
}

// noteOutcome says what a note did, given the event as it now stands.
func noteOutcome(row view.Row, note store.Note, marked bool) (views.Tone, string) {
	saved := ""
	if note.Text != "" {
		saved = " Your note is saved."
	}
	switch by := row.Handler(); {
	case note.Mark == "":
		return views.Good, "Your note is saved."
	case note.Mark == store.MarkReopened && marked:
		return views.Good, "It needs attention again."
	case note.Mark == store.MarkReopened:
		return views.Warn, "It was not marked as handled, so there was nothing to reopen." + saved
	case row.IsOpen():
		return views.Warn, "It still needs attention, for a reason that came up after you opened the page." + saved
	case marked:
		return views.Good, "Marked as handled: " + row.Summary
	case by != nil:
		return views.Warn, by.Author + " had already marked it handled." + saved
	}
	return views.Plain, "It does not need attention now, so there was nothing to mark." + saved
}

func (p *Pages) refuseNote(e *core.RequestEvent, problem string) error {
	page, err := p.eventPage(e)
	if err != nil {
		return err
	}
	page.Noting.Form = web.RefusedForm(e, "note", problem)
	return p.Refuse(e, view.Event(page))
}

// ownNote returns the note that the URL names, if the reader wrote it or is an admin.
func (p *Pages) ownNote(e *core.RequestEvent) (store.Note, error) {
	event, err := p.EventOf(e)
	if err != nil {
		return store.Note{}, err
	}
	notes, err := p.Store.Notes(e.Request.Context(), []int64{event.Seq})
	for _, note := range notes[event.Seq] {
		if strconv.FormatInt(note.ID, 10) != e.Request.PathValue("note") || note.Text == "" {
			continue
		}
		if note.AccountID != e.Auth.Id && web.RoleOf(e) != web.Admin {
			return note, e.ForbiddenError("Only its author or an admin can delete a note.", nil)
		}
		return note, nil
	}
	return store.Note{}, cmp.Or(err, store.ErrNotFound)
}

func (p *Pages) confirmDeleteNote(e *core.RequestEvent) error {
	note, err := p.ownNote(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Delete this note?", Button: "Delete", Danger: true,
		Explanation: note.Author + " wrote: “" + payload.Line(note.Text, 300) + "”",
		Action:      e.Request.URL.Path, Back: "/events/" + e.Request.PathValue("id")}))
}

func (p *Pages) deleteNote(e *core.RequestEvent) error {
	note, err := p.ownNote(e)
	if err == nil {
		err = p.Store.DeleteNote(note.ID)
	}
	if err != nil {
		return err
	}
	return p.Done(e, "/events/"+e.Request.PathValue("id"), views.Good, "The note is deleted.")
}
