package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/event/preset"
	"onceover/hooks/receive/diagnose"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/views"
)

const shownRefusals = 10

// health pairs each source with its totals, archived ones last.
func (s *Site) health(totals store.SourceTotals) []diagnose.SourceHealth {
	var active, archived []diagnose.SourceHealth
	for _, source := range s.Sources.All() {
		if health := s.healthOf(source, totals); source.Archived {
			archived = append(archived, health)
		} else {
			active = append(active, health)
		}
	}
	return append(active, archived...)
}

func (s *Site) healthOf(source *source.Source, totals store.SourceTotals) diagnose.SourceHealth {
	health := diagnose.SourceHealth{Source: source, Totals: totals.Of(source.ID), Quiet: s.Monitor.Quiet(source.ID)}
	if source.Kind.HasRules() && !source.Archived {
		recent, err := s.Store.RecentEvents(context.Background(), source.ID, diagnose.JudgedEvents)
		if health.Fit = diagnose.FitOf(source.Options, source.SettingsAt, recent); err != nil {
			slog.Error("could not read a source's recent events", "source", source.Slug, "error", err)
			health.Fit = diagnose.Unproven
		}
	}
	return health
}

// refusals returns a source's latest refusals, each reason once.
func (s *Site) refusals(ctx context.Context, sourceID, title string) (list []views.SourceRefusal, err error) {
	refusals, err := s.Store.Refusals(ctx, sourceID)
	for _, refusal := range refusals {
		i := slices.IndexFunc(list, func(r views.SourceRefusal) bool { return r.Message == refusal.Message })
		if i < 0 {
			i, list = len(list), append(list, views.SourceRefusal{Refusal: refusal, Source: title})
		}
		list[i].Times++
		list[i].First, list[i].OrMore = refusal.At, len(refusals) == store.KeptRefusals
	}
	return list, err
}

func (s *Site) sourceList(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	totals, err := s.Store.Totals(ctx)
	if err != nil {
		return err
	}
	var latest []views.SourceRefusal
	for _, t := range totals {
		title := "An unknown URL"
		if source := s.Sources.ByID(t.SourceID); source != nil {
			title = source.Title()
		}
		refusals, err := s.refusals(ctx, t.SourceID, title)
		if err != nil {
			return err
		}
		// A flood at one URL must not hide another's refusals.
		latest = append(latest, refusals[:min(len(refusals), shownRefusals/2)]...)
	}
	slices.SortStableFunc(latest, func(a, b views.SourceRefusal) int { return b.At.Compare(a.At) })
	sparks, err := s.sourceSparks(ctx, time.Now())
	if err != nil {
		return err
	}
	return s.show(e, views.Sources(s.health(totals), sparks, latest[:min(len(latest), 2*shownRefusals)]))
}

func (s *Site) sourceOf(e *core.RequestEvent) (*source.Source, error) {
	if source := s.Sources.ByID(e.Request.PathValue("id")); source != nil {
		return source, nil
	}
	return nil, store.ErrNotFound
}

func (s *Site) source(e *core.RequestEvent) error {
	return s.showSource(e, http.StatusOK, views.Form{})
}

func (s *Site) showSource(e *core.RequestEvent, status int, secretForm views.Form) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	totals, err := s.Store.Totals(e.Request.Context())
	if err != nil {
		return err
	}
	page := views.SourcePage{SourceHealth: s.healthOf(source, totals),
		SecretForm: secretForm, SecretFromEnvironment: s.TokenFromEnvironment && source.Slug == store.DefaultSlug}
	if secretForm.Values == nil && page.Totals.LastDelivery.IsZero() {
		page.SecretForm.Values = url.Values{"overlap": {"0"}} // a secret that never worked is being corrected
	}
	if page.Refusals, err = s.refusals(e.Request.Context(), source.ID, ""); err != nil {
		return err
	}
	if page.Chart, err = s.chart(e.Request.Context(), source, time.Now().In(zoneOf(e))); err != nil {
		return err
	}
	if page.Held, err = s.Store.HeldCount(e.Request.Context(), source.ID); err != nil {
		return err
	}
	// With a window, the admin or the preset has said that equal bodies can be separate events.
	if source.Kind.Window(source.Options) == preset.Forever {
		recent, err := s.Store.RecentEvents(e.Request.Context(), source.ID, diagnose.ComparedEvents)
		if err != nil {
			return err
		}
		page.Twins = diagnose.TwinsAmong(recent)
	}
	return s.render(e, status, views.Source(page))
}

// changeSource saves a change that needs no form, and says what it did.
func (s *Site) changeSource(e *core.RequestEvent, tone views.Tone, result string, change func(*core.Record)) error {
	record, err := e.App.FindRecordById("sources", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	change(record)
	refused, err := save(e, record)
	if err != nil {
		return err
	}
	if refused != nil {
		return s.showSource(e, http.StatusBadRequest, *refused)
	}
	return s.done(e, "/sources/"+record.Id, tone, result)
}

func (s *Site) confirmArchive(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Confirm(views.Confirmation{Question: "Archive " + source.Title() + "?", Button: "Archive", Danger: true,
		Explanation: "Its URL will answer 404, so anything sent to it is not stored. Its events are kept, and you can restore it at any time.",
		Action:      e.Request.URL.Path, Back: "/sources/" + source.ID}))
}

func (s *Site) archiveSource(e *core.RequestEvent) error {
	return s.changeSource(e, views.Good, "The source is archived.", func(record *core.Record) { record.Set("archived", true) })
}

func (s *Site) restoreSource(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	tone, result := views.Good, "The source accepts events again."
	if source.Secret == "" && !source.Open() {
		tone, result = views.Plain, "The source is restored. It still needs its secret."
	}
	return s.changeSource(e, tone, result, func(record *core.Record) { record.Set("archived", false) })
}

func (s *Site) confirmDeleteSource(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Confirm(views.Confirmation{Question: "Delete " + source.Title() + "?", Button: "Delete", Danger: true,
		Explanation: "Its URL will answer 404. Its secret, its settings and any requests held for it will be gone for good.",
		Action:      e.Request.URL.Path, Back: "/sources/" + source.ID}))
}

func (s *Site) deleteSource(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("sources", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	err = e.App.Delete(record)
	if refusal, ok := errors.AsType[*router.ApiError](err); ok {
		return s.done(e, "/sources/"+record.Id, views.Bad, refusal.Message)
	}
	if err != nil {
		return err
	}
	return s.done(e, "/sources", views.Good, "The source is deleted.")
}
