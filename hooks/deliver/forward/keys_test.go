package forward_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
	"onceover/tests/suite"
)

// keyed stores the event with an id such as "a2", whose key is the letter.
func (f *fixture) keyed(id string, change ...func(*inbound.Event)) store.Event {
	return f.event(id, append(change, body(fmt.Sprintf(`{"product":%q,"order_id":%[1]q}`, id[:1])))...)
}

func happened(at time.Time) func(*inbound.Event) {
	return func(in *inbound.Event) { in.HappenedAt = at }
}

// picky takes the events that it does not refuse, and lists them in the order in which it took them.
type picky struct {
	sync.Mutex
	refuses func(id string) bool
	taken   []string
}

func (p *picky) answer(w http.ResponseWriter, _ *http.Request, got forwardtest.Request) {
	p.Lock()
	defer p.Unlock()
	if id := gjson.Get(got.Body, "event_id").Str; p.refuses != nil && p.refuses(id) {
		w.WriteHeader(http.StatusInternalServerError)
	} else {
		p.taken = append(p.taken, id)
	}
}

// of returns what was taken of one key.
func (p *picky) of(key string) string {
	p.Lock()
	defer p.Unlock()
	return strings.Join(slices.DeleteFunc(slices.Clone(p.taken), func(id string) bool { return id[:1] != key }), " ")
}

func (f *fixture) addPicky(values fields, refused ...string) (string, *picky) {
	id, receiver := f.add(values)
	p := &picky{refuses: func(id string) bool { return slices.Contains(refused, id) }}
	receiver.Answer(p.answer)
	return id, p
}

func TestAFailureHoldsOnlyItsOwnKeyHoweverItEnds(t *testing.T) {
	for name, end := range map[string]func(f *fixture, id string, first store.Event){
		"skipped": func(f *fixture, id string, first store.Event) {
			f.must(f.Skip(f.t.Context(), f.destination(id), f.only(first)))
		},
		"erased":  func(f *fixture, _ string, first store.Event) { f.must(f.db.Erase(first.Seq, redact.WithoutItem)) },
		"deleted": func(f *fixture, _ string, _ store.Event) { f.exec(`DELETE FROM events WHERE event_id = 'a1'`) },
		"unkeyed": func(f *fixture, id string, _ store.Event) { f.edit(id, fields{"in_order": false, "concurrency": 1}) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			id, app := f.addPicky(fields{"key": ".references.order", "in_order": true}, "a1")
			first, second := f.keyed("a1"), f.keyed("a2")
			for _, id := range []string{"b1", "a3", "b2"} {
				f.keyed(id)
			}
			f.after(0)
			f.restart()
			f.after(time.Minute)
			equal(t, "the others", "b1 b2", app.of("b"))
			equal(t, "its own", "", app.of("a"))
			contains(t, f.only(second).Note, "an earlier event with the same key")
			end(f, id, first)
			f.after(0)
			equal(t, "afterwards", "a2 a3", app.of("a"))
		})
	}
}

func TestEachKeyKeepsItsOrderThroughFailuresAndRestarts(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(suite.Seed(), 30))
	want := map[string][]string{}
	add := func(n int) {
		for range n {
			key := string(rune('a' + random.IntN(6)))
			want[key] = append(want[key], fmt.Sprint(key, len(want[key])))
			f.keyed(want[key][len(want[key])-1])
		}
	}
	add(20) // these go as a backfill, beside new ones
	_, app := f.addPicky(fields{"key": ".payload.product", "in_order": true, "start_at": time.Now().Add(-time.Hour)})
	flaky := rand.New(rand.NewPCG(suite.Seed(), 31))
	app.refuses = func(string) bool { return flaky.IntN(4) == 0 }
	for range 12 {
		add(5)
		f.after(time.Duration(random.IntN(6)) * time.Second)
		if random.IntN(3) == 0 {
			f.restart()
		}
	}
	for f.count(`SELECT count(*) FROM forwards WHERE state = 'pending'`) > 0 {
		f.after(time.Hour)
	}
	for key, ids := range want {
		equal(t, key, strings.Join(ids, " "), app.of(key))
	}
	equal(t, "what is left of the lines", 0, f.count(`SELECT count(*) FROM forward_lines`))
}

func TestABurstForOneKeyMakesOneForward(t *testing.T) {
	f := newFixture(t)
	_, app := f.addPicky(fields{"key": ".payload.product", "debounce_seconds": 30})
	start, events := time.Now().Add(-time.Hour), map[int]store.Event{}
	for _, n := range rand.New(rand.NewPCG(suite.Seed(), 32)).Perm(30) {
		events[n] = f.keyed(fmt.Sprint("a", n), happened(start.Add(time.Duration(n)*time.Second)))
	}
	f.event("x1")
	f.event("x2")
	f.clock.Store(f.db.Clock.Now().UnixMilli() + 1000)
	f.after(0)
	equal(t, "those with no key", "x1 x2", app.of("x"))
	equal(t, "before it is quiet", "", app.of("a"))
	f.restart()
	f.after(time.Minute)
	equal(t, "the one that happened last", "a29", app.of("a"))
	superseded := f.only(events[7])
	equal(t, "state", store.ForwardSuperseded, superseded.State)
	equal(t, "in its place", events[29].ID, superseded.LatestID)

	f.keyed("a-late", happened(start))
	f.keyed("b-ahead", happened(start.AddDate(1, 0, 0)))
	f.after(time.Minute)
	f.keyed("a-next", happened(start.Add(time.Minute)))
	f.keyed("b-next")
	f.after(time.Minute)
	equal(t, "an older one does not overwrite it", "a29 a-next", app.of("a"))
	equal(t, "a wrong date hides nothing", "b-ahead b-next", app.of("b"))
}

func TestAKeyThatNeverGoesQuietIsStillSent(t *testing.T) {
	f := newFixture(t)
	id, app := f.addPicky(fields{"key": ".payload.product", "debounce_seconds": 6})
	for n := range 25 {
		f.keyed(fmt.Sprint("a", n))
		f.db.Clock.Advance(5 * time.Second)
		f.clock.Store(f.db.Clock.Now().UnixMilli())
		f.after(0)
	}
	equal(t, "one in ten quiet periods", "a11 a23", app.of("a"))
	equal(t, "health", forward.Healthy, f.destination(id).Health)
}
