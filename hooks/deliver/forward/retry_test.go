package forward_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/store"
	"onceover/tests/harness"
)

var (
	accept = forwardtest.Status(http.StatusOK, "")
	broken = forwardtest.Status(http.StatusInternalServerError, "out of\r\norder")
	large  = body(`"` + strings.Repeat("x", forward.LargeBody) + `"`)
)

func TestRetriesSpanThreeDaysUnderOneID(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	receiver.Answer(broken)
	event, start := f.event("e1"), f.now()
	scheduled := func() int { return f.count(`SELECT failures FROM forwards`) }
	for f.after(0); f.only(event).State == store.ForwardPending; {
		tries := scheduled()
		if tries == 4 && f.now().Sub(start) > 30*time.Second {
			t.Fatalf("three retries took %s", f.now().Sub(start))
		}
		f.after(f.only(event).NextTry.Sub(f.now()) - time.Millisecond)
		equal(t, "tries of its schedule before it is due", tries, scheduled())
		f.restart()
		f.after(time.Millisecond)
		equal(t, "tries once it is due", tries+1, scheduled())
	}
	equal(t, "tries of its schedule", 16, scheduled())
	equal(t, "tries on record", 10, f.count(`SELECT count(*) FROM forward_tries`))
	if took := f.now().Sub(start); took < 63*time.Hour || took > 80*time.Hour {
		t.Fatalf("gave up after %s", took)
	}
	d := f.destination(id)
	failed, err := f.List(t.Context(), d, store.ForwardKey{}, 10, store.ForwardFailed)
	f.must(err)
	equal(t, "note", fmt.Sprintf("Given up after %d tries.", len(receiver.Requests())), failed[0].Note)
	equal(t, "answer", store.Answer{Status: 500, Text: "Answered 500 Internal Server Error.", Reply: "out of order"}, failed[0].Answer)
	equal(t, "failing since the start", true, d.Health == forward.Failing && d.FailingSince.Equal(start))

	receiver.Answer(accept)
	f.retry(id)
	f.after(0)
	equal(t, "state", store.ForwardDelivered, f.only(event).State)
	equal(t, "health", forward.Healthy, f.destination(id).Health)
	equal(t, "ids", 1, receiver.IDs())
	equal(t, "id on the page", receiver.Requests()[0].ID, f.only(event).WebhookID)
}

func TestRetryFailedFinishesAfterARestart(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	f.events("e", 450)
	f.exec(`UPDATE forwards SET state = 'failed', failures = 16, tries = 16, tried_at = 1`)
	f.retry(id)
	equal(t, "left for later steps", 250, f.destination(id).Failed)
	f.restart()
	f.after(0)
	equal(t, "requests", 450, len(receiver.Requests()))
}

func TestRetryAfterHoldsTheWholeDestination(t *testing.T) {
	for header, wait := range map[string]time.Duration{"120": 2 * time.Minute, "99999999": 24 * time.Hour} {
		t.Run(header, func(t *testing.T) {
			f := newFixture(t)
			_, receiver := f.add(nil)
			receiver.Answer(forwardtest.Status(http.StatusTooManyRequests, "", "Retry-After", header))
			f.event("e1")
			f.after(0)
			receiver.Answer(accept)
			later := f.event("e2")
			equal(t, "next try", wait, f.only(later).NextTry.Sub(f.now()))
			f.restart()
			f.after(wait - time.Second)
			equal(t, "requests during the wait", 1, len(receiver.Requests()))
			f.after(time.Second)
			equal(t, "requests after it", 3, len(receiver.Requests()))
		})
	}
}

func TestGoneDisablesUntilResumed(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	receiver.Answer(forwardtest.Status(http.StatusGone, ""))
	opened := f.record(id)
	f.event("e1")
	f.after(0)
	f.save(opened, fields{"name": "renamed meanwhile"})
	f.event("e2")
	f.restart()
	f.after(100 * time.Hour)
	equal(t, "requests", 1, len(receiver.Requests()))
	equal(t, "health", forward.Disabled, f.destination(id).Health)
	equal(t, "backlog", 2, f.destination(id).Pending)

	receiver.Answer(accept)
	f.edit(id, fields{"paused": false})
	f.after(0)
	equal(t, "delivered", 2, f.destination(id).Delivered)
	equal(t, "health", forward.Healthy, f.destination(id).Health)
}

func TestPauseKeepsTheBacklog(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(fields{"paused": true})
	event := f.event("e1")
	f.after(100 * time.Hour)
	equal(t, "requests", 0, len(receiver.Requests()))
	equal(t, "health", forward.Paused, f.destination(id).Health)
	equal(t, "oldest", event.CreatedAt.UnixMilli(), f.destination(id).OldestPending.UnixMilli())
	contains(t, f.only(event).Note, "resumed")
	f.edit(id, fields{"paused": false})
	f.after(0)
	equal(t, "state", store.ForwardDelivered, f.only(event).State)
	equal(t, "no oldest", true, f.destination(id).OldestPending.IsZero())
}

func TestDeadDestinationIsProbed(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	receiver.Answer(broken)
	f.events("e", 300)
	f.after(0)
	equal(t, "requests at first", forward.Threshold, len(receiver.Requests()))
	for probes := 1; probes <= 10; probes++ {
		f.restart()
		f.after(0)
		f.after(time.Minute)
		equal(t, "requests", forward.Threshold+probes, len(receiver.Requests()))
	}
	f.after(45 * time.Second)
	equal(t, "requests between probes", forward.Threshold+10, len(receiver.Requests()))

	receiver.Answer(accept)
	f.after(time.Hour)
	equal(t, "delivered", 300, f.destination(id).Delivered)
}

func TestAFixEndsTheProbing(t *testing.T) {
	for name, fix := range map[string]func(f *fixture, id string){
		"a new URL": func(f *fixture, id string) { f.edit(id, fields{"url": f.destination(id).URL + "/new"}) },
		"a test": func(f *fixture, id string) {
			_, err := f.Test(f.t.Context(), id)
			f.must(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			id, receiver := f.add(nil)
			receiver.Answer(broken)
			f.events("e", forward.Threshold+5)
			f.after(0)
			receiver.Answer(accept)
			fix(f, id)
			f.after(0)
			equal(t, "delivered", forward.Threshold+5, f.destination(id).Delivered)
		})
	}
}

func TestRejectedEventsDoNotBlockOthers(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	receiver.Answer(func(w http.ResponseWriter, _ *http.Request, got forwardtest.Request) {
		if strings.Contains(got.Body, "bad") {
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
	})
	f.events("bad", 200)
	f.after(0)
	f.event("good")
	f.after(0)
	f.after(2 * time.Second)
	f.after(2 * time.Second)
	equal(t, "delivered", 1, f.destination(id).Delivered)
}

func TestHangingDestinationsDelayNoOther(t *testing.T) {
	f := newFixture(t)
	var hanging []*forwardtest.Receiver
	for range 3 {
		_, receiver := f.add(nil)
		receiver.Answer(forwardtest.Hang)
		hanging = append(hanging, receiver)
	}
	id, healthy := f.add(nil)
	f.events("e", 300)
	loops := f.run()
	harness.Eventually(t, "the healthy one has everything", func() bool { return f.destination(id).Delivered == 300 })
	equal(t, "requests", 300, len(healthy.Requests()))
	for _, receiver := range hanging {
		harness.Eventually(t, "its lane is full", func() bool { return receiver.IDs() == forward.Threshold })
	}
	loops.Stop()
	f.Close()
	equal(t, "tries that count, after a stop cut the rest short", 300, f.count(`SELECT sum(tries) FROM forwards`))
}

func TestDestinationsThatHangOnLargeBodiesHoldUpNoOther(t *testing.T) {
	f := newFixture(t)
	f.config.Timeout = time.Hour
	f.restart()
	var hanging atomic.Int32
	for range 5 {
		_, receiver := f.add(nil)
		receiver.Answer(func(w http.ResponseWriter, r *http.Request, got forwardtest.Request) {
			hanging.Add(1)
			forwardtest.Hang(w, r, got)
		})
	}
	f.event("e1", large)
	f.run()
	harness.Eventually(t, "they hang", func() bool { return hanging.Load() == 5 })
	id, _ := f.add(nil)
	f.event("e2", large)
	f.LogReaders()[1].Wake()
	harness.Eventually(t, "the working one has its event", func() bool { return f.destination(id).Delivered == 1 })
	equal(t, "hanging requests", 5, hanging.Load())
}

func TestUnsavedResultsAreNotSentAgain(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	f.event("e1")
	f.exec(`CREATE TRIGGER full BEFORE UPDATE ON forwards BEGIN SELECT raise(ABORT, 'disk full'); END`)
	for range 3 {
		if f.Settle(t.Context()) == nil {
			t.Fatal("the result was stored")
		}
	}
	f.exec(`DROP TRIGGER full`)
	f.after(0)
	equal(t, "requests", 1, len(receiver.Requests()))
	equal(t, "delivered", 1, f.destination(id).Delivered)
}
