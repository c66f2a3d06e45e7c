package story

import (
	"context"
	"slices"
	"strings"

	"onceover/hooks/event/wording"
)

// noteMissingShops finds the stories in which somebody was charged for an order that no shop has reported.
func (f Finder) noteMissingShops(ctx context.Context, stories []Story) error {
	for i, s := range stories {
		isDoubtful := s.Partial() || len(s.Unsure)+len(s.Rivals) > 0
		if s.Kind != wording.KindOrder || isDoubtful || !slices.ContainsFunc(s.Entries, isCharge) ||
			slices.ContainsFunc(s.Entries, isOfOrder) {
			continue
		}
		sources, err := f.Store.OrderSources(ctx)
		if err != nil {
			return err
		}
		for _, candidate := range sources {
			from := f.Source(candidate.ID)
			if from != nil && !from.Preset.IsProcessor() && (from.Preset.IsShop() || candidate.HasOrders) {
				stories[i].Shops = append(stories[i].Shops, from.ID)
			}
		}
	}
	return nil
}

func isCharge(e Entry) bool {
	return !e.Test && (e.Facts.Step.Word == wording.Paid || e.Facts.Step.Word == wording.Authorised)
}

// isOfOrder reports whether an event comes from whoever keeps the order.
func isOfOrder(e Entry) bool {
	return strings.HasPrefix(strings.ToLower(e.Type), wording.KindOrder) || e.Facts.OwnsOrder()
}
