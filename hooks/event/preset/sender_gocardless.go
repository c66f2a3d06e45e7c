package preset

import "onceover/hooks/event/wording"

func init() {
	const why = "[: {details.cause:words}]"
	register(Preset{
		Name: "gocardless", Title: "GoCardless", SecretLabel: "Webhook secret",
		Group: Payments, About: "Direct debits and mandates",
		Setup: []string{
			"In the GoCardless dashboard, open Developers, and create a webhook endpoint with this URL.",
			"Copy the endpoint's secret and paste it here. The sandbox has its own.",
		},
		Redelivery: "GoCardless retries 8 times. After that, open each failed webhook under Developers and retry it, or list the events with its API.",

		oracle:    "the tests of GoCardless's Python library",
		check:     signature{in: inHeader("Webhook-Signature")},
		batch:     "events",
		id:        []field{inBody("id")},
		eventType: []field{inBody("resource_type"), inBody("action")},
		time:      inBody("created_at"),
		test:      []condition{inHeader("Origin").is("https://api-sandbox.gocardless.com")},

		// An event holds ids and no amount.
		Wording: wording.New(wording.Table{
			Lines: map[string]string{
				"payments.failed":               "Payment {links.payment} failed" + why,
				"payments.charged_back":         "Payment {links.payment} charged back" + why,
				"payments.*":                    "Payment {links.payment} {@verb}",
				"mandates.active":               "Mandate {links.mandate} is active",
				"mandates.failed":               "Mandate {links.mandate} failed" + why,
				"mandates.cancelled":            "Mandate {links.mandate} cancelled" + why,
				"mandates.*":                    "Mandate {links.mandate} {@verb}",
				"subscriptions.payment_created": "Subscription {links.subscription} created payment {links.payment}",
				"subscriptions.*":               "Subscription {links.subscription} {@verb}",
				"refunds.*":                     "Refund {links.refund} {@verb}",
				"payouts.*":                     "Payout {links.payout} {@verb}",
				"billing_requests.*":            "Billing request {links.billing_request} {@verb}",
				"instalment_schedules.*":        "Instalment schedule {links.instalment_schedule} {@verb}",
				"*":                             "{@type}[: {details.description}]",
			},
			KeyFacts: [][2]string{
				{"Payment", "links.payment"}, {"Mandate", "links.mandate"},
				{"Subscription", "links.subscription"}, {"What happened", "details.description"},
				{"Cause", "details.cause"}, {"Bank's code", "details.reason_code"},
				{"Will be retried", "details.will_attempt_retry"},
			},
			References: [][2]string{
				{"order", "resource_metadata.order_id"}, {"payment", "links.payment"},
				{"refund", "links.refund"}, {"subscription", "links.subscription"},
				{"mandate", "links.mandate"}, {"payout", "links.payout"},
				{"billing request", "links.billing_request"}, {"customer", "links.customer"},
			},
			Steps: [][3]string{
				{"payments.confirmed", wording.Paid, ""}, {"payments.failed", wording.PaymentFailed, ""},
				{"payments.charged_back", wording.Disputed, ""},
				{"refunds.paid", wording.Refunded, ""}, {"refunds.failed|refunds.funds_returned", wording.RefundFailed, ""},
				{"payments.chargeback_cancelled", wording.DisputeWon, ""}, {"payments.chargeback_settled", wording.DisputeLost, ""},
			},
			Objects: []wording.Object{
				{Kind: wording.Paid, CanFail: true, IDs: "links.payment"}, // one that was confirmed can still fail
				{Kind: wording.Refunded, IDs: "links.refund"}, {Kind: wording.Disputed, IDs: "links.payment"},
			},
			Processor: true,
			Problems: []string{
				"*.failed", "*.errored", "*.customer_approval_denied",
				"payments.charged_back", "mandates.blocked", "refunds.funds_returned",
			},
		}),
	})
}
