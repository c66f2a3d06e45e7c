package forward_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/store"
)

// elapse lets time pass in steps, as it does for a running process.
func (f *fixture) elapse(d, step time.Duration) {
	for ; d > 0; d -= step {
		f.after(step)
	}
}

func TestARecoveredReceiverGetsItsBacklog(t *testing.T) {
	for name, notice := range map[string]func(f *fixture, id string){
		"after a test": func(f *fixture, id string) {
			_, err := f.Test(f.t.Context(), id)
			f.must(err)
		},
		"after a new event": func(f *fixture, _ string) { f.event("new") },
		"with nothing to show it": func(f *fixture, _ string) {
			f.restart()
			f.after(10 * time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			id, receiver := f.add(nil)
			receiver.Answer(broken)
			f.events("e", 3)
			f.elapse(5*time.Hour, 10*time.Minute)
			equal(t, "waits of over ten minutes", 3, f.count(`SELECT count(*) FROM forwards WHERE due > `+millis(f.now().Add(10*time.Minute))))
			receiver.Answer(accept)
			notice(f, id)
			f.after(0)
			equal(t, "waiting", 0, f.destination(id).Pending)
			equal(t, "health", forward.Healthy, f.destination(id).Health)
		})
	}
}

func TestOthersSuccessesDoNotUseUpTheTriesOfARejectedEvent(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	receiver.Answer(func(w http.ResponseWriter, _ *http.Request, got forwardtest.Request) {
		if strings.Contains(got.Body, "bad") {
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
	})
	bad := f.event("bad")
	for i := range 40 {
		f.events(string(rune('A'+i)), 1)
		f.after(10 * time.Second)
	}
	if got := f.only(bad); got.State != store.ForwardPending || got.Tries > 8 {
		t.Fatalf("it is %s after %d tries", got.State, got.Tries)
	}
	equal(t, "working", false, f.destination(id).Health == forward.Healthy)
}

func TestAForwardDoesNotWaitForASummaryThatCannotCome(t *testing.T) {
	f := newFixture(t)
	f.clock.Store(time.Now().UnixMilli())
	_, receiver := f.add(fields{"wait_seconds": 3600})
	asked, waiting := f.event("asked"), f.event("waiting")
	f.exec(`INSERT INTO summary_queue (seq, lease) SELECT seq, 'call' FROM events WHERE event_id = 'asked'`)
	f.modelBack = f.now().Add(30 * time.Minute)
	f.after(time.Minute)
	equal(t, "requests while the model will be back in time", 0, len(receiver.Requests()))
	f.modelBack = f.now().Add(5 * time.Hour)
	f.after(0)
	equal(t, "the one that waits for a call", store.ForwardDelivered, f.only(waiting).State)
	equal(t, "the one whose call is under way", store.ForwardPending, f.only(asked).State)
}
