package store_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"onceover/hooks/event/inbound"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
	"onceover/tests/suite"
)

func relayedRanges(t *testing.T, db *storetest.DB) (n int) {
	t.Helper()
	if err := db.App.DB().NewQuery(`SELECT count(*) FROM relayed`).Row(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestARelayedRequestCountsOnceInAnyOrder(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	random := rand.New(rand.NewPCG(suite.Seed(), 9))
	const runs, numbers = 3, 40
	seen := map[string]bool{}
	for len(seen) < runs*numbers {
		group := make([]*inbound.Arrival, 1+random.IntN(30))
		for i := range group {
			group[i] = db.Arrival("same")
			group[i].RequestID = store.RequestID(fmt.Sprint("run", random.IntN(runs)), random.Uint64N(numbers))
		}
		if known, err := db.Relayed(t.Context(), group[0].RequestID); err != nil || known != seen[group[0].RequestID] {
			t.Fatalf("Relayed(%s) = %v, %v", group[0].RequestID, known, err)
		}
		for i, receipt := range db.Offer(group...) {
			id := group[i].RequestID
			if receipt.Err != nil || (len(receipt.Deliveries) == 0) != seen[id] {
				t.Fatalf("%s, seen before %v: %+v", id, seen[id], receipt)
			}
			seen[id] = true
		}
	}
	if event := db.Add(db.Arrival("same")); event.Duplicates != runs*numbers {
		t.Errorf("%d duplicates, want %d", event.Duplicates, runs*numbers)
	}
	if n := relayedRanges(t, db); n != runs {
		t.Errorf("%d rows remember %d runs", n, runs)
	}
}

func TestARelayedRequestThatFailsIsNotRemembered(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	arrival := db.Arrival("a")
	arrival.RequestID, arrival.SourceID = "unnumbered", "gone"
	if receipt := db.Offer(arrival, db.Arrival("direct"))[0]; !store.Rejected(receipt.Err) {
		t.Fatalf("%+v", receipt)
	}
	if n := relayedRanges(t, db); n != 0 {
		t.Fatalf("%d rows", n)
	}
	arrival.SourceID = db.DefaultSource
	if receipts := db.Offer(arrival, arrival); len(receipts[0].Deliveries) != 1 || len(receipts[1].Deliveries) != 0 {
		t.Errorf("%+v", receipts)
	}
}
