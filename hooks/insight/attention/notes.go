package attention

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// MaxNote is a note's length in characters.
const MaxNote = 2000

// Why a note is not written or deleted. The store adds [store.ErrErased] and [store.ErrTooManyNotes].
var (
	ErrEmptyNote = errors.New("write the note first")
	ErrNotAuthor = errors.New("only its author or an admin can delete a note")
)

// LongNoteError is the length of a note that passes [MaxNote].
type LongNoteError struct{ Length int64 }

func (e LongNoteError) Error() string {
	return fmt.Sprintf("the note has %s, and the limit is %s",
		wording.Count(e.Length, "character"), wording.Count(MaxNote, "character"))
}

// Person is who writes notes and marks events. Each of their actions adds to the audit trail.
type Person struct {
	Store           *store.Store
	AccountID, Name string
	// Admin lets them mark the entries of forwards, and delete anyone's note.
	Admin bool
}

// note makes a typed text fit to store. Viewers read notes, so a secret that was pasted into one is hidden.
func (p Person) note(mark store.Mark, typed string) (store.Note, error) {
	text := strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, typed))
	if length := utf8.RuneCountInString(text); length > MaxNote {
		return store.Note{}, LongNoteError{int64(length)}
	}
	return store.Note{Mark: mark, AccountID: p.AccountID, Author: p.Name, Text: redact.HideSecrets(text)}, nil
}

// WriteNote adds a note to an event.
func (p Person) WriteNote(ctx context.Context, event store.Event, text string) error {
	note, err := p.note("", text)
	if err != nil {
		return err
	}
	if note.Text == "" {
		return ErrEmptyNote
	}
	note.Seq = event.Seq
	if _, err := p.Store.AddNote(note, store.Marking{}); err != nil {
		return err
	}
	audit.Record(ctx, p.Store, p.Store.EventAudit(ctx, event, store.AuditChange, "Wrote a note on the event"))
	return nil
}

// NoteToDelete is the dry run of [Person.DeleteNote]. It may return [store.ErrNotFound] or ErrNotAuthor.
func (p Person) NoteToDelete(ctx context.Context, event store.Event, id int64) (store.Note, error) {
	bySeq, err := p.Store.Notes(ctx, []int64{event.Seq})
	if err != nil {
		return store.Note{}, err
	}
	notes := bySeq[event.Seq]
	i := slices.IndexFunc(notes, func(n store.Note) bool { return n.ID == id && n.Text != "" })
	switch {
	case i < 0:
		return store.Note{}, store.ErrNotFound
	case notes[i].AccountID != p.AccountID && !p.Admin:
		return store.Note{}, ErrNotAuthor
	}
	return notes[i], nil
}

// DeleteNote removes a note's text. The record of a mark stays.
func (p Person) DeleteNote(ctx context.Context, event store.Event, id int64) error {
	if _, err := p.NoteToDelete(ctx, event, id); err != nil {
		return err
	}
	if err := p.Store.DeleteNote(id); err != nil {
		return err
	}
	audit.Record(ctx, p.Store, p.Store.EventAudit(ctx, event, store.AuditErase, "Deleted a note on the event"))
	return nil
}
