package wording

// Paddle words that sender's events.
func Paddle() Wording {
	const (
		total   = "{details.totals.grand_total|details.totals.total:money}"
		product = "[ for {details.line_items.0.product.name|items.0.product.name}][ ({items.#:n item})]"
	)
	return Wording{
		subjects: "data",
		unit:     paddleUnit,
		lines: map[string]string{
			"transaction.completed":      "Payment[ of " + total + "] completed" + product + "[, invoice {invoice_number}]",
			"transaction.paid":           "Payment[ of " + total + "] received" + product,
			"transaction.payment_failed": "Payment[ of " + total + "] failed" + product + "[: {payments.0.error_code:words}]",
			"transaction.past_due":       "Payment[ of " + total + "] is overdue" + product,
			"transaction.*":              "Transaction[ of " + total + "] {@verb}" + product,

			"subscription.trialing": "Trial started" + product,
			"subscription.past_due": "Subscription is overdue" + product,
			"subscription.*":        "Subscription {@verb}" + product,

			"adjustment.*":     "{action:words}[ of {totals.total:money}] {@verb}[, {status:words}][: {reason}]",
			"customer.*":       "Customer {name|email|id} {@verb}",
			"business.*":       "Business {name|id} {@verb}",
			"address.*":        "Customer's address {@verb}[: {country_code}]",
			"product.*":        "Product {name|id} {@verb}",
			"price.*":          "Price[ of {unit_price.amount:money}] {@verb}[: {name|description}]",
			"discount.*":       "Discount {code|description|id} {@verb}",
			"payout.*":         "Payout[ of {amount:money}] {@verb}",
			"payment_method.*": "Payment method {@verb}[: {type:words}]",
		},
		problems: []string{"*.payment_failed", "*.past_due"},
		keyFacts: []labelled{
			{"Invoice", "invoice_number"}, {"Order", orderPaths}, {"Total", "details.totals.grand_total|details.totals.total|totals.total|amount"},
			{"Status", "status"}, {"Product", "details.line_items.0.product.name|items.0.product.name"},
			{"Reason", "payments.0.error_code|reason"},
			{"Name", "name"}, {"Email", "email"}, {"Next billed", "next_billed_at"},
			{"Customer", "customer_id"}, {"Created", "created_at"}, {"ID", "id"},
		},
		references: declare([]labelled{
			{"order", orderPaths}, {"invoice number", "invoice_number"}, {"refund?adjustment.*", "id"},
			{"", "id"}, {"payment", "transaction_id"},
			{"subscription", "subscription_id"}, {"email", "email"}, {"customer", "customer_id"},
		}),
		steps: [][3]string{
			{"transaction.paid|transaction.completed", Paid, "details.totals.grand_total|details.totals.total"},
			{"transaction.payment_failed", PaymentFailed, "details.totals.grand_total|details.totals.total"},
			{"adjustment.* if action=refund if status=approved", Refunded, "totals.total"},
			{"adjustment.* if action=refund if status=pending_approval", RefundPending, "totals.total"},
			{"adjustment.* if action=refund if status=rejected", RefundFailed, "totals.total"},
			// Paddle takes the money back at a warning too.
			{"adjustment.created if action=chargeback|chargeback_warning", Disputed, "totals.total"},
			{"adjustment.created if action=chargeback_reverse", DisputeWon, "totals.total"},
			{"adjustment.created if action=chargeback_warning_reverse", DisputeClosed, "totals.total"},
		},
		objects: []Object{
			{Kind: Paid, IDs: "id", Date: "payments.0.captured_at"},
			{Kind: Refunded, IDs: "id", Of: "transaction_id", Date: "created_at"},
			// A reversal is an adjustment of its own, which names only the transaction.
			{Kind: Disputed, IDs: "transaction_id|id"},
		},
		processor: true,
	}
}

func paddleUnit(code string) int {
	switch code {
	case "CLP", "JPY", "KRW", "VND":
		return 0
	}
	return 2
}
