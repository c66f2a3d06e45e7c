package web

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
	"onceover/views"
)

// noteOf reads the form's note, which may be empty. Viewers read notes, so a secret that was pasted into one is hidden.
func noteOf(e *core.RequestEvent, mark store.Mark) (store.Note, error) {
	text := strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, e.Request.PostFormValue("note")))
	if length := utf8.RuneCountInString(text); length > views.MaxNote {
		return store.Note{}, fmt.Errorf("the note has %s, and the limit is %s", views.Count(int64(length), "character"), views.Count(views.MaxNote, "character"))
	}
	author := cmp.Or(payload.Line(e.Auth.GetString("name"), 80), e.Auth.Email())
	return store.Note{Mark: mark, AccountID: e.Auth.Id, Author: author, Text: redact.HideSecrets(text)}, nil
}

func markingOf(e *core.RequestEvent) store.Marking {
	marking := store.Marking{WithForwards: roleOf(e) == admin, Seen: time.Now()}
	if seen, err := strconv.ParseInt(trimmed(e, views.SeenField), 10, 64); err == nil {
		marking.Seen = time.UnixMilli(seen)
	}
	return marking
}

func (s *Site) addNote(e *core.RequestEvent) error { return s.saveNote(e, "") }

func (s *Site) markHandled(e *core.RequestEvent) error { return s.saveNote(e, store.MarkHandled) }

func (s *Site) reopen(e *core.RequestEvent) error { return s.saveNote(e, store.MarkReopened) }

func (s *Site) saveNote(e *core.RequestEvent, mark store.Mark) error {
	event, err := s.eventOf(e)
	if err != nil {
		return err
	}
	note, err := noteOf(e, mark)
	if err != nil {
		return s.refuseNote(e, err.Error())
	}
	if note.Seq = event.Seq; mark == "" && note.Text == "" {
		return s.refuseNote(e, "Write the note first.")
	}
	marked, err := s.Store.AddNote(note, markingOf(e))
	if errors.Is(err, store.ErrErased) || errors.Is(err, store.ErrTooManyNotes) {
		return s.refuseNote(e, err.Error())
	}
	rows := s.titled(event)
	if err = cmp.Or(err, s.addAttention(e, rows)); err != nil {
		return err
	}
	next := "/events/" + event.ID
	if from := s.cameFrom(e); isFeed(from) {
		next = from
	}
	tone, outcome := noteOutcome(rows[0], note, marked)
	if tone != views.Good && (marked || note.Text != "") {
		audit.Detail(e, "without effect on the list, though any note is saved")
	}
	return s.done(e, next, tone, outcome)
}

// noteOutcome says what a note did, given the event as it now stands.
func noteOutcome(row views.Row, note store.Note, marked bool) (views.Tone, string) {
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

func (s *Site) refuseNote(e *core.RequestEvent, problem string) error {
	page, err := s.eventPage(e)
	if err != nil {
		return err
	}
	page.Noting.Form = refusedForm(e, "note", problem)
	return s.refuse(e, views.Event(page))
}

// ownNote returns the note that the URL names, if the reader wrote it or is an admin.
func (s *Site) ownNote(e *core.RequestEvent) (store.Note, error) {
	event, err := s.eventOf(e)
	if err != nil {
		return store.Note{}, err
	}
	notes, err := s.Store.Notes(e.Request.Context(), []int64{event.Seq})
	for _, note := range notes[event.Seq] {
		if strconv.FormatInt(note.ID, 10) != e.Request.PathValue("note") || note.Text == "" {
			continue
		}
		if note.AccountID != e.Auth.Id && roleOf(e) != admin {
			return note, e.ForbiddenError("Only its author or an admin can delete a note.", nil)
		}
		return note, nil
	}
	return store.Note{}, cmp.Or(err, store.ErrNotFound)
}

func (s *Site) confirmDeleteNote(e *core.RequestEvent) error {
	note, err := s.ownNote(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Confirm(views.Confirmation{Question: "Delete this note?", Button: "Delete", Danger: true,
		Explanation: note.Author + " wrote: “" + payload.Line(note.Text, 300) + "”",
		Action:      e.Request.URL.Path, Back: "/events/" + e.Request.PathValue("id")}))
}

func (s *Site) deleteNote(e *core.RequestEvent) error {
	note, err := s.ownNote(e)
	if err == nil {
		err = s.Store.DeleteNote(note.ID)
	}
	if err != nil {
		return err
	}
	return s.done(e, "/events/"+e.Request.PathValue("id"), views.Good, "The note is deleted.")
}
