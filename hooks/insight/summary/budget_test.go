package summary_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/hooks/store"
)

const (
	fifty   = "ONCEOVER_MODEL_DAILY_LIMIT=50"
	product = `{"product":{"id":<n>,"title":"Mug"}}`
	dispute = `{"dispute":{"id":"dp_<n>","amount":"1500.00","currency":"EUR"}}`
)

// types lists what the calls so far were for.
func (f *fixture) types() string {
	var list []string
	for _, request := range f.model.Requests() {
		name := gjson.Get(request.Event(), "type").Str
		if request.IsWording() {
			name = "wording:" + name
		}
		list = append(list, name)
	}
	return strings.Join(list, " ")
}

func TestCallsGoToPeopleThenWordingsThenProblems(t *testing.T) {
	f := setUp(t)
	asked := f.typed("note.added", product, 1)
	f.typed("dispute.created", dispute, 1)
	f.typed("product.changed", product, 3)
	equal(t, "asking", f.SummariseAgain(t.Context(), asked, true), nil)
	f.drain()
	equal(t, "order", f.types(), "note.added wording:product.changed dispute.created product.changed product.changed product.changed")
}

func TestABurstLeavesTheKeptCallsUntilLateInTheDay(t *testing.T) {
	f := setUp(t, fifty)
	oldest := f.typed("product.changed", product, 400)
	f.drain()
	f.db.Clock.Advance(time.Second) // a long queue is counted once a second
	f.drain()
	status := f.status()
	equal(t, "calls", status.CallsToday, 25)
	contains(t, status.Sentence(must(time.LoadLocation("Asia/Kolkata"))), "kept for problems", "resume at 05:00.")
	equal(t, "waiting: three days' calls at most", status.Backlog <= 150 && status.Backlog > 100, true)
	equal(t, "the oldest", f.event(oldest).SummaryState, store.SummarySkipped)
	equal(t, "its reason", must(f.db.SkipReason(t.Context(), oldest.Seq)), store.SkippedNoTurn)

	f.typed("payment.failed", `{"payment":<n>}`, 60)
	f.drain()
	late := f.typed("dispute.created", dispute, 5)
	f.drain()
	equal(t, "the oldest of five disputes, after a burst of other problems", f.event(late).SummaryState, store.SummaryDone)
	equal(t, "asking", f.SummariseAgain(t.Context(), oldest, true), nil)
	f.drain()
	equal(t, "what an admin asked for", f.event(oldest).SummaryState, store.SummaryDone)

	f.db.Clock.Advance(11*time.Hour + 31*time.Minute)
	f.drain()
	equal(t, "calls by the day's end", f.model.Calls(""), 50)
}

func TestNoEventWaitsForEver(t *testing.T) {
	f := setUp(t, "ONCEOVER_MODEL_DAILY_LIMIT=2")
	old := f.add("old")
	for day := range 5 {
		f.add("new" + fmt.Sprint(day))
		f.drain()
		f.db.Clock.Advance(24 * time.Hour)
	}
	equal(t, "state", f.event(old).SummaryState, store.SummarySkipped)
	equal(t, "reason", must(f.db.SkipReason(t.Context(), old.Seq)), store.SkippedNoTurn)
}

func TestASourceNamesTheTypesThatGoToTheModel(t *testing.T) {
	f := setUp(t)
	f.sql(`UPDATE sources SET model_types = '["order.*"]'`)
	other := f.typed("product.changed", product, 5)
	f.typed("order.placed", `{"order":<n>}`, 1)
	f.drain()
	equal(t, "calls", f.types(), "order.placed")
	equal(t, "reason", must(f.db.SkipReason(t.Context(), other.Seq)), store.SkippedType)
	equal(t, "asking", f.SummariseAgain(t.Context(), other, true), summary.ErrTypeOff)
	equal(t, "asking for a wording", f.AskWording(t.Context(), f.db.DefaultSource, "product.changed"), summary.ErrTypeOff)
}

func TestRefusalsForRateAreFreeBackOffAndReadAsOneWait(t *testing.T) {
	f := setUp(t, fifty, "ONCEOVER_MODEL_BACKOFF=1s")
	f.model.Always(summarytest.Error(429, "rate_limit_exceeded", "Slow down").With("Retry-After", "2"))
	f.add("a", "b", "c")
	for second := range 240 {
		f.step()
		f.db.Clock.Advance(time.Second)
		if status := f.status(); status.State != model.Waiting || status.CallsToday != 0 || status.RefusedSince.Sub(noon) > time.Minute {
			t.Fatalf("after %d s: %+v", second, status)
		}
	}
	if calls := f.model.Calls(""); calls > 12 {
		t.Errorf("%d calls in four minutes", calls)
	}
	f.model.Script(summarytest.Echo)
	f.db.Clock.Advance(10 * time.Minute)
	f.drain()
	status := f.status()
	equal(t, "afterwards", fmt.Sprint(status.State, status.CallsToday, status.Backlog, status.RefusedSince.IsZero()), "ready3 0 true")
}

func TestNoEventUsesMoreThanAFewOfTheDaysCalls(t *testing.T) {
	t.Parallel()
	for name, replies := range map[string][]summarytest.Reply{
		"faults":              {raw(500, "")},
		"each kind of change": {summarytest.Finish("", "length"), raw(413, ""), summarytest.Error(400, "", "max_tokens is unknown"), summarytest.Text("Order 77")},
		"cut off and limited": {summarytest.Finish("", "length"), raw(429, "")},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, fifty, shortWaits)
			f.model.Script(func(r summarytest.Request) summarytest.Reply {
				if r.IsTest() {
					return summarytest.Echo(r)
				}
				return replies[(r.Number-1)%len(replies)]
			})
			event := f.add("a")
			for range 30 {
				f.step()
				f.db.Clock.Advance(time.Minute)
			}
			equal(t, "state", f.event(event).SummaryState, store.SummaryFailed)
			if calls := f.status().CallsToday; calls > 5 {
				t.Errorf("%d of the day's calls went to one event and the test prompt", calls)
			}
		})
	}
}

func TestAnInventedLineIsAskedForOnceMore(t *testing.T) {
	f := setUp(t)
	const invented = "Order 9876 was refunded: $1,999.00"
	const order = `{"order":1234,"status":"paid","total":"19.99","currency":"USD"}`
	f.model.Next(summarytest.Text(invented), summarytest.Text("Order 1234 was paid: $19.99"))
	mended := f.typed("order.paid", order, 1)
	f.drain()
	equal(t, "line", f.event(mended).Summary, "Order 1234 was paid: $19.99")
	contains(t, f.model.Requests()[1].Body, "Order 9876 is not in the event")

	f.model.Always(summarytest.Text(invented))
	refused := f.typed("order.paid", order, 1)
	f.drain()
	equal(t, "event", [2]string{f.event(refused).Summary, string(f.event(refused).SummaryState)}, [2]string{refused.Summary, "failed"})
	try := f.tries(refused)[1]
	equal(t, "why", [2]string{try.Line, try.Detail}, [2]string{invented, "Order 9876 is not in the event"})
	equal(t, "calls", f.model.Calls(""), 4)
}

func TestADaysDisputesGetTheReservedCalls(t *testing.T) {
	f := setUp(t, fifty)
	f.typed("product.changed", product, 40)
	f.drain()
	for n := range 15 {
		event := f.typed("dispute.created", dispute, 1)
		f.drain()
		equal(t, fmt.Sprint("dispute ", n+1), f.event(event).SummaryState, store.SummaryDone)
	}
	for range 20 {
		f.typed("dispute.created", dispute, 1)
		f.drain()
	}
	other := f.typed("payout.failed", `{"payout":<n>}`, 1)
	f.drain()
	equal(t, "another problem, late in the day", f.event(other).SummaryState, store.SummaryDone)
}
