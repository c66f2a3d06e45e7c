package v1

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"onceover/hooks/access/token"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/insight/search"
	"onceover/hooks/store"
)

func (a *API) reader(e *core.RequestEvent) search.Reader {
	return search.Reader{Store: a.Store, Sources: a.Sources, Admin: token.Administers(e), Now: a.Store.Clock.Now().UTC()}
}

// readFilter reads a filter's parameters, and works out what its text means.
func (a *API) readFilter(e *core.RequestEvent, values url.Values) (store.Filter, error) {
	filter, err := parseFilter(e.Request.Context(), a.reader(e), values)
	if err != nil {
		return filter, e.BadRequestError(err.Error(), nil)
	}
	found, err := search.ResolveAll(e.Request.Context(), a.Stories, values.Get("q"), filter)
	return found.Filter, err
}

// parseFilter refuses the ends of a period that the feed would ignore.
func parseFilter(ctx context.Context, reader search.Reader, values url.Values) (store.Filter, error) {
	query, filter, err := reader.ReadQuery(ctx, values)
	if err == nil && (query.Period != "dates" && query.From+query.To != "" ||
		query.Period != "times" && query.Since+query.Until != "") {
		err = errors.New("give the period in one way: as period, as from and to, or as since and until")
	}
	return filter, err
}

// selection is the events that an action is for.
type selection struct {
	// Filter has a URL's parameters. A number or a boolean counts as its text.
	Filter map[string]json.RawMessage `json:"filter"`
	// Through is from a dry run, and leaves out the events that have arrived since.
	Through *int64 `json:"through"`
}

// read also sets Through. What the filter says of forwards is about the action's destination, unless it names another.
func (s *selection) read(a *API, e *core.RequestEvent, destination string) (events forward.Selection, err error) {
	values := url.Values{}
	for name, raw := range s.Filter {
		// An empty value is most likely a script's variable that was not set, and would choose everything.
		value := gjson.ParseBytes(raw)
		if value.Type == gjson.JSON || value.String() == "" {
			return events, e.BadRequestError(fmt.Sprintf("The filter's %.40q must be a text that is not empty.", name), nil)
		}
		values.Set(name, value.String())
	}
	if err := checkNames(values, search.FilterNames); err != nil {
		return events, e.BadRequestError(err.Error(), nil)
	}
	if !values.Has("destination") && (values.Has("forward") || values.Has("status") || values.Has("reply")) {
		values.Set("destination", destination)
	}
	if s.Through == nil {
		s.Through = new(int64)
		if *s.Through, err = a.Store.LogEnd(e.Request.Context()); err != nil {
			return events, err
		}
	}
	events.Filter, err = a.readFilter(e, values)
	events.Filter.Before = max(0, *s.Through) + 1
	events.Description = a.reader(e).Describe(e.Request.Context(), values)
	return events, err
}
