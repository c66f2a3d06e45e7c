package events

import (
	"log/slog"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/views"
	view "onceover/views/events"
)

// checklist returns what a new admin has left to do, or nil once it was finished or hidden.
func (p *Pages) checklist(e *core.RequestEvent, events int64) (*view.Checklist, error) {
	if hidden, err := p.Store.ChecklistHidden(e.Request.Context()); hidden || err != nil {
		return nil, err
	}
	destinations, err := e.App.CountRecords("destinations")
	if err != nil {
		return nil, err
	}
	list := view.Checklist{
		// One that still refuses everything does not count, nor does the default source until it has a secret.
		Source: slices.ContainsFunc(p.Sources.All(), func(source *source.Source) bool {
			return !source.Archived && (source.Secret != "" || source.Slug != store.DefaultSlug && source.Open())
		}),
		Event: events > 0, Destination: destinations > 0,
		Backup: !p.Backups.Last().At.IsZero() || e.App.Settings().Backups.Cron != "",
	}
	if !list.Done() {
		return &list, nil
	}
	// So that deleting a destination next year does not bring it back.
	if err := p.Store.HideChecklist(); err != nil {
		slog.Warn("could not record that the checklist is finished", "error", err)
	}
	return nil, nil
}

func (p *Pages) hideChecklist(e *core.RequestEvent) error {
	if err := p.Store.HideChecklist(); err != nil {
		return err
	}
	return p.Done(e, "/", views.Good, "The list is hidden. Backups and the other settings are under Set-up.")
}
