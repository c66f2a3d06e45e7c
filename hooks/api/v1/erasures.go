package v1

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/operate/erasure"
)

// personRequest names somebody. Include and Exclude are record ids from a dry run.
type personRequest struct {
	Person  string   `json:"person"`
	Include []string `json:"include"`
	Exclude []string `json:"exclude"`
}

type erasureRequest struct {
	dry
	selection
	personRequest
}

// erasureAnswer is a dry run's lists, or else the receipt.
type erasureAnswer struct {
	erasure.Counts
	Through *int64       `json:"through,omitempty"`
	Events  []foundEvent `json:"events,omitzero"`
	Unsure  []foundEvent `json:"unsure,omitzero"`

	ID      string    `json:"id,omitempty"`
	At      time.Time `json:"erased_at,omitzero"`
	Cleared *bool     `json:"cleared,omitempty"`
}

type foundEvent struct {
	ID         string    `json:"id"`
	Source     string    `json:"source"`
	Type       string    `json:"type"`
	Summary    string    `json:"summary"`
	ReceivedAt time.Time `json:"received_at"`
	Why        string    `json:"why,omitempty"`
}

func (a *API) foundEvents(items []erasure.Item) []foundEvent {
	list := make([]foundEvent, len(items))
	for i, item := range items {
		list[i] = foundEvent{item.ID, a.Forwarder.WithoutBody(item.Event).SourceSlug, item.Type,
			item.WithoutModel().Summary, item.CreatedAt, item.Why}
	}
	return list
}

func (a *API) find(e *core.RequestEvent, request erasureRequest) (found erasure.Found, err error) {
	ctx := e.Request.Context()
	switch {
	case (request.Person == "") == (len(request.Filter) == 0):
		return found, e.BadRequestError("Give either a person, or a filter that is not empty.", nil)
	case request.Person != "":
		found, err = a.Erasure.Person(ctx, request.Person)
	default:
		events, unread := request.read(a, e, "")
		if unread != nil {
			return found, unread
		}
		found, err = a.Erasure.Filtered(ctx, events.Filter, events.Description)
	}
	if err != nil {
		return found, err
	}
	if request.Through != nil {
		found.Through = *request.Through
	}
	all := slices.Concat(found.Events, found.Unsure)
	for _, id := range slices.Concat(request.Include, request.Exclude) {
		if !slices.ContainsFunc(all, func(item erasure.Item) bool { return item.ID == id }) {
			return found, e.BadRequestError(fmt.Sprintf("The event %.40q is not among those that were found.", id), nil)
		}
	}
	return found.Choose(func(item erasure.Item) bool {
		return !slices.Contains(request.Exclude, item.ID) &&
			(slices.Contains(request.Include, item.ID) || !item.Unsure && item.Seq <= found.Through)
	}), nil
}

func (a *API) erase(e *core.RequestEvent, request erasureRequest) (erasureAnswer, error) {
	found, err := a.find(e, request)
	if err != nil || request.DryRun {
		return erasureAnswer{Counts: found.Counts(), Through: &found.Through,
			Events: a.foundEvents(found.Events), Unsure: a.foundEvents(found.Unsure)}, err
	}
	receipt, err := a.Erasure.Erase(e.Request.Context(), found)
	return erasureAnswer{Counts: receipt.Counts, ID: receipt.ID, At: receipt.At, Cleared: &receipt.Cleared}, err
}

func (a *API) export(e *core.RequestEvent) error {
	request, err := readJSON[personRequest](e)
	if err != nil {
		return err
	}
	if request.Person == "" {
		return e.BadRequestError("Give the person's e-mail address as person.", nil)
	}
	found, err := a.find(e, erasureRequest{personRequest: request})
	if err != nil {
		return err
	}
	archive, err := a.Erasure.Export(e.Request.Context(), found)
	if err != nil {
		return err
	}
	defer archive.Close()
	return e.Stream(http.StatusOK, "application/zip", archive)
}
