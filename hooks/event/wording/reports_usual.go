package wording

import (
	"cmp"
	"slices"

	"onceover/hooks/event/payload"
)

// usualReports is for a sender that we know nothing about, whose ids are its references.
func usualReports(eventType string, subject payload.Object, facts StoryFacts) []Report {
	ids := func(kinds ...string) (list []string) {
		for _, r := range facts.References {
			if r.Role == Joins && slices.Contains(kinds, r.Kind) {
				list = append(list, r.String())
			}
		}
		return list
	}
	r := Report{State: facts.Step.Word, Money: facts.Step.Money, Payer: subject.Text("customer_id|customerId|customer.id")}
	switch {
	case r.State == Placed && len(ids(KindOrder)) > 0: // nothing is paid yet, which dates what is paid later
		r.State, r.Money = Paid, Money{Number: "0", Currency: r.Money.Currency}
	case r.State == PartlyPaid:
		r.State, r.Money = Paid, readMoney(subject.Text("amount_paid|amountPaid|paid_amount"), r.Money.Currency, nil)
	case r.State == PaymentFailed && len(ids(KindPayment)) > 0:
		return []Report{{State: r.State, Money: r.Money, IDs: ids(KindPayment)}}
	case !isMovement(r.State):
		return nil
	}

	kind := MoneyKind(r.State)
	noun, verb := nounAndVerb(eventType)
	isUpdate := saysLittle(pastTense(verb))
	if isUpdate { // its status may be months old
		r.Date = subject.Time(usualDates[kind])
		r.Earliest = subject.Time("created_at|createdAt|created")
	}
	own := ownKinds[kind]
	if noun == own {
		r.Date = cmp.Or(r.Date, r.Earliest)
	}
	r.IDs, r.Of = ids(own), ids(KindOrder, "invoice", "checkout")
	if kind != Paid {
		r.Of = append(r.Of, ids(KindPayment)...)
	}
	refundPath, _ := subject.Find(refundPaths)
	switch {
	case kind == Paid && (noun == KindOrder || noun == "invoice" || noun == "checkout"):
		// An order can have several invoices, each with a sum of its own.
		r.Form, r.MayRepeat = Running, noun != KindOrder
		r.IDs, r.Of, r.Has = ids(noun), ids(KindOrder), ids(KindPayment)
		if noun == KindOrder {
			r.Of, r.Has = nil, ids(KindPayment, "invoice", "checkout")
		}
	case len(r.IDs) > 0, kind == Disputed, noun == own:
	case kind == Refunded && refundPath == "amount_refunded":
		r.Form, r.IDs, r.Of = Running, firstOf(ids(noun), r.Of), ids(KindOrder)
	case isUpdate:
		r.Form, r.IDs, r.Of = Fallback, firstOf(ids(noun), r.Of), ids(KindOrder)
	default: // as in order.refunded, whose amount may be this refund or all so far
		r.MayRepeat = kind == Refunded
	}
	if kind != Paid {
		r.Payer = ""
	}
	return []Report{r}
}

// ownKinds has the kind of reference that names a movement of each kind.
var ownKinds = map[string]string{Paid: KindPayment, Refunded: KindRefund, Disputed: KindDispute}

var usualDates = map[string]string{
	Paid: "paid_at|paidAt|date_paid|processed_at|processedAt", Refunded: "refunded_at|refundedAt",
}

func firstOf(a, b []string) []string {
	if len(a) > 0 {
		return a
	}
	return b
}
