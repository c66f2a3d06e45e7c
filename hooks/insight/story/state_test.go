package story_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestTheStateCountsEachPaymentOnce(t *testing.T) {
	in := newInbox(t)
	const forOrder = `"metadata":{"order_id":"ORDER"},`
	charge := func(eventType, id string, cents, refunded int, after time.Duration) event {
		return stripe("", eventType, forOrder+fmt.Sprintf(`"id":"ch_%s_ORDER","object":"charge","amount":%d,"amount_refunded":%d`, id, cents, refunded), after)
	}
	refund := func(eventType, id string, cents int, after time.Duration) event {
		return stripe("", eventType, fmt.Sprintf(`"id":"re_%s_ORDER","object":"refund","charge":"ch_a_ORDER","amount":%d`, id, cents), after)
	}
	shop := func(eventType, more string, after time.Duration) event {
		return event{Source: "shopify", Type: eventType, After: after, Body: `{"order_number":ORDER,"total_price":"42.50","currency":"USD"` + more + `}`}
	}
	own := func(eventType, more string, after time.Duration) event {
		return event{Source: "default", Type: eventType, After: after, Body: `{"data":{"order_id":ORDER,"currency":"EUR"` + more + `}}`}
	}
	paid := charge("charge.succeeded", "a", 4250, 0, time.Minute)
	trial := paid
	trial.Test = true
	for n, c := range []struct {
		want   string
		events []event
	}{
		{"Paid $42.50 on 26 Dec", []event{shop("orders/create", "", 0), paid, shop("orders/paid", "", day), shop("orders/updated", `,"financial_status":"paid"`, 2*day),
			stripe("", "payment_intent.succeeded", forOrder+`"id":"pi_ORDER","object":"payment_intent","latest_charge":"ch_a_ORDER","amount":4250`, 0)}},
		{"Paid $85.00 in 2 payments by 27 Dec", []event{shop("orders/paid", "", 0), paid, charge("charge.succeeded", "b", 4250, 0, day)}},
		{"Paid $42.50 on 26 Dec, $10.00 refunded on 27 Dec", []event{paid, refund("refund.created", "a", 1000, day), charge("charge.refunded", "a", 4250, 1000, day)}},
		{"Paid $42.50 on 26 Dec, refunded by 28 Dec", []event{paid, refund("refund.created", "a", 1000, day), charge("charge.refunded", "a", 4250, 1000, day),
			refund("refund.created", "b", 3250, 2*day), charge("charge.refunded", "a", 4250, 4250, 2*day)}},
		{"Paid $42.50 on 26 Dec, refund failed on 28 Dec", []event{paid, refund("refund.created", "a", 4250, day), refund("refund.failed", "a", 4250, 2*day)}},
		{"Placed for $42.50 on 26 Dec, payment of $42.50 failed on 27 Dec", []event{shop("orders/create", "", 0), charge("charge.failed", "a", 4250, 0, day)}},
		{"Paid $42.50 on 26 Dec", []event{charge("charge.failed", "b", 4250, 0, 0), paid}},
		{"Authorised $42.50 on 26 Dec", []event{stripe("", "charge.succeeded", forOrder+`"amount":4250,"captured":false`, 0)}},
		{"One event, on 26 Dec", []event{stripe("", "checkout.session.completed", forOrder+`"amount_total":4250,"payment_status":"unpaid"`, 0)}},
		{"Placed for $42.50 on 26 Dec, no payment seen", []event{shop("orders/create", "", 0), trial}},
		{"Paid $42.50 on 26 Dec, as a test", []event{trial}},
		{"Paid $42.50 on 26 Dec, shipped on 27 Dec", []event{paid, shop("orders/fulfilled", "", day), {Source: "sendgrid", Type: "delivered", Body: `{"order_id":ORDER,"sg_message_id":"mORDER"}`}}},
		{"Paid $42.50 on 26 Dec, $15.00 refunded on 2 Jan 2027", []event{paid, {Source: "shopify", Type: "refunds/create", After: 7 * day,
			Body: `{"order_id":ORDER,"transactions":[{"amount":"10.00","currency":"USD"},{"amount":"5.00","currency":"USD"}]}`}}},
		{"Paid $42.50 on 26 Dec", []event{paid, {Source: "shopify", Type: "refunds/create", Body: `{"order_id":ORDER,"transactions":[]}`}}},
		{"Paid €20.00 on 26 Dec, at least €7.00 refunded on 28 Dec", []event{own("OrderPaid", `,"total":"20.00"`, 0),
			own("order.refunded", `,"total":"20.00","amount":"5.00"`, day), own("order.refunded", `,"amount":"7.00"`, 2*day)}},
		{"Paid 1999 EUR (or cents) on 26 Dec", []event{own("payment_succeeded", `,"amount":1999`, 0)}},
		{"Cancelled on 26 Dec", []event{own("order.updated", `,"status":"CANCELLED"`, 0)}},
	} {
		number := fmt.Sprint(3000 + n)
		for i, e := range c.events {
			e.ID, e.Body = fmt.Sprint(number, "-", i), strings.ReplaceAll(e.Body, "ORDER", number)
			in.Put(e)
		}
		if stories := in.named("order", number); len(stories) != 1 || len(stories[0].Entries) != len(c.events) {
			t.Errorf("%s: the events are not one story: %v", c.want, stories)
		} else {
			stories[0].Shops = nil // many of these have no shop's event
			equal(t, state(stories[0]), c.want)
		}
	}
}

func TestTheStatesDaysAreTheReaders(t *testing.T) {
	in := newInbox(t)
	in.Put(stripe("late", "charge.succeeded", `"amount":4250,"metadata":{"order_id":"1"}`, 10*time.Hour))
	equal(t, in.named("order", "1")[0].State(time.FixedZone("IST", 19800), time.Date(2026, 12, 30, 0, 0, 0, 0, time.UTC)), "Paid $42.50 on 27 Dec")
}
