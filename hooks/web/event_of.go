package web

import (
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
)

// EventOf returns the event that the path names.
func (s *Site) EventOf(e *core.RequestEvent) (store.Event, error) {
	return s.Store.Event(e.Request.Context(), e.Request.PathValue("id"))
}

// BodyOf returns an event's body, or an error that says why it has none.
func (s *Site) BodyOf(e *core.RequestEvent, event store.Event) (store.Body, error) {
	body, err := s.Store.Body(e.Request.Context(), event.Seq)
	if errors.Is(err, store.ErrNotFound) {
		err = BodyGone(e, event)
	}
	return body, err
}

// BodyGone is the error for a body that has been pruned or erased.
func BodyGone(e *core.RequestEvent, event store.Event) error {
	return e.Error(http.StatusGone, "This event's body has been "+event.Removed+". Its id and its counts are kept.", nil)
}

// ShownBytes is how much of a body a page shows.
const ShownBytes = 64 << 10
