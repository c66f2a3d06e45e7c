package forward_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
)

func (f *fixture) backfill(id string) store.Backfill {
	f.t.Helper()
	list, err := f.Backfills(f.t.Context(), f.destination(id))
	f.must(err)
	return list[0]
}

func TestStartAtForwardsStoredEventsBeforeNewOnesInOrder(t *testing.T) {
	f := newFixture(t)
	old := f.db.Arrival("too old")
	old.ReceivedAt = old.ReceivedAt.Add(-48 * time.Hour)
	f.db.Add(old)
	f.events("e", 450)
	f.event("noise", ofType("ping"))
	id, receiver := f.add(fields{"start_at": time.Now().Add(-time.Hour), "in_order": true, "types": "!ping", "when": `.event_id != "e7"`})
	f.event("new")
	f.after(0)

	var want []string
	for i := range 450 {
		if i != 7 {
			want = append(want, fmt.Sprint("e", i))
		}
	}
	equal(t, "order", strings.Join(append(want, "new"), " "), order(receiver))
	b := f.backfill(id)
	equal(t, "progress", "450 450 449 false", fmt.Sprint(b.Total, b.Seen, b.Delivered, b.Running()))
}

func TestABackfillKeepsOrChangesTheIDs(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	f.events("e", 3)
	f.after(0)
	f.exec(`UPDATE forwards SET state = 'failed', failures = 16 WHERE seq = (SELECT seq FROM events WHERE event_id = 'e1')`)

	f.resend(id, forward.Selection{Filter: store.Filter{ForwardFailed: true}, KeepIDs: true})
	f.after(0)
	equal(t, "requests and ids", "4 3", fmt.Sprint(len(receiver.Requests()), receiver.IDs()))
	equal(t, "failed once it is made good", 0, f.destination(id).Failed)

	f.resend(id, forward.Selection{Filter: store.Filter{}, KeepIDs: false})
	f.after(0)
	equal(t, "requests and ids", "7 6", fmt.Sprint(len(receiver.Requests()), receiver.IDs()))
}

func TestABackfillSurvivesRestartsHoldsRetentionAndCanBeCancelled(t *testing.T) {
	f := newFixture(t)
	f.events("e", 1000)
	last := f.event("last")
	id, receiver := f.add(fields{"max_per_minute": 60})
	tallies, err := f.Count(t.Context(), store.Filter{}, f.destination(id).Destination)
	f.must(err)
	equal(t, "count", 1001, tallies[0].Taken)
	f.resend(id, forward.Selection{Filter: store.Filter{}, KeepIDs: true})
	for range 5 {
		f.after(time.Second)
		f.restart()
	}
	equal(t, "order", "e0 e1 e2 e3 e4", order(receiver))
	equal(t, "forwards added ahead", true, f.count(`SELECT count(*) FROM forwards`) < 500)
	f.must(f.db.Prune([]int64{last.Seq}))
	equal(t, "pruned ahead of the cursor", 0, f.count(`SELECT count(*) FROM events WHERE removed != ''`))

	f.after(time.Second)
	f.event("new")
	f.must(f.CancelResend(t.Context(), f.destination(id), f.backfill(id).Resend))
	f.elapse(5*time.Second, time.Second)
	equal(t, "order", "e0 e1 e2 e3 e4 e5 new", order(receiver))
	equal(t, "running", false, f.backfill(id).Running())
	f.must(f.db.Prune([]int64{last.Seq}))
	equal(t, "pruned once it is cancelled", 1, f.count(`SELECT count(*) FROM events WHERE removed != ''`))
}
