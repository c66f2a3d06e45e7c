package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Kinds are those of movements, in the order in which they are shown.
var Kinds = []string{wording.Paid, wording.Refunded, wording.Disputed}

// Sums are the totals of some movements, by source, kind and currency. Sources are never added up, since a shop
// and its payment provider report the same money.
type Sums struct {
	Totals []store.MoneyTotal
	// LeftOut has the movements that are in no total, by their doubt.
	LeftOut []store.MoneyTotal
}

// Sum adds up the movements of a period.
func Sum(ctx context.Context, s *store.Store, f store.MoneyFilter) (Sums, error) {
	totals, err := s.MoneyTotals(ctx, f)
	return sorted(totals), err
}

func sorted(totals []store.MoneyTotal) (sums Sums) {
	slices.SortFunc(totals, func(a, b store.MoneyTotal) int {
		return cmp.Or(cmp.Compare(a.SourceID, b.SourceID), slices.Index(Kinds, a.Kind)-slices.Index(Kinds, b.Kind),
			cmp.Compare(a.Doubt, b.Doubt), cmp.Compare(a.Currency, b.Currency))
	})
	for _, t := range totals {
		if t.Doubt == "" {
			sums.Totals = append(sums.Totals, t)
		} else {
			sums.LeftOut = append(sums.LeftOut, t)
		}
	}
	return sums
}

// tally adds totals up, each under itself with no sum and no count.
type tally map[store.MoneyTotal]store.MoneyTotal

func (t tally) add(more store.MoneyTotal) {
	key := store.MoneyTotal{SourceID: more.SourceID, Kind: more.Kind, Currency: more.Currency, Doubt: more.Doubt}
	t[key] = more.Plus(t[key])
}

func (t tally) sums() Sums { return sorted(slices.Collect(maps.Values(t))) }

// eventsAtOnce keeps each read short.
const eventsAtOnce = 2000

// SumFiltered adds up the money of the payments and orders that a filter's events report on, each movement once.
// HappenedFrom and HappenedTo are about the movements, and not about the events.
func SumFiltered(ctx context.Context, s *store.Store, f store.Filter) (Sums, error) {
	period := store.MoneyFilter{SourceID: f.SourceID, From: f.HappenedFrom, To: f.HappenedTo}
	if f.Match == "" && f.Type == "" && f.State == "" && f.Attention == "" &&
		!f.Repeated && !f.Corrected && !f.ForwardFailed {
		return Sum(ctx, s, period)
	}
	f.HappenedFrom, f.HappenedTo = time.Time{}, time.Time{}
	seen, sums := map[int64]bool{}, tally{}
	for {
		seqs, err := s.Seqs(ctx, f, eventsAtOnce)
		if err != nil || len(seqs) == 0 {
			return sums.sums(), err
		}
		f.Before = seqs[len(seqs)-1]
		movements, err := unseenMovements(ctx, s, seqs, seen)
		if err != nil {
			return Sums{}, err
		}
		for _, m := range movements {
			if m.Test || !m.Stands() || m.At.Before(period.From) || !period.To.IsZero() && !m.At.Before(period.To) {
				continue
			}
			sums.add(store.MoneyTotal{SourceID: m.SourceID, Kind: m.Kind, Currency: m.Currency, Doubt: m.Doubt,
				Major: m.Units / wording.UnitsPerMajor, Minor: m.Units % wording.UnitsPerMajor, Count: 1})
		}
	}
}

func unseenMovements(ctx context.Context, s *store.Store, seqs []int64, seen map[int64]bool) ([]store.Movement, error) {
	bySeq, err := s.AccountsOf(ctx, seqs)
	if err != nil {
		return nil, err
	}
	var unseen []int64
	for _, accounts := range bySeq {
		for _, account := range accounts {
			if !seen[account] {
				seen[account] = true
				unseen = append(unseen, account)
			}
		}
	}
	return s.MovementsIn(ctx, unseen)
}

// Added is what one event adds to totals.
type Added struct {
	Kind  string
	Money wording.Money
}

// OfEvents returns, by seq, the counted money of which each event is the first to tell, so that a list of events adds
// up. An event that is the first to tell of several kinds, as an old order's update can be, has only the first kind.
func OfEvents(ctx context.Context, s *store.Store, seqs []int64) (map[int64]Added, error) {
	movements, err := s.MovementsFirstIn(ctx, seqs)
	slices.SortFunc(movements, func(a, b store.ReportedMovement) int {
		return slices.Index(Kinds, a.Kind) - slices.Index(Kinds, b.Kind)
	})
	added, units := map[int64]Added{}, map[int64]int64{}
	for _, m := range movements {
		if before, has := added[m.Seq]; m.Counted() && (!has || before.Kind == m.Kind &&
			before.Money.Currency == m.Currency) {
			units[m.Seq] += m.Units
			added[m.Seq] = Added{m.Kind, wording.MoneyOf(units[m.Seq], m.Currency)}
		}
	}
	return added, err
}
