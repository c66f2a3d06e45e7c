package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Foresee is the dry run of [Holder.CheckAllAgain].
func (h *Holder) Foresee(ctx context.Context, source *source.Source) (Outcome, error) {
	ids, err := h.store.HeldIDs(ctx, source.ID)
	if err != nil {
		return Outcome{}, fmt.Errorf("list the held requests: %w", err)
	}
	return h.ForeseeSome(ctx, source, ids...)
}

// ForeseeSome is the dry run of checking these requests again, in this order.
func (h *Holder) ForeseeSome(ctx context.Context, source *source.Source, ids ...int64) (outcome Outcome, err error) {
	wouldStore := map[string][]time.Time{} // when the events arrived, by id
	for _, id := range ids {
		held, err := h.store.HeldRequest(ctx, source.ID, id)
		if errors.Is(err, store.ErrNotFound) || held.Pasted {
			continue
		}
		if err != nil {
			return outcome, fmt.Errorf("read a held request: %w", err)
		}
		arrival, refusal := h.Judge(source, held)
		if refusal != nil {
			outcome.Refused++
			outcome.Reason = refusal.Message
			continue
		}
		outcome.Passed++
		for _, event := range arrival.Events {
			earlier, err := h.store.ArrivalsAround(ctx, arrival, event)
			if err != nil {
				return outcome, fmt.Errorf("look up an id: %w", err)
			}
			if outcome.count(arrival, append(earlier, wouldStore[event.ID]...)) {
				wouldStore[event.ID] = append(wouldStore[event.ID], arrival.ReceivedAt)
			}
		}
	}
	return outcome, nil
}

// count adds one event, given when others with its id arrived, and reports whether it is new.
func (o *Outcome) count(arrival *inbound.Arrival, earlier []time.Time) (isNew bool) {
	inWindow := func(at time.Time) bool {
		return arrival.Window == 0 || arrival.ReceivedAt.Sub(at).Abs() < arrival.Window
	}
	if slices.ContainsFunc(earlier, inWindow) {
		o.Duplicates++
		return false
	}
	o.Events++
	if len(earlier) > 0 {
		o.Copies++
	}
	return true
}
