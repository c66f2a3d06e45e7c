package preset

import (
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		payment = "Payment[ of {total_money.amount|amount_money.amount:money}]"
		refund  = "Refund[ of {amount_money.amount:money}]"
		order   = "[ for order {reference_id}]"
		invoice = "Invoice {invoice_number|id}"
	)
	register(Preset{
		Name: "square", Title: "Square", SecretLabel: "Signature key",
		Group: Payments, About: "Payments and orders",
		Setup: []string{
			"In the Square Developer Console, open your application, then Webhooks and Subscriptions, and add one with this URL.",
			"Choose the events that you want, and save.",
			"Open the subscription, show its signature key and paste it here. The sandbox has its own.",
			"Square signs the URL, so behind a proxy set ONCEOVER_PUBLIC_URL to the address that Square calls.",
		},
		Redelivery: "Square retries for 24 hours. After that, fetch the missed events with its Events API, which keeps 28 days once it is turned on.",

		oracle:    "the tests of Square's Go library",
		check:     signature{in: inHeader("X-Square-HmacSha256-Signature"), encoding: asBase64, text: "{url}{body}"},
		id:        []field{inBody("event_id")},
		eventType: []field{inBody("type")},
		time:      inBody("created_at"),
		test: []condition{
			inHeader("Square-Environment").is("Sandbox"), inBody("type").is("webhooks.test_notification"),
		},
		attempt:    inHeader("Square-Retry-Number"),
		secretKeys: []string{"gan", "gift_card_gan"}, // A gift card's number can be spent.

		Wording: wording.New(wording.Table{
			Subjects: "data.object.payment|data.object.refund|data.object.invoice|data.object.dispute|data.object.subscription|" +
				"data.object.customer|data.object.payout|data.object.booking|data.object.order_created|data.object.order_updated|" +
				"data.object.order_fulfillment_updated|data.object|data",
			LineKey: squareOutcome,
			Money:   wording.ISOMinor,
			Lines: map[string]string{
				"payment.approved": payment + " approved, not yet captured" + order,
				"payment.failed":   payment + " failed" + order + "[: {card_details.errors.0.code:words}]",
				"payment.*":        payment + " {@verb}" + order,
				"refund.*":         refund + " {@verb}[: {reason}]",

				"invoice.payment_made":            "Payment made on invoice {invoice_number|id}[, now {status:words}]",
				"invoice.scheduled_charge_failed": "Automatic payment of invoice {invoice_number|id} failed",
				"invoice.*":                       invoice + " {@verb}[: {title}]",

				"dispute.created":           "Payment[ of {amount_money.amount:money}] disputed[: {reason:words}]",
				"dispute.state.updated":     "Dispute[ of {amount_money.amount:money}] updated[: {state:words}]",
				"order.fulfillment.updated": "Fulfillment of order {order_id} updated[: {fulfillment_update.0.new_state:words}]",
				"order.*":                   "Order {order_id} {@verb}[: {state:words}]",
				"subscription.*":            "Subscription {@verb}[: {status:words}]",
				"customer.*":                "Customer {email_address|company_name|id} {@verb}",
				"payout.*":                  "Payout[ of {amount_money.amount:money}] {@verb}",
				"booking.*":                 "Booking {@verb}[: {status:words}]",

				"webhooks.test_notification": "Test notification from Square",
			},
			KeyFacts: [][2]string{
				{"Order", "reference_id"}, {"Invoice", "invoice_number"},
				{"Amount", "total_money.amount|amount_money.amount"}, {"Status", "status|state"},
				{"Reason", "card_details.errors.0.code|reason"}, {"Email", "buyer_email_address|email_address|primary_recipient.email_address"},
				{"Receipt", "receipt_number"}, {"ID", "id|order_id"},
			},
			References: [][2]string{
				{"order?payment.*", "reference_id"}, {"dispute?dispute.*", "id"}, {"", "id"},
				{"payment", "payment_id|disputed_payment.payment_id"}, {"checkout", "order_id"},
				{"subscription", "subscription_id"}, {"email", "buyer_email_address|email_address|primary_recipient.email_address"}, {"customer", "customer_id|primary_recipient.customer_id"},
			},
			Steps: [][3]string{
				{"payment.completed", wording.Paid, "total_money.amount|amount_money.amount"},
				{"payment.approved", wording.Authorised, "total_money.amount|amount_money.amount"},
				{"payment.failed", wording.PaymentFailed, "total_money.amount|amount_money.amount"},
				{"refund.completed", wording.Refunded, "amount_money.amount"},
				{"refund.failed|refund.rejected", wording.RefundFailed, "amount_money.amount"},
				{"refund.pending", wording.RefundPending, "amount_money.amount"},
				{"dispute.* if state=WON", wording.DisputeWon, "amount_money.amount"},
				{"dispute.* if state=LOST|ACCEPTED", wording.DisputeLost, "amount_money.amount"},
				{"dispute.* if state=INQUIRY_CLOSED", wording.DisputeClosed, "amount_money.amount"},
				{"dispute.created", wording.Disputed, "amount_money.amount"},
			},
			Objects: []wording.Object{
				// A payment is updated, and so reported again, at each of its refunds.
				{Kind: wording.Paid, IDs: "id", Date: "card_details.card_payment_timeline.captured_at|created_at"},
				{Kind: wording.Refunded, IDs: "id", Date: "created_at"},
				{Kind: wording.Disputed, When: "dispute.* if state", State: wording.Disputed, Amount: "amount_money.amount",
					IDs: "id dispute_id", Date: "reported_at|created_at"},
			},
			Processor: true,
			Problems:  []string{"*failed", "refund.rejected", "dispute.created", "oauth.authorization.revoked"},
		}),
	})
}

// squareOutcome words a payment or refund by its status: "payment.updated" is also the type of a failure.
func squareOutcome(eventType string, subject payload.Object) string {
	family, _, _ := strings.Cut(eventType, ".")
	if status := subject.Text("status"); status != "" && (family == "payment" || family == "refund") {
		return family + "." + strings.ToLower(status)
	}
	return eventType
}
