package monitor

import (
	"strings"
	"testing"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

func TestSilenceIsCountedOnlyWhileTheInboxListens(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	var q quietCheck
	source, totals := store.Source{ID: "s", QuietMinutes: 5, CreatedAt: db.Clock.Now().Add(-2 * time.Minute)}, store.Totals{}
	expect := func(what string, rounds int, each time.Duration, storing bool, minutes time.Duration) {
		t.Helper()
		for range rounds {
			db.Clock.Advance(each)
			q.pass(db.Clock.Monotonic(), storing)
		}
		if got, err := q.silence(t.Context(), db.Store, source, totals); err != nil || got.Round(time.Minute) != minutes*time.Minute {
			t.Fatalf("%s: silent for %s, want %d minutes: %v", what, got, minutes, err)
		}
	}
	expect("never heard from", 1, 0, true, 2)
	expect("listening", 2, 30*time.Second, true, 3)
	expect("a full disk", 60, 30*time.Second, false, 3)
	expect("paused", 1, time.Hour, true, 3)
	db.Clock.Set(db.Clock.Now().Add(2 * time.Hour))
	expect("the clock set forward", 1, 0, true, 3)
	totals.Events, totals.LastDelivery = 1, db.Clock.Now()
	expect("a delivery", 1, 0, true, 0)
	db.Clock.Set(db.Clock.Now().Add(-2 * time.Hour))
	expect("the clock set back", 12, 30*time.Second, true, 6)
	totals.Events++
	expect("a delivery dated before the last", 1, 0, true, 0)
}

func TestAQuietSourceThatIsRefusedIsNotBlamedOnItsSender(t *testing.T) {
	t.Parallel()
	f := checkQuiet(store.Source{QuietMinutes: 5}, store.Totals{LastRefusal: time.Now()}, time.Hour)
	if !f.bad || !strings.Contains(f.detail, "was refused") || strings.Contains(f.detail, "sender") {
		t.Errorf("got %+v", f)
	}
}
