package forward_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/store"
)

func TestACountIsWhatTheAppThenGets(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(33, 3))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	id, app := f.add(nil)
	made := 0
	for range 30 {
		// Some forwards wait while the rules change, and some of those are skipped.
		f.edit(id, fields{"paused": true})
		for range random.IntN(8) {
			made++
			f.event(fmt.Sprint("e", made), ofType(pick("a.x", "a.y", "b.x")))
		}
		types, digit := pick("", "a.*", "!a.x"), pick("", "1", "2")
		f.edit(id, fields{"types": types, "when": fmt.Sprintf(`.event_id | contains("%s")`, digit)})
		skipped := forward.Selection{Filter: store.Filter{Type: pick("a.y", "none")}}
		promised, err := f.SkipAll(t.Context(), f.destination(id), skipped, true)
		f.must(err)
		done, err := f.SkipAll(t.Context(), f.destination(id), skipped, false)
		f.must(err)
		equal(t, "skipped", promised, done)

		sent := func(act func()) (n int64) {
			before := len(app.Requests())
			act()
			f.after(0)
			for _, r := range app.Requests()[before:] {
				eventType := gjson.Get(r.Body, "type").Str
				if !strings.Contains(gjson.Get(r.Body, "event_id").Str, digit) || types == "a.*" && eventType[0] != 'a' || types == "!"+eventType {
					t.Fatalf("%q and %q let through %s", types, digit, r.Body)
				}
				n++
			}
			return n
		}
		sent(func() { f.edit(id, fields{"paused": false}) })
		again := forward.Selection{Filter: store.Filter{Type: pick("", "a.x", "b.*")}, KeepIDs: random.IntN(2) == 0}
		tallies, err := f.Count(t.Context(), again.Filter, f.destination(id).Destination)
		f.must(err)
		equal(t, "resent", tallies[0].Taken, sent(func() { f.resend(id, again) }))
		equal(t, "delivered", tallies[0].Taken, f.backfill(id).Delivered)
	}
}

func TestARequestThatHasLeftKeepsItsResultWhenItsResendIsCancelled(t *testing.T) {
	f := newFixture(t)
	f.events("e", 60)
	id, app := f.add(nil)
	arrived, release := make(chan bool, 60), make(chan bool)
	app.Answer(func(http.ResponseWriter, *http.Request, forwardtest.Request) { arrived <- true; <-release })
	f.resend(id, forward.Selection{})
	settled := make(chan error)
	go func() { settled <- f.Settle(t.Context()) }()
	<-arrived
	f.must(f.CancelResend(t.Context(), f.destination(id), f.backfill(id).Resend))
	close(release)
	f.must(<-settled)
	f.after(0)
	got := len(app.Requests())
	equal(t, "cut short", true, got < 60)
	equal(t, "delivered", int64(got), f.backfill(id).Delivered)
}
