package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Nouns has what one movement of each kind is called.
var Nouns = map[string]string{wording.Paid: "payment", wording.Refunded: "refund", wording.Disputed: "dispute"}

// Reasons says each doubt in words that follow "left out:".
var Reasons = map[store.Doubt]string{
	store.NoAmount:    "the sender gave no amount and currency that can be read",
	store.UnknownUnit: "the amount may or may not be in cents",
	store.NoID:        "cannot be told apart from another report about the same order",
	store.MayRepeat:   "probably the same money as a payment that is counted",
	store.NoDate:      "first seen in a later update, so the day is not known",
	store.Uncaptured:  "authorised, with no capture reported",
	store.Pending:     "still pending",
}

// Omission is how many of a source's movements of one kind are left out for one reason.
type Omission struct {
	SourceID, Kind string
	Doubt          store.Doubt
	Count          int64
	Amounts        []wording.Money // for each currency, as far as they are known
}

// Omissions joins the currencies of what is left out.
func (s Sums) Omissions() (list []Omission) {
	for _, t := range s.LeftOut {
		i := slices.IndexFunc(list, func(o Omission) bool {
			return o.SourceID == t.SourceID && o.Kind == t.Kind && o.Doubt == t.Doubt
		})
		if i < 0 {
			i, list = len(list), append(list, Omission{SourceID: t.SourceID, Kind: t.Kind, Doubt: t.Doubt})
		}
		list[i].Count += t.Count
		if t.Major+t.Minor > 0 {
			list[i].Amounts = append(list[i].Amounts, t.Money())
		}
	}
	return list
}

// Counted gives "2 refunds".
func (o Omission) Counted() string { return wording.Count(o.Count, Nouns[o.Kind]) }

// Caveats returns, as sentences, why the totals of a period that starts at from may be incomplete.
func Caveats(ctx context.Context, s *store.Store, from time.Time) (caveats []string, err error) {
	behind, behindErr := s.MoneyBehind(ctx, s.Clock.Now())
	if behind {
		caveats = append(caveats, "Some events are still being read, so these totals may change.")
	}
	gap, gapErr := s.MoneyGap(ctx)
	if !gap.IsZero() && !from.After(gap) {
		caveats = append(caveats,
			"Events up to "+gap.Format("2 Jan 2006")+" were pruned before totals were kept, so their money is missing.")
	}
	return caveats, cmp.Or(behindErr, gapErr)
}
