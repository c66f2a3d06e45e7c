package attention_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/insight/attention"
	"onceover/hooks/store"
	"onceover/tests/harness"
)

// own is an event of the default source, whose fields are given without their braces.
func own(id, eventType, fields string) inbound.Event {
	return inbound.Event{ID: id, Type: eventType, Summary: id, Body: []byte("{" + fields + "}")}
}

// many makes n events, in whose id and fields <n> is a number from 1000 on.
func many(n int, id, eventType, fields string) (events []inbound.Event) {
	for i := range n {
		number := strings.NewReplacer("<n>", fmt.Sprint(1000+i))
		events = append(events, own(number.Replace(id), eventType, number.Replace(fields)))
	}
	return events
}

// batch stores events as one request, and returns in how many steps the watcher deals with them.
// A step's work is bounded, so that is a count of the work.
func (f *fixture) batch(parts ...[]inbound.Event) (steps int) {
	f.t.Helper()
	arrival := f.Arrival()
	for _, part := range parts {
		arrival.Events = append(arrival.Events, part...)
	}
	for i := range arrival.Events {
		arrival.Events[i].HappenedAt = arrival.ReceivedAt.Add(time.Duration(i-len(arrival.Events)) * time.Millisecond)
	}
	f.Add(arrival)
	f.CatchUp()
	for more := true; more; steps++ {
		var err error
		more, err = attention.Watcher{Store: f.Store, Stories: f.Finder}.Step(f.t.Context())
		f.must(err)
	}
	return steps
}

func one(id, eventType, fields string) []inbound.Event { return many(1, id, eventType, fields) }

func (f *fixture) unhandled() int64 {
	count, err := f.CountUnhandled(f.t.Context(), true, 100_000)
	f.must(err)
	return count
}

func (f *fixture) reasonOf(eventID string) string {
	f.t.Helper()
	events, err := f.EventsWithID(f.t.Context(), eventID)
	f.must(err)
	entries, err := f.Entries(f.t.Context(), []int64{events[0].Seq}, true)
	f.must(err)
	return entries[events[0].Seq][0].Reason()
}

func TestFailuresThatShareDozensOfPaymentsAreEachJudgedByTheirOwnOrder(t *testing.T) {
	var shared strings.Builder
	for i := range 58 {
		fmt.Fprintf(&shared, `,"try%d":{"payment_id":"pay_0123456789abc%[1]d"}`, i)
	}
	// The payments of 300 orders are too common to join anything. Those of 40 are followed.
	for _, orders := range []int{40, 300} {
		t.Run(fmt.Sprint(orders), func(t *testing.T) {
			f := start(t)
			steps := f.batch(many(orders, "failed<n>", "payment.failed", `"order_id":<n>`+shared.String()))
			if steps > 2+orders/15 || f.unhandled() != int64(orders) {
				t.Errorf("%d steps listed %d of %d", steps, f.unhandled(), orders)
			}
			f.batch(one("paid", "payment.succeeded", `"order_id":1007`+shared.String()), one("stray", "payment.succeeded", shared.String()[1:]))
			f.lists(store.Dealt, "failed1007")
		})
	}
}

func TestATransactionIDThatEveryOrderHasAddsLittleWork(t *testing.T) {
	orders := harness.Soak(500, 2000)
	last := fmt.Sprint("order", 999+orders)
	var steps [2]int
	t.Run("batches", func(t *testing.T) {
		for i, transaction := range []string{"txn<n>", "free"} {
			t.Run(transaction, func(t *testing.T) {
				f := start(t)
				x := f.expectPayment()
				fields := `"order_id":<n>,"transaction_id":"` + transaction + `"`
				steps[i] = f.batch(many(orders, "order<n>", "orders/create", fields), many(orders-2, "paid<n>", "orders/paid", `"order_id":<n>`))
				f.after(2 * time.Hour)
				f.totals(x, store.ExpectationTotals{Met: int64(orders - 2), Open: 2})
				f.lists(store.Unhandled, fmt.Sprint("order", 998+orders), last)
				if reason := f.reasonOf(last); !strings.HasPrefix(reason, "Missed") {
					t.Error(reason)
				}
			})
		}
	})
	if steps[1] > 2*steps[0] {
		t.Errorf("%d steps with a shared id, and %d without", steps[1], steps[0])
	}
}

func TestAnOrderWithHundredsOfUpdatesIsJudgedByAllOfThem(t *testing.T) {
	for name, fields := range map[string]string{"alike": `"order_id":7`, "each with a shipment": `"order_id":7,"shipment_id":"s<n>"`} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			x := f.expectPayment()
			f.batch(one("order", "orders/create", `"order_id":7,"checkout_id":"c9"`), one("paid", "orders/paid", `"checkout_id":"c9"`),
				one("also paid", "orders/paid", `"order_id":8`), one("unpaid", "orders/create", `"order_id":9`),
				many(310, "update<n>", "orders/updated", fields))
			f.after(2 * time.Hour)
			f.totals(x, store.ExpectationTotals{Met: 1, Open: 1})
			f.lists(store.Unhandled, "unpaid")
		})
	}
	t.Run("paid by its number", func(t *testing.T) {
		f := start(t)
		x := f.expectPayment()
		f.batch(one("order", "orders/create", `"order_id":7`), one("paid", "orders/paid", `"order_id":7`),
			many(310, "update<n>", "orders/updated", `"order_id":7`))
		f.after(2 * time.Hour)
		f.totals(x, store.ExpectationTotals{Met: 1})
	})
}

func TestWhatLiesBehindHundredsOfUpdatesStillKeepsAProblemOpen(t *testing.T) {
	f := start(t)
	updates := many(310, "update<n>", "orders/updated", `"order_id":7`)
	// The second "paid" only repeats the first.
	f.batch(one("paid", "orders/paid", `"order_id":7`), updates,
		one("failed", "payment.failed", `"order_id":7`), one("paid again", "orders/paid", `"order_id":7`))
	// The payment is that of two orders, of which one is far back.
	f.batch(one("other order", "orders/create", `"order_id":21,"payment_id":"pay_0123456789abc"`),
		many(310, "note<n>", "payment.noted", `"payment_id":"pay_0123456789abc"`),
		one("declined", "payment.failed", `"order_id":22,"payment_id":"pay_0123456789abc"`),
		one("whose", "payment.succeeded", `"payment_id":"pay_0123456789abc"`))
	f.after(time.Hour)
	f.lists(store.Unhandled, "failed", "declined")
}

func TestAStoryTooLongToReadIsNeitherMissedNorSettled(t *testing.T) {
	f := start(t)
	x := f.expectPayment()
	f.batch(one("order", "orders/create", `"order_id":7`), one("paid", "orders/paid", `"order_id":7`),
		many(5000, "update<n>", "orders/updated", `"order_id":7`),
		one("failed", "payment.failed", `"order_id":7`), one("paid again", "orders/paid", `"order_id":7`))
	f.totals(x, store.ExpectationTotals{Waiting: 1})
	f.after(2 * time.Hour)
	f.lists(store.Unhandled, "order", "failed")
	f.totals(x, store.ExpectationTotals{Unchecked: 1})
	f.owedAlerts(1)
	if reason := f.reasonOf("order"); reason != "Could not be checked: Paid within an hour." {
		t.Error(reason)
	}
}
