package web

import (
	"log/slog"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/views"
)

// checklist returns what a new admin has left to do, or nil once it was finished or hidden.
func (s *Site) checklist(e *core.RequestEvent, events int64) (*views.Checklist, error) {
	if hidden, err := s.Store.ChecklistHidden(e.Request.Context()); hidden || err != nil {
		return nil, err
	}
	destinations, err := e.App.CountRecords("destinations")
	if err != nil {
		return nil, err
	}
	list := views.Checklist{
		// One that still refuses everything does not count, nor does the default source until it has a secret.
		Source: slices.ContainsFunc(s.Sources.All(), func(source *source.Source) bool {
			return !source.Archived && (source.Secret != "" || source.Slug != store.DefaultSlug && source.Open())
		}),
		Event: events > 0, Destination: destinations > 0,
		Backup: !s.Backups.Last().At.IsZero() || e.App.Settings().Backups.Cron != "",
	}
	if !list.Done() {
		return &list, nil
	}
	// So that deleting a destination next year does not bring it back.
	if err := s.Store.HideChecklist(); err != nil {
		slog.Warn("could not record that the checklist is finished", "error", err)
	}
	return nil, nil
}

func (s *Site) hideChecklist(e *core.RequestEvent) error {
	if err := s.Store.HideChecklist(); err != nil {
		return err
	}
	return s.done(e, "/", views.Good, "The list is hidden. Backups and the other settings are under Set-up.")
}
