package story

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"onceover/hooks/event/wording"
)

// total is the money of one step, in one currency.
type total struct {
	amount currency.Amount
	count  int       // of payments or refunds
	at     time.Time // when it reached this amount
	// atLeast is true when reports with no id differ, so that they may be one growing amount or several.
	atLeast bool
}

// account is one way in which a sender reports money. Stripe tells of one payment as a
// charge and as a payment intent, and the shop tells of it again, so accounts are never added up.
type account struct{ source, family, idKind, currency string }

// totals gives, for each currency, the highest total among the accounts.
func totals(entries []Entry, word string) (list []total) {
	reports := map[account][]Entry{}
	var accounts []account
	for _, e := range entries {
		if _, ok := e.Facts.Step.Money.Amount(); !ok || e.Facts.Step.Word != word {
			continue
		}
		a := account{e.SourceID, e.Type[:strings.LastIndexAny(e.Type, "./:")+1], idKind(e), e.Facts.Step.Money.Currency}
		if reports[a] == nil {
			accounts = append(accounts, a)
		}
		reports[a] = append(reports[a], e)
	}
	for _, a := range accounts {
		t := sum(reports[a], a.idKind)
		at := slices.IndexFunc(list, func(o total) bool { return o.amount.CurrencyCode() == a.currency })
		if at < 0 {
			list = append(list, t)
		} else if cmp.Or(compare(t.amount, list[at].amount), cmp.Compare(t.count, list[at].count),
			list[at].at.Compare(t.at)) > 0 {
			list[at] = t
		}
	}
	return list
}

// idKind is the kind of reference that tells an event's payment or refund from another.
func idKind(e Entry) string {
	kinds := []string{wording.KindPayment, wording.KindOrder, "invoice"}
	switch e.Facts.Step.Word {
	case wording.Refunded, wording.RefundFailed:
		kinds = slices.Insert(kinds, 0, wording.KindRefund)
	case wording.Disputed:
		kinds = slices.Insert(kinds, 0, wording.KindDispute)
	}
	for _, kind := range kinds {
		if slices.ContainsFunc(e.Facts.References, func(r wording.Reference) bool {
			return r.Kind == kind && r.Role == wording.Joins
		}) {
			return kind
		}
	}
	return ""
}

// sum adds up reports. Those with an id in common are of one payment, whose amount is the highest that they give.
func sum(reports []Entry, idKind string) (whole total) {
	var parts []*total
	byID := map[string]*total{}
	for _, e := range reports {
		var ids []string
		var part *total
		for _, r := range e.Facts.References {
			if r.Kind == idKind && r.Role == wording.Joins {
				ids = append(ids, r.Value)
				part = cmp.Or(part, byID[r.Value])
			}
		}
		amount, _ := e.Facts.Step.Money.Amount()
		if part == nil {
			part = &total{amount: amount, at: e.At}
			parts = append(parts, part)
		} else if order := compare(amount, part.amount); order != 0 {
			whole.atLeast = whole.atLeast || idKind == wording.KindOrder
			if order > 0 {
				part.amount, part.at = amount, e.At
			}
		}
		for _, id := range ids {
			byID[id] = part
		}
	}
	whole.amount, whole.at, whole.count = parts[0].amount, parts[0].at, len(parts)
	for _, part := range parts[1:] {
		whole.amount, _ = whole.amount.Add(part.amount)
		if part.at.After(whole.at) { // they have one currency
			whole.at = part.at
		}
	}
	return whole
}

// compare takes amounts of one currency.
func compare(a, b currency.Amount) int {
	order, _ := a.Cmp(b)
	return order
}

func (t total) String() string { return wording.MajorMoney(t.amount.Number(), t.amount.CurrencyCode()) }

// inParts says that a total was not one payment or refund.
func (t total) inParts(noun string) string {
	if t.count < 2 {
		return ""
	}
	return " in " + strconv.Itoa(t.count) + " " + noun + "s"
}
