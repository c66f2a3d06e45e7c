package wording

import (
	"strings"

	"onceover/hooks/event/payload"
)

// Stripe words that sender's events.
func Stripe() Wording {
	const (
		order    = "[ for order {metadata.order_number|metadata.order_id|metadata.orderId|metadata.order}]"
		payer    = "[ from {billing_details.name|billing_details.email|receipt_email}]"
		customer = "[ ({customer_name|customer_email})]"
		buyer    = "[ ({customer_details.name|customer_details.email|customer_email})]"
		plan     = "[: {items.data.0.quantity} × {items.data.0.price.unit_amount:money}][ ({items.data.0.price.nickname})][, {status:words}]"
	)
	return Wording{
		subjects: "data.object|related_object",
		unit:     stripeUnit,
		lineKey:  stripeLineKey,
		lines: map[string]string{
			"invoice.paid":              "Invoice {number|id} paid[: {amount_paid:money}]" + order + customer,
			"invoice.payment_succeeded": "Payment of invoice {number|id} succeeded[: {amount_paid:money}]" + order + customer,
			"invoice.payment_failed":    "Payment of invoice {number|id} failed[: {amount_remaining|amount_due:money} due]" + order + customer,
			"invoice.upcoming":          "Invoice coming up[: {amount_due:money}]" + customer,
			"invoice.*":                 "Invoice {number|id} {@verb}[: {total|amount_due:money}]" + order + customer,

			"payment_intent.created":         "Payment[ of {amount:money}] started" + order,
			"payment_intent.processing":      "Payment[ of {amount:money}] is being processed" + order,
			"payment_intent.requires_action": "Payment[ of {amount:money}] is waiting for the customer to confirm" + order,
			"payment_intent.payment_failed": "Payment[ of {amount:money}] failed" +
				order + "[: {last_payment_error.message}]",
			"payment_intent.amount_capturable_updated": "Payment[ of {amount_capturable:money}] is ready to be captured" + order,
			"payment_intent.succeeded":                 "Payment[ of {amount_received|amount:money}] succeeded" + order + payer,
			"payment_intent.*":                         "Payment[ of {amount:money}] {@verb}" + order + payer,

			"charge.failed":           "Charge[ of {amount:money}] failed" + order + payer + "[: {failure_message}]",
			"charge.refunded":         "Charge refunded" + order + "[: {amount_refunded:money}][ of {amount:money}]",
			"charge.authorised":       "Charge[ of {amount:money}] authorised, not yet captured" + order + payer,
			"charge.released":         "Authorisation[ of {amount:money}] released" + order + payer,
			"charge.partial.refunded": "Charge refunded" + order + "[: {amount_refunded:money}][ of {amount_captured:money}]",
			"charge.partial.*":        "Charge[ of {amount_captured:money}] {@verb}[, out of {amount:money} authorised]" + order + payer,
			"charge.*":                "Charge[ of {amount:money}] {@verb}" + order + payer,
			"charge.dispute.created":  "Payment[ of {amount:money}] disputed[: {reason:words}]",
			"charge.dispute.*":        "Dispute[ over {amount:money}] {@verb}[: {status:words}]",
			"charge.refund.*":         "Refund[ of {amount:money}] {@verb}" + order + "[: {status:words}]",
			"refund.*":                "Refund[ of {amount:money}] {@verb}" + order + "[: {failure_reason|reason:words}]",

			"checkout.session.async_payment_succeeded": "Delayed checkout payment succeeded[: {amount_total:money}]" +
				order + buyer,
			"checkout.session.async_payment_failed": "Delayed checkout payment failed[: {amount_total:money}]" +
				order + buyer,
			"checkout.session.unpaid": "Checkout completed, not paid yet[: {amount_total:money}]" +
				order + buyer,
			"checkout.session.*": "Checkout {@verb}[: {amount_total:money}]" + order + buyer,

			"customer.*":                           "Customer {name|email|id} {@verb}",
			"customer.subscription.deleted":        "Subscription ended" + plan,
			"customer.subscription.trial_will_end": "Subscription's trial ends soon" + plan,
			"customer.subscription.*":              "Subscription {@verb}" + plan,

			"setup_intent.created":      "Customer started saving a payment method",
			"setup_intent.succeeded":    "Payment method saved for future payments[ ({payment_method_types.0:words})]",
			"setup_intent.setup_failed": "Payment method could not be saved[: {last_setup_error.message}]",
			"payment_method.*":          "Payment method {@verb}[: {card.brand} ending in {card.last4}]",

			"payout.*":          "Payout[ of {amount:money}] {@verb}[: {failure_message}]",
			"transfer.reversed": "Transfer reversed[: {amount_reversed:money}][ of {amount:money}]",
			"transfer.*":        "Transfer[ of {amount:money}] {@verb}",
			"credit_note.*":     "Credit note {number|id} {@verb}[: {total:money}]",
			"product.*":         "Product {name|id} {@verb}",
			"price.*":           "Price[ of {unit_amount:money}] {@verb}[: {nickname}]",
			"coupon.*":          "Coupon {name|id} {@verb}",

			"balance.available":                 "Balance available[: {available.0.amount:money}]",
			"radar.early_fraud_warning.created": "Card issuer warns of possible fraud[: {fraud_type:words}]",
			"v2.core.event_destination.ping":    "Stripe tested the connection",
			"thin":                              "{@type}: {id}",
		},
		problems: []string{"*failed", "charge.dispute.created",
			"radar.early_fraud_warning.created", "invoice.marked_uncollectible"},
		keyFacts: []labelled{
			{"Number", "number"}, {"Order", orderPaths}, {"", "amount_total|total|amount|amount_due"},
			{"", "amount_paid|amount_refunded"},
			{"", "amount_captured|amount_received"}, {"Payment", "payment_status"}, {"Status", "status"}, {"Name", "customer_name|customer_details.name|billing_details.name|name"},
			{"Email", "customer_email|customer_details.email|billing_details.email|receipt_email|email"},
			{"Reason", "failure_message|last_payment_error.message|reason"},
			{"Description", "description|lines.data.0.description"},
			{"Price", "items.data.0.price.unit_amount"}, {"Quantity", "items.data.0.quantity"}, {"Trial ends", "trial_end"},
			{"Customer", "customer"}, {"Created", "created"}, {"ID", "id"},
		},
		references: declare([]labelled{
			{"order", orderPaths}, {"order", "metadata.order_id|metadata.orderId"},
			{"maybe order", "client_reference_id"}, {"invoice number?", "number"}, {"", "id"},
			{"payment", "payment_intent|payments.data.0.payment.payment_intent|payment.payment_intent"}, {"payment", "charge|latest_charge"}, {"invoice", "invoice"},
			{"subscription", "subscription|parent.subscription_details.subscription"},
			{"email", "customer_email|customer_details.email|billing_details.email|receipt_email|email"}, {"customer", "customer"},
		}),
		steps: [][3]string{
			{"charge.succeeded|charge.captured", Paid, "amount"},
			{"charge.partial.succeeded|charge.partial.captured", Paid, "amount_captured"},
			{"payment_intent.succeeded", Paid, "amount_received|amount"},
			{"invoice.paid|invoice.payment_succeeded", Paid, "amount_paid"},
			{"checkout.session.completed if payment_status=paid", Paid, "amount_total"},
			{"checkout.session.async_payment_succeeded", Paid, "amount_total"},
			{"charge.authorised|payment_intent.amount_capturable_updated", Authorised, "amount"},
			{"charge.failed|payment_intent.payment_failed|invoice.payment_failed|checkout.session.async_payment_failed", PaymentFailed, "amount|amount_due|amount_total"},
			{"charge.refunded|charge.partial.refunded", Refunded, "amount_refunded"},
			{"refund.*|charge.refund.* if status=failed|canceled", RefundFailed, "amount"},
			{"refund.failed", RefundFailed, "amount"},
			{"refund.*|charge.refund.* if status=pending|requires_action", RefundPending, "amount"},
			{"refund.created", Refunded, "amount"},
			{"refund.updated|charge.refund.updated if status=succeeded", Refunded, "amount"},
			{"charge.dispute.* if status=won", DisputeWon, "amount"}, {"charge.dispute.* if status=lost", DisputeLost, "amount"},
			{"charge.dispute.* if status=warning_closed|prevented", DisputeClosed, "amount"},
			{"charge.dispute.created", Disputed, "amount"},
		},
		objects:     stripeObjects(),
		moreReports: stripeReports,
		processor:   true,
	}
}

// stripeLineKey tells the cases in which "amount" is not what was taken.
func stripeLineKey(eventType string, object payload.Object) string {
	family, verb := splitType(eventType)
	switch {
	case eventType == "checkout.session.completed" && object.Text("payment_status") == "unpaid":
		return "checkout.session.unpaid"
	case (strings.HasPrefix(eventType, "v1.") || strings.HasPrefix(eventType, "v2.")) &&
		verb != "ping" && object.Text("url") != "":
		return "thin"
	case family != "charge.":
		return eventType
	}
	taken := object.Text("amount_captured")
	uncaptured := object.Get("captured").Raw == "false"
	switch {
	case uncaptured && verb == "succeeded":
		return "charge.authorised"
	case uncaptured && verb == "refunded":
		return "charge.released"
	case taken != "" && taken != "0" && taken != object.Text("amount"):
		return "charge.partial." + verb
	}
	return eventType
}

// stripeUnit follows Stripe's list and not ISO 4217: ISK and UGX have no minor
// unit but are sent with two decimals, and MGA has one but is sent with none.
func stripeUnit(code string) int {
	switch code {
	case "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return 3
	}
	return 2
}
