package assistant

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/insight/search"
)

const recentPeriod = 7 * 24 * time.Hour

// status has no word for "all is well": it gives the facts that its reader may see, and says which it left out.
type status struct {
	Now       string         `json:"now"`
	Link      string         `json:"link"`
	Problem   string         `json:"problem,omitempty" jsonschema:"why events cannot be stored"`
	Storing   bool           `json:"storing_events"`
	Summaries string         `json:"summaries"`
	Attention int64          `json:"events_needing_attention"`
	Sources   []sourceStatus `json:"sources,omitempty"`
	Outages   []string       `json:"outages,omitempty" jsonschema:"the latest, of the last seven days"`
	Alerts    []string       `json:"alerts,omitempty" jsonschema:"the open ones, for an admin token"`
	Caveats   []string       `json:"caveats,omitempty"`
}

type sourceStatus struct {
	Slug         string `json:"slug"`
	Name         string `json:"name"`
	Events       int64  `json:"events"`
	Duplicates   int64  `json:"duplicates"`
	Refusals     int64  `json:"refusals" jsonschema:"requests that were not accepted"`
	LastDelivery string `json:"last_delivery_at,omitempty"`
	LastRefusal  string `json:"last_refusal_at,omitempty"`
	Archived     bool   `json:"archived,omitempty"`
}

func (r reader) status(ctx context.Context, _ struct{}) (status, error) {
	now := r.Store.Clock.Now()
	out := status{Now: stamp(now), Link: r.address + "/", Problem: r.Monitor.Problem()}
	out.Storing = out.Problem == ""

	p, indexErr := r.begin(ctx)
	totals, totalsErr := r.Store.Totals(ctx)
	summaries, summariesErr := r.Summaries.Status(ctx)
	outages, outagesErr := r.Store.Outages(ctx, now.Add(-recentPeriod), now, shownOutages)
	unhandled, attentionErr := r.Store.CountUnhandled(ctx, r.admin, search.MaxCounted)
	err := errors.Join(indexErr, totalsErr, summariesErr, outagesErr, attentionErr)
	if err != nil && out.Storing {
		return out, err
	}
	if err != nil {
		out.Caveats = []string{"The counts could not be read."}
		return out, nil //nolint:nilerr // the problem is the answer, and it explains the error
	}
	out.Caveats = p.Caveats
	out.Summaries = summaries.Sentence(time.UTC)
	out.Attention = unhandled
	for _, source := range r.sources(ctx) {
		t := totals.Of(source.ID)
		out.Sources = append(out.Sources, sourceStatus{
			Slug: source.Slug, Name: source.Title(), Archived: source.Archived,
			Events: t.Events, Duplicates: t.Duplicates, Refusals: t.Refusals,
			LastDelivery: stamp(t.LastDelivery), LastRefusal: stamp(t.LastRefusal),
		})
	}
	for _, outage := range outages {
		out.Outages = append(out.Outages, outageText(outage))
	}
	if !r.admin {
		out.Caveats = append(out.Caveats, "Destinations, the disk, backups and alerts are not covered: only an admin sees them.")
		return out, nil
	}
	out.Link += "status"
	out.Alerts = r.Monitor.OpenAlerts()
	return out, nil
}
