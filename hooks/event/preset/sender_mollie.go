package preset

import (
	"cmp"
	"errors"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		amount = "[ of {amount.value:money}]"
		what   = "[: {description|entityId}]"
	)
	register(Preset{
		Name: "mollie", Title: "Mollie", SecretLabel: "Signing secret or token",
		Group: Payments, About: "Payments and payment links",
		Setup: []string{
			"In the Mollie dashboard, open Developers, then Webhooks, and create a webhook with this URL.",
			"Choose the events that you want, and paste its signing secret here.",
			"Classic webhooks, set by a payment's webhookUrl, are not signed. Give them a source of their own with a made-up secret, and add ?token=SECRET to the URL.",
			"A classic webhook holds only an id, the same for every change of status. So each one is kept as a new event, and your app fetches the status.",
		},
		Redelivery: "Mollie tries a classic webhook 10 times in 26 hours. After that, list the payments of that time with its API.",

		unconfirmed: []string{"How long signed webhooks are retried."},
		check:       anyOf{signature{in: inHeader("X-Mollie-Signature"), prefix: "sha256=", separator: ","}, token{}},
		checkSecret: checkMollieSecret,
		id:          []field{inBody("id")},
		idNote:      "`id`; classic webhooks never merge",
		eventType:   []field{inBody("type")},
		time:        inBody("createdAt"),
		test:        []condition{inBody("_embedded.entity.mode").is("test"), inBody("type").is("hook.ping")},
		refine:      typeClassicMollie,
		dedupe:      off,
		dedupeWhen:  inBody("type").missing(),

		Wording: wording.New(wording.Table{
			Subjects: "_embedded.entity|_embedded.payment-link",
			Money:    wording.Major,
			Lines: map[string]string{
				"payment.changed":      "Payment {id} changed its status",
				"order.changed":        "Order {id} changed its status",
				"payment-link.changed": "Payment link {id} changed its status",
				"payment.*":            "Payment" + amount + " {@verb}" + what,
				"payment-link.*":       "Payment link[ for {amount.value:money}] {@verb}" + what,
				"refund.*":             "Refund" + amount + " {@verb}" + what,
				"chargeback.*":         "Chargeback" + amount + " {@verb}" + what,
				"payout.*":             "Payout" + amount + " {@verb}" + what,
				"sales-invoice.*":      "Invoice {invoiceNumber|entityId|id} {@verb}[: {totalAmount.value:money}]",
				"hook.ping":            "Test event from Mollie",
			},
			KeyFacts: [][2]string{
				{"Order", "metadata.order_id"}, {"Invoice", "invoiceNumber"},
				{"Amount", "amount.value|totalAmount.value"}, {"Status", "status"},
				{"Description", "description"}, {"Method", "method"}, {"ID", "entityId|id"},
			},
			References: [][2]string{
				{"order", "metadata.order_id"}, {"", "entityId|id"}, {"payment", "paymentId"}, {"customer", "customerId"},
			},
			Steps: [][3]string{
				{"payment.paid|payment-link.paid", wording.Paid, "amount.value"},
				{"payment.authorized", wording.Authorised, "amount.value"},
				{"payment.failed", wording.PaymentFailed, "amount.value"},
				{"refund.refunded", wording.Refunded, "amount.value"},
				{"refund.queued|refund.pending|refund.processing", wording.RefundPending, "amount.value"},
				{"refund.failed|refund.canceled", wording.RefundFailed, "amount.value"},
				{"chargeback.received", wording.Disputed, "amount.value"}, {"chargeback.reversed", wording.DisputeWon,
					"amount.value"},
			},
			// A link does not name the payment that was made through it.
			Objects: []wording.Object{
				{Kind: wording.Paid, When: "payment-link.paid", IDs: "entityId|id", Payer: "description", MayRepeat: true},
				{Kind: wording.Paid, IDs: "entityId|id", Payer: "description"},
				{Kind: wording.Refunded, IDs: "entityId|id"}, {Kind: wording.Disputed, IDs: "entityId|id"},
			},
			Processor: true,
			IsNoise:   func(key string) bool { return key == "_links" },
			Problems:  []string{"*.failed", "chargeback.received", "dispute.created"},
		}),
	})
}

// typeClassicMollie names the kind of object, which a classic webhook gives only as its id's prefix.
func typeClassicMollie(_ item, event *inbound.Event) {
	prefix, _, _ := strings.Cut(event.ID, "_")
	event.Type = cmp.Or(event.Type, map[string]string{
		"tr": "payment.changed", "ord": "order.changed", "pl": "payment-link.changed",
	}[prefix])
}

func checkMollieSecret(secret string) error {
	if len(secret) == len("live_")+30 && (strings.HasPrefix(secret, "live_") || strings.HasPrefix(secret, "test_")) {
		return errors.New("this is a Mollie API key; paste the webhook's signing secret, or make up a token for classic webhooks")
	}
	return checkOneLine(secret)
}
