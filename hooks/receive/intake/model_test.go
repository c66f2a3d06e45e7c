package intake

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

// promised is all that the guarantees say about one event.
type promised struct {
	body, summary                  string
	state                          store.SummaryState
	duplicates, replays, differing int64
}

// call is a call to the model that may still come back.
type call struct {
	event *promised
	lease store.SummaryLease
	holds bool
}

// machine does the same to a real node and to a map, and compares them.
type machine struct {
	*node
	t      *testing.T
	events map[string]*promised // by "slug/id"
	calls  []*call
}

func TestAnyHistoryKeepsTheGuarantees(t *testing.T) {
	t.Parallel()
	template := storetest.New(t)
	template.NewSource("other")
	template.Close()
	rapid.Check(t, func(rt *rapid.T) {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(template.App.DataDir())); err != nil {
			t.Fatal(err)
		}
		m := &machine{t: t, node: startNode(t, storetest.Open(t, dir), func() {}), events: map[string]*promised{}}
		defer func() { m.stop() }()
		rt.Repeat(map[string]func(*rapid.T){
			"accept": m.accept, "batch": m.batch, "replay": m.replay, "restart": m.restart, "lease": m.lease, "finish": m.finish, "": m.check,
		})
	})
}

func (m *machine) stop() {
	m.writing.Stop()
	m.Close()
}

func drawSlug(t *rapid.T) string {
	return rapid.SampledFrom([]string{"default", "other"}).Draw(t, "slug")
}

// deliver draws an event from so few that most collide, and applies it to the map.
func (m *machine) deliver(t *rapid.T, slug string, copies int) (body string, fresh int) {
	id := rapid.SampledFrom([]string{"a", "A", "b", "c", "1", "é"}).Draw(t, "id")
	text := rapid.SampledFrom([]string{"paid", "refunded"}).Draw(t, "text")
	body = fmt.Sprintf(`{"event_id":%q,"text":%q}`, id, text)
	for range copies {
		event := m.events[slug+"/"+id]
		if event == nil {
			m.events[slug+"/"+id] = &promised{body: body, summary: text, state: store.SummaryPending}
			fresh++
			continue
		}
		event.duplicates++
		if event.body != body {
			event.differing++
		}
	}
	return body, fresh
}

func (m *machine) accept(t *rapid.T) {
	slug, copies := drawSlug(t), rapid.IntRange(1, 8).Draw(t, "copies")
	body, fresh := m.deliver(t, slug, copies)
	got := make([]string, copies)
	var senders sync.WaitGroup
	for i := range got {
		senders.Go(func() { got[i] = m.post("/webhook/"+slug, body).Body.String() })
	}
	senders.Wait()
	slices.Sort(got)
	if want := strings.Repeat(`{"ok":true,"duplicate":true}`, copies-fresh) + strings.Repeat(`{"ok":true}`, fresh); strings.Join(got, "") != want {
		t.Fatalf("got %v, want %s", got, want)
	}
}

func (m *machine) batch(t *rapid.T) {
	slug := drawSlug(t)
	if rapid.IntRange(0, 3).Draw(t, "luck") == 3 {
		if got := m.post("/webhook/"+slug, `[{"event_id":"a"},{"event_id":"never"},{}]`); got.Code != 400 {
			t.Fatalf("a batch with a bad item got %s", got.Body)
		}
		return
	}
	items, accepted := make([]string, rapid.IntRange(0, 5).Draw(t, "items")), 0
	for i := range items {
		body, fresh := m.deliver(t, slug, 1)
		items[i], accepted = body, accepted+fresh
	}
	got := m.post("/webhook/"+slug, "["+strings.Join(items, ",")+"]").Body.String()
	if want := fmt.Sprintf(`{"ok":true,"accepted":%d,"duplicates":%d}`, accepted, len(items)-accepted); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func (m *machine) stored(t *rapid.T) []store.Event {
	events, err := m.Events(t.Context(), store.Filter{}, 100)
	if err != nil {
		t.Fatal(err)
	}
	return events
}

func (m *machine) promisedFor(event store.Event) *promised {
	return m.events[m.handler.Sources.ByID(event.SourceID).Slug+"/"+event.EventID]
}

func (m *machine) drawStored(t *rapid.T) (store.Event, *promised) {
	events := m.stored(t)
	if len(events) == 0 {
		t.Skip()
	}
	event := events[rapid.IntRange(0, len(events)-1).Draw(t, "event")]
	return event, m.promisedFor(event)
}

func (m *machine) replay(t *rapid.T) {
	event, want := m.drawStored(t)
	body, err := m.Body(t.Context(), event.Seq)
	if got := m.handler.ReplayEvent(t.Context(), event, body, "admin"); err != nil || string(got.Body) != `{"ok":true,"duplicate":true}` {
		t.Fatalf("got %s, %v", got.Body, err)
	}
	want.duplicates++
	want.replays++
}

// restart also stands for a lease running out: the calls under way lose their right to finish.
func (m *machine) restart(t *rapid.T) {
	m.stop()
	m.node = startNode(m.t, storetest.Open(m.t, m.App.DataDir()), func() {})
	if err := m.FreeSummaryLeases(); err != nil {
		t.Fatal(err)
	}
	for _, c := range m.calls {
		c.holds = false
	}
}

func (m *machine) lease(t *rapid.T) {
	event, want := m.drawStored(t)
	due := want.state == store.SummaryPending && !slices.ContainsFunc(m.calls, func(c *call) bool { return c.event == want && c.holds })
	lease, err := m.LeaseSummary(event.Seq, store.Use{}, time.Now(), time.Now().Add(time.Hour))
	if due && err != nil || !due && !errors.Is(err, store.ErrNotFound) {
		t.Fatalf("due is %v, and the lease gave %v", due, err)
	}
	if due {
		m.calls = append(m.calls, &call{event: want, lease: lease, holds: true})
	}
}

// finish may bring back a call that has lapsed or has finished before.
func (m *machine) finish(t *rapid.T) {
	if len(m.calls) == 0 {
		t.Skip()
	}
	n := rapid.IntRange(0, len(m.calls)-1).Draw(t, "call")
	c, line := m.calls[n], fmt.Sprint("the line of call ", n)
	state := rapid.SampledFrom([]store.SummaryState{store.SummaryDone, store.SummaryFailed, store.SummaryPending}).Draw(t, "state")
	if err := m.FinishSummary(c.lease, store.SummaryOutcome{State: state, Line: line, By: "model"}); err != nil {
		t.Fatal(err)
	}
	if c.holds {
		c.holds, c.event.state = false, state
		if state == store.SummaryDone {
			c.event.summary = line
		}
	}
}

func (m *machine) check(t *rapid.T) {
	sum, states := store.Totals{Events: int64(len(m.events))}, map[store.SummaryState]int64{}
	events := m.stored(t)
	for _, e := range events {
		body, _ := m.Body(t.Context(), e.Seq)
		got, want := promised{string(body.Bytes), e.Summary, e.SummaryState, e.Duplicates, e.Replays, e.Differing}, m.promisedFor(e)
		if want == nil || got != *want {
			t.Fatalf("%s is %+v, want %+v", e.EventID, got, want)
		}
		deliveries, err := m.Deliveries(t.Context(), e)
		if n := int64(len(deliveries)); err != nil || n != min(e.Duplicates+1, 21) || deliveries[n-1].Number != e.Duplicates+1 {
			t.Fatalf("%s has the deliveries %+v: %v", e.EventID, deliveries, err)
		}
		sum.Duplicates, sum.Replays, sum.Differing = sum.Duplicates+e.Duplicates, sum.Replays+e.Replays, sum.Differing+e.Differing
		states[e.SummaryState]++
	}
	sum.Pending, sum.Done, sum.Failed = states[store.SummaryPending], states[store.SummaryDone], states[store.SummaryFailed]
	if totals, err := m.Totals(t.Context()); err != nil || totals.Sum() != sum || len(events) != len(m.events) {
		t.Fatalf("%d events with the totals %+v, want %+v: %v", len(events), totals.Sum(), sum, err)
	}
}
