package story

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// account is the movements that some of a story's events report on.
type account struct {
	movements []store.Movement
	// sender is the preset of a processor, whose money no other processor reports. For a shop it is the source.
	sender      string
	isProcessor bool
}

// addMoney gives the entries their accounts.
func (f Finder) addMoney(ctx context.Context, entries []*Entry) error {
	seqs := make([]int64, len(entries))
	for i, e := range entries {
		seqs[i] = e.Seq
	}
	bySeq, err := f.Store.AccountsOf(ctx, seqs)
	if err != nil || len(bySeq) == 0 {
		return err
	}
	accounts := map[int64]*account{}
	for _, e := range entries {
		for _, id := range bySeq[e.Seq] {
			if accounts[id] == nil {
				accounts[id] = &account{sender: e.SourceID}
				if from := f.Source(e.SourceID); from != nil && from.Preset.IsProcessor() {
					accounts[id] = &account{sender: from.PresetName, isProcessor: true}
				}
			}
			e.accounts = append(e.accounts, accounts[id])
		}
	}
	movements, err := f.Store.MovementsIn(ctx, slices.Collect(maps.Keys(accounts)))
	for _, m := range movements {
		accounts[m.Account].movements = append(accounts[m.Account].movements, m)
	}
	return err
}

// money is movements of one kind, by when they happened.
type money []store.Movement

// moneyOf returns a story's movements of one kind. A shop and its processors report the same money, so it takes one
// side: the processors, unless a shop knows of more, such as cash, and they of nothing that was undone.
func moneyOf(entries []Entry, kind string) money {
	bySource, senders, seen := map[string]money{}, map[string]*account{}, map[*account]bool{}
	for _, e := range entries {
		for _, a := range e.accounts {
			if !seen[a] && len(a.movements) > 0 && a.movements[0].Kind == kind && a.movements[0].State != wording.Authorised {
				seen[a], senders[e.SourceID] = true, a
				bySource[e.SourceID] = append(bySource[e.SourceID], a.movements...)
			}
		}
	}
	// Two sources of one processor may well get the same events.
	byProcessor, shop := map[string]money{}, money(nil)
	for _, id := range slices.Sorted(maps.Keys(bySource)) {
		switch own, a := bySource[id].withoutRepeats(), senders[id]; {
		case a.isProcessor && own.exceeds(byProcessor[a.sender]):
			byProcessor[a.sender] = own
		case !a.isProcessor && own.exceeds(shop):
			shop = own
		}
	}
	chosen := slices.Concat(slices.Collect(maps.Values(byProcessor))...)
	isUnsettled := func(m store.Movement) bool { return m.State != kind }
	if shop.exceeds(chosen) && !slices.ContainsFunc(chosen, isUnsettled) {
		chosen = shop
	}
	slices.SortFunc(chosen, func(a, b store.Movement) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Report, b.Report))
	})
	return chosen
}

// withoutRepeats drops what repeats a payment of this story. What repeats one outside it is all that the story has.
func (list money) withoutRepeats() (kept money) {
	unmatched := list.where(func(m store.Movement) bool { return m.Doubt == "" })
	for _, m := range list {
		i := slices.IndexFunc(unmatched, func(o store.Movement) bool { return o.Money() == m.Money() })
		if m.Doubt == store.MayRepeat && i >= 0 {
			unmatched = slices.Delete(unmatched, i, i+1)
		} else {
			kept = append(kept, m)
		}
	}
	return kept
}

func (list money) where(is func(store.Movement) bool) money {
	return slices.DeleteFunc(slices.Clone(list), func(m store.Movement) bool { return !is(m) })
}

func (list money) in(state string) money {
	return list.where(func(m store.Movement) bool { return m.State == state })
}

// known leaves out the movements that cannot be added to the others.
func (list money) known() money {
	return list.where(func(m store.Movement) bool { return m.Units > 0 && m.Doubt != store.NoID })
}

// sums has the known amounts by currency.
func (list money) sums() map[string]int64 {
	sums := map[string]int64{}
	for _, m := range list.known() {
		sums[m.Currency] += m.Units
	}
	return sums
}

// exceeds reports whether list tells of more than other. Two currencies cannot be compared.
func (list money) exceeds(other money) bool {
	own, others := list.where(store.Movement.Stands).sums(), other.where(store.Movement.Stands).sums()
	for code, units := range own {
		if len(others) == 0 || others[code] > 0 && units > others[code] {
			return true
		}
	}
	return len(other) == 0
}

// amount gives "$42.50", "at least €5.00 and $3.00", or "".
func (list money) amount() string {
	sums := list.sums()
	var parts []string
	for _, code := range slices.Sorted(maps.Keys(sums)) {
		parts = append(parts, wording.MoneyOf(sums[code], code).String())
	}
	if len(parts) > 0 && len(list.known()) < len(list) {
		parts[0] = "at least " + parts[0]
	}
	return strings.Join(parts, " and ")
}

// clause is dated by the first and the last movement.
func (list money) clause(word, text string) clause {
	if known := list.known(); len(known) > 0 {
		list = known
	}
	last := list[len(list)-1]
	return clause{word: word, text: strings.TrimSpace(text), at: last.At, first: list[0].At,
		orEarlier: last.Doubt == store.NoDate}
}

// changed is when the last of the movements came to its state.
func (list money) changed() time.Time {
	return slices.MaxFunc(list, func(a, b store.Movement) int { return a.ChangedAt.Compare(b.ChangedAt) }).ChangedAt
}

// moneyClauses says what the movements of a story's entries have come to.
func moneyClauses(entries []Entry) (clauses []clause) {
	paid := moneyOf(entries, wording.Paid).in(wording.Paid)
	// The amount of a refund or a dispute goes without saying when it is all that was paid.
	of := func(list money, word string) clause {
		if amount := amountOf(list, entries, word); amount != paid.amount() || len(list.known()) < len(list) {
			return list.clause(word, amount+" "+word)
		}
		return list.clause(word, word)
	}
	if len(paid) > 0 {
		clauses = append(clauses, paid.clause(wording.Paid, paidText(paid, entries)))
	}

	refunds := moneyOf(entries, wording.Refunded)
	if made := refunds.in(wording.Refunded); len(made) > 0 {
		clauses = append(clauses, of(made, wording.Refunded))
	}
	if pending := refunds.in(wording.RefundPending); len(pending) > 0 {
		clauses = append(clauses, pending.clause(wording.RefundPending, pending.amount()+" "+wording.RefundPending))
	}
	if failed := refunds.in(wording.RefundFailed); len(failed) > 0 {
		clauses = append(clauses, clause{word: wording.RefundFailed, text: wording.RefundFailed, at: failed.changed()})
	}

	disputes := moneyOf(entries, wording.Disputed)
	if len(disputes) > 0 {
		clauses = append(clauses, of(disputes, wording.Disputed))
	}
	for _, outcome := range []string{wording.DisputeClosed, wording.DisputeWon, wording.DisputeLost} {
		if ended := disputes.in(outcome); len(ended) > 0 {
			clauses = append(clauses, clause{word: outcome, text: outcome, at: ended.changed()})
		}
	}
	return clauses
}

// amountOf is the sum or, where the unit is not known, the first amount as it was sent.
func amountOf(list money, entries []Entry, word string) string {
	amount := list.amount()
	for _, e := range entries {
		if step := e.Facts.Step; amount == "" && len(list) == 1 && step.Word == word && step.Money.Unsure {
			return step.Money.String()
		}
	}
	return amount
}

func paidText(paid money, entries []Entry) string {
	amount := amountOf(paid, entries, wording.Paid)
	var owed wording.Step // the latest word of an order that it is paid only in part
	for _, e := range entries {
		if step := e.Facts.Step; step.Word == wording.PartlyPaid {
			owed = step
		}
	}
	whole, known := owed.Money.Units()
	switch {
	case owed.Word != "" && amount == "":
		return wording.PartlyPaid
	case known && !owed.Money.Unsure && paid.sums()[owed.Money.Currency] < whole:
		return "paid " + amount + " of " + owed.Money.String()
	case len(paid) > 1 && len(paid.known()) == len(paid):
		return fmt.Sprintf("paid %s in %d payments", amount, len(paid))
	}
	return "paid " + amount
}
