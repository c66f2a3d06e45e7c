package story

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bojanz/currency"

	"onceover/hooks/event/wording"
)

// Earlier reports are looked up for so many references at once, and so many are read for each on average.
const keysAtOnce, earlierOfKey = 100, 100

// Moved returns the money of one step, such as [wording.Paid], that a range of one source's log is the first
// to report, by currency. A payment counts once however many events report it, and not again when its order is updated.
func (f Finder) Moved(ctx context.Context, entries []Entry, word string) (amounts []currency.Amount, err error) {
	reports := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Facts.Step.Word != word })
	earlier, err := f.earlier(ctx, reports)
	if err != nil {
		return nil, fmt.Errorf("look for earlier reports: %w", err)
	}
	known := totals(earlier, word)
	for _, t := range totals(append(earlier, reports...), word) {
		i := slices.IndexFunc(known, func(k total) bool {
			return k.amount.CurrencyCode() == t.amount.CurrencyCode()
		})
		if i >= 0 {
			t.amount, _ = t.amount.Sub(known[i].amount) // they have one currency
		}
		if t.amount.IsPositive() {
			amounts = append(amounts, t.amount)
		}
	}
	slices.SortFunc(amounts, func(a, b currency.Amount) int { return strings.Compare(a.CurrencyCode(), b.CurrencyCode()) })
	return amounts, nil
}

// earlier returns the events before all of the reports that name one of their payments, refunds or disputes.
func (f Finder) earlier(ctx context.Context, reports []Entry) ([]Entry, error) {
	if len(reports) == 0 {
		return nil, nil
	}
	first, words := reports[0].Seq, map[string]bool{}
	for _, e := range reports {
		first = min(first, e.Seq)
		kind := idKind(e)
		for _, r := range e.Facts.References {
			if r.Kind == kind && r.Role == wording.Joins {
				words[storyWord+keyOf(r).id()] = true
			}
		}
	}
	bySeq := map[int64]Entry{}
	for some := range slices.Chunk(slices.Collect(maps.Keys(words)), keysAtOnce) {
		events, err := f.Store.ReferringToAny(ctx, reports[0].SourceID, some, first, keysAtOnce*earlierOfKey)
		if err != nil {
			return nil, err
		}
		for _, event := range events {
			if !event.Test {
				bySeq[event.Seq] = *f.entry(event)
			}
		}
	}
	return slices.Collect(maps.Values(bySeq)), nil
}
