package storytest

import (
	"fmt"
	"time"
)

// Stripe is an event about an object, which is given without its braces.
func Stripe(id, eventType, object string, after time.Duration) Event {
	return Event{Source: "stripe", ID: id, Type: eventType, After: after, Body: `{"data":{"object":{"currency":"usd",` + object + `}}}`}
}

// Order is a Shopify order that is not paid yet. Its id is 820000000 followed by its number.
func Order(id string, number int, total, email, more string) Event {
	return Event{Source: "shopify", ID: id, Type: "orders/create", Body: fmt.Sprintf(`{"id":820000000%d,"name":"#%[1]d","order_number":%[1]d,"number":%d,`+
		`"total_price":%q,"currency":"USD","email":%q,"financial_status":"pending","line_items":[{"product_id":7700000000001,"title":"Mug"}]%s}`,
		number, number-1000, total, email, more)}
}

// Story5512 is order 5512 from its checkout to its dispute, of which few events have that number.
func Story5512() []Event {
	const day = 24 * time.Hour
	return []Event{
		{Source: "shopify", ID: "checkout", Type: "checkouts/create", After: -time.Minute, Body: `{"id":3700000000001,"token":"t","total_price":"42.50","currency":"USD"}`},
		Order("order", 5512, "42.50", "ann@example.com", `,"checkout_id":3700000000001,"customer":{"id":6100000000001}`),
		Stripe("intent", "payment_intent.succeeded", `"id":"pi_3Qa1AnnAnnAnn1","object":"payment_intent","amount":4250,"latest_charge":"ch_3Qa1AnnAnnAnn1",`+
			`"customer":"cus_AnnAnnAnnAnn1","receipt_email":"ann@example.com","metadata":{"order_id":"5512"}`, time.Minute),
		Stripe("charge", "charge.succeeded", `"id":"ch_3Qa1AnnAnnAnn1","object":"charge","amount":4250,"payment_intent":"pi_3Qa1AnnAnnAnn1"`, 2*time.Minute),
		{Source: "shopify", ID: "refund", Type: "refunds/create", After: day,
			Body: `{"id":9300000000001,"order_id":8200000005512,"transactions":[{"amount":"42.50","currency":"USD","status":"success"}]}`},
		Stripe("dispute", "charge.dispute.created", `"id":"dp_1Qa1AnnAnnAnn1","object":"dispute","amount":4250,"charge":"ch_3Qa1AnnAnnAnn1"`, 2*day),
	}
}

// Neighbours hold the digits 5512, or share order 5512's customer and product, and belong to other orders.
func Neighbours() []Event {
	return []Event{
		Order("number", 6512, "18.00", "mary.ann@example.com", ""),
		Stripe("cents", "charge.succeeded", `"id":"ch_3Qa1BobBobBob1","object":"charge","amount":5512,"metadata":{"order_id":"7001"}`, time.Hour),
		Order("phone", 7002, "1042.50", "ann@example.com.au", `,"phone":"+1 415 555 5512","created_at":"2026-12-26T10:42:50Z"`),
		Order("again", 7003, "9.00", "ann@example.com", `,"customer":{"id":6100000000001}`),
	}
}
