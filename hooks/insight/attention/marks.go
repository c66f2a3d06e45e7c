package attention

import (
	"context"
	"errors"
	"slices"
	"time"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// handledAtOnce keeps each transaction of [Person.HandleAll] short.
const handledAtOnce = 200

// Marked is what came of marking an event. A colleague, or a later event, may have been quicker.
type Marked struct {
	Changed bool // an entry changed its state
	Noted   bool // a text was saved, which it is in either case
	// StillOpen is true when an entry opened after the person looked.
	StillOpen bool
	// HandledBy names who last marked the event, if it counts as handled.
	HandledBy string
}

// Handle marks as handled the event's entries that were open when the person looked. The note may be empty.
func (p Person) Handle(ctx context.Context, event store.Event, text string, seen time.Time) (Marked, error) {
	m, err := p.mark(event, store.MarkHandled, text, seen)
	if err != nil {
		return m, err
	}
	seqs := []int64{event.Seq}
	entries, entriesErr := p.Store.Entries(ctx, seqs, p.Admin)
	notes, notesErr := p.Store.Notes(ctx, seqs)
	m.StillOpen = slices.ContainsFunc(entries[event.Seq], store.AttentionEntry.Open)
	if note := HandledBy(entries[event.Seq], notes[event.Seq]); note != nil {
		m.HandledBy = note.Author
	}
	p.record(ctx, event, "Marked as handled the event", m)
	return m, errors.Join(entriesErr, notesErr)
}

// Reopen undoes [Person.Handle].
func (p Person) Reopen(ctx context.Context, event store.Event, text string) (Marked, error) {
	m, err := p.mark(event, store.MarkReopened, text, time.Time{})
	if err == nil {
		p.record(ctx, event, "Reopened the event", m)
	}
	return m, err
}

func (p Person) mark(event store.Event, mark store.Mark, text string, seen time.Time) (Marked, error) {
	note, err := p.note(mark, text)
	if err != nil {
		return Marked{}, err
	}
	note.Seq = event.Seq
	changed, err := p.Store.AddNote(note, store.Marking{WithForwards: p.Admin, Seen: seen})
	return Marked{Changed: changed, Noted: note.Text != ""}, err
}

func (p Person) record(ctx context.Context, event store.Event, action string, m Marked) {
	if !m.Changed && !m.Noted {
		return
	}
	entry := p.Store.EventAudit(ctx, event, store.AuditChange, action)
	if !m.Changed || m.StillOpen {
		entry.Detail = "without effect on the list, though any note is saved"
	}
	audit.Record(ctx, p.Store, entry)
}

// HandledBy returns the mark by which an event with these entries and notes counts as handled, or nil.
func HandledBy(entries []store.AttentionEntry, notes []store.Note) *store.Note {
	isHandled := func(e store.AttentionEntry) bool { return e.State == store.EntryHandled }
	if slices.ContainsFunc(entries, store.AttentionEntry.Open) || !slices.ContainsFunc(entries, isHandled) {
		return nil
	}
	for _, note := range slices.Backward(notes) {
		if note.Mark == store.MarkHandled {
			return &note
		}
	}
	return nil
}

// HandleAll is [Person.Handle] for the open events that pass a filter. It returns how many it marked, also
// when it fails part of the way.
func (p Person) HandleAll(ctx context.Context, f store.Filter, text string, seen time.Time) (n int64, err error) {
	note, err := p.note(store.MarkHandled, text)
	if err != nil {
		return 0, err
	}
	n, err = p.markAll(ctx, f, note, store.Marking{WithForwards: p.Admin, Seen: seen})
	if n > 0 {
		audit.Record(ctx, p.Store, store.AuditEntry{Kind: store.AuditChange, Action: "Marked events as handled",
			Detail: wording.Count(n, "event")})
	}
	return n, err
}

func (p Person) markAll(ctx context.Context, f store.Filter, note store.Note, m store.Marking) (n int64, err error) {
	f.Attention, f.WithForwards = store.Unhandled, p.Admin
	for {
		seqs, err := p.Store.Seqs(ctx, f, handledAtOnce)
		if err != nil || len(seqs) == 0 {
			return n, err
		}
		marked, err := p.Store.MarkAll(seqs, note, m)
		if err != nil {
			return n, err
		}
		n += marked
		f.Before = seqs[len(seqs)-1]
	}
}
