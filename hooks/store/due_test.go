package store_test

import (
	"testing"

	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

func TestASourcesLatestTimesGiveWayOnceTheClockIsPutRight(t *testing.T) {
	db := storetest.New(t)
	refuse := func() {
		db.Must(db.SaveRefusals([]store.Refused{{SourceID: db.DefaultSource, Count: 1, Latest: []store.Refusal{{At: db.Clock.Now()}}}}))
	}
	deliver := func() { db.Add(db.Arrival(db.Clock.Now().String())) }
	now := db.Clock.Now()
	for _, isRefusal := range []bool{false, true} {
		db.Clock.Set(now.AddDate(1, 0, 0))
		deliver()
		refuse()
		db.Clock.Set(now)
		if isRefusal {
			refuse()
		} else {
			deliver()
		}
		totals, err := db.Totals(t.Context())
		got := totals.Of(db.DefaultSource)
		if err != nil || got.LastRefusal.After(got.LastDelivery) != isRefusal || got.LastRefusal.After(db.Clock.Now()) || got.LastDelivery.After(db.Clock.Now()) {
			t.Errorf("refused last: %v, but %+v: %v", isRefusal, got, err)
		}
	}
}
