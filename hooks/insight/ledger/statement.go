package ledger

import (
	"context"

	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Statement is the totals as programs get them.
type Statement struct {
	Totals  []Total   `json:"totals"`
	LeftOut []LeftOut `json:"left_out,omitempty" jsonschema:"movements that are in no total"`
	Caveats []string  `json:"caveats,omitempty" jsonschema:"why the totals may be incomplete"`
}

// Total is one source's money of one kind in one currency.
type Total struct {
	Source   string `json:"source"`
	Kind     string `json:"kind" jsonschema:"paid, refunded or disputed"`
	Currency string `json:"currency"`
	Amount   string `json:"amount" jsonschema:"a decimal number, in whole units of the currency"`
	Count    int64  `json:"count"`
}

// LeftOut is an [Omission].
type LeftOut struct {
	Source string      `json:"source"`
	Kind   string      `json:"kind"`
	Count  int64       `json:"count"`
	Code   store.Doubt `json:"code"`
	Reason string      `json:"reason"`
}

// StatementOf gives the totals of [SumFiltered].
func StatementOf(ctx context.Context, s *store.Store, sources source.Lookup, f store.Filter) (Statement, error) {
	// Asked first: a ledger that catches up during the sum must not hide that it was behind.
	caveats, err := Caveats(ctx, s, f.HappenedFrom)
	if err != nil {
		return Statement{}, err
	}
	sums, err := SumFiltered(ctx, s, f)
	slug := func(id string) string {
		if from := sources(id); from != nil {
			return from.Slug
		}
		return ""
	}
	out := Statement{Totals: []Total{}, Caveats: caveats}
	for _, t := range sums.Totals {
		out.Totals = append(out.Totals, Total{slug(t.SourceID), t.Kind, t.Currency, t.Money().Number, t.Count})
	}
	for _, o := range sums.Omissions() {
		out.LeftOut = append(out.LeftOut, LeftOut{slug(o.SourceID), o.Kind, o.Count, o.Doubt, Reasons[o.Doubt]})
	}
	return out, err
}
