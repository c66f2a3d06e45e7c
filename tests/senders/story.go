package senders

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

// Story is one order from its placing to its dispute, with a step between its events' times.
// The refund has only the order's long id, and the dispute only the charge.
func Story(number int, start time.Time, step time.Duration) []Request {
	o := Order{Number: number, Item: "Copper kettle", Amount: 4250, Currency: "USD", Email: "ann@example.com"}
	refunded, disputed := start.Add(step), start.Add(2*step)
	return []Request{
		Shopify("orders/create", o, start),
		Stripe("charge.succeeded", o, start.Add(time.Minute)),
		shopifyEvent("refunds/create", o, refunded, fmt.Sprintf(`{"id":93000000%05d,"order_id":%s,"created_at":%q,"note":"Arrived dented",`+
			`"transactions":[{"kind":"refund","status":"success","amount":%q,"currency":%q}]}`, o.Number, o.id(), refunded.UTC().Format(time.RFC3339), o.price(), o.Currency)),
		{Preset: "stripe", At: disputed, Body: fmt.Sprintf(`{"id":"evt_%s","object":"event","type":"charge.dispute.created","created":%d,"livemode":true,`+
			`"data":{"object":{"id":"dp_%[1]s","object":"dispute","amount":%[3]d,"currency":%q,"charge":%q,"reason":"product_unacceptable","status":"needs_response"}}}`,
			rand.Text()[:16], disputed.Unix(), o.Amount, strings.ToLower(o.Currency), o.charge())},
	}
}

// Neighbours are other orders' events that a search for the [Story] with this number of four digits could find by mistake.
func Neighbours(number int, start time.Time) []Request {
	at := func(minutes int) time.Time { return start.Add(time.Duration(minutes) * time.Minute) }
	cents := Order{Number: number + 1501, Item: "Pepper mill", Amount: number, Currency: "USD"}
	again := Order{Number: number + 1503, Item: "Copper kettle", Amount: 900, Currency: "USD", Email: "ann@example.com"}
	return []Request{
		// Shopify's "number" is the order's number less 1,000.
		Shopify("orders/create", Order{Number: number + 1000, Item: "Oven mitt", Amount: 1800, Currency: "USD", Email: "mary.ann@example.com"}, at(0)),
		Shopify("orders/create", cents, at(7)),
		Stripe("charge.succeeded", cents, at(8)),
		Shopify("orders/create", Order{Number: number + 1502, Item: "Espresso machine", Amount: 104250, Currency: "USD",
			Email: "ann@example.com.au", Phone: fmt.Sprint("+1 415 555 ", number)}, at(15)),
		Shopify("orders/create", again, at(24)),
		Stripe("charge.succeeded", again, at(25)),
	}
}
