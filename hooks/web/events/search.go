package events

import (
	"context"
	"errors"
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/insight/search"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

const maxSearchName = 60

// addResults adds a page of rows and, for a search, what stands around them.
func (p *Pages) addResults(ctx context.Context, page *view.FeedPage, found search.Search) error {
	query := page.Query
	rows, err := list(ctx, query, found)
	if err != nil {
		return err
	}
	page.Rows, page.More = p.titled(rows.Events...), rows.More
	r := &page.Results
	r.Next = query.At(rows.Next)
	r.Value = found.Value
	r.Count = rows.Total
	r.Newest = rows.Newest
	if rows.Exact < len(rows.Events) {
		r.SimilarFrom = rows.Events[rows.Exact].Seq
	}
	if !query.Searching() {
		return nil
	}
	if query.Before == 0 {
		r.Stories, r.Customer, r.Unknown = found.Stories, found.Customer, found.Unknown
	}
	r.Reasons = map[int64]search.Reason{}
	for _, event := range rows.Events {
		if r.Reasons[event.Seq], err = found.Why(ctx, event); err != nil {
			return err
		}
	}
	if !query.Others && found.Value != "" {
		r.Others, err = found.Others().Count(ctx)
	}
	return err
}

// list leaves out the count for the whole feed, which shows the totals instead.
func list(ctx context.Context, query views.Query, found search.Search) (rows search.Listing, err error) {
	if query.Searching() {
		return found.List(ctx, query.Place(), pageSize)
	}
	rows.Page, err = found.Page(ctx, query.Place(), pageSize)
	if len(rows.Events) > 0 {
		rows.Newest = rows.Events[0].Seq
	}
	return rows, err
}

type searchForm struct {
	Name string `form:"name"`
}

func (p *Pages) saveSearch(e *core.RequestEvent) error {
	query, _, err := p.ReadQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	form, err := web.Fields[searchForm](e)
	if err != nil {
		return err
	}
	back := "/?" + query.Saved()
	name := payload.Line(form.Name, maxSearchName)
	switch {
	case !query.Searching():
		return p.Done(e, "/", views.Warn, "There is nothing to save yet. Search or choose a filter first.")
	case name == "":
		return p.Done(e, back, views.Warn, "The search is not saved, because it needs a name.")
	}
	err = p.Store.SaveSearch(e.Auth.Id, name, query.Saved())
	switch {
	case errors.Is(err, store.ErrNameTaken):
		return p.Done(e, back, views.Warn, "The search is not saved, because you have another named “"+name+"”.")
	case errors.Is(err, store.ErrTooManySearches):
		return p.Done(e, back, views.Warn, fmt.Sprintf("The search is not saved, because you have %d already. Remove one first.", store.MaxSavedSearches))
	case err != nil:
		return err
	}
	return p.Done(e, back, views.Good, "Saved as “"+name+"”. Only you see it.")
}

func (p *Pages) deleteSearch(e *core.RequestEvent) error {
	deleted, err := p.Store.DeleteSearch(e.Auth.Id, e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return p.Done(e, "/?"+deleted.Query, views.Good, "“"+deleted.Name+"” is no longer saved.")
}
