package digest

import (
	"context"
	"strings"

	"onceover/hooks/insight/ledger"
	"onceover/hooks/store"
)

// money gives a line for each source that has any.
func (s *Service) money(ctx context.Context, p period, days []sourceDay) (lines []string, err error) {
	sums, err := ledger.Sum(ctx, s.Store, store.MoneyFilter{From: p.from, To: p.to})
	for _, d := range days {
		var parts []string
		for _, kind := range ledger.Kinds {
			var amounts []string
			for _, t := range sums.Totals {
				if t.SourceID == d.ID && t.Kind == kind {
					amounts = append(amounts, t.Money().String())
				}
			}
			if len(amounts) > 0 {
				parts = append(parts, kind+" "+strings.Join(amounts, ", "))
			}
		}
		for _, o := range sums.Omissions() {
			if o.SourceID == d.ID {
				parts = append(parts, o.Counted()+" left out ("+ledger.Reasons[o.Doubt]+")")
			}
		}
		if len(parts) > 0 {
			lines = append(lines, d.title()+": "+strings.Join(parts, "; "))
		}
	}
	return lines, err
}

// isBehind reports whether a day's money, or what needs attention, may be missing from a digest.
func (s *Service) isBehind(ctx context.Context, p period) (bool, error) {
	if behind, err := s.Store.Examining(ctx); behind || err != nil {
		return behind, err
	}
	return s.Store.MoneyBehind(ctx, p.to)
}
