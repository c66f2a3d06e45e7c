package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/search"
	"onceover/hooks/store"
	"onceover/views"
)

// ReadQuery reads the search and filters in the URL of the feed or an export.
// An error says what is wrong with them. The filter leaves the text to [Site.Resolve].
func (s *Site) ReadQuery(e *core.RequestEvent) (views.Query, store.Filter, error) {
	reader := search.Reader{Sources: s.Sources, Scope: store.ScopeOf(e.Request.Context()),
		Admin: RoleOf(e) == Admin, Now: s.Store.Clock.Now().In(ZoneOf(e))}
	return reader.ReadQuery(e.Request.URL.Query())
}

// Resolve works out what a query's text means, for the feed, the export and a backfill alike.
func (s *Site) Resolve(e *core.RequestEvent, query views.Query, filter store.Filter) (search.Search, error) {
	found, err := search.Resolve(e.Request.Context(), s.Stories, e.Request.URL.Query().Get("q"), filter)
	if query.Others {
		found = found.Others()
	}
	return found, err
}

// ResolveAll is for an export or a resend, which cannot say that it is incomplete, and so is refused if it would be.
func (s *Site) ResolveAll(e *core.RequestEvent, query views.Query, filter store.Filter) (search.Search, error) {
	conversion, err := s.Store.Conversion(e.Request.Context())
	if err != nil {
		return search.Search{}, err
	}
	if conversion.Running && query.Text != "" {
		return search.Search{}, e.Error(http.StatusConflict, "Events from before the upgrade are still being added to the search index, "+
			"so this would miss some. Try again later, or go by the filters alone.", nil)
	}
	return s.Resolve(e, query, filter)
}

// Selection tells the audit trail which events a request chose. Typed text is left out, since it may name a customer.
func (s *Site) Selection(e *core.RequestEvent) string {
	var parts []string
	if source := s.sourceBySlug(e, e.Request.FormValue("source")); source != nil {
		parts = append(parts, "source: "+source.Title())
	}
	if strings.TrimSpace(e.Request.FormValue("q")) != "" {
		parts = append(parts, "a search")
	}
	filters := []string{"type", "period", "from", "to", "state", "repeated", "forward", "attention"}
	if slices.ContainsFunc(filters, func(name string) bool { return e.Request.FormValue(name) != "" }) {
		parts = append(parts, "filters")
	}
	return strings.Join(parts, " · ")
}
