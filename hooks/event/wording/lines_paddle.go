package wording

import "strings"

// Paddle words that sender's events.
func Paddle() Wording {
	const (
		total   = "{details.totals.grand_total|details.totals.total:money}"
		product = "[ for {details.line_items.0.product.name|items.0.product.name}][ ({items.#:n item})]"
	)
	return Wording{
		subjects: "data",
		money:    paddleMoney,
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
			{"adjustment.created if action=chargeback", Disputed, "totals.total"},
		},
	}
}

// paddleMoney reads Paddle's strings of minor units.
func paddleMoney(amount, code string) string {
	switch strings.ToUpper(code) {
	case "CLP", "JPY", "KRW", "VND":
		return MinorMoney(amount, code, 0)
	}
	return MinorMoney(amount, code, 2)
}
