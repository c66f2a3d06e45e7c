package forward_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
)

func TestWhichEventsAreForwarded(t *testing.T) {
	f := newFixture(t)
	n := 0
	next := func(eventType string) store.Event {
		n++
		return f.event(fmt.Sprint("e", n), ofType(eventType))
	}
	expectNone := func(event store.Event, want string) {
		t.Helper()
		forwards, why, err := f.Of(t.Context(), event)
		f.must(err)
		equal(t, "forwards", 0, len(forwards))
		contains(t, fmt.Sprint(why), want)
	}
	early := next("order.paid")
	expectNone(early, "[]")

	f.exec(`INSERT INTO sources (id, slug, preset) VALUES ('other', 'other', 'generic')`)
	id, _ := f.add(fields{"name": "Shop", "source": "other", "types": "Order.Paid,\r\n invoice.*"})
	expectNone(next("order.paid"), "Shop} It takes another source")

	f.edit(id, fields{"source": ""})
	expectNone(early, "was added after")
	f.exec(`UPDATE destinations SET created_at = '2020-01-01 00:00:00.000Z'`)
	expectNone(early, "did not take such events")
	expectNone(next("order.paid.late"), "type is not among")
	expectNone(next(""), "type is not among")
	f.only(next("order.paid"))
	f.only(next("INVOICE.sent"))

	f.edit(id, fields{"types": "order.paid invoice.* ! invoice.draft"})
	expectNone(next("invoice.draft"), "leaves this type out")

	f.unchecked = true
	expectNone(next("order.paid"), "had no secret")
	f.edit(id, fields{"source": f.db.DefaultSource})
	f.only(next("order.paid"))

	f.only(f.event(fmt.Sprint("e", n), ofType("order.paid")))
	equal(t, "backlog after a duplicate", 3, f.destination(id).Pending)
}

func TestACursorMovesOnlyWithTheForwardsOfWhatItPassed(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	f.exec(`CREATE TRIGGER broken BEFORE INSERT ON forwards WHEN (SELECT event_id FROM events WHERE seq = new.seq) = 'bad'
		BEGIN SELECT raise(ABORT, 'broken'); END`)
	first := f.db.Add(f.db.Arrival("a", "b", "bad"))
	equal(t, "forwards in the accepting transaction", 0, f.count(`SELECT count(*) FROM forwards`))
	_, why, err := f.Of(t.Context(), first)
	f.must(err)
	contains(t, why[0].Why, "About to be forwarded")
	equal(t, "routing fails", true, f.Route(t.Context()) != nil)
	equal(t, "cursor", first.Seq-1, f.destination(id).Routed)

	f.exec(`DROP TRIGGER broken`)
	f.restart()
	f.after(0)
	equal(t, "ids", 3, receiver.IDs())
}

func TestNoCursorMissesAnEventThatIsLateOrFollowsADeletedOne(t *testing.T) {
	f := newFixture(t)
	_, receiver := f.add(nil)
	f.event("deleted")
	f.after(0)
	f.exec(`DELETE FROM events`)
	late := f.db.Arrival("late")
	late.ReceivedAt = late.ReceivedAt.AddDate(-1, 0, 0)
	f.db.Add(late)
	f.after(0)
	equal(t, "ids", 2, receiver.IDs())
	equal(t, "delivered, which never falls", 2, f.count(`SELECT delivered FROM outboxes`))
	f.exec(`UPDATE outboxes SET delivered = 1`) // as the fixture's last check counts it
}

func TestAnUncheckedEventIsNotForwardedOnceItsSourceHasASecret(t *testing.T) {
	f := newFixture(t)
	_, receiver := f.add(nil)
	stranger := f.db.Arrival("stranger")
	stranger.Checked = false
	f.db.Add(stranger)
	f.after(0)
	equal(t, "requests", 0, len(receiver.Requests()))
}

func TestWaitingForTheSummary(t *testing.T) {
	f := newFixture(t)
	_, receiver := f.add(fields{"wait_seconds": 3600})
	done, failed := f.event("done"), f.event("failed")
	finish := func(event store.Event, state store.SummaryState) {
		lease, err := f.db.LeaseSummary(event.Seq, store.Use{}, f.now(), f.now().Add(time.Minute))
		f.must(errors.Join(err, f.db.FinishSummary(lease, store.SummaryOutcome{State: state, Line: "By the model"})))
	}
	late := f.event("late")
	f.db.Accept([]*store.Packed{store.Pack(f.db.Arrival("no model"))}, false)
	expectLast := func(requests int, summary string) {
		t.Helper()
		equal(t, "requests", requests, len(receiver.Requests()))
		equal(t, "summary", summary, gjson.Get(receiver.Requests()[requests-1].Body, "summary").Str)
	}
	f.after(0)
	expectLast(1, "Event no model")
	contains(t, f.only(late).Note, "summary")

	finish(done, store.SummaryDone)
	f.after(0)
	expectLast(2, "By the model")
	finish(failed, store.SummaryFailed)
	f.after(0)
	expectLast(3, "Event failed")
	f.after(time.Hour)
	expectLast(4, "Event late")
}

func TestIDsDifferByEventDestinationAndAgain(t *testing.T) {
	f := newFixture(t)
	id, first := f.add(nil)
	_, second := f.add(nil)
	event := f.event("e1")
	f.after(0)
	if first.Requests()[0].ID == second.Requests()[0].ID {
		t.Fatal("two destinations got one id")
	}
	f.resendOne(id, event)
	f.after(0)
	f.resendOne(id, event)
	f.resendOne(id, event) // the same one, since that has not left yet
	f.event("e2")
	f.after(0)
	equal(t, "ids", 4, first.IDs())
	equal(t, "ids at the other", 2, second.IDs())
}

func TestErasingCancelsAndForgets(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	quote := forwardtest.Status(http.StatusBadRequest, "cannot read private words")
	receiver.Answer(quote)
	before := f.event("before")
	f.after(0)
	contains(t, f.only(before).Answer.Reply, "private")
	f.must(f.db.Erase(before.Seq, redact.WithoutItem))

	during := f.event("during")
	receiver.Answer(func(w http.ResponseWriter, r *http.Request, got forwardtest.Request) {
		if err := f.db.Erase(during.Seq, redact.WithoutItem); err != nil {
			t.Error(err)
		}
		quote(w, r, got)
	})
	f.after(0)
	f.retry(id)
	f.after(time.Hour)
	for _, event := range []store.Event{before, during} {
		equal(t, "state", store.ForwardCancelled, f.only(event).State)
		equal(t, "reply", "", f.only(event).Answer.Reply)
	}
	equal(t, "requests", 2, len(receiver.Requests()))
	_, err := f.ResendOne(t.Context(), f.destination(id), before)
	equal(t, "no body", true, errors.Is(err, forward.ErrNoBody))
}

func TestAPrunedEventIsCancelled(t *testing.T) {
	f := newFixture(t)
	_, receiver := f.add(nil)
	event := f.event("e1")
	f.exec(`UPDATE events SET removed = 'pruned'; DELETE FROM bodies`)
	f.after(0)
	equal(t, "state", store.ForwardCancelled, f.only(event).State)
	equal(t, "requests", 0, len(receiver.Requests()))
}

func TestDeleting(t *testing.T) {
	f := newFixture(t)
	doomed, silent := f.add(nil)
	kept, _ := f.add(nil)
	event := f.event("first")
	f.events("e", 450)
	f.exec(`DELETE FROM events WHERE event_id = 'e7'`)
	equal(t, "backlog", 450, f.destination(kept).Pending)

	f.must(f.db.App.Delete(f.record(doomed)))
	f.must(f.Reload())
	equal(t, "rows left for small steps", 900, f.count(`SELECT count(*) FROM forwards`))
	equal(t, "the forward that is shown", kept, f.only(event).DestinationID)
	f.add(fields{"id": doomed, "url": silent.URL})
	f.after(0)
	equal(t, "requests", 0, len(silent.Requests()))
	equal(t, "rows", 450, f.count(`SELECT count(*) FROM forwards`))
	equal(t, "outboxes", 2, f.count(`SELECT count(*) FROM outboxes`))
}
