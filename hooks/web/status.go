package web

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/summary"
	"onceover/hooks/receive/diagnose"
	"onceover/hooks/store"
	"onceover/views"
)

// status shows what can be read even when some of it cannot: that is when it is needed.
func (s *Site) status(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	report, reportErr := s.Monitor.Report(ctx)
	totals, totalsErr := s.Store.Totals(ctx)
	model, modelErr := s.Summaries.Status(ctx)
	destinations, destinationsErr := s.destinationRows(ctx)
	relay, relayErr := s.relayStatus(ctx)
	keeping, keepingErr := s.keeping(ctx)
	page := views.StatusPage{Keeping: keeping, Report: report, Version: s.Version, Totals: totals.Sum(), Model: model, Destinations: destinations, Relay: relay,
		Sources: slices.DeleteFunc(s.health(totals), func(h diagnose.SourceHealth) bool { return h.Archived })}
	if err := errors.Join(reportErr, totalsErr, modelErr, destinationsErr, relayErr, keepingErr); err != nil && ctx.Err() == nil {
		slog.Error("could not read all of the status", "error", err)
		page.Incomplete = true
	}
	return s.show(e, views.Status(page))
}

func (s *Site) testModel(e *core.RequestEvent) error {
	result := s.Summaries.Test(e.Request.Context())
	if result.OK {
		return s.done(e, "/status", views.Good, testInWords(result))
	}
	return s.done(e, "/status", views.Bad, testInWords(result))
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

func stateOf(e *core.RequestEvent) store.SummaryState {
	return store.SummaryState(e.Request.PathValue("state"))
}

func (s *Site) confirmSummariseAll(e *core.RequestEvent) error {
	n, err := s.Summaries.CountAgain(e.Request.Context(), stateOf(e))
	if err != nil {
		return refuseToAsk(e, err)
	}
	if n == 0 {
		return s.done(e, "/status", views.Plain, "None of them can be summarised: their bodies are gone, or their sources have the model turned off.")
	}
	return s.show(e, views.Confirm(views.Confirmation{
		Question: "Summarise " + views.Count(n, string(stateOf(e))+" event") + " again?", Button: "Summarise again",
		Explanation: "Each takes a call to the model, within its limits, and keeps its line until a new one is stored. " +
			"Events whose body is gone, that their source keeps from the model, or that an admin has corrected, are left out.",
		Action: e.Request.URL.Path, Back: "/status"}))
}

func (s *Site) summariseAll(e *core.RequestEvent) error {
	n, err := s.Summaries.AgainAll(e.Request.Context(), stateOf(e))
	if err != nil {
		return refuseToAsk(e, err)
	}
	return s.done(e, "/status", views.Good, "Summarising "+views.Count(n, "event")+" again.")
}

func (s *Site) stopSummariseAll(e *core.RequestEvent) error {
	if err := s.Summaries.StopAgain(stateOf(e)); err != nil {
		return refuseToAsk(e, err)
	}
	return s.done(e, "/status", views.Good, "Stopped. The events that were queued already still get their turn.")
}
