package summaries

import (
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
	"onceover/views"
)

func stateOf(e *core.RequestEvent) store.SummaryState {
	return store.SummaryState(e.Request.PathValue("state"))
}

// upTo qualifies a count of skipped events. Only their bodies tell which of them keep a preset's line.
func upTo(e *core.RequestEvent) string {
	if stateOf(e) == store.SummarySkipped {
		return "up to "
	}
	return ""
}

func (p *Pages) confirmSummariseAll(e *core.RequestEvent) error {
	n, err := p.Summaries.CountSummarisable(e.Request.Context(), stateOf(e))
	if err != nil {
		return refuseToAsk(e, err)
	}
	if n == 0 {
		return p.Done(e, "/status", views.Plain, "None of them can be summarised: their bodies are gone, or their sources have the model turned off.")
	}
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Summarise " + upTo(e) + views.Count(n, string(stateOf(e))+" event") + " again?",
		Button:   "Summarise again",
		Explanation: "Each takes a call to the model, within its limits, and keeps its line until a new one is stored. " +
			"Events whose body is gone, that their source keeps from the model, or that an admin has corrected, " +
			"are left out. So are those with a preset’s line, unless their source lists their type.",
		Action: e.Request.URL.Path, Back: "/status"}))
}

func (p *Pages) summariseAll(e *core.RequestEvent) error {
	n, err := p.Summaries.SummariseAll(e.Request.Context(), stateOf(e))
	if err != nil {
		return refuseToAsk(e, err)
	}
	return p.Done(e, "/status", views.Good, "Summarising "+upTo(e)+views.Count(n, "event")+" again.")
}

func (p *Pages) stopSummariseAll(e *core.RequestEvent) error {
	if err := p.Summaries.StopSummarising(e.Request.Context(), stateOf(e)); err != nil {
		return refuseToAsk(e, err)
	}
	return p.Done(e, "/status", views.Good, "Stopped. The events that were queued already still get their turn.")
}
