package web

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
	"onceover/views"
)

const (
	shownForwards = 5
	// behindFrom is how far behind the log a cursor must be for its page to say so.
	behindFrom = 1000
)

func (s *Site) destinationRow(d forward.Destination) views.DestinationRow {
	row := views.DestinationRow{Destination: d}
	if source := s.Sources.ByID(d.SourceID); source != nil {
		row.Source = source.Title()
	}
	return row
}

func (s *Site) destinationRows(ctx context.Context) (rows []views.DestinationRow, err error) {
	destinations, err := s.Forwarder.Destinations(ctx)
	for _, d := range destinations {
		rows = append(rows, s.destinationRow(d))
	}
	return rows, err
}

func (s *Site) destinationList(e *core.RequestEvent) error {
	rows, err := s.destinationRows(e.Request.Context())
	if err != nil {
		return err
	}
	if err := s.addSparks(e.Request.Context(), rows, time.Now()); err != nil {
		return err
	}
	return s.show(e, views.Destinations(rows))
}

func (s *Site) destinationOf(e *core.RequestEvent) (forward.Destination, error) {
	return s.Forwarder.Destination(e.Request.Context(), e.Request.PathValue("id"))
}

func (s *Site) destination(e *core.RequestEvent) error {
	page, err := s.destinationPage(e, e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return s.show(e, views.Destination(page))
}

func (s *Site) destinationPage(e *core.RequestEvent, id string) (page views.DestinationPage, err error) {
	ctx := e.Request.Context()
	d, err := s.Forwarder.Destination(ctx, id)
	if err != nil {
		return page, err
	}
	page.DestinationRow = s.destinationRow(d)
	page.Signing = s.Forwarder.Signing(d.Destination)
	if d.Holding != nil {
		head, err := s.Forwarder.Forward(ctx, d, d.Holding.ForwardKey)
		if err != nil {
			return page, err
		}
		page.Head = &head
	}
	var errs [6]error
	var end int64
	page.Waiting, errs[0] = s.Forwarder.List(ctx, d, store.ForwardKey{}, shownForwards, store.ForwardPending)
	page.Failures, errs[1] = s.Forwarder.List(ctx, d, store.ForwardKey{}, shownForwards, store.ForwardFailed)
	page.Latest, errs[2] = s.Forwarder.List(ctx, d, store.ForwardKey{}, shownForwards, store.ForwardDelivered)
	page.Backfills, errs[3] = s.Forwarder.Backfills(ctx, d)
	page.Chart, errs[4] = s.destinationChart(ctx, d, time.Now().In(zoneOf(e)))
	end, errs[5] = s.Store.LogEnd(ctx)
	page.Behind = end-d.Routed > behindFrom
	return page, errors.Join(errs[:]...)
}

func (s *Site) testDestination(e *core.RequestEvent) error {
	id := e.Request.PathValue("id")
	answer, err := s.Forwarder.Test(e.Request.Context(), id)
	if err != nil {
		return err
	}
	if answer.OK() {
		return s.done(e, "/destinations/"+id, views.Good, "The test got through. "+answer.Text)
	}
	audit.Detail(e, "it failed")
	return s.done(e, "/destinations/"+id, views.Bad, "The test failed. "+answer.Text+" "+answer.Reply)
}

func (s *Site) retryDestination(e *core.RequestEvent) error {
	d, err := s.destinationOf(e)
	if err != nil {
		return err
	}
	if d.Failed+d.Pending == 0 {
		return s.done(e, "/destinations/"+d.ID, views.Plain, "Nothing is waiting or has failed, so there is nothing to retry.")
	}
	if err := s.Forwarder.Retry(d); err != nil {
		return err
	}
	audit.Detail(e, views.Count(d.Failed+d.Pending, "forward"))
	text := "Retrying " + views.Count(d.Failed+d.Pending, "forward") + ", each under the id that it had."
	if d.Paused {
		text += " They go once you resume the destination."
	}
	return s.done(e, "/destinations/"+d.ID, views.Good, text)
}

func (s *Site) pauseDestination(e *core.RequestEvent) error {
	return s.setPaused(e, true, "The destination is paused. New events wait for it, and none is lost.")
}

func (s *Site) resumeDestination(e *core.RequestEvent) error {
	return s.setPaused(e, false, "The destination is resumed, and gets what was waiting.")
}

func (s *Site) setPaused(e *core.RequestEvent, paused bool, result string) error {
	record, err := e.App.FindRecordById("destinations", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	record.Set("paused", paused)
	if err := e.App.Save(record); err != nil {
		return err
	}
	return s.done(e, "/destinations/"+record.Id, views.Good, result)
}

func (s *Site) confirmDeleteDestination(e *core.RequestEvent) error {
	d, err := s.destinationOf(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Confirm(views.Confirmation{Question: "Delete " + d.Title() + "?", Button: "Delete", Danger: true,
		Explanation: fmt.Sprintf("It gets no more events, and its record of forwards goes with it, including %s. The events themselves are kept. "+
			"To stop for a while, pause it instead.", views.Count(d.Pending, "waiting forward")),
		Action: e.Request.URL.Path, Back: "/destinations/" + d.ID}))
}

func (s *Site) deleteDestination(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("destinations", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if err := e.App.Delete(record); err != nil {
		return err
	}
	return s.done(e, "/destinations", views.Good, "The destination is deleted.")
}
