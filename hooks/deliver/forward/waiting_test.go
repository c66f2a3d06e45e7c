package forward_test

import (
	"fmt"
	"testing"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
)

func TestWaitingIncludesWhatIsNotRoutedYet(t *testing.T) {
	f := newFixture(t)
	quiet, busy := f.db.NewSource("quiet"), f.db.DefaultSource
	ids := map[string]string{}
	for name, values := range map[string]fields{
		"all": {}, "busy": {"source": busy}, "quiet": {"source": quiet}, "typed": {"types": "a"}, "filtered": {"when": `.event_id == "x1"`},
	} {
		values["paused"] = true
		ids[name], _ = f.add(values)
	}
	arrive := func(prefix string, n int) {
		events := make([]string, n)
		for i := range events {
			events[i] = fmt.Sprint(prefix, i)
		}
		f.db.Add(f.db.Arrival(events...))
	}
	waiting := func() (list []string) {
		for _, name := range []string{"all", "busy", "quiet", "typed", "filtered"} {
			list = append(list, f.destination(ids[name]).Waiting())
		}
		return list
	}
	arrive("x", 3)
	equal(t, "a few", "[3 3 0 0 up to 3]", fmt.Sprint(waiting()))
	equal(t, "the oldest is known", false, f.destination(ids["all"]).OldestPending.IsZero())
	arrive("y", 1200)
	equal(t, "many", "[1,203 1,203 0 up to 703 up to 1,203]", fmt.Sprint(waiting()))

	f.edit(ids["filtered"], fields{"when": ""})
	f.route()
	equal(t, "once routed, some by earlier rules", "[1,203 1,203 0 0 up to 1,203]", fmt.Sprint(waiting()))
}

func TestWaitingIncludesWhatABackfillHasNotReached(t *testing.T) {
	f := newFixture(t)
	f.events("e", 1000)
	id, _ := f.add(fields{"paused": true})
	f.resend(id, forward.Selection{})
	f.after(0)
	equal(t, "waiting", "up to 1,000", f.destination(id).Waiting())
}

func TestAnEventThatCannotBeReadShowsAndHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(fields{"concurrency": 1})
	damaged := f.event("damaged")
	f.event("next")
	f.exec(fmt.Sprint(`UPDATE bodies SET body = x'0102', size = 100 WHERE seq = `, damaged.Seq))
	f.after(0)
	f.after(5 * time.Second)
	equal(t, "delivered", "next", order(receiver))
	equal(t, "health", forward.Refusing, f.destination(id).Health)
	equal(t, "state", store.ForwardPending, f.only(damaged).State)
	contains(t, f.only(damaged).Answer.Text, "could not read the event")
}

func TestAForwardThatCannotBePreparedIsTheJobsErrorAndOnlyDamageGivesItUp(t *testing.T) {
	for name, c := range map[string]struct {
		fault string
		state store.ForwardState
	}{
		"the event's": {`UPDATE bodies SET body = x'0102', size = 100`, store.ForwardFailed},
		"the host's":  {`ALTER TABLE bodies RENAME COLUMN content_type TO gone`, store.ForwardPending},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.add(fields{})
			event := f.event("a")
			f.exec(c.fault)
			sending := f.Sending()
			sending.Strikes = f.db.Strikes("")
			for range 3 {
				f.after(time.Hour)
			}
			equal(t, "state", c.state, f.only(event).State)
			health, err := sending.Health(t.Context())
			f.must(err)
			equal(t, "the job has erred", true, health.Errors >= 2)
		})
	}
}
