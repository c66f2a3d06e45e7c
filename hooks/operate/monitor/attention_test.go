package monitor

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"onceover/hooks/source"
	"onceover/hooks/store"
)

func TestABurstOfProblemsIsOneAlertThatWaitsOutAFailure(t *testing.T) {
	c := newChannel(t)
	problem := func(id string) store.Event {
		event := c.db.Add(c.db.Arrival(id))
		entry := store.NewEntry{Seq: event.Seq, Kind: store.EntryProblem, State: store.EntryOpen, Announce: true}
		if err := c.db.SaveExamination(store.Examination{Entries: []store.NewEntry{entry}}); err != nil {
			t.Fatal(err)
		}
		return event
	}
	after := func(d time.Duration) {
		c.db.Clock.Advance(d)
		if err := c.announce(t.Context(), Deps{Store: c.db.Store, Sources: &source.Set{}}); err != nil {
			t.Fatal(err)
		}
	}
	problem("stale")
	c.db.Clock.Advance(2 * staleEntry)
	problem("first")
	after(0)
	first := "Onceover, needs attention: Event first"
	c.expect(first)

	erased := problem("erased")
	for i := range 7 {
		problem(fmt.Sprint(i))
	}
	after(entriesGap / 2)
	c.expect(first)
	c.setAnswer(http.StatusFound)
	after(entriesGap)
	if c.status().Failure == "" {
		t.Error("the channel's failure is not shown")
	}
	if err := c.db.Erase(erased.Seq, nil); err != nil {
		t.Fatal(err)
	}
	c.setAnswer(http.StatusOK)
	after(entriesGap)
	after(entriesGap)
	c.expect(first, "needs attention:\n• Event 0\n• Event 1\n• Event 2\n• Event 3\n• Event 4\nand 2 more.")
}
