package preset

import "onceover/hooks/event/wording"

func init() {
	const (
		amount  = "[ of {transaction.amount:money}]"
		who     = "[ for {customer.company|customer.email|customer.id}]"
		invoice = "[, invoice {invoice.id}]"
	)
	register(Preset{
		Name: "chargebee", Title: "Chargebee", SecretLabel: "Password",
		Group: Payments, About: "Subscriptions and invoices",
		Setup: []string{
			"Chargebee does not sign. Make up a long password and save it here first.",
			"In Chargebee, open Settings, then Configure Chargebee and Webhooks, and add one with this URL.",
			"Turn on basic authentication, with any user name and that password, and choose the events that you want.",
		},
		Redelivery: "Chargebee retries 7 times over 2 to 3 days. After that, open each event under Logs and resend its webhook.",

		unconfirmed: []string{
			"The unit of a currency with no decimals, other than JPY, KRW, XAF and XOF. Such amounts are left out of totals.",
		},
		check:       token{basic: true},
		id:          []field{inBody("id")},
		eventType:   []field{inBody("event_type")},
		time:        inBody("occurred_at"),
		retryFields: []string{"webhooks", "webhook_status", "webhook_failure_reason"},

		// An event holds several resources, such as a transaction and its invoice, so each path names one.
		Wording: wording.New(wording.Table{
			Subjects: "content",
			LineKey:  familyBeforeUnderscore,
			Money:    chargebeeUnit,
			Lines: map[string]string{
				"payment.succeeded":    "Payment" + amount + " received" + who + invoice,
				"payment.failed":       "Payment" + amount + " failed" + who + "[: {transaction.error_text}]",
				"payment.initiated":    "Payment" + amount + " started" + who + invoice,
				"payment.refunded":     "Refund" + amount + " sent" + who + invoice,
				"payment.*":            "{@type}" + who,
				"refund.initiated":     "Refund" + amount + " started" + who + invoice,
				"invoice.*":            "Invoice {invoice.id}[ of {invoice.total:money}] {@verb}[: {invoice.status:words}]",
				"credit.*":             "{@type}[: {credit_note.id}][, {credit_note.total:money}]",
				"subscription.renewed": "Subscription renewed" + who + "[: {invoice.total:money}]",
				"subscription.*":       "{@type}" + who + "[: {subscription.subscription_items.0.item_price_id|subscription.plan_id}]",
				"customer.*":           "Customer {customer.company|customer.email|customer.id} {@verb}",
				"card.*":               "{@type}" + who,
			},
			KeyFacts: [][2]string{
				{"Invoice", "invoice.id"}, {"Amount", "transaction.amount|credit_note.total|invoice.total"},
				{"Status", "transaction.status|subscription.status|invoice.status"},
				{"Reason", "transaction.error_text|subscription.cancel_reason"},
				{"Plan", "subscription.subscription_items.0.item_price_id|subscription.plan_id"}, {"Company", "customer.company"},
				{"Email", "customer.email"}, {"Next billed", "subscription.next_billing_at"},
			},
			References: [][2]string{
				{"invoice", "invoice.id|credit_note.reference_invoice_id"}, {"refund?payment_refunded", "transaction.id"},
				{"payment", "transaction.id"}, {"payment", "transaction.id_at_gateway"},
				{"subscription", "subscription.id|invoice.subscription_id"}, {"email", "customer.email"},
				{"customer", "customer.id|invoice.customer_id|transaction.customer_id"},
			},
			Steps: [][3]string{
				{"payment.succeeded", wording.Paid, "transaction.amount"},
				{"payment.failed", wording.PaymentFailed, "transaction.amount"},
				{"payment.refunded", wording.Refunded, "transaction.amount"},
				{"refund.initiated", wording.RefundPending, "transaction.amount"},
				{"transaction.updated if transaction.type=refund if transaction.status=failure|voided",
					wording.RefundFailed, "transaction.amount"},
			},
			Objects: []wording.Object{
				{Kind: wording.Paid, CanFail: true, IDs: "transaction.id"}, // a direct debit can fail afterwards
				{Kind: wording.Refunded, IDs: "transaction.id", Date: "transaction.date"},
			},
			IsNoise:  func(key string) bool { return key == "object" || key == "resource_version" || key == "webhooks" },
			Problems: []string{"*_failed", "card_expired", "payment_source_expired"},
		}),
	})
}

// chargebeeUnit has hundredths also where ISO 4217 has thousandths.
func chargebeeUnit(code string) int {
	switch {
	case code == "JPY", code == "KRW", code == "XAF", code == "XOF":
		return 0
	case wording.ISOMinor(code) == 0:
		return wording.UnknownUnit
	}
	return 2
}
