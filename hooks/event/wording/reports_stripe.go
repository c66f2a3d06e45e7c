package wording

import (
	"strconv"
	"strings"

	"onceover/hooks/event/payload"
)

// stripeObjects counts a charge and its payment intent as one payment. A session and an invoice give the sum of theirs.
func stripeObjects() []Object {
	const paidAt = "status_transitions.paid_at"
	return []Object{
		{Kind: Paid, When: "charge.*", IDs: "id payment_intent", Of: "invoice", Payer: "customer"},
		{Kind: Paid, When: "payment_intent.*", IDs: "id latest_charge charges.data.#.id",
			Of: "invoice payment_details.order_reference^in_", Payer: "customer"},
		{Kind: Paid, When: "invoice_payment.paid if payment.payment_intent|payment.charge", State: Paid,
			Amount: "amount_paid", IDs: "payment.payment_intent payment.charge", Of: "invoice", Date: paidAt},
		{Kind: Paid, When: "* if payment_intent|charge|payments.data.0.payment.payment_intent", Form: Running,
			IDs: "id invoice payment_intent charge payments.data.#.payment.payment_intent", Date: paidAt},
		// Since API version 2025-03-31, an invoice and its payment do not name each other.
		{Kind: Paid, Form: Running, IDs: "id invoice", Date: paidAt, Payer: "customer", MayRepeat: true},

		{Kind: Refunded, When: "charge.refunded|charge.partial.refunded", Form: Running, IDs: "id payment_intent"},
		{Kind: Refunded, IDs: "id", Of: "charge payment_intent", Date: "created"},
		{Kind: Disputed, When: "charge.dispute.*", State: Disputed, Amount: "amount",
			IDs: "id", Of: "charge payment_intent", Date: "created"},
	}
}

// stripeReports finds the part of an authorisation that was let go. Before API version
// 2025-03-31, Stripe reports that as a refund, although it was never paid.
func stripeReports(w *Wording, key string, event payload.Object) []Report {
	if !strings.HasPrefix(key, "charge.partial.") && key != "charge.released" && key != "charge.expired" {
		return nil
	}
	charge, _ := w.subject(event)
	rest := charge.Get("amount").Int() - charge.Get("amount_captured").Int()
	refunded, version := charge.Get("amount_refunded").Int(), event.Text("api_version")
	isOld := version != "" && version < "2025-03-31"
	isRelease := key == "charge.released" || key == "charge.expired" || key == "charge.partial.captured"
	if rest <= 0 || refunded < rest || !isOld && !isRelease {
		return nil
	}
	return []Report{{
		State: Released, Money: w.Money(strconv.FormatInt(rest, 10), charge.Text("currency")),
		IDs: idsAt(charge, "released=id"), Of: idsAt(charge, "id payment_intent"),
	}}
}
