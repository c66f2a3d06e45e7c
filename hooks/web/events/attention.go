package events

import (
	"errors"
	"net/url"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

// attentionBySeq returns the events' entries and notes, as far as the reader may see them.
func (p *Pages) attentionBySeq(e *core.RequestEvent, seqs []int64) (map[int64]view.Attention, error) {
	entries, entriesErr := p.Store.Entries(e.Request.Context(), seqs, web.RoleOf(e) == web.Admin)
	notes, notesErr := p.Store.Notes(e.Request.Context(), seqs)
	bySeq := make(map[int64]view.Attention, len(seqs))
	for _, seq := range seqs {
		bySeq[seq] = view.Attention{Entries: entries[seq], Notes: notes[seq]}
	}
	return bySeq, errors.Join(entriesErr, notesErr)
}

func (p *Pages) addAttention(e *core.RequestEvent, rows []view.Row) error {
	bySeq, err := p.attentionBySeq(e, seqsOf(rows))
	if err != nil {
		return err
	}
	withEntries := slices.DeleteFunc(seqsOf(rows), func(seq int64) bool {
		return !slices.ContainsFunc(bySeq[seq].Entries,
			func(e store.AttentionEntry) bool { return e.State != store.EntryWaiting })
	})
	outlines, err := p.Stories.Purchases(e.Request.Context(), withEntries)
	for i, row := range rows {
		rows[i].Attention, rows[i].About = bySeq[row.Seq], outlines[row.Seq]
	}
	return err
}

func seqsOf(rows []view.Row) []int64 {
	seqs := make([]int64, len(rows))
	for i, row := range rows {
		seqs[i] = row.Seq
	}
	return seqs
}

func (p *Pages) addFeedAttention(e *core.RequestEvent, page *view.FeedPage) (err error) {
	if page.Query.Attention != "" || !page.Query.Searching() {
		if page.Unhandled, err = p.Store.CountUnhandled(e.Request.Context(),
			web.RoleOf(e) == web.Admin, view.MostCounted); err != nil {
			return err
		}
	}
	return p.addAttention(e, page.Rows)
}

func (p *Pages) addEventAttention(e *core.RequestEvent, page *view.EventPage) error {
	rows := []view.Row{page.Row}
	if err := p.addAttention(e, rows); err != nil {
		return err
	}
	page.Row, page.Noting.AccountID, page.Noting.Settlers = rows[0], e.Auth.Id, map[int64]view.Row{}
	for _, entry := range page.Entries {
		settler, err := p.Store.EventAt(e.Request.Context(), entry.SettledBy)
		switch {
		case err == nil:
			page.Noting.Settlers[settler.Seq] = p.titled(settler)[0]
		case !errors.Is(err, store.ErrNotFound):
			return err
		}
	}
	return nil
}

// unhandledQuery reads the search in the URL, for its open events.
func (p *Pages) unhandledQuery(e *core.RequestEvent) (views.Query, store.Filter, error) {
	query, filter, err := p.ReadQuery(e)
	if err != nil {
		return query, filter, e.BadRequestError(err.Error(), nil)
	}
	query.Attention, filter.Attention = view.Unhandled, store.Unhandled
	found, err := p.Resolve(e, query, filter)
	return query, found.Filter, err
}

func (p *Pages) confirmHandleAll(e *core.RequestEvent) error {
	return p.askHandleAll(e, views.Form{Values: url.Values{}})
}

func (p *Pages) askHandleAll(e *core.RequestEvent, form views.Form) error {
	query, filter, err := p.unhandledQuery(e)
	if err != nil {
		return err
	}
	seqs, err := p.Store.Seqs(e.Request.Context(), filter, view.MostCounted)
	if err != nil {
		return err
	}
	if form.Problem != "" {
		return p.Refuse(e, view.HandleAll(query, int64(len(seqs)), form))
	}
	return p.Show(e, view.HandleAll(query, int64(len(seqs)), form))
}

func (p *Pages) handleAll(e *core.RequestEvent) error {
	query, filter, err := p.unhandledQuery(e)
	if err != nil {
		return err
	}
	form, err := web.Fields[noteForm](e)
	if err != nil {
		return err
	}
	handled, err := p.person(e).HandleAll(e.Request.Context(), filter, form.Note, p.seenAt(form))
	if isNoteRefused(err) {
		return p.askHandleAll(e, web.RefusedForm(e, "note", err.Error()))
	} else if err != nil {
		return err
	}
	return p.Done(e, query.URL("/"), views.Good, views.Count(handled, "event")+" marked as handled.")
}
