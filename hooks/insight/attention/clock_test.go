package attention_test

import (
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/tools/types"

	"onceover/hooks/store"
)

const year = 365 * 24 * time.Hour

func (f *fixture) setClock(by time.Duration) { f.Clock.Set(f.Clock.Now().Add(by)) }

func TestAnExpectationThatBeganWhileTheClockWasAheadGetsItsTimeOnceMore(t *testing.T) {
	for _, ahead := range []time.Duration{20 * time.Minute, 5 * time.Hour, year} {
		t.Run(ahead.String(), func(t *testing.T) {
			f := start(t)
			x := f.expectPayment()
			f.setClock(ahead)
			f.put(order(5512), order(5513))
			f.setClock(-ahead)
			f.after(0)
			f.after(59 * time.Minute)
			rehearsal := charge("succeeded", 5512, 0)
			rehearsal.Test = true // it asks for a check, and meets nothing
			f.put(charge("succeeded", 5513, 0), rehearsal)
			f.totals(x, store.ExpectationTotals{Met: 1, Waiting: 1})
			f.after(2 * time.Minute)
			f.lists(store.Unhandled, "order5512")
		})
	}
}

func TestAWaitOfWeeksIsKeptAndHidesNoneThatAWrongClockSet(t *testing.T) {
	f := start(t)
	f.Run(`UPDATE expectations SET within_minutes = 60 * 24 * 20 WHERE id = '` + f.expectPayment().Id + `'`)
	f.batch(many(200, "order<n>", "orders/create", `"order_id":<n>`))
	f.setClock(3 * 24 * time.Hour)
	f.store(order(5512))
	f.setClock(-3 * 24 * time.Hour)
	f.after(0)
	f.after(19 * 24 * time.Hour)
	f.lists(store.Unhandled)
	f.after(25 * time.Hour)
	if f.unhandled() != 201 {
		t.Errorf("%d of 201 are listed", f.unhandled())
	}
}

func TestAnEventDatedNextYearMakesNoOtherOneLate(t *testing.T) {
	f := start(t)
	x := f.expectPayment()
	f.put(order(5512))
	f.setClock(year)
	f.Add(f.Arrival("not indexed yet"))
	f.setClock(-year)
	f.after(time.Minute)
	f.totals(x, store.ExpectationTotals{Waiting: 1})
}

func TestAnExpectationThatWasAddedWhileTheClockWasAheadAppliesNow(t *testing.T) {
	f := start(t)
	f.expectPayment()
	f.Run(`UPDATE expectations SET created_at = '` + types.NowDateTime().Add(year).String() + `'`)
	f.put(order(5512))
	f.after(2 * time.Hour)
	f.lists(store.Unhandled, "order5512")
}

func TestAnEntryThatOpenedWhileTheClockWasAheadCanBeHandled(t *testing.T) {
	f := start(t)
	f.setClock(year)
	f.put(charge("failed", 5512, 0))
	f.setClock(-year)
	f.mark(f.seqs["failed5512"], store.MarkHandled, f.Clock.Now())
	f.lists(store.Unhandled)
}
