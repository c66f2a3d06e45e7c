package preset

import (
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		amount = "[ of {amount:money}]"
		order  = "[ for order {reference|payment_reference}]"
		why    = order + "[: {response_summary}]"
	)
	register(Preset{
		Name: "checkout", Title: "Checkout.com", SecretLabel: "Signature key",
		Group: Payments, About: "Payments and disputes",
		Setup: []string{
			"In the Checkout.com Dashboard, open Developers, then Webhooks, and create a webhook with this URL.",
			"Generate a signature key and paste it here. The authorization header key is not needed.",
			"Choose the events, and the entities and processing channels that they come from.",
		},
		Redelivery: "Checkout.com retries 8 times in about 30 hours. After that, resend the events from the Dashboard, or reflow them with its Workflows API.",

		check:       signature{in: inHeader("Cko-Signature")},
		id:          []field{inBody("id")},
		eventType:   []field{inBody("type")},
		time:        inBody("created_on|timestamp"),
		retryFields: []string{"action_invocations"},

		Wording: wording.New(wording.Table{
			Subjects: "data",
			LineKey:  familyBeforeUnderscore,
			Money:    checkoutUnit,
			Lines: map[string]string{
				"payment.approved":         "Payment" + amount + " authorised" + order,
				"payment.declined":         "Payment" + amount + " declined" + why,
				"payment.capture_declined": "Capture" + amount + " declined" + why,
				"payment.capture_pending":  "Capture" + amount + " pending" + order,
				"payment.refunded":         "Refund" + amount + " sent" + order,
				"payment.refund_declined":  "Refund" + amount + " declined" + why,
				"payment.refund_pending":   "Refund" + amount + " pending" + order,
				"payment.void_declined":    "Cancelling a payment" + amount + " was declined" + why,
				"payment.paid":             "Payout" + amount + " paid[: {reference}]",
				"payment.*":                "Payment" + amount + " {@verb}" + order,
				"card.verified":            "Card verified" + order,
				"card.*":                   "{@type}" + why,
				"dispute.received":         "Payment" + amount + " disputed" + order + "[: {category:words}]",
				"dispute.*":                "Dispute" + amount + order + ": {@verb}",
			},
			KeyFacts: [][2]string{
				{"Order", "reference|payment_reference"}, {"Amount", "amount"},
				{"Response", "response_summary"}, {"Reason", "category"},
				{"Email", "customer.email"}, {"Card", "source.scheme"}, {"Payment", "payment_id|id"},
			},
			References: [][2]string{
				{"order", "reference|payment_reference"}, {"payment", "payment_id|id"},
				{"refund?payment_refund*", "action_id"}, {"email", "customer.email"}, {"customer", "customer.id"},
			},
			Steps: [][3]string{
				{"payment.approved", wording.Authorised, "amount"}, {"payment.captured", wording.Paid, "amount"},
				{"payment.declined|payment.capture_declined", wording.PaymentFailed, "amount"},
				{"payment.refunded", wording.Refunded, "amount"}, {"payment.refund_declined", wording.RefundFailed, "amount"},
				{"dispute.received|dispute.evidence_required", wording.Disputed, "amount"},
				{"payment.refund_pending", wording.RefundPending, "amount"},
				{"dispute.*won", wording.DisputeWon, "amount"},
				{"dispute.*lost|dispute.accepted|dispute.expired", wording.DisputeLost, "amount"},
				{"dispute.canceled|dispute.resolved", wording.DisputeClosed, "amount"},
			},
			// Each capture and refund is an action on its payment.
			Objects: []wording.Object{
				{Kind: wording.Paid, IDs: "action_id", Of: "id"}, {Kind: wording.Refunded, IDs: "action_id", Of: "id"},
				{Kind: wording.Disputed, When: "dispute.*", State: wording.Disputed, Amount: "amount", IDs: "id", Of: "payment_id"},
			},
			Processor: true,
			IsNoise:   func(key string) bool { return key == "_links" || key == "event_links" || key == "action_invocations" },
			Problems: []string{
				"*_declined", "*_failed", "payment_returned", "dispute_received",
				"dispute_evidence_required", "dispute_*lost", "fraud_reported",
			},
		}),
	})
}

// familyBeforeUnderscore gives "payment_capture_declined" the line key "payment.capture_declined".
func familyBeforeUnderscore(eventType string, _ payload.Object) string {
	return strings.Replace(eventType, "_", ".", 1)
}

// checkoutUnit follows Checkout.com's own lists, by which CLP has two decimals.
func checkoutUnit(code string) int {
	switch code {
	case "BIF", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	}
	return 2
}
