package store_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pocketbase/dbx"

	"onceover/hooks/event/inbound"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

func acceptTotals(t *testing.T, db *storetest.DB) store.Totals {
	t.Helper()
	totals, err := db.Totals(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return totals.Sum()
}

func acceptIDs(prefix string, n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprint(prefix, i)
	}
	return ids
}

func TestAnArrivalThatCannotBeStoredFailsAloneAndWhole(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	db.Run(`CREATE TRIGGER poison BEFORE INSERT ON events WHEN new.event_id = 'poison' BEGIN SELECT RAISE(ABORT, 'poison'); END`)
	orphan := db.Arrival("orphan")
	orphan.SourceID = "deleted"
	receipts := db.Offer(db.Arrival("a"), db.Arrival("a", "b", "poison"), orphan, db.Arrival("b"))

	if receipts[0].Err != nil || receipts[1].Err == nil || !errors.Is(receipts[2].Err, store.ErrSourceGone) || receipts[3].Err != nil {
		t.Fatalf("got %+v", receipts)
	}
	if receipts[3].Duplicates() != 0 {
		t.Error("the failed batch used up an id")
	}
	if got := acceptTotals(t, db); got != (store.Totals{Events: 2, Pending: 2}) || db.Fault() != nil {
		t.Errorf("got %+v and the fault %v", got, db.Fault())
	}
}

func TestTwoSourcesMayUseOneID(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	other := db.Arrival("a")
	other.SourceID = db.NewSource("other")
	db.Run(`UPDATE sources SET skip_model = TRUE WHERE slug = 'other'`)
	db.Add(db.Arrival("a"))
	db.Add(other)
	if got := acceptTotals(t, db); got != (store.Totals{Events: 2, Pending: 1, Skipped: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestTheFirstDeliveriesTheLatestAndAFewDifferingBodiesAreKept(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	var event store.Event
	for n := range int64(30) {
		arrival := db.Arrival("a")
		arrival.Events[0].Fingerprint, arrival.Events[0].Body = n/2, fmt.Append(nil, "body ", n/2)
		if n == 29 {
			arrival.ReplayedBy = "admin"
		}
		event = db.Add(arrival)
	}
	if event.Duplicates != 29 || event.Differing != 28 || event.Replays != 1 {
		t.Errorf("got %+v", event)
	}
	// The 29th delivery is no longer kept, and its slot is the 30th's.
	late := func(number int64) store.LateAnswer {
		return store.LateAnswer{Deliveries: []store.DeliveryKey{{Seq: event.Seq, Number: number}}, ReceivedAt: event.CreatedAt, Took: time.Second, HungUp: true}
	}
	if err := db.NoteLateAnswers([]store.LateAnswer{late(1), late(29)}); err != nil {
		t.Fatal(err)
	}

	deliveries, err := db.Deliveries(t.Context(), event)
	if err != nil || len(deliveries) != 21 {
		t.Fatalf("%d deliveries: %v", len(deliveries), err)
	}
	for i, d := range deliveries[:20] {
		if d.Number != int64(i+1) || d.Differs != (i >= 2) || d.HungUp != (i == 0) {
			t.Errorf("delivery %d is %+v", i+1, d)
		}
	}
	if last := deliveries[20]; last.Number != 30 || last.ReplayedBy != "admin" || last.HungUp {
		t.Errorf("the latest is %+v", last)
	}
	first, _ := db.Body(t.Context(), event.Seq)
	differing, _ := db.DifferingBodies(t.Context(), event.Seq)
	third, _ := db.DifferingBody(t.Context(), store.DeliveryKey{Seq: event.Seq, Number: 7})
	if string(first.Bytes) != "body 0" || len(differing) != 3 || string(third.Bytes) != "body 3" || differing[2].Size != 6 {
		t.Errorf("kept %s and %v", first.Bytes, differing)
	}

	db.Run(`DELETE FROM events`)
	hours, _ := db.Hours(t.Context(), "", event.CreatedAt, time.Now())
	if got := acceptTotals(t, db); got != (store.Totals{}) || slices.ContainsFunc(hours, func(h store.Hour) bool { return h.Events != 0 }) {
		t.Errorf("after the delete: %+v, %+v", got, hours)
	}
}

func TestALateEventJoinsTheEndOfTheLogAndCountsInItsOwnHour(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	before := db.Add(db.Arrival("new"))
	then := time.Now().Add(-48 * time.Hour).Truncate(time.Hour).UTC()
	for _, ids := range [][]string{acceptIDs("old", 3000), append(acceptIDs("old", 3000), "last")} {
		arrival := db.Arrival(ids...)
		arrival.ReceivedAt = then
		db.Add(arrival)
	}
	events, err := db.Events(t.Context(), store.Filter{After: before.Seq}, 5000)
	if err != nil || len(events) != 3001 || events[0].EventID != "last" || events[0].Seq != before.Seq+3001 || !events[0].CreatedAt.Equal(then) {
		t.Fatalf("got %d events, %v", len(events), err)
	}
	hours, err := db.Hours(t.Context(), db.DefaultSource, then, then.Add(time.Hour))
	if want := []store.Hour{{Start: then, Events: 3001, Duplicates: 3000}}; err != nil || !slices.Equal(hours, want) {
		t.Errorf("got %+v, %v", hours, err)
	}
}

func TestRefusalsAreAllCountedAndTheLatestKept(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	for i := range 25 {
		latest := []store.Refusal{{At: time.Now(), Status: 401, Message: fmt.Sprint(i)}}
		if err := db.SaveRefusals([]store.Refused{{SourceID: db.DefaultSource, Count: 4, Latest: latest}, {SourceID: "deleted", Count: 1, Latest: latest}}); err != nil {
			t.Fatal(err)
		}
	}
	kept, err := db.Refusals(t.Context(), db.DefaultSource)
	if total := acceptTotals(t, db).Refusals; err != nil || total != 100 || len(kept) != store.KeptRefusals || kept[0].Message != "24" {
		t.Errorf("counted %d, kept %+v: %v", total, kept, err)
	}
}

// PocketBase closes an idle connection after three minutes, and its settings go with it.
func TestTheWriterStillSyncsAfterItsConnectionIsRecycled(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	writer := db.App.NonconcurrentDB().(*dbx.DB).DB()
	db.Add(db.Arrival("a"))
	writer.SetMaxIdleConns(0)
	if open := writer.Stats().OpenConnections; open != 0 {
		t.Fatalf("%d connections are still open", open)
	}
	writer.SetMaxIdleConns(1)

	db.Add(db.Arrival("a", "b"))
	if got := acceptTotals(t, db); got.Events != 2 || got.Duplicates != 1 {
		t.Errorf("the prepared statements gave %+v", got)
	}
	if err := db.Prune(nil); err != nil { // which does not sync
		t.Fatal(err)
	}
	const full = "2"
	for pragma, want := range map[string]string{"synchronous": full, "journal_mode": "wal"} {
		var got string
		if err := writer.QueryRow("PRAGMA " + pragma).Scan(&got); err != nil || got != want {
			t.Errorf("%s is %q: %v", pragma, got, err)
		}
	}
}

func TestAFullDatabaseFailsTheWholeGroupUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	db.Add(db.Arrival("before"))
	db.Run(`PRAGMA max_page_count = 1`) // SQLite raises it to the present size
	group := []*inbound.Arrival{db.Arrival("before"), db.Arrival(acceptIDs("e", 1000)...)}
	for _, receipt := range db.Offer(group...) {
		if receipt.Err == nil {
			t.Fatal("an arrival of a failed transaction has a receipt")
		}
	}
	if db.Probe() == nil || db.Fault() == nil {
		t.Fatal("no fault is reported")
	}
	db.Run(`PRAGMA max_page_count = 1000000`)
	if err := db.Probe(); err != nil || db.Fault() != nil {
		t.Fatalf("still failing: %v", err)
	}
	db.Offer(group...)
	if got := acceptTotals(t, db); got.Events != 1001 || got.Duplicates != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAHeldWriterIsAFaultAndNotAHang(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	synctest.Test(t, func(t *testing.T) {
		writer, err := sqlite.Connect(filepath.Join(db.App.DataDir(), "data.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer writer.Close()
		writer.DB().SetMaxOpenConns(1)
		s := store.OnDB(writer.DB(), filepath.Join(db.App.DataDir(), "data.db"))
		accept := func() store.Receipt {
			receipts, _ := s.Accept([]*store.Packed{store.Pack(db.Arrival("a"))}, true)
			return receipts[0]
		}

		long, err := writer.Begin()
		if err != nil {
			t.Fatal(err)
		}
		if receipt := accept(); receipt.Err == nil || s.Fault() == nil {
			t.Errorf("got %+v and the fault %v", receipt, s.Fault())
		}
		if err := errors.Join(long.Rollback(), accept().Err); err != nil || s.Fault() != nil {
			t.Errorf("afterwards: got %v and the fault %v", err, s.Fault())
		}
	})
}
