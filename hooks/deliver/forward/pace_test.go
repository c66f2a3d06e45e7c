package forward_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/platform/chat/chattest"
	"onceover/hooks/store"
	"onceover/tests/harness"
)

func millis(t time.Time) string { return fmt.Sprint(t.UnixMilli()) }

// order lists the event ids of a receiver's requests.
func order(receiver *forwardtest.Receiver) string {
	var ids []string
	for _, got := range receiver.Requests() {
		ids = append(ids, gjson.Get(got.Body, "event_id").Str)
	}
	return strings.Join(ids, " ")
}

func refuse(id string) forwardtest.Script {
	return func(w http.ResponseWriter, _ *http.Request, got forwardtest.Request) {
		if gjson.Get(got.Body, "event_id").Str == id {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}
}

func TestPaceIsEvenAndOutlastsARestart(t *testing.T) {
	for name, c := range map[string]struct {
		settings fields
		gap      time.Duration
	}{
		"its own limit":                 {fields{"max_per_minute": 20}, 3 * time.Second},
		"Slack's":                       {fields{"format": "slack"}, time.Second},
		"Slack's, above a higher limit": {fields{"format": "slack", "max_per_minute": 600, "concurrency": 8}, time.Second},
		"Discord's":                     {fields{"format": "discord"}, 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			_, receiver := f.add(c.settings)
			f.events("e", 30)
			f.after(0)
			for sent := 1; sent < 6; sent++ {
				if sent == 3 {
					f.restart()
				}
				f.after(c.gap - time.Millisecond)
				equal(t, "requests within the gap", sent, len(receiver.Requests()))
				f.after(time.Millisecond)
			}
			f.after(time.Hour)
			equal(t, "requests after a long silence", 7, len(receiver.Requests()))
		})
	}
}

func TestConcurrencyIsNotTheBreakersThreshold(t *testing.T) {
	for _, concurrency := range []int{2, 40} {
		t.Run(fmt.Sprint(concurrency), func(t *testing.T) {
			f := newFixture(t)
			id, hanging := f.add(fields{"concurrency": concurrency})
			hanging.Answer(forwardtest.Hang)
			other, _ := f.add(nil)
			f.events("e", 100)
			loops := f.run()
			harness.Eventually(t, "all are under way", func() bool { return f.destination(other).Delivered == 100 && len(hanging.Requests()) >= concurrency })
			loops.Stop()
			equal(t, "requests at once", concurrency, len(hanging.Requests()))

			f.restart()
			hanging.Answer(broken)
			f.after(0)
			equal(t, "failures that opened the breaker", forward.Threshold, f.destination(id).Streak)
		})
	}
}

func TestInOrderHoldsTheRestUntilOneIsSkipped(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(fields{"in_order": true, "concurrency": 8})
	receiver.Answer(refuse("e1"))
	f.events("e", 4)
	f.after(0)
	f.restart()
	f.after(time.Second)
	equal(t, "order", "e0 e1 e1", order(receiver))
	contains(t, f.only(f.event("late")).Note, "earlier event")

	f.elapse(20*24*time.Hour, 24*time.Hour)
	d := f.destination(id)
	equal(t, "given up, and holding", true, d.Failed == 1 && d.Delivered == 1 && d.Health == forward.Failing)
	head, err := f.Forward(t.Context(), d, d.Holding.ForwardKey)
	f.must(err)
	f.must(f.Skip(t.Context(), f.destination(id), head))
	f.after(0)
	equal(t, "the rest", true, strings.HasSuffix(order(receiver), "e1 e2 e3 late"))
	equal(t, "skipped", store.ForwardSkipped, f.only(head.Event).State)
	equal(t, "health", forward.Healthy, f.destination(id).Health)
}

func TestEmailWaitsForAMailServer(t *testing.T) {
	f := newFixture(t)
	f.add(fields{"format": "email", "url": " ops@example.com , sales+x@example.com"})
	event := f.event("e1")
	f.after(0)
	contains(t, f.only(event).Answer.Text, "no mail server")
	server := chattest.NewSMTP(t)
	server.Use(f.db.App)
	f.after(time.Second)
	equal(t, "state", store.ForwardDelivered, f.only(event).State)
	contains(t, fmt.Sprint(server.Next()), "https://inbox.example/events/"+event.ID)
}
