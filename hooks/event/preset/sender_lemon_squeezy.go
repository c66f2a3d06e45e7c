package preset

import "onceover/hooks/event/wording"

func init() {
	// Lemon Squeezy writes its amounts out itself, which is right in every currency.
	const (
		total   = "[ of {attributes.total_formatted}]"
		who     = "[ for {attributes.user_email}]"
		product = "[ to {attributes.product_name}]"
		payer   = "attributes.customer_id"
	)
	register(Preset{
		Name: "lemon-squeezy", Title: "Lemon Squeezy", SecretLabel: "Signing secret",
		Group: Payments, About: "Orders and subscriptions",
		Setup: []string{
			"Make up a secret of up to 40 characters and save it here first.",
			"In Lemon Squeezy, open Settings, then Webhooks, and add one with this URL and the same secret.",
			"Choose the events that you want. Test mode has its own webhooks.",
		},
		Redelivery: "Lemon Squeezy retries 3 times within about 3 minutes. After that, resend each one from the list on its Webhooks page.",

		unconfirmed: []string{
			"A retry has the same body. If it has not, it is kept as a second event.",
			"The unit of a currency that does not have two decimals. Such amounts are left out of totals.",
		},
		check: signature{in: inHeader("X-Signature")},
		// The id is a hash: data.id names the order or subscription, not the event.
		eventType: []field{inBody("meta.event_name").or(inHeader("X-Event-Name"))},
		time:      inBody("data.attributes.updated_at"),
		test:      []condition{inBody("meta.test_mode|data.attributes.test_mode").is("true")},
		secretKeys: []string{
			"key", "receipt", "invoice_url", "update_payment_method", "customer_portal", "customer_portal_update_subscription",
		},

		Wording: wording.New(wording.Table{
			Subjects: "data",
			LineKey:  familyBeforeUnderscore,
			Money:    lemonSqueezyUnit,
			Lines: map[string]string{
				"order.created":  "Order {attributes.order_number|id}" + total + " created[, {attributes.status:words}][: {attributes.first_order_item.product_name}]",
				"order.refunded": "Refund[ of {attributes.refunded_amount_formatted}] for order {attributes.order_number|id}",

				"subscription.payment_success":   "Subscription payment" + total + " received" + who,
				"subscription.payment_failed":    "Subscription payment" + total + " failed" + who,
				"subscription.payment_recovered": "Subscription payment" + total + " recovered" + who,
				"subscription.payment_refunded":  "Refund[ of {attributes.refunded_amount_formatted}] of a subscription payment" + who,
				"subscription.updated":           "Subscription" + product + " updated" + who + "[: {attributes.status:words}]",
				"subscription.*":                 "Subscription" + product + " {@verb}" + who,
				"license.*":                      "{@type}" + who,
			},
			KeyFacts: [][2]string{
				{"Order", "attributes.order_number"}, {"Total", "attributes.total_formatted"}, {"Status", "attributes.status"},
				{"Product", "attributes.product_name|attributes.first_order_item.product_name"}, {"Name", "attributes.user_name"},
				{"Email", "attributes.user_email"}, {"Renews", "attributes.renews_at"}, {"ID", "id"},
			},
			References: [][2]string{
				{"order number", "attributes.order_number"},
				{"order id", "attributes.order_id|attributes.first_order_item.order_id"}, {"invoice?subscription_payment_*", "id"},
				{"subscription", "attributes.subscription_id|attributes.first_subscription_item.subscription_id"}, {"email", "attributes.user_email"},
			},
			Steps: [][3]string{
				{"order.created if attributes.status=paid", wording.Paid, "attributes.total"},
				{"order.created", wording.Placed, "attributes.total"},
				{"subscription.payment_success|subscription.payment_recovered", wording.Paid, "attributes.total"},
				{"subscription.payment_failed", wording.PaymentFailed, "attributes.total"},
				{"order.refunded|subscription.payment_refunded", wording.Refunded, "attributes.refunded_amount"},
			},
			// A subscription's first invoice is the same money as its order, which it does not name.
			Objects: []wording.Object{
				{Kind: wording.Paid, When: "order.*", IDs: "order=id", Payer: payer},
				{Kind: wording.Paid, When: "subscription.payment_success if attributes.billing_reason=initial",
					IDs: "invoice=id", Payer: payer, MayRepeat: true},
				{Kind: wording.Paid, IDs: "invoice=id"},
				{Kind: wording.Refunded, When: "order.*", Form: wording.Running, IDs: "order=id", Payer: payer},
				{Kind: wording.Refunded, When: "* if attributes.billing_reason=initial", Form: wording.Running,
					IDs: "invoice=id", Payer: payer, MayRepeat: true},
				{Kind: wording.Refunded, Form: wording.Running, IDs: "invoice=id"},
			},
			Processor: true,
			IsNoise:   func(key string) bool { return key == "relationships" || key == "links" },
			Problems:  []string{"*_failed"},
		}),
	})
}

// lemonSqueezyUnit is "cents", which its documents do not explain for a currency that has none.
func lemonSqueezyUnit(code string) int {
	if wording.ISOMinor(code) != 2 {
		return wording.UnknownUnit
	}
	return 2
}
