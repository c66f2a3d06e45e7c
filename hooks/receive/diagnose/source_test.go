package diagnose_test

import (
	"fmt"
	"testing"
	"time"

	"onceover/hooks/event/preset"
	"onceover/hooks/receive/diagnose"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

var now = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func ago(hours time.Duration) time.Time { return now.Add(-hours * time.Hour) }

func healthOf(kind string, saved store.Source, totals store.Totals) diagnose.SourceHealth {
	p, _ := preset.Find(kind)
	return diagnose.SourceHealth{Source: &source.Source{Source: saved, Preset: p}, Totals: totals}
}

func TestASourceIsReceivingOnlyWhenNothingSaysOtherwise(t *testing.T) {
	accepted, refused := store.Totals{LastDelivery: ago(2), SecretUsed: ago(2)}, store.Totals{LastDelivery: ago(3), LastRefusal: ago(2)}
	for want, s := range map[diagnose.SourceState]diagnose.SourceHealth{
		diagnose.Receiving:           healthOf("stripe", store.Source{Secret: "s"}, accepted),
		diagnose.Idle:                healthOf("stripe", store.Source{Secret: "s"}, store.Totals{}),
		diagnose.Archived:            healthOf("stripe", store.Source{Archived: true}, refused),
		diagnose.NeedsSecret:         healthOf("stripe", store.Source{}, refused),
		diagnose.Refusing:            healthOf("stripe", store.Source{Secret: "s", SettingsAt: ago(3), UpdatedAt: ago(1)}, refused),
		diagnose.ChangedSinceRefusal: healthOf("stripe", store.Source{Secret: "s", SettingsAt: ago(1)}, refused),
		diagnose.Moved:               healthOf("stripe", store.Source{Secret: "s", MovedAt: ago(1)}, accepted),
		diagnose.SecretUnproven:      healthOf("stripe", store.Source{Secret: "s"}, store.Totals{LastDelivery: ago(2)}),
	} {
		if got := s.State(now); got != want {
			t.Errorf("got state %d, want %d", got, want)
		}
	}
}

func TestEachSourceGetsItsMostPressingWarning(t *testing.T) {
	var got []string
	for _, w := range diagnose.SourceWarnings([]diagnose.SourceHealth{
		healthOf("generic", store.Source{Slug: "open"}, store.Totals{}),
		healthOf("generic", store.Source{Slug: "closed", LocalOnly: true}, store.Totals{}),
		healthOf("generic", store.Source{Slug: "archived", Archived: true}, store.Totals{LastRefusal: ago(1)}),
		healthOf("generic", store.Source{Slug: "refused"}, store.Totals{LastRefusal: ago(1), Duplicates: 1, Differing: 1}),
		healthOf("stripe", store.Source{Slug: "long-ago", Secret: "s"}, store.Totals{LastRefusal: ago(25)}),
		healthOf("stripe", store.Source{Slug: "half", Secret: "s"}, store.Totals{Duplicates: 4, Differing: 2}),
		healthOf("stripe", store.Source{Slug: "most", Secret: "s"}, store.Totals{Duplicates: 4, Differing: 3}),
	}, now) {
		got = append(got, fmt.Sprint(w.Source.Slug, w.Concern))
	}
	want := []string{fmt.Sprint("refused", diagnose.RefusedRecently), fmt.Sprint("most", diagnose.WrongIDRule), fmt.Sprint("open", diagnose.OpenURL)}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
