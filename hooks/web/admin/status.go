package admin

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/summary"
	"onceover/hooks/receive/diagnose"
	"onceover/hooks/web/destinations"
	"onceover/views"
	view "onceover/views/admin"
)

// status shows what can be read even when some of it cannot: that is when it is needed.
func (p *Pages) status(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	report, reportErr := p.Monitor.Report(ctx)
	totals, totalsErr := p.Store.Totals(ctx)
	model, modelErr := p.Summaries.Status(ctx)
	destinations, destinationsErr := destinations.Rows(ctx, p.Forwarder, p.Sources)
	relay, relayErr := p.relayStatus(ctx)
	keeping, keepingErr := p.keeping(ctx)
	jobs, jobsErr := p.jobsStatus(ctx)
	isArchived := func(h diagnose.SourceHealth) bool { return h.Archived }
	page := view.StatusPage{Jobs: jobs, Report: report, Version: p.Version, Keeping: keeping, Totals: totals.Sum(),
		Sources: slices.DeleteFunc(p.Monitor.SourceHealth(totals), isArchived),
		Model:   model, Destinations: destinations, Relay: relay}
	err := errors.Join(reportErr, totalsErr, modelErr, destinationsErr, relayErr, keepingErr, jobsErr)
	if err != nil && ctx.Err() == nil {
		slog.Error("could not read all of the status", "error", err)
		page.Incomplete = true
	}
	return p.Show(e, view.Status(page))
}

func (p *Pages) testModel(e *core.RequestEvent) error {
	result := p.Summaries.Test(e.Request.Context())
	if result.OK {
		return p.Done(e, "/status", views.Good, testInWords(result))
	}
	return p.Done(e, "/status", views.Bad, testInWords(result))
}

func testInWords(result summary.TestResult) string {
	switch {
	case result.OK:
		return fmt.Sprintf("%s In %s it wrote: %s", result.Message, result.Took.Round(time.Millisecond), result.Line)
	case result.Detail != "":
		return result.Message + " The provider said: " + result.Detail
	}
	return result.Message
}
