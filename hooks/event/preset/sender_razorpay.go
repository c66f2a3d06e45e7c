package preset

import "onceover/hooks/event/wording"

func init() {
	const (
		paid   = "[ of {payment.entity.amount:money}]"
		who    = "[ from {payment.entity.email}]"
		refund = "Refund[ of {refund.entity.amount:money}]"
	)
	register(Preset{
		Name: "razorpay", Title: "Razorpay", SecretLabel: "Secret",
		Group: Payments, About: "Payments and subscriptions", Aliases: []string{"RazorpayX"},
		Setup: []string{
			"Make up a long secret and save it here first. It is not your API key's secret.",
			"In the Razorpay Dashboard, open Account & Settings, then Webhooks, and add one with this URL and the same secret.",
			"Choose the events that you want. Test mode has its own webhooks.",
			"When you change the secret, keep accepting the old one for 24 hours: retries are still signed with it.",
		},
		Redelivery: "Razorpay retries for 24 hours and then turns the webhook off. Turn it on again, and ask its support to replay the missed events.",

		oracle:    "Razorpay's Go library",
		check:     signature{in: inHeader("X-Razorpay-Signature")},
		id:        []field{inHeader("X-Razorpay-Event-Id")},
		eventType: []field{inBody("event")},
		time:      inBody("created_at"),

		// An event holds several entities, such as a refund and its payment, so each path names one.
		Wording: wording.New(wording.Table{
			Subjects: "payload",
			Money:    wording.ISOMinor,
			Lines: map[string]string{
				"payment.failed":          "Payment" + paid + who + " failed[: {payment.entity.error_description}]",
				"payment.*":               "Payment" + paid + who + " {@verb}",
				"payment.dispute.created": "Payment disputed[ for {dispute.entity.amount:money}][: {dispute.entity.reason_code:words}]",
				"payment.dispute.*":       "Dispute[ of {dispute.entity.amount:money}]: {@verb}",
				"payment.downtime.*":      "Downtime of a payment method {@verb}",
				"order.*":                 "Order {order.entity.receipt|order.entity.id} {@verb}[: {order.entity.amount_paid:money}]",
				"refund.*":                refund + " {@verb}",
				"invoice.expired":         "Invoice {invoice.entity.invoice_number|invoice.entity.id} expired",
				"invoice.*":               "Invoice {invoice.entity.invoice_number|invoice.entity.id} {@verb}[: {invoice.entity.amount_paid:money}]",
				"payment_link.*":          "Payment link[ for {payment_link.entity.amount:money}] {@verb}[: {payment_link.entity.description}]",
				"subscription.charged":    "Subscription {subscription.entity.id} charged[ {payment.entity.amount:money}]",
				"subscription.pending":    "Subscription {subscription.entity.id} could not be charged, and will be tried again",
				"subscription.*":          "Subscription {subscription.entity.id} {@verb}",
				"payout.*":                "Payout[ of {payout.entity.amount:money}] {@verb}",
			},
			KeyFacts: [][2]string{
				{"Order", "order.entity.receipt|payment.entity.order_id"},
				{"Amount", "refund.entity.amount|dispute.entity.amount|payout.entity.amount|payment.entity.amount"},
				{"Status", "refund.entity.status|dispute.entity.status|payout.entity.status|subscription.entity.status|payment.entity.status"},
				{"Reason", "payment.entity.error_description|dispute.entity.reason_code"}, {"Method", "payment.entity.method"},
				{"Email", "payment.entity.email"}, {"Payment", "payment.entity.id"}, {"Subscription", "subscription.entity.id"},
			},
			References: [][2]string{
				{"order", "order.entity.receipt|payment.entity.notes.order_id"},
				{"payment", "payment.entity.id|refund.entity.payment_id"}, {"checkout", "order.entity.id|payment.entity.order_id"},
				{"refund", "refund.entity.id"}, {"dispute", "dispute.entity.id"},
				{"invoice", "invoice.entity.id|payment.entity.invoice_id"},
				{"subscription", "subscription.entity.id"}, {"payout", "payout.entity.id"}, {"email", "payment.entity.email"},
			},
			Steps: [][3]string{
				{"payment.captured|order.paid|invoice.paid|subscription.charged", wording.Paid, "payment.entity.amount"}, {"payment.authorized", wording.Authorised, "payment.entity.amount"},
				{"payment.failed", wording.PaymentFailed, "payment.entity.amount"},
				{"refund.created if refund.entity.status=pending", wording.RefundPending, "refund.entity.amount"},
				{"refund.created|refund.processed", wording.Refunded, "refund.entity.amount"},
				{"refund.failed", wording.RefundFailed, "refund.entity.amount"},
				{"payment.dispute.created", wording.Disputed, "dispute.entity.amount"},
				{"payment.dispute.won", wording.DisputeWon, "dispute.entity.amount"},
				{"payment.dispute.lost", wording.DisputeLost, "dispute.entity.amount"},
				{"payment.dispute.closed", wording.DisputeClosed, "dispute.entity.amount"},
			},
			Objects: []wording.Object{
				{Kind: wording.Paid, IDs: "payment.entity.id"},
				// Razorpay "refunds" a payment that was never captured.
				{Kind: wording.Refunded, When: "refund.* if payment.entity.captured=false", Never: true},
				{Kind: wording.Refunded, IDs: "refund.entity.id", Date: "refund.entity.created_at"},
				{Kind: wording.Disputed, IDs: "dispute.entity.id", Date: "dispute.entity.created_at"},
			},
			Processor: true,
			Problems: []string{
				"*.failed", "payment.dispute.created", "payment.dispute.lost", "payment.dispute.action_required",
				"subscription.pending", "subscription.halted", "payout.rejected", "payout.reversed",
			},
		}),
	})
}
