package web

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
	"onceover/views"
)

// handledAtOnce keeps each transaction of "mark all" short.
const handledAtOnce = 200

// attentionOf reads the value of ?attention=.
func attentionOf(word string) (value string, chosen store.Attention, err error) {
	switch word {
	case "", "0", "false", "no", "off":
		return "", "", nil
	case views.Unhandled, "true", "yes", "on", "open":
		return views.Unhandled, store.Unhandled, nil
	case views.Dealt:
		return views.Dealt, store.Dealt, nil
	}
	return "", "", fmt.Errorf("attention can only be 1 or handled, not %q", word)
}

// attentionBySeq returns the events' entries and notes, as far as the reader may see them.
func (s *Site) attentionBySeq(e *core.RequestEvent, seqs []int64) (map[int64]views.Attention, error) {
	entries, entriesErr := s.Store.Entries(e.Request.Context(), seqs, roleOf(e) == admin)
	notes, notesErr := s.Store.Notes(e.Request.Context(), seqs)
	bySeq := make(map[int64]views.Attention, len(seqs))
	for _, seq := range seqs {
		bySeq[seq] = views.Attention{Entries: entries[seq], Notes: notes[seq]}
	}
	return bySeq, errors.Join(entriesErr, notesErr)
}

func (s *Site) addAttention(e *core.RequestEvent, rows []views.Row) error {
	bySeq, err := s.attentionBySeq(e, seqsOf(rows))
	for i, row := range rows {
		rows[i].Attention = bySeq[row.Seq]
	}
	return err
}

func seqsOf(rows []views.Row) []int64 {
	seqs := make([]int64, len(rows))
	for i, row := range rows {
		seqs[i] = row.Seq
	}
	return seqs
}

func (s *Site) addFeedAttention(e *core.RequestEvent, page *views.FeedPage) (err error) {
	if page.Query.Attention != "" || !page.Query.Searching() {
		if page.Unhandled, err = s.Store.CountUnhandled(e.Request.Context(), roleOf(e) == admin, views.MostCounted); err != nil {
			return err
		}
	}
	return s.addAttention(e, page.Rows)
}

func (s *Site) addEventAttention(e *core.RequestEvent, page *views.EventPage) error {
	rows := []views.Row{page.Row}
	if err := s.addAttention(e, rows); err != nil {
		return err
	}
	page.Row, page.Noting.AccountID, page.Noting.Settlers = rows[0], e.Auth.Id, map[int64]views.Row{}
	for _, entry := range page.Entries {
		switch settler, err := s.Store.EventAt(e.Request.Context(), entry.SettledBy); {
		case err == nil:
			page.Noting.Settlers[settler.Seq] = s.titled(settler)[0]
		case !errors.Is(err, store.ErrNotFound):
			return err
		}
	}
	return nil
}

// unhandledQuery reads the search in the URL, for its open events.
func (s *Site) unhandledQuery(e *core.RequestEvent) (views.Query, store.Filter, error) {
	query, filter, err := s.readQuery(e)
	if err != nil {
		return query, filter, e.BadRequestError(err.Error(), nil)
	}
	query.Attention, filter.Attention = views.Unhandled, store.Unhandled
	found, err := s.resolve(e, query, filter)
	return query, found.Filter, err
}

func (s *Site) confirmHandleAll(e *core.RequestEvent) error {
	return s.askHandleAll(e, views.Form{Values: url.Values{}})
}

func (s *Site) askHandleAll(e *core.RequestEvent, form views.Form) error {
	query, filter, err := s.unhandledQuery(e)
	if err != nil {
		return err
	}
	seqs, err := s.Store.Seqs(e.Request.Context(), filter, views.MostCounted)
	if err != nil {
		return err
	}
	if form.Problem != "" {
		return s.refuse(e, views.HandleAll(query, int64(len(seqs)), form))
	}
	return s.show(e, views.HandleAll(query, int64(len(seqs)), form))
}

func (s *Site) handleAll(e *core.RequestEvent) error {
	query, filter, err := s.unhandledQuery(e)
	if err != nil {
		return err
	}
	note, err := noteOf(e, store.MarkHandled)
	if err != nil {
		return s.askHandleAll(e, refusedForm(e, "note", err.Error()))
	}
	var handled int64
	marking := markingOf(e)
	for more := true; more; {
		var rows []views.Row
		if rows, more, err = s.rows(e.Request.Context(), filter, handledAtOnce); err != nil {
			return err
		}
		marked, err := s.Store.MarkAll(seqsOf(rows), note, marking)
		if err != nil {
			return err
		}
		if handled += marked; more {
			filter.Before = rows[len(rows)-1].Seq
		}
	}
	audit.Detail(e, views.Count(handled, "event"))
	return s.done(e, query.URL("/"), views.Good, views.Count(handled, "event")+" marked as handled.")
}
