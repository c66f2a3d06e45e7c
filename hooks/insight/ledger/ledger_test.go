package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/redact"
	"onceover/hooks/insight/ledger"
	"onceover/hooks/insight/story/storytest"
	"onceover/hooks/store"
)

type event = storytest.Event

const day = 24 * time.Hour

func stripe(eventType, object string, after time.Duration) event {
	return storytest.Stripe("", eventType, object, after)
}

func adyen(code, reference, original string, cents int64, currency, order, more string, after time.Duration) event {
	return event{Source: "adyen", Type: code, After: after, Body: fmt.Sprintf(`{"NotificationRequestItem":{"eventCode":%q,
		"pspReference":%q,"originalReference":%q,"amount":{"value":%d,"currency":%q},"merchantReference":%q,"success":"true"%s}}`,
		code, reference, original, cents, currency, order, more)}
}

// totals words a period's totals, and what is left out of them.
func totals(t *testing.T, in *storytest.Inbox, f store.MoneyFilter) string {
	t.Helper()
	sums, err := ledger.Sum(t.Context(), in.Store, f)
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, total := range sums.Totals {
		parts = append(parts, fmt.Sprint(total.Kind, " ", total.Money().Number, " ", total.Currency, " in ", total.Count))
	}
	for _, o := range sums.Omissions() {
		parts = append(parts, o.Counted()+" "+string(o.Doubt))
	}
	return strings.Join(parts, ", ")
}

func TestWhatSendersReportIsCountedOnceInAnyOrder(t *testing.T) {
	t.Parallel()
	const order = `"metadata":{"order_id":"88"},`
	charge := stripe("charge.succeeded", order+`"id":"ch_Aa1111111111","object":"charge","amount":9000,"payment_intent":"pi_Aa1111111111"`, 0)
	refund := func(eventType, id, status string, after time.Duration) event {
		return stripe(eventType, `"id":"re_`+id+`","object":"refund","charge":"ch_Aa1111111111","amount":9000,"status":"`+status+`"`, after)
	}
	dispute := func(eventType, status string, after time.Duration) event {
		return stripe(eventType, `"id":"dp_Aa1111111111","object":"dispute","charge":"ch_Aa1111111111","amount":9000,"status":"`+status+`"`, after)
	}
	shopify := func(eventType, more string, after time.Duration) event {
		return event{Source: "shopify", Type: eventType, After: after,
			Body: `{"id":5500088,"name":"#88","order_number":88,"total_price":"60.00","currency":"USD",` + more + `}`}
	}
	step := func(code, status string, after time.Duration) event {
		return adyen(code, "D1", "P1", 3000, "EUR", "88", `,"additionalData":{"disputeStatus":"`+status+`"}`, after)
	}
	capture := adyen("CAPTURE", "C1", "P1", 3000, "EUR", "88", "", 0)
	for name, c := range map[string]struct {
		totals, state string
		events        []event
	}{
		"a deposit and an invoice": {"paid 100.00 USD in 2", "Paid $100.00 in 2 payments by 27 Dec", []event{
			stripe("checkout.session.completed", order+`"id":"cs_1","object":"checkout.session","payment_status":"paid","payment_intent":"pi_Bb1111111111","amount_total":3500`, 0),
			stripe("charge.succeeded", `"id":"ch_Bb1111111111","object":"charge","payment_intent":"pi_Bb1111111111","amount":3500`, time.Second),
			stripe("invoice.paid", order+`"id":"in_Cc1111111111","object":"invoice","payment_intent":"pi_Cc1111111111","amount_paid":6500`, day)}},
		"a refund that fails and is redone": {"paid 90.00 USD in 1, refunded 90.00 USD in 1",
			"Paid $90.00 on 26 Dec, refund failed on 28 Dec, refunded on 29 Dec", []event{charge, refund("refund.created", "a", "succeeded", day),
				refund("refund.failed", "a", "failed", 2*day), refund("refund.created", "b", "succeeded", 3*day)}},
		"a refund that is pending": {"paid 90.00 USD in 1, 1 refund pending", "Paid $90.00 on 26 Dec, $90.00 refund pending on 27 Dec",
			[]event{charge, refund("refund.created", "a", "pending", day)}},
		"an inquiry that is closed": {"paid 90.00 USD in 1", "Paid $90.00 on 26 Dec, disputed on 27 Dec, dispute closed on 28 Dec", []event{charge,
			dispute("charge.dispute.created", "warning_needs_response", day), dispute("charge.dispute.closed", "warning_closed", 2*day)}},
		"a chargeback that is reversed and then lost": {"paid 30.00 EUR in 1, disputed 30.00 EUR in 1",
			"Paid €30.00 on 26 Dec, disputed on 27 Dec, dispute lost on 29 Dec", []event{capture, step("CHARGEBACK", "Undefended", day),
				step("CHARGEBACK_REVERSED", "Pending", 2*day), step("PREARBITRATION_LOST", "Lost", 3*day)}},
		"a tag on an old order": {"paid 60.00 USD in 1", "Paid $60.00 on 20 Sep",
			[]event{shopify("orders/updated", `"financial_status":"paid","processed_at":"2026-09-20T08:00:00Z","tags":"vip"`, 0)}},
		"an order that is paid in part": {"paid 20.00 USD in 1", "Paid $20.00 of $60.00 on 26 Dec",
			[]event{shopify("orders/create", `"financial_status":"partially_paid","total_outstanding":"40.00"`, 0)}},
		"a refund with a failed transaction": {"paid 60.00 USD in 1, refunded 15.00 USD in 1", "Paid $60.00 on 26 Dec, $15.00 refunded on 27 Dec, refund failed on 27 Dec",
			[]event{shopify("orders/paid", `"financial_status":"paid"`, 0), {Source: "shopify", Type: "refunds/create", After: day, Body: `{"id":7,"order_id":5500088,"transactions":[
				{"id":1,"kind":"refund","status":"failure","amount":"15.00","currency":"USD"},{"id":2,"kind":"refund","status":"success","amount":"15.00","currency":"USD"}]}`}}},
		"a buyer's currency": {"paid 55.00 EUR in 1", "Paid €55.00 on 26 Dec", []event{shopify("orders/paid",
			`"financial_status":"paid","total_price_set":{"presentment_money":{"amount":"55.00","currency_code":"EUR"}}`, 0)}},
		"dinars in hundredths": {"paid 34.500 KWD in 1", "", []event{{Source: "chargebee", Type: "payment_succeeded",
			Body: `{"content":{"transaction":{"id":"txn_9","amount":3450,"currency_code":"KWD"}}}`}}},
		"a decimal comma": {"paid 7.90 EUR in 1", "Paid €7.90 on 26 Dec",
			[]event{{Source: "default", Type: "payment.succeeded", Body: `{"order_id":"88","amount":"7,90","currency":"EUR"}`}}},
		"an unknown unit": {"1 payment unknown_unit", "Paid 790 EUR (or cents) on 26 Dec",
			[]event{{Source: "default", Type: "payment.succeeded", Body: `{"order_id":"88","amount":790,"currency":"EUR"}`}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := storytest.New(t)
			for range 2 {
				in.Run(`DELETE FROM events`)
				for i, e := range c.events {
					e.ID = fmt.Sprint(i)
					in.Put(e)
				}
				if got := totals(t, in, store.MoneyFilter{}); got != c.totals {
					t.Errorf("the totals are %q, want %q", got, c.totals)
				}
				if got := stateOf(t, in, "88"); got != c.state {
					t.Errorf("the story is %q, want %q", got, c.state)
				}
				slices.Reverse(c.events)
			}
		})
	}
}

func stateOf(t *testing.T, in *storytest.Inbox, order string) string {
	t.Helper()
	found, err := in.Finder.Named(t.Context(), "order", order)
	if err != nil || len(found.Stories) > 1 {
		t.Fatalf("order %s has %d stories: %v", order, len(found.Stories), err)
	}
	if len(found.Stories) == 0 {
		return ""
	}
	found.Stories[0].Shops = nil
	return found.Stories[0].State(time.UTC, storytest.Start)
}

func TestTotalsOutliveAnErasureAndFollowADeletion(t *testing.T) {
	t.Parallel()
	in := storytest.New(t)
	stored := in.Put(storytest.Story5512()...)
	stripeOnly := store.MoneyFilter{SourceID: in.Sources.BySlug("stripe").ID}
	const before = "paid 42.50 USD in 1, disputed 42.50 USD in 1"
	for _, e := range stored {
		if err := in.Erase(e.Seq, redact.WithoutItem); err != nil {
			t.Fatal(err)
		}
	}
	in.CatchUp()
	if got := totals(t, in, stripeOnly); got != before {
		t.Errorf("after erasing: %q", got)
	}
	in.Run(`DELETE FROM events WHERE event_id IN ('dispute', 'intent')`)
	in.CatchUp()
	if got := totals(t, in, stripeOnly); got != "paid 42.50 USD in 1" {
		t.Errorf("after deleting the dispute and one of two reports: %q", got)
	}
}
