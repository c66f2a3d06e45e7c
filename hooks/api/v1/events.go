package v1

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/token"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/kind"
	"onceover/hooks/insight/ledger"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

// facts is what the API adds to the standard message.
type facts struct {
	ID         string    `json:"id"`
	HappenedAt time.Time `json:"happened_at,omitzero"`
	Duplicates int64     `json:"duplicate_count"`
	Removed    string    `json:"removed,omitempty"`
	// The money is that of which the event is the first to tell, so that a list adds up.
	Money      string            `json:"money,omitempty"`
	Amount     *string           `json:"amount"`
	Currency   *string           `json:"currency"`
	References map[string]string `json:"references"`
}

type listedEvent struct {
	kind.Head
	facts
}

type eventPage struct {
	Events []listedEvent `json:"events"`
	Next   *string       `json:"next"`
	// Indexing says that a search, amounts and references may lack the latest events.
	Indexing bool `json:"indexing,omitempty"`
}

type eventDetail struct {
	facts
	Deliveries []delivery `json:"deliveries"`
	// These two are for admins.
	Forwards     []forward.Report     `json:"forwards,omitzero"`
	NotForwarded []forward.MissReport `json:"not_forwarded,omitzero"`
}

type delivery struct {
	Number     int64     `json:"number"`
	ReceivedAt time.Time `json:"received_at"`
	Differs    bool      `json:"differs"`
	Replay     bool      `json:"replay"`
	Fetched    bool      `json:"fetched"`
}

func (a *API) events(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	limit, after, err := pageOf(e)
	if err != nil {
		return err
	}
	var page eventPage
	// Asked first: an index that catches up after the search must not hide that it was behind.
	if page.Indexing, err = a.Store.IndexBehind(ctx); err != nil {
		return err
	}
	filter, err := a.readFilter(e, e.Request.URL.Query())
	if err != nil {
		return err
	}
	filter.Before = after
	events, err := a.Store.Events(ctx, filter, limit+1)
	if err != nil {
		return err
	}
	events, page.Next = cutPage(events, limit, func(last store.Event) string { return strconv.FormatInt(last.Seq, 10) })
	if page.Events, err = a.listed(ctx, a.address(e), events...); err != nil {
		return err
	}
	return e.JSON(http.StatusOK, page)
}

func (a *API) listed(ctx context.Context, address string, events ...store.Event) ([]listedEvent, error) {
	list, seqs := make([]listedEvent, len(events)), make([]int64, len(events))
	for i, event := range events {
		seqs[i] = event.Seq
	}
	added, moneyErr := ledger.OfEvents(ctx, a.Store, seqs)
	about, factsErr := a.Store.StoryFacts(ctx, seqs)
	for i, event := range events {
		f := facts{ID: event.ID, HappenedAt: event.HappenedAt, Duplicates: event.Duplicates, Removed: event.Removed,
			References: kind.ReferencesOf(about[event.Seq])}
		if money, has := added[event.Seq]; has {
			f.Money, f.Amount, f.Currency = money.Kind, &money.Money.Number, &money.Money.Currency
		}
		list[i] = listedEvent{kind.HeadOf(address, a.Forwarder.WithoutBody(event)), f}
	}
	return list, errors.Join(moneyErr, factsErr)
}

// eventInPath takes a record id, or else the sender's id, which the parameter source may narrow.
func (a *API) eventInPath(e *core.RequestEvent) (store.Event, error) {
	ctx, id := e.Request.Context(), e.Request.PathValue("id")
	filter, err := a.readFilter(e, e.Request.URL.Query())
	if err != nil {
		return store.Event{}, err
	}
	if event, err := a.Store.Event(ctx, strings.ToLower(id)); !errors.Is(err, store.ErrNotFound) {
		return event, err
	}
	events, err := a.Store.EventsWithID(ctx, id)
	events = slices.DeleteFunc(events, func(event store.Event) bool {
		return filter.SourceID != "" && event.SourceID != filter.SourceID
	})
	switch {
	case err != nil:
		return store.Event{}, err
	case len(events) == 0:
		return store.Event{}, e.NotFoundError("No event that this token may see has this id.", nil)
	case len(events) > 1:
		return store.Event{}, e.Error(http.StatusConflict, "Several sources have an event with this id. Name the source.", nil)
	}
	return events[0], nil
}

func (a *API) event(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	event, err := a.eventInPath(e)
	if err != nil {
		return err
	}
	listed, listedErr := a.listed(ctx, a.address(e), event)
	deliveries, err := a.Store.Deliveries(ctx, event)
	detail := eventDetail{facts: listed[0].facts}
	for _, d := range deliveries {
		detail.Deliveries = append(detail.Deliveries,
			delivery{d.Number, d.ReceivedAt, d.Differs, d.ReplayedBy != "", d.Fetched != ""})
	}
	if err == nil && token.Administers(e) {
		detail.Forwards, detail.NotForwarded, err = a.Forwarder.Reports(ctx, event)
	}
	more, encodeErr := json.Marshal(detail)
	reader := forward.Reader{Address: a.address(e), WholeBodies: token.WholeBodies(e)}
	message, messageErr := a.Forwarder.Message(ctx, reader, event)
	if err := errors.Join(listedErr, err, encodeErr, messageErr); err != nil {
		return err
	}
	body, err := memory.SpoolFrom(a.Store.Dir(), func(w io.Writer) error { return message.With(more).WriteFor(w, nil) })
	if err != nil {
		return err
	}
	defer body.Close()
	memory.Release(ctx) // the reader may be slow
	return e.Stream(http.StatusOK, "application/json", body)
}
