package v1

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
)

type listedForward struct {
	forward.Report
	Event   string `json:"event"` // its record id
	EventID string `json:"event_id"`
	Type    string `json:"type"`
}

type forwardPage struct {
	Forwards []listedForward `json:"forwards"`
	Next     *string         `json:"next"`
}

// destination returns the one with a slug. One outside the token's scope does not exist.
func (a *API) destination(e *core.RequestEvent, slug string) (forward.Destination, error) {
	list, err := a.Forwarder.Destinations(e.Request.Context())
	if err != nil {
		return forward.Destination{}, err
	}
	var slugs []string
	for _, d := range list {
		slugs = append(slugs, d.Slug)
	}
	if i := slices.Index(slugs, strings.ToLower(strings.TrimSpace(slug))); i >= 0 {
		return list[i], nil
	}
	status := http.StatusNotFound
	if slug == "" {
		status = http.StatusBadRequest
	}
	problem := fmt.Sprintf("There is no destination named %.64q. There are: %s.", slug,
		cmp.Or(strings.Join(slugs, ", "), "none"))
	return forward.Destination{}, e.Error(status, problem, nil)
}

func (a *API) forwards(e *core.RequestEvent) error {
	ctx, query := e.Request.Context(), e.Request.URL.Query()
	d, err := a.destination(e, e.Request.PathValue("slug"))
	if err != nil {
		return err
	}
	states, after := forward.StatesOf(strings.ToLower(query.Get("state"))), store.ParseForwardKey(query.Get("after"))
	limit, err := limitOf(e)
	switch {
	case err != nil:
		return err
	case states == nil:
		return e.BadRequestError("The state must be waiting, failed, delivered or other.", nil)
	case after.Seq == 0 && query.Get("after") != "":
		return badCursor(e)
	}
	list, err := a.Forwarder.List(ctx, d, after, limit+1, states...)
	if err != nil {
		return err
	}
	page := forwardPage{Forwards: []listedForward{}}
	list, page.Next = cutPage(list, limit, forward.Forward.Name)
	for _, f := range list {
		report, err := a.Forwarder.Report(ctx, f)
		if err != nil {
			return err
		}
		page.Forwards = append(page.Forwards, listedForward{report, f.Event.ID, f.Event.EventID, f.Event.Type})
	}
	return e.JSON(http.StatusOK, page)
}

type retryRequest struct {
	dry
	Destination string `json:"destination"`
}

func (a *API) retry(e *core.RequestEvent, request retryRequest) (counted, error) {
	d, err := a.destination(e, request.Destination)
	if err != nil || request.DryRun {
		return counted{d.Retriable()}, err
	}
	count, err := a.Forwarder.Retry(e.Request.Context(), d)
	return counted{count}, err
}

type skipRequest struct {
	dry
	selection
	Destination string `json:"destination"`
}

// selected is how many events a selection has.
type selected struct {
	Count   int64 `json:"count"`
	Through int64 `json:"through"`
}

func (a *API) skip(e *core.RequestEvent, request skipRequest) (selected, error) {
	d, err := a.destination(e, request.Destination)
	if err != nil {
		return selected{}, err
	}
	events, err := request.read(a, e, d.Slug)
	if err != nil {
		return selected{}, err
	}
	count, err := a.Forwarder.SkipAll(e.Request.Context(), d, events, request.DryRun)
	return selected{count, *request.Through}, err
}
