package web

import (
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/search"
	"onceover/hooks/store"
	"onceover/views"
)

func (s *Site) reader(e *core.RequestEvent) search.Reader {
	return search.Reader{Store: s.Store, Sources: s.Sources, Admin: RoleOf(e) == Admin, Now: s.Now(e)}
}

// ReadQuery reads the search and filters in the URL of the feed or an export.
// An error says what is wrong with them. The filter leaves the text to [Site.Resolve].
func (s *Site) ReadQuery(e *core.RequestEvent) (views.Query, store.Filter, error) {
	return s.reader(e).ReadQuery(e.Request.Context(), e.Request.URL.Query())
}

// Resolve works out what a query's text means, for the feed, the export and a resend alike.
func (s *Site) Resolve(e *core.RequestEvent, query views.Query, filter store.Filter) (search.Search, error) {
	found, err := search.Resolve(e.Request.Context(), s.Stories, e.Request.URL.Query().Get("q"), filter)
	if query.Others {
		found = found.Others()
	}
	return found, err
}

// ResolveAll is for an export or a resend, which cannot say that it is incomplete, and so is refused if it would be.
func (s *Site) ResolveAll(e *core.RequestEvent, query views.Query, filter store.Filter) (search.Search, error) {
	found, err := search.ResolveAll(e.Request.Context(), s.Stories, e.Request.URL.Query().Get("q"), filter)
	if errors.Is(err, search.ErrConverting) {
		return found, e.Error(http.StatusConflict, err.Error(), nil)
	}
	if query.Others {
		found = found.Others()
	}
	return found, err
}

// Selection tells the audit trail which events a request chose.
func (s *Site) Selection(e *core.RequestEvent) string {
	return s.reader(e).Describe(e.Request.Context(), e.Request.URL.Query())
}
