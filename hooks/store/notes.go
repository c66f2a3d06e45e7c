package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Mark is what a person did to an event's entries.
type Mark string

// The marks. A note alone has none.
const (
	MarkHandled  Mark = "handled"
	MarkReopened Mark = "reopened"
)

// KeptNotes bounds one event's notes, and so its page.
const KeptNotes = 200

// Why a note is not stored.
var (
	ErrErased       = errors.New("this event's content was erased, so it takes no notes")
	ErrTooManyNotes = errors.New("this event has 200 notes, which is the limit; delete one to add another")
)

// Note is something that a person wrote or did about an event.
type Note struct {
	ID        int64
	Seq       int64
	Mark      Mark
	AccountID string
	Author    string
	At        time.Time
	Text      string
}

const noteColumns = `n.id, n.seq, n.mark, n.account, n.author, n.written_at, n.text`

func (n *Note) columns() []any {
	return []any{&n.ID, &n.Seq, &n.Mark, &n.AccountID, &n.Author, when{&n.At}, &n.Text}
}

// Notes returns the notes of those of the events that are in the scope, oldest first, by seq.
func (s *Store) Notes(ctx context.Context, seqs []int64) (map[int64][]Note, error) {
	list, err := all(ctx, s.reader, (*Note).columns, `SELECT `+noteColumns+` FROM notes n
		CROSS JOIN events e ON e.seq = n.seq
		WHERE n.seq IN `+listed+` AND `+visible(ctx, "e.source")+` ORDER BY n.seq, n.id`, seqList(seqs))
	bySeq := map[int64][]Note{}
	for _, note := range list {
		bySeq[note.Seq] = append(bySeq[note.Seq], note)
	}
	return bySeq, err
}

// Marking says which of an event's entries a mark is for.
type Marking struct {
	WithForwards bool
	// Seen is when the person looked. An entry that opened later stays open.
	Seen time.Time
}

// AddNote stores a note, applies its mark, and reports whether that changed anything.
// If not, because a colleague was quicker, the mark is dropped and the text is kept.
func (s *Store) AddNote(note Note, m Marking) (marked bool, err error) {
	err = s.write(func(tx *sql.Tx) error {
		changed, err := applyMark(tx, note, m, s.Clock.Now())
		marked = changed > 0
		if !marked {
			note.Mark = ""
		}
		if err != nil || !marked && note.Text == "" {
			return err
		}
		return addNote(tx, note, s.Clock.Now())
	})
	return marked, err
}

// MarkAll applies a note's mark to several events. Those that it changes get the note, and are counted.
func (s *Store) MarkAll(seqs []int64, note Note, m Marking) (marked int64, err error) {
	err = s.write(func(tx *sql.Tx) error {
		for _, note.Seq = range seqs {
			changed, err := applyMark(tx, note, m, s.Clock.Now())
			if err != nil {
				return err
			}
			if changed == 0 {
				continue
			}
			if err := addNote(tx, note, s.Clock.Now()); err != nil {
				return err
			}
			marked++
		}
		return nil
	})
	return marked, err
}

func applyMark(tx *sql.Tx, note Note, m Marking, now time.Time) (changed int64, err error) {
	shown := ` WHERE a.seq = ?1 AND ` + shownEntries("a", m.WithForwards)
	switch note.Mark {
	case MarkHandled:
		return affected(tx.Exec(`UPDATE attention AS a SET state = 'handled', check_at = 0, announce = FALSE`+shown+
			` AND +state = 'open' AND (opened_at <= ?2 OR `+aheadSQL(`opened_at`, `?3`)+`)`,
			note.Seq, millis(m.Seen), millis(now)))
	case MarkReopened:
		return affected(tx.Exec(`UPDATE attention AS a SET state = 'open', check_at = kind != 'forward'`+shown+` AND +state = 'handled'`, note.Seq))
	}
	return 0, nil
}

func addNote(tx *sql.Tx, note Note, now time.Time) error {
	var removed string
	var count int
	row := tx.QueryRow(`SELECT removed, (SELECT count(*) FROM notes WHERE seq = ?1) FROM events WHERE seq = ?1`, note.Seq)
	err := row.Scan(&removed, &count)
	switch {
	case err != nil:
		return err
	case removed == Erased:
		return ErrErased
	case count >= KeptNotes && note.Mark != MarkHandled: // an event can always be marked handled
		return ErrTooManyNotes
	}
	_, err = tx.Exec(`INSERT INTO notes (seq, mark, account, author, written_at, text) VALUES (?, ?, ?, ?, ?, ?)`,
		note.Seq, string(note.Mark), note.AccountID, note.Author, millis(now), note.Text)
	return err
}

// DeleteNote removes a note's text. The record of a mark stays.
func (s *Store) DeleteNote(id int64) error {
	_, err := s.exec(`DELETE FROM notes WHERE id = ?1 AND mark = ''; UPDATE notes SET text = '' WHERE id = ?1`, id)
	return err
}
