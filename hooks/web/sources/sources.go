package sources

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/event/preset"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/receive/diagnose"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/sources"
)

const shownRefusals = 10

// refusals returns a source's latest refusals, each reason once.
func (p *Pages) refusals(ctx context.Context, sourceID, title string) (list []view.SourceRefusal, err error) {
	refusals, err := p.Store.Refusals(ctx, sourceID)
	for _, refusal := range refusals {
		i := slices.IndexFunc(list, func(r view.SourceRefusal) bool { return r.Message == refusal.Message })
		if i < 0 {
			i = len(list)
			list = append(list, view.SourceRefusal{Refusal: refusal, Source: title})
		}
		list[i].Times++
		list[i].First = refusal.At
		list[i].OrMore = len(refusals) == store.KeptRefusals
	}
	return list, err
}

func (p *Pages) sourceList(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	totals, err := p.Store.Totals(ctx)
	if err != nil {
		return err
	}
	var latest []view.SourceRefusal
	for _, t := range totals {
		title := "An unknown URL"
		if source := p.Sources.ByID(t.SourceID); source != nil {
			title = source.Title()
		}
		refusals, err := p.refusals(ctx, t.SourceID, title)
		if err != nil {
			return err
		}
		// A flood at one URL must not hide another's refusals.
		latest = append(latest, refusals[:min(len(refusals), shownRefusals/2)]...)
	}
	slices.SortStableFunc(latest, func(a, b view.SourceRefusal) int { return b.At.Compare(a.At) })
	sparks, err := p.sourceSparks(ctx, p.Store.Clock.Now())
	if err != nil {
		return err
	}
	return p.Show(e, view.Sources(p.Monitor.SourceHealth(totals), sparks, latest[:min(len(latest), 2*shownRefusals)]))
}

func (p *Pages) sourceOf(e *core.RequestEvent) (*source.Source, error) {
	if source := p.Sources.ByID(e.Request.PathValue("id")); source != nil {
		return source, nil
	}
	return nil, store.ErrNotFound
}

func (p *Pages) source(e *core.RequestEvent) error {
	return p.showSource(e, http.StatusOK, views.Form{})
}

func (p *Pages) showSource(e *core.RequestEvent, status int, form views.Form) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	totals, err := p.Store.Totals(e.Request.Context())
	if err != nil {
		return err
	}
	page := view.SourcePage{SourceHealth: p.Monitor.HealthOf(source, totals),
		SecretForm: form, SecretFromEnvironment: p.TokenFromEnvironment && source.Slug == store.DefaultSlug}
	page.Refusals, err = p.refusals(e.Request.Context(), source.ID, "")
	if err != nil {
		return err
	}
	page.Chart, err = p.TrafficChart(e.Request.Context(), source, p.Now(e))
	if err != nil {
		return err
	}
	page.Held, err = p.Store.HeldCount(e.Request.Context(), source.ID)
	if err != nil {
		return err
	}
	if !source.Answered {
		page.Unanswered, err = p.Store.LastUnanswered(e.Request.Context(), source.ID)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	if page.CatchUp, err = catchup.StatusOf(e.Request.Context(), p.Store, source); err != nil {
		return err
	}
	// With a window, the admin or the preset has said that equal bodies can be separate events.
	if source.Preset.Window(source.Options) == preset.Forever {
		recent, err := p.Store.RecentEvents(e.Request.Context(), source.ID, diagnose.ComparedEvents)
		if err != nil {
			return err
		}
		page.Twins = diagnose.TwinsAmong(recent)
	}
	return p.Render(e, status, view.Source(page))
}

// changed shows the source's page after an action, with the action's result or why it was refused.
func (p *Pages) changed(e *core.RequestEvent, err error, tone views.Tone, result string) error {
	if field, problem, refused := record.Problem(err); refused {
		return p.showSource(e, http.StatusBadRequest, web.RefusedForm(e, field, problem))
	}
	if err != nil {
		return err
	}
	return p.Done(e, "/sources/"+e.Request.PathValue("id"), tone, result)
}

func (p *Pages) confirmArchive(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Archive " + source.Title() + "?", Button: "Archive", Danger: true,
		Explanation: "Its URL will answer 404, so anything sent to it is not stored. Its events are kept, and you can restore it at any time.",
		Action:      e.Request.URL.Path, Back: "/sources/" + source.ID,
	}))
}

func (p *Pages) archiveSource(e *core.RequestEvent) error {
	err := source.Archive(e.Request.Context(), e.App, e.Request.PathValue("id"))
	return p.changed(e, err, views.Good, "The source is archived.")
}

func (p *Pages) restoreSource(e *core.RequestEvent) error {
	archived, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	err = source.Restore(e.Request.Context(), e.App, archived.ID)
	if archived.NeedsSecret() {
		return p.changed(e, err, views.Plain, "The source is restored. It still needs its secret.")
	}
	return p.changed(e, err, views.Good, "The source accepts events again.")
}

func (p *Pages) confirmDeleteSource(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Delete " + source.Title() + "?", Button: "Delete", Danger: true,
		Explanation: "Its URL will answer 404. Its secret, its settings and any requests held for it will be gone for good.",
		Action:      e.Request.URL.Path, Back: "/sources/" + source.ID,
	}))
}

func (p *Pages) deleteSource(e *core.RequestEvent) error {
	id := e.Request.PathValue("id")
	err := source.Delete(e.App, id)
	if refusal, ok := errors.AsType[*router.ApiError](err); ok {
		return p.Done(e, "/sources/"+id, views.Bad, refusal.Message)
	}
	if err != nil {
		return err
	}
	return p.Done(e, "/sources", views.Good, "The source is deleted.")
}

// sourceSparks gives each source's last 24 hours, by its id.
func (p *Pages) sourceSparks(ctx context.Context, now time.Time) (map[string]views.Chart, error) {
	hours, err := p.Store.HoursBySource(ctx, web.FirstChartHour(now))
	sparks := map[string]views.Chart{}
	for _, source := range p.Sources.All() {
		sparks[source.ID] = web.HourlyChart(views.Traffic, web.TrafficBars(hours[source.ID]), now)
	}
	return sparks, err
}
