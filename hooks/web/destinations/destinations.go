package destinations

import (
	"context"
	"errors"
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/destination"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/views"
	view "onceover/views/destinations"
)

const shownForwards = 5

func rowOf(sources *source.Set, d forward.Destination) view.DestinationRow {
	row := view.DestinationRow{Destination: d}
	if source := sources.ByID(d.SourceID); source != nil {
		row.Source = source.Title()
	}
	return row
}

// Rows returns every destination as the pages list it.
func Rows(
	ctx context.Context, forwarder *forward.Forwarder, sources *source.Set,
) (rows []view.DestinationRow, err error) {
	destinations, err := forwarder.Destinations(ctx)
	for _, d := range destinations {
		rows = append(rows, rowOf(sources, d))
	}
	return rows, err
}

func (p *Pages) destinationList(e *core.RequestEvent) error {
	rows, err := Rows(e.Request.Context(), p.Forwarder, p.Sources)
	if err != nil {
		return err
	}
	if err := p.addSparks(e.Request.Context(), rows, p.Store.Clock.Now()); err != nil {
		return err
	}
	return p.Show(e, view.Destinations(rows))
}

func (p *Pages) destinationOf(e *core.RequestEvent) (forward.Destination, error) {
	return p.Forwarder.Destination(e.Request.Context(), e.Request.PathValue("id"))
}

func (p *Pages) destination(e *core.RequestEvent) error {
	page, err := p.destinationPage(e, e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return p.Show(e, view.Destination(page))
}

func (p *Pages) destinationPage(e *core.RequestEvent, id string) (page view.DestinationPage, err error) {
	ctx := e.Request.Context()
	d, err := p.Forwarder.Destination(ctx, id)
	if err != nil {
		return page, err
	}
	page.DestinationRow = rowOf(p.Sources, d)
	page.Signing = p.Forwarder.Signing(d.Destination)
	if d.Holding != nil {
		head, err := p.Forwarder.Forward(ctx, d, d.Holding.ForwardKey)
		if err != nil {
			return page, err
		}
		page.Head = &head
	}
	if from := p.Sources.ByID(d.SourceID); from != nil && d.Answers {
		page.Questions = from.Preset.Questions()
	}
	var errs [6]error
	page.Stale, errs[5] = p.Forwarder.List(ctx, d, store.ForwardKey{}, shownForwards, store.ForwardStale)
	page.Waiting, errs[0] = p.Forwarder.List(ctx, d, store.ForwardKey{}, shownForwards, store.ForwardPending)
	page.Failures, errs[1] = p.Forwarder.List(ctx, d, store.ForwardKey{}, shownForwards, store.ForwardFailed)
	page.Latest, errs[2] = p.Forwarder.List(ctx, d, store.ForwardKey{}, shownForwards, store.ForwardDelivered)
	page.Backfills, errs[3] = p.Forwarder.Backfills(ctx, d)
	page.Chart, errs[4] = p.destinationChart(ctx, d, p.Now(e))
	return page, errors.Join(errs[:]...)
}

func (p *Pages) testDestination(e *core.RequestEvent) error {
	id := e.Request.PathValue("id")
	answer, err := p.Forwarder.Test(e.Request.Context(), id)
	if err != nil {
		return err
	}
	if answer.Delivered {
		return p.Done(e, "/destinations/"+id, views.Good, "The test got through. "+answer.Text)
	}
	return p.Done(e, "/destinations/"+id, views.Bad, "The test failed. "+answer.Text+" "+answer.Reply)
}

func (p *Pages) retryDestination(e *core.RequestEvent) error {
	d, err := p.destinationOf(e)
	if err != nil {
		return err
	}
	count, err := p.Forwarder.Retry(e.Request.Context(), d)
	if err != nil {
		return err
	}
	if count == 0 {
		return p.Done(e, "/destinations/"+d.ID, views.Plain, "Nothing is waiting or has failed, so there is nothing to resend.")
	}
	text := "Resending " + views.Count(count, "forward") + ", each under the id that it had."
	if d.Paused {
		text += " They go once you resume the destination."
	}
	return p.Done(e, "/destinations/"+d.ID, views.Good, text)
}

func (p *Pages) acceptRedirect(e *core.RequestEvent) error {
	d, err := p.destinationOf(e)
	if err != nil {
		return err
	}
	ctx, back := e.Request.Context(), "/destinations/"+d.ID
	if d.Redirect == 0 {
		return p.Done(e, back, views.Warn, "Nothing was changed: its last answer is no longer that redirect.")
	}
	accepted, err := p.Forwarder.AcceptRedirect(ctx, d, func() error {
		return destination.AcceptStatus(ctx, e.App, d.ID, d.Redirect)
	})
	if err != nil {
		return err
	}
	text := fmt.Sprintf("%d now counts as delivered.", d.Redirect)
	if accepted > 0 {
		text += " So it does for " + views.Count(int64(accepted), "forward") + " that had already got it."
	}
	return p.Done(e, back, views.Good, text)
}

func (p *Pages) pauseDestination(e *core.RequestEvent) error {
	return p.setPaused(e, true, "The destination is paused. New events wait for it, and none is lost.")
}

func (p *Pages) resumeDestination(e *core.RequestEvent) error {
	return p.setPaused(e, false, "The destination is resumed, and gets what was waiting.")
}

func (p *Pages) setPaused(e *core.RequestEvent, paused bool, result string) error {
	id := e.Request.PathValue("id")
	if err := destination.SetPaused(e.Request.Context(), e.App, id, paused); err != nil {
		return err
	}
	return p.Done(e, "/destinations/"+id, views.Good, result)
}

func (p *Pages) confirmDeleteDestination(e *core.RequestEvent) error {
	d, err := p.destinationOf(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Delete " + d.Title() + "?", Button: "Delete", Danger: true,
		Explanation: fmt.Sprintf("It gets no more events, and its record of forwards goes with it, including %s waiting and %s that failed. "+
			"The events themselves are kept. To stop for a while, pause it instead.", d.Waiting(), views.Comma(d.Failed)),
		Action: e.Request.URL.Path, Back: "/destinations/" + d.ID,
	}))
}

func (p *Pages) deleteDestination(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("destinations", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if err := e.App.Delete(record); err != nil {
		return err
	}
	return p.Done(e, "/destinations", views.Good, "The destination is deleted.")
}
