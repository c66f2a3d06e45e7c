package store_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"onceover/hooks/event/inbound"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

// logged is an event as the guarantees describe it.
type logged struct {
	seq, duplicates int64
	source, id      string
	at              time.Time
	pruned, erased  bool
}

// logMachine does the same to a database and to a list, while the clock steps both ways.
type logMachine struct {
	*storetest.DB
	t       *testing.T
	now     time.Time
	sources []string
	windows map[string]time.Duration

	log []*logged
	end int64 // the greatest seq ever given, deleted or not
	// cursor and read belong to a reader that comes and goes.
	cursor int64
	read   map[int64]int
}

func TestAnyHistoryKeepsTheLogInOrderAndCursorsWhole(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		m := &logMachine{DB: storetest.New(t), t: t, now: time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC), read: map[int64]int{}}
		defer func() { m.Close() }()
		m.sources = []string{m.DefaultSource, m.NewSource("hourly"), m.NewSource("every")}
		m.windows = map[string]time.Duration{m.sources[1]: time.Hour, m.sources[2]: inbound.NoDuplicates}
		rt.Repeat(map[string]func(*rapid.T){
			"accept": m.accept, "accept more": m.accept, "step": m.step, "read": m.readSome, "remove": m.remove, "restart": m.restart, "": m.check,
		})
		for m.readPage(rt, 100) {
		}
		for _, e := range m.log {
			if n := m.read[e.seq]; n > 1 || n == 0 && !e.erased {
				rt.Fatalf("the reader got %+v %d times", *e, n)
			}
		}
	})
}

func drawStep(t *rapid.T) time.Duration {
	return rapid.SampledFrom([]time.Duration{0, time.Millisecond, time.Hour - time.Millisecond, time.Hour, 400 * 24 * time.Hour}).Draw(t, "step")
}

func (m *logMachine) step(t *rapid.T) {
	m.now = m.now.Add(drawStep(t) * time.Duration(rapid.SampledFrom([]int{-1, 1}).Draw(t, "direction")))
}

// accept stores a batch, which an edge may have held for a while.
func (m *logMachine) accept(t *rapid.T) {
	arrival := m.Arrival(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3).Draw(t, "ids")...)
	arrival.SourceID, arrival.ReceivedAt = rapid.SampledFrom(m.sources).Draw(t, "source"), m.now.Add(-drawStep(t))
	window := m.windows[arrival.SourceID]
	arrival.Window = window
	receipt := m.Offer(arrival)[0]
	if receipt.Err != nil {
		t.Fatal(receipt.Err)
	}
	for i, got := range receipt.Deliveries {
		id := arrival.Events[i].ID
		twins := slices.DeleteFunc(slices.Clone(m.log), func(e *logged) bool {
			return e.source != arrival.SourceID || e.id != id || window != 0 && e.at.Sub(arrival.ReceivedAt).Abs() >= window
		})
		switch at := slices.IndexFunc(twins, func(e *logged) bool { return e.seq == got.Seq }); {
		case at >= 0:
			twins[at].duplicates++
		case len(twins) > 0 || got.Seq <= m.end:
			t.Fatalf("%s became %d; the log ended at %d, and had %d events that it repeats", id, got.Seq, m.end, len(twins))
		default:
			m.log, m.end = append(m.log, &logged{seq: got.Seq, source: arrival.SourceID, id: id, at: arrival.ReceivedAt}), got.Seq
		}
	}
}

func (m *logMachine) readSome(t *rapid.T) { m.readPage(t, rapid.IntRange(1, 4).Draw(t, "limit")) }

func (m *logMachine) readPage(t *rapid.T, limit int) (more bool) {
	page, err := m.ListLog(store.WithScope(t.Context(), store.OnlyOrAll(m.sources)), m.cursor, m.end, limit)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range page {
		m.read[e.Seq]++
		m.cursor = e.Seq
	}
	return len(page) > 0
}

// remove prunes, erases or deletes an event. Only deleting forgets its id.
func (m *logMachine) remove(t *rapid.T) {
	if len(m.log) == 0 {
		t.Skip()
	}
	i := rapid.IntRange(0, len(m.log)-1).Draw(t, "event")
	var err error
	switch e, how := m.log[i], rapid.SampledFrom([]string{"prune", "erase", "delete"}).Draw(t, "how"); {
	case how == "prune":
		e.pruned, err = true, m.Prune([]int64{e.seq})
	case how == "erase":
		e.erased, err = true, m.Erase(e.seq, nil)
	case m.windows[e.source] == 0:
		m.Run(`DELETE FROM events WHERE seq = ` + strconv.FormatInt(e.seq, 10))
		m.log = slices.Delete(m.log, i, i+1)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (m *logMachine) restart(*rapid.T) {
	m.Close()
	m.DB = storetest.Open(m.t, m.App.DataDir())
}

// check holds the whole feed, and the feed of the hour around the clock's time, against the list.
func (m *logMachine) check(t *rapid.T) {
	if end, err := m.LogEnd(t.Context()); err != nil || m.end != 0 && end != m.end {
		t.Fatalf("the log ends at %d, want %d: %v", end, m.end, err)
	}
	for _, filter := range []store.Filter{{}, {From: m.now.Add(-time.Hour), To: m.now.Add(time.Millisecond)}} {
		events, err := m.Events(t.Context(), filter, 1000)
		want := slices.DeleteFunc(slices.Clone(m.log), func(e *logged) bool {
			return !filter.To.IsZero() && (e.at.Before(filter.From) || !e.at.Before(filter.To))
		})
		slices.Reverse(want)
		if err != nil || !slices.EqualFunc(events, want, func(got store.Event, e *logged) bool {
			return got.Seq == e.seq && store.SenderID(got.EventID) == e.id && got.Duplicates == e.duplicates &&
				got.CreatedAt.Equal(e.at) && (got.Removed != "") == (e.pruned || e.erased)
		}) {
			t.Fatalf("from %s the feed has %+v, want %d events: %v", filter.From, events, len(want), err)
		}
	}
}
