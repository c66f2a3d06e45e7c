package forward_test

import (
	"fmt"
	"testing"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
)

func TestAGivenUpForwardNeedsAttentionUntilSomethingSettlesIt(t *testing.T) {
	const broken = `error("no")`
	for name, settle := range map[string]func(f *fixture, id string, event store.Event){
		"a retry": func(f *fixture, id string, _ store.Event) { f.retry(id) },
		"a skip": func(f *fixture, id string, event store.Event) {
			f.must(f.Skip(f.t.Context(), f.destination(id), f.only(event)))
		},
		"a resend": func(f *fixture, id string, event store.Event) {
			f.resendOne(id, event)
		},
		"a backfill under the old ids": func(f *fixture, id string, _ store.Event) {
			f.resend(id, forward.Selection{KeepIDs: true})
		},
		"a backfill under new ids": func(f *fixture, id string, _ store.Event) { f.resend(id, forward.Selection{}) },
		"deleting the destination": func(f *fixture, id string, _ store.Event) {
			f.must(f.db.App.Delete(f.record(id)))
			f.must(f.Reload())
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			id, _ := f.add(fields{"body": broken})
			other, _ := f.add(fields{"body": broken, "types": "kept"})
			event := f.event("e1")
			kept := f.event("e2", ofType("kept"))
			f.after(0)
			equal(t, "entries", 3, f.count(`SELECT count(*) FROM attention WHERE kind = 'forward' AND state = 'open'`))

			f.edit(id, fields{"body": ""})
			settle(f, id, event)
			f.after(time.Minute)
			entries := func(e store.Event) int {
				return f.count(fmt.Sprint(`SELECT count(*) FROM attention WHERE seq = `, e.Seq))
			}
			equal(t, "entries of the event", 0, entries(event))
			equal(t, "entries of the other destination", 1,
				f.count(fmt.Sprintf(`SELECT count(*) FROM attention WHERE seq = %d AND about = '%d'`, kept.Seq, f.destination(other).Outbox)))
		})
	}
}

func TestAnEventNeedsAttentionWhileAnyOfItsForwardsIsGivenUp(t *testing.T) {
	f := newFixture(t)
	id, _ := f.add(fields{"body": `error("no")`})
	event := f.event("e1")
	second, _ := f.add(fields{"body": `error("no")`})
	f.resendOne(second, event)
	f.after(0)
	count := func(withForwards bool) int64 {
		n, err := f.db.CountUnhandled(t.Context(), withForwards, 10)
		f.must(err)
		return n
	}
	equal(t, "a viewer's count", 0, count(false))
	forwards, _, err := f.Of(t.Context(), event)
	f.must(err)
	for _, failed := range forwards {
		equal(t, "before a skip", 1, count(true))
		f.must(f.Skip(t.Context(), f.destination(failed.DestinationID), failed))
	}
	equal(t, "after both", 0, count(true))
	equal(t, "a second skip", forward.ErrNotWaiting, f.Skip(t.Context(), f.destination(id), forwards[0]))
	equal(t, "skips in the audit trail", 2, f.count(`SELECT count(*) FROM audit WHERE action = 'Skipped a forward to'`))
}
