package attention_test

import (
	"fmt"
	"testing"
	"time"

	"onceover/hooks/insight/story/storytest"
	"onceover/hooks/store"
)

func TestOneFailureHasOneEntryWhateverTypesReportIt(t *testing.T) {
	f := start(t)
	refund := func(id, eventType, refundID string, after time.Duration) storytest.Event {
		return storytest.Stripe(id, eventType, `"id":"`+refundID+`","object":"refund","charge":"ch_3Qa1succeeded5512","amount":1000,"status":"failed"`, after)
	}
	f.put(order(5512), charge("succeeded", 5512, 0), refund("updated", "refund.updated", "re_3Qa1First11111", time.Hour))
	f.put(refund("failed", "refund.failed", "re_3Qa1First11111", time.Hour), refund("old", "charge.refund.updated", "re_3Qa1First11111", 2*time.Hour))
	f.lists(store.Unhandled, "updated")
	f.put(refund("another", "refund.failed", "re_3Qa1Second1111", time.Hour))
	f.lists(store.Unhandled, "updated", "another")

	intent := func(id string, after time.Duration) storytest.Event {
		return storytest.Stripe(id, "payment_intent.payment_failed", `"id":"pi_3Qa1BobBobBob1","object":"payment_intent","latest_charge":"ch_3Qa1failed7001"`, after)
	}
	f.put(charge("failed", 7001, 0), intent("same", time.Second), intent("tomorrow", 24*time.Hour))
	f.lists(store.Unhandled, "updated", "another", "failed7001", "tomorrow")
}

func TestAnAuthorisationSettlesAnEarlierRefusal(t *testing.T) {
	f := start(t)
	attempt := func(id string, success bool, after time.Duration) storytest.Event {
		return storytest.Event{Source: "adyen", ID: id, Type: "AUTHORISATION", After: after, Body: fmt.Sprintf(`{"NotificationRequestItem":{"eventCode":"AUTHORISATION",
			"pspReference":%q,"merchantReference":"310","amount":{"value":900,"currency":"EUR"},"success":"%t"}}`, id, success)}
	}
	f.put(attempt("authorised", true, time.Minute))
	f.put(attempt("before", false, 0), attempt("after", false, time.Hour))
	f.lists(store.Unhandled, "after")
	f.lists(store.Dealt, "before")
}

func TestAnOrderThatIsCreatedPaidMissesNoPayment(t *testing.T) {
	f := start(t)
	x := f.expectPayment()
	x.Set("types", []string{"orders/create", "order.created"})
	f.must(f.App.Save(x))
	f.put(order(5512),
		storytest.Event{Source: "shopify", ID: "shop", Type: "orders/create", Body: `{"order_number":5513,"financial_status":"paid"}`},
		storytest.Event{Source: "default", ID: "own", Type: "order.created", Body: `{"order_id":9,"payment_status":"paid"}`})
	f.after(time.Hour)
	f.lists(store.Unhandled, "order5512")

	x.Set("then_types", []string{"orders/fulfilled"})
	f.must(f.App.Save(x))
	f.put(storytest.Event{Source: "shopify", ID: "unshipped", Type: "orders/create", Body: `{"order_number":5514,"financial_status":"paid"}`})
	f.after(time.Hour)
	f.lists(store.Unhandled, "order5512", "unshipped")
}
