package store_test

import (
	"maps"
	"slices"
	"testing"

	"onceover/hooks/store"
)

func TestFiltersWithTooManyTypesOrFailuresToList(t *testing.T) {
	t.Parallel()
	db, events, _ := feedFixture(t)
	db.Run(`
		UPDATE events SET type = 'own.' || seq WHERE seq % 10 != 0;
		DELETE FROM forwards;
		WITH RECURSIVE n (again) AS (SELECT 0 UNION ALL SELECT again + 1 FROM n WHERE again < 8)
		INSERT INTO forwards (seq, outbox, again, due, failures) SELECT seq, 2, again, 0, seq % 10 != 0 FROM events, n`)
	if _, err := db.IndexTypes(t.Context()); err != nil {
		t.Fatal(err)
	}
	want := slices.DeleteFunc(events, func(e store.Event) bool { return e.Seq%10 == 0 })[:100]
	for _, f := range []store.Filter{{Type: "own.*"}, {ForwardFailed: true}} {
		got, err := db.Events(t.Context(), f, 100)
		if err != nil || !slices.EqualFunc(got, want, func(a, b store.Event) bool { return a.Seq == b.Seq }) {
			t.Errorf("%+v: got %d events, %v", f, len(got), err)
		}
	}
}

func TestDeletedEventsLeaveNothingInTheIndexOfTypes(t *testing.T) {
	t.Parallel()
	db, _, _ := feedFixture(t)
	db.Run(`DELETE FROM events WHERE type != ''`)
	if offers, err := db.FeedOffers(t.Context()); err != nil || offers.Types {
		t.Errorf("got %+v, %v", offers, err)
	}
}

func TestAForwardThatWasGivenUpOutranksOneThatIsFailing(t *testing.T) {
	t.Parallel()
	db, _, _ := feedFixture(t)
	// 2 has an untried forward, 3 a delivered one, and 4 a failed one to a deleted destination.
	got, err := db.ForwardTroubles(t.Context(), []int64{2, 3, 4, 9, 23, 9 * 23})
	want := map[int64]store.ForwardState{9: store.ForwardFailed, 23: store.ForwardPending, 9 * 23: store.ForwardFailed}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
