package attention_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/attention"
	"onceover/hooks/insight/story/storytest"
	"onceover/hooks/store"
)

type fixture struct {
	*storytest.Inbox
	t    *testing.T
	seqs map[string]int64 // by event id
}

func start(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Inbox: storytest.New(t), t: t, seqs: map[string]int64{}}
	f.App.OnRecordUpdateExecute("expectations").BindFunc(attention.FollowExpectation(f.Store))
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// store leaves the events for the next [fixture.after] to examine.
func (f *fixture) store(events ...storytest.Event) {
	for _, event := range f.Put(events...) {
		f.seqs[event.EventID] = event.Seq
	}
}

func (f *fixture) put(events ...storytest.Event) {
	f.store(events...)
	f.after(0)
}

// after lets time pass, and the watcher do all that is due.
func (f *fixture) after(d time.Duration) {
	f.t.Helper()
	f.Clock.Advance(d)
	for more := true; more; {
		var err error
		more, err = attention.Watcher{Store: f.Store, Stories: f.Finder}.Step(f.t.Context())
		f.must(err)
	}
}

func (f *fixture) expectPayment() *core.Record {
	expectations, err := f.App.FindCollectionByNameOrId("expectations")
	f.must(err)
	x := core.NewRecord(expectations)
	x.Load(map[string]any{"name": "Paid within an hour", "types": []string{"orders/create"},
		"then_types": []string{"orders/paid", "charge.succeeded"}, "within_minutes": 60, "alert": true})
	f.must(f.App.Save(x))
	f.Clock.Advance(time.Second)
	return x
}

// lists compares a list, given as event ids in any order, and its count.
func (f *fixture) lists(list store.Attention, want ...string) {
	f.t.Helper()
	events, err := f.Events(f.t.Context(), store.Filter{Attention: list, WithForwards: true}, 1000)
	f.must(err)
	var got []string
	for _, event := range events {
		got = append(got, event.EventID)
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		f.t.Fatalf("%s: got %q, want %q", list, got, want)
	}
	if count, err := f.CountUnhandled(f.t.Context(), true, 1000); err != nil || list == store.Unhandled && int(count) != len(want) {
		f.t.Fatalf("%q are counted as %d: %v", want, count, err)
	}
}

func (f *fixture) totals(x *core.Record, want store.ExpectationTotals) {
	f.t.Helper()
	if got, err := f.TotalsOfExpectation(f.t.Context(), x.Id); err != nil || got != want {
		f.t.Fatalf("got %+v, want %+v: %v", got, want, err)
	}
}

func (f *fixture) owedAlerts(want int) {
	f.t.Helper()
	if owed, err := f.Unannounced(f.t.Context(), time.Time{}, 100); err != nil || len(owed) != want {
		f.t.Fatalf("alerts are owed for %+v, want %d: %v", owed, want, err)
	}
}

func (f *fixture) mark(seq int64, mark store.Mark, seen time.Time) bool {
	marked, err := f.AddNote(store.Note{Seq: seq, Mark: mark, Author: "Support"}, store.Marking{WithForwards: true, Seen: seen})
	f.must(err)
	return marked
}

func order(number int) storytest.Event {
	return storytest.Order(fmt.Sprint("order", number), number, "42.50", "ann@example.com", `,"customer":{"id":6100000000001}`)
}

// charge is for an order, and its event's id is like "failed5512".
func charge(outcome string, number int, after time.Duration) storytest.Event {
	return storytest.Stripe(fmt.Sprint(outcome, number), "charge."+outcome,
		fmt.Sprintf(`"id":"ch_3Qa1%s%d","object":"charge","amount":4250,"customer":"cus_AnnAnnAnnAnn1","metadata":{"order_id":"%[2]d"}`, outcome, number), after)
}

func TestOnlyTheSameOrdersPaymentMeetsAnExpectation(t *testing.T) {
	f := start(t)
	f.Clock.Advance(-time.Minute)
	f.store(order(5000)) // it arrives before the expectation, and is examined after
	f.Clock.Advance(time.Minute)
	x := f.expectPayment()

	f.put(order(5512), order(5513), charge("succeeded", 5514, 0), order(5514))
	f.put(storytest.Stripe("cents", "charge.succeeded", `"id":"ch_3Qa1BobBobBob1","object":"charge","amount":5512,"metadata":{"order_id":"6512"}`, 0))
	f.after(59 * time.Minute)
	f.put(charge("succeeded", 5513, 59*time.Minute))
	f.lists(store.Unhandled)
	f.totals(x, store.ExpectationTotals{Met: 2, Waiting: 1})
	f.owedAlerts(0)

	f.after(time.Minute)
	f.lists(store.Unhandled, "order5512")
	f.owedAlerts(1)

	f.put(charge("succeeded", 5512, 2*time.Hour))
	f.lists(store.Unhandled)
	f.lists(store.Dealt, "order5512")
	f.totals(x, store.ExpectationTotals{Met: 2, Late: 1})
	f.owedAlerts(0)
}

func TestABacklogIsNotAMiss(t *testing.T) {
	f := start(t)
	x := f.expectPayment()
	f.put(order(5512))
	// The payment comes in time, and is neither indexed nor examined until long after.
	paid, arrival := charge("succeeded", 5512, 0), f.Arrival("paid")
	arrival.SourceID, arrival.Events[0].Type, arrival.Events[0].Body = f.SetSource("stripe", "stripe", "{}"), paid.Type, []byte(paid.Body)
	f.Add(arrival)
	f.after(3 * time.Hour)
	f.lists(store.Unhandled)
	if behind, err := f.Examining(t.Context()); err != nil || !behind {
		t.Errorf("the list passes for complete: %v", err)
	}
	f.CatchUp()
	f.after(0)
	f.totals(x, store.ExpectationTotals{Met: 1})
}

// A step cannot give way to senders until it ends.
func TestAStepEndsEarlyWhereStoriesAreLong(t *testing.T) {
	f := start(t)
	f.put(charge("failed", 5512, 0), charge("failed", 5513, 0))
	const busy = 2100 // more than one step reads
	updates := many(busy, "busy<n>", "orders/paid", `"order_id":7`)
	arrival := f.Arrival()
	arrival.Events = slices.Concat(updates[:20], one("other", "orders/paid", `"order_id":8`), updates[20:])
	f.Add(arrival)
	f.store(charge("succeeded", 5512, time.Minute), charge("failed", 5514, time.Minute))

	more, err := attention.Watcher{Store: f.Store, Stories: f.Finder}.Step(t.Context())
	f.must(err)
	left, err := f.Unexamined(t.Context(), f.seqs["failed5514"], 1, 1<<30)
	f.must(err)
	if !more || len(left) == 0 || left[0].EventID != "other" {
		t.Fatalf("a step went on to another story after a long one: it left %v; more: %v", left, more)
	}
	f.after(0)
	f.lists(store.Unhandled, "failed5513", "failed5514")
	f.lists(store.Dealt, "failed5512")
}

func TestCopiesOfOneBodyHaveTheirStoryReadOnce(t *testing.T) {
	f := start(t)
	f.put(charge("failed", 5512, 0))
	var copies []storytest.Event
	for i := range 600 {
		copies = append(copies, storytest.Stripe(fmt.Sprint("copy", i), "charge.succeeded", `"id":"ch_3Qa1BusyBusy1","object":"charge","amount":100`, time.Minute))
	}
	f.store(copies...)
	for steps, more := 0, true; more; steps++ {
		var err error
		if more, err = (attention.Watcher{Store: f.Store, Stories: f.Finder}).Step(t.Context()); err != nil || steps > 5 {
			t.Fatalf("after %d steps: %v", steps, err)
		}
	}
	f.lists(store.Unhandled, "failed5512")
}

func TestAStoryThatFillsAStepIsNotReadAgainForEachOfItsEvents(t *testing.T) {
	for _, outcome := range []string{"succeeded", "failed"} {
		t.Run(outcome, func(t *testing.T) {
			f := start(t)
			f.put(charge("failed", 5513, 0))
			var events []storytest.Event
			for i := range 1100 {
				fields := fmt.Sprintf(`"id":"ch_3Qa1BusyBusy%d","object":"charge","amount":100,"metadata":{"order_id":"7777"}`, i%4)
				events = append(events, storytest.Stripe(fmt.Sprint("busy", i), "charge."+outcome, fields, time.Minute))
			}
			f.store(events...)

			for steps, more := 0, true; more; steps++ {
				if steps == 50 {
					t.Fatalf("%d steps have not ended the work on one story", steps)
				}
				var err error
				more, err = attention.Watcher{Store: f.Store, Stories: f.Finder}.Step(t.Context())
				f.must(err)
			}
		})
	}
}

func TestAnEventThatOnlyJoinsTwoOthersSettlesTheEntry(t *testing.T) {
	f := start(t)
	f.expectPayment()
	story := storytest.Story5512()
	f.put(story[1], story[3]) // the order, and a charge that names only its payment intent
	f.after(2 * time.Hour)
	f.lists(store.Unhandled, "order")
	f.put(story[2]) // the intent, which names the order
	f.after(time.Hour)
	f.lists(store.Unhandled)
}

func TestChangingAnExpectationAppliesToItsEntries(t *testing.T) {
	f := start(t)
	x := f.expectPayment()
	set := func(field string, value any) {
		x.Set(field, value)
		f.must(f.App.Save(x))
		f.after(0)
	}
	f.put(order(5512))
	f.after(2 * time.Hour)
	set("within_minutes", 180)
	f.totals(x, store.ExpectationTotals{Waiting: 1})
	f.after(time.Hour)
	f.put(order(5513))
	set("paused", true)
	f.put(order(5514))
	f.totals(x, store.ExpectationTotals{Open: 1})
	f.must(f.App.Delete(x))
	f.lists(store.Unhandled)
}

func TestProblemsAreSettledByWhatHappensAfterThem(t *testing.T) {
	t.Parallel()
	events := []storytest.Event{
		order(5512), charge("failed", 5512, time.Minute), charge("succeeded", 5512, 2*time.Minute),
		order(5513), charge("succeeded", 5513, time.Minute), charge("failed", 5513, 2*time.Minute),
		charge("failed", 5514, time.Minute), // the same customer's
		storytest.Stripe("won", "charge.dispute.created", `"id":"dp_1Qa1AnnAnnAnn1","object":"dispute","amount":4250,"charge":"ch_3Qa1succeeded5512"`, time.Hour),
		storytest.Stripe("closed", "charge.dispute.closed", `"id":"dp_1Qa1AnnAnnAnn1","object":"dispute","status":"won","charge":"ch_3Qa1succeeded5512"`, 2*time.Hour),
		storytest.Stripe("product", "product.updated", `"id":"prod_AnnAnnAnnAnn1","object":"product"`, 0),
		{Source: "shopify", ID: "declined", Type: "order_transactions/create", Body: `{"id":1,"order_id":8200000007001,"kind":"sale","status":"failure","amount":"9.00","currency":"USD"}`},
		{Source: "generic", ID: "down", Type: "incident.failed", Body: `{"incident_id":"INC-7001"}`},
		{Source: "generic", ID: "up", Type: "incident.resolved", Body: `{"incident_id":"INC-7001"}`, After: time.Minute},
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("arriving in order ", seed), func(t *testing.T) {
			f := start(t)
			for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(events)) {
				f.put(events[i])
			}
			f.after(24 * time.Hour)
			f.lists(store.Unhandled, "failed5513", "failed5514", "declined")
			f.lists(store.Dealt, "failed5512", "won", "down")
		})
	}
}

func TestNeitherOldNewsNorATestEventSettlesAnything(t *testing.T) {
	f := start(t)
	f.expectPayment()
	paidOrder := func(id, eventType string, after time.Duration) storytest.Event {
		return storytest.Event{Source: "shopify", ID: id, Type: eventType, After: after,
			Body: `{"id":8200000005512,"order_number":5512,"total_price":"42.50","currency":"USD","financial_status":"paid"}`}
	}
	captured, test := charge("succeeded", 5512, 3*time.Hour), charge("succeeded", 5513, time.Hour)
	captured.ID, captured.Type, test.Test = "captured", "charge.captured", true
	f.put(paidOrder("paid", "orders/paid", 0), charge("succeeded", 5512, 0), charge("failed", 5512, time.Hour), paidOrder("tagged", "orders/updated", 2*time.Hour), captured)
	f.put(order(5513), charge("failed", 5513, time.Minute), test)
	f.after(2 * time.Hour)
	f.lists(store.Unhandled, "failed5512", "order5513", "failed5513")

	f.put(storytest.Stripe("second", "charge.succeeded", `"id":"ch_3Qa1AnnSecond1","object":"charge","amount":900,"metadata":{"order_id":"5512"}`, 4*time.Hour))
	f.lists(store.Dealt, "failed5512")
}

func TestAnAdminsProblemTypesComeBeforeThePresets(t *testing.T) {
	f := start(t)
	f.put(charge("failed", 1001, 0))
	f.owedAlerts(0)
	f.Run(`UPDATE sources SET problem_types = '["Customer.Subscription.*", "!charge.failed"]', alert_problems = TRUE`)
	f.put(charge("failed", 1002, 0), storytest.Stripe("left", "customer.subscription.deleted", `"id":"sub_1"`, 0),
		storytest.Stripe("payout", "payout.failed", `"id":"po_1"`, 0), storytest.Stripe("plain", "payout.paid", `"id":"po_2"`, 0))
	f.lists(store.Unhandled, "failed1001", "left", "payout")
	f.owedAlerts(2)
}

func TestEventsFromBeforeTheUpgradeAreExaminedWithoutAlerts(t *testing.T) {
	f := start(t)
	f.store(charge("failed", 5512, 0), charge("failed", 5513, 0), charge("succeeded", 5513, time.Minute), order(5514))
	f.Run(`UPDATE sources SET alert_problems = TRUE;
		INSERT INTO destinations (id, url) VALUES ('d', 'https://app.example.com');
		INSERT INTO forwards (seq, outbox, again, due, state) SELECT max(seq), (SELECT id FROM outboxes), 0, 0, 'failed' FROM events;
		UPDATE cursors SET seq = (SELECT max(seq) FROM events) WHERE name LIKE 'attention%'`)
	if behind, err := f.Examining(t.Context()); err != nil || !behind {
		t.Errorf("the list passes for complete: %v", err)
	}
	f.after(0)
	f.lists(store.Unhandled, "failed5512", "order5514")
	f.owedAlerts(0)
	if behind, err := f.Examining(t.Context()); err != nil || behind {
		t.Errorf("the list is still incomplete: %v", err)
	}
}

func TestAMarkCoversOnlyWhatThePersonSaw(t *testing.T) {
	f := start(t)
	f.expectPayment()
	f.Run(`UPDATE expectations SET types = '["charge.failed"]'`)
	f.put(charge("failed", 5512, 0))
	seen := f.Clock.Now()
	f.after(2 * time.Hour)
	if !f.mark(f.seqs["failed5512"], store.MarkHandled, seen) || f.mark(f.seqs["failed5512"], store.MarkHandled, seen) {
		t.Error("the problem is not marked exactly once")
	}
	f.lists(store.Unhandled, "failed5512") // for the miss
	f.mark(f.seqs["failed5512"], store.MarkHandled, f.Clock.Now())
	f.after(48 * time.Hour)
	f.lists(store.Unhandled)
	f.owedAlerts(0)

	// What came while it was handled counts once it is reopened.
	f.put(charge("succeeded", 5512, time.Hour))
	f.mark(f.seqs["failed5512"], store.MarkReopened, time.Time{})
	f.lists(store.Unhandled, "failed5512")
	f.after(0)
	f.lists(store.Unhandled)
}

func TestErasingTakesNotesAndEntriesAndPruningLeavesThem(t *testing.T) {
	f := start(t)
	x := f.expectPayment()
	f.put(charge("failed", 1001, 0), charge("failed", 1002, 0), order(1003))
	erased, pruned := f.seqs["failed1001"], f.seqs["failed1002"]
	write := func(seq int64) error {
		_, err := f.AddNote(store.Note{Seq: seq, Text: "Rang her"}, store.Marking{})
		return err
	}
	f.must(write(erased))
	f.must(write(pruned))
	f.must(f.Erase(erased, nil))
	f.must(f.Prune([]int64{pruned, f.seqs["order1003"]}))
	f.after(2 * time.Hour)
	f.lists(store.Unhandled, "failed1002")
	f.totals(x, store.ExpectationTotals{})
	if notes, err := f.Notes(t.Context(), []int64{erased, pruned}); err != nil || len(notes[erased]) != 0 || len(notes[pruned]) != 1 || write(erased) == nil {
		t.Errorf("%+v: %v", notes, err)
	}
}
