package events

import (
	"context"

	"onceover/hooks/insight/summary"
	"onceover/hooks/store"
	view "onceover/views/events"
)

// eventAdmin gathers what the background work did with an event.
func (p *Pages) eventAdmin(ctx context.Context, event store.Event, body store.Body) (a *view.EventAdmin, err error) {
	a = &view.EventAdmin{UsesModel: p.Summaries.MayAsk(event.SourceID, event.Type) == nil}
	if event.Removed == "" {
		a.Prompt = summary.Preview(p.Summaries.Config(), p.Sources.ByID(event.SourceID), event, body)
	}
	if a.Tries, err = p.Store.Tries(ctx, event.Seq); err != nil {
		return nil, err
	}
	a.Forwards, a.Misses, err = p.Forwarder.Of(ctx, event)
	return a, err
}
