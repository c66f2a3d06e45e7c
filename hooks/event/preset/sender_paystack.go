package preset

import (
	"errors"
	"strings"

	"onceover/hooks/event/wording"
)

func init() {
	const (
		amount = "[ of {amount:money}]"
		who    = "[ for {customer.email}]"
		plan   = "Subscription[ to {plan.name}]"
	)
	register(Preset{
		Name: "paystack", Title: "Paystack", SecretLabel: "Secret key",
		Group: Payments, About: "Payments and transfers",
		Setup: []string{
			"In the Paystack Dashboard, open Settings, then API Keys & Webhooks, and enter this URL as the webhook URL.",
			"Paste the secret key, which starts with sk_live_ or sk_test_. Use one source for each mode.",
			"Paystack signs with the key that also opens its API, so guard this server's data and backups as you guard that key.",
		},
		Redelivery: "Paystack retries for 72 hours. After that, list the transactions of that time in the Dashboard or with its API.",

		unconfirmed: []string{
			"A retry has the same body, and comes within 72 hours.",
		},
		check:       signature{in: inHeader("X-Paystack-Signature"), algorithm: hmacSHA512},
		checkSecret: checkPaystackSecret,
		idNote:      "A hash; events with no id or reference, such as a pending refund, never merge",
		eventType:   []field{inBody("event")},
		test:        []condition{inBody("data.domain").is("test")},
		// Two equal refunds of one payment have the same bytes until each gets its reference.
		dedupe:     off,
		dedupeWhen: inBody("data.id|data.reference|data.refund_reference|data.invoice_code|data.subscription_code|data.transfer_code").missing(),
		secretKeys: []string{"access_code", "bvn"},

		Wording: wording.New(wording.Table{
			Subjects: "data",
			Money:    wording.Hundredths,
			Lines: map[string]string{
				"charge.success":         "Payment" + amount + " received[ from {customer.email}][, reference {reference}]",
				"charge.dispute.create":  "Payment[ of {transaction.amount:money}] disputed[: {category:words}]",
				"charge.dispute.remind":  "Dispute[ of {refund_amount:money}] still needs an answer",
				"charge.dispute.resolve": "Dispute[ of {refund_amount:money}] resolved[: {resolution:words}]",
				"transfer.*":             "Transfer" + amount + "[ to {recipient.name}] {@verb}",
				"refund.*":               "Refund" + amount + " {@verb}" + who,
				"subscription.not_renew": plan + " will not renew" + who,
				"subscription.*":         plan + " {@verb}" + who,
				"invoice.payment_failed": "Payment of invoice {invoice_code} failed" + who,
				"invoice.*":              "Invoice {invoice_code}[ of {transaction.amount:money}] {@verb}[: {status:words}]",
				"paymentrequest.success": "Payment request" + amount + " paid[: {description}]",
				"paymentrequest.*":       "Payment request" + amount + " {@verb}[: {description}]",

				"subscription.expiring_cards": "Some subscribers' cards expire this month",
				"customeridentification.*":    "Identity check[ of {email}] {@verb}[: {reason}]",
			},
			KeyFacts: [][2]string{
				{"Reference", "reference|transaction_reference|transaction.reference"},
				{"Amount", "refund_amount|transaction.amount|amount"}, {"Status", "status"},
				{"Response", "gateway_response|reason"}, {"Email", "customer.email|email"},
				{"Plan", "plan.name"}, {"Channel", "channel"}, {"Answer by", "dueAt"},
			},
			References: [][2]string{
				{"order", "metadata.order_id"}, {"payment", "reference|transaction_reference|transaction.reference"},
				{"refund", "refund_reference"}, {"invoice", "invoice_code"},
				{"subscription", "subscription_code|subscription.subscription_code"},
				{"email", "customer.email"}, {"customer", "customer.customer_code|customer_code"},
			},
			Steps: [][3]string{
				{"charge.success", wording.Paid, "amount"}, {"invoice.payment_failed", wording.PaymentFailed, "amount"},
				{"refund.processed", wording.Refunded, "amount"},
				{"refund.failed", wording.RefundFailed, "amount"},
				{"charge.dispute.create", wording.Disputed, "refund_amount|transaction.amount"},
				{"charge.dispute.resolve if resolution=merchant-accepted|auto-accepted", wording.DisputeLost, "refund_amount|transaction.amount"},
				{"charge.dispute.resolve", wording.DisputeClosed, "refund_amount|transaction.amount"},
			},
			Objects: []wording.Object{
				{Kind: wording.Paid, IDs: "reference", Date: "paid_at"},
				{Kind: wording.Refunded, IDs: "id refund_reference", Of: "transaction_reference"},
				{Kind: wording.Disputed, IDs: "id", Of: "transaction.reference", Date: "created_at|createdAt"},
			},
			Processor: true,
			Problems:  []string{"*failed", "transfer.reversed", "charge.dispute.create", "charge.dispute.remind"},
		}),
	})
}

func checkPaystackSecret(secret string) error {
	if strings.HasPrefix(secret, "pk_") {
		return errors.New("this is the public key; paste the secret key, which starts with sk_")
	}
	return checkOneLine(secret)
}
