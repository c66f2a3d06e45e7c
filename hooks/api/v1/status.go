package v1

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/token"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/platform/clock"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/store"
)

const (
	usualOutages = 30 * 24 * time.Hour
	maxOutages   = 1000
)

type outage struct {
	From  time.Time `json:"from,omitzero"`
	To    time.Time `json:"to"`
	Cause string    `json:"cause"`
	// Lost says that events of the period were acknowledged and then taken away, so no sender retries them.
	Lost bool `json:"lost"`
}

type outageList struct {
	Outages []outage `json:"outages"`
}

type status struct {
	Storing bool           `json:"storing"`
	Problem string         `json:"problem,omitempty"`
	Sources []sourceStatus `json:"sources"`
	outageList
	// Destinations is for admins, and the monitor's part for those of all sources.
	Destinations []destinationStatus `json:"destinations,omitzero"`
	Version      string              `json:"version,omitempty"`
	*monitor.Summary
	// Incomplete says that some of it could not be read.
	Incomplete bool `json:"incomplete,omitempty"`
}

type sourceStatus struct {
	Slug         string        `json:"slug"`
	Archived     bool          `json:"archived"`
	Events       int64         `json:"events"`
	Duplicates   int64         `json:"duplicates"`
	Refusals     int64         `json:"refusals"`
	LastDelivery time.Time     `json:"last_delivery_at,omitzero"`
	LastRefusal  time.Time     `json:"last_refusal_at,omitzero"`
	CatchUp      *catchUpState `json:"catch_up,omitempty"`
}

type destinationStatus struct {
	Slug      string         `json:"slug"`
	Health    forward.Health `json:"health"`
	Note      string         `json:"note"`
	Waiting   int64          `json:"waiting"`
	AtMost    bool           `json:"at_most,omitempty"`
	Failed    int64          `json:"failed"`
	Delivered int64          `json:"delivered"`
	Oldest    time.Time      `json:"oldest_waiting_at,omitzero"`
}

func (a *API) outages(e *core.RequestEvent) error {
	now, query := a.Store.Clock.Now().UTC(), e.Request.URL.Query()
	since, badSince := clock.ParseMoment("since", query.Get("since"), now)
	until, badUntil := clock.ParseMoment("until", query.Get("until"), now)
	if err := cmp.Or(badSince, badUntil); err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	list, err := a.outagesIn(e.Request.Context(), cmp.Or(since, now.Add(-usualOutages)), cmp.Or(until, now))
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, list)
}

func (a *API) outagesIn(ctx context.Context, from, to time.Time) (outageList, error) {
	found, err := a.Store.Outages(ctx, from, to, maxOutages)
	list := make([]outage, len(found))
	for i, o := range found {
		list[i] = outage{To: o.To, Cause: cmp.Or(string(o.Cause), "kill"), Lost: o.Lost()}
		if !o.Unmeasured {
			list[i].From = o.From
		}
	}
	return outageList{list}, err
}

// status gives what can be read even when some of it cannot: that is when it is needed.
func (a *API) status(e *core.RequestEvent) error {
	ctx, now := e.Request.Context(), a.Store.Clock.Now()
	s := status{Problem: a.Monitor.Problem()}
	s.Storing = s.Problem == ""
	var errs [4]error
	s.Sources, errs[0] = a.sourceStatuses(ctx)
	s.outageList, errs[1] = a.outagesIn(ctx, now.Add(-usualOutages), now)
	if token.Administers(e) {
		s.Destinations, errs[2] = a.destinationStatuses(ctx)
	}
	if e.HasSuperuserAuth() {
		s.Version = a.Version
		s.Summary, errs[3] = a.Monitor.Summary(ctx)
	}
	if err := errors.Join(errs[:]...); err != nil {
		slog.Error("could not read all of the status", "error", err)
		s.Incomplete = true
	}
	return e.JSON(http.StatusOK, s)
}

func (a *API) sourceStatuses(ctx context.Context) ([]sourceStatus, error) {
	list := []sourceStatus{}
	totals, err := a.Store.Totals(ctx)
	for _, source := range a.Sources.All() {
		if !store.ScopeOf(ctx).Allows(source.ID) {
			continue
		}
		t := totals.Of(source.ID)
		s := sourceStatus{source.Slug, source.Archived, t.Events, t.Duplicates, t.Refusals, t.LastDelivery,
			t.LastRefusal, nil}
		if catchup.On(source) {
			known, unread := catchup.StatusOf(ctx, a.Store, source)
			s.CatchUp, err = new(catchUpStateOf(known)), errors.Join(err, unread)
		}
		list = append(list, s)
	}
	return list, err
}

func (a *API) destinationStatuses(ctx context.Context) ([]destinationStatus, error) {
	destinations, err := a.Forwarder.Destinations(ctx)
	list := make([]destinationStatus, len(destinations))
	for i, d := range destinations {
		list[i] = destinationStatus{d.Slug, d.Health, d.Note, d.Pending, d.UpTo, d.Failed, d.Delivered, d.OldestPending}
	}
	return list, err
}
