package monitor

import (
	"context"
	"log/slog"

	"onceover/hooks/receive/diagnose"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// SourceHealth pairs each source with its totals, archived ones last.
func (s *Service) SourceHealth(totals store.SourceTotals) []diagnose.SourceHealth {
	var active, archived []diagnose.SourceHealth
	for _, source := range s.deps.Sources.All() {
		health := s.HealthOf(source, totals)
		if source.Archived {
			archived = append(archived, health)
		} else {
			active = append(active, health)
		}
	}
	return append(active, archived...)
}

// HealthOf judges how a source is doing.
func (s *Service) HealthOf(source *source.Source, totals store.SourceTotals) diagnose.SourceHealth {
	health := diagnose.SourceHealth{Source: source, Totals: totals.Of(source.ID), Quiet: s.Quiet(source.ID)}
	if source.Preset.HasRules() && !source.Archived {
		recent, err := s.deps.Store.RecentEvents(context.Background(), source.ID, diagnose.JudgedEvents)
		health.Fit = diagnose.FitOf(source.Options, source.SettingsAt, recent)
		if err != nil {
			slog.Error("could not read a source's recent events", "source", source.Slug, "error", err)
			health.Fit = diagnose.Unproven
		}
	}
	return health
}
