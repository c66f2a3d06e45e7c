package ledger

import (
	"cmp"
	"slices"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// sameMoment is how far apart a sender dates its reports of one change.
const sameMoment = time.Minute

// object is the reports about one of a sender's objects, by when they happened.
type object []store.MoneyReport

// entry is a movement while its account is weighed.
type entry struct {
	store.Movement
	names []int64 // its ids, and those of what it is part of
	// isGrowth says that only a running total tells of it, and isPart that one includes it.
	isGrowth, isPart bool
	isDated          bool // its sender said when it began
}

// weigh returns the movements that one account's reports amount to.
func weigh(reports []store.MoneyReport) (movements []store.Movement) {
	slices.SortFunc(reports, inOrder)
	var named, nameless, running []store.MoneyReport
	for _, r := range reports {
		switch {
		case r.Form != wording.Single:
			running = append(running, r)
		case len(r.IDs) == 0:
			nameless = append(nameless, r)
		default:
			named = append(named, r)
		}
	}
	var entries []*entry
	for _, o := range place(nameless, objectsOf(named)) {
		if e := o.entry(); e != nil {
			entries = append(entries, e)
		}
	}
	totals := objectsOf(running)
	for _, partsFirst := range []bool{true, false} { // an order's invoices come before the order
		for _, o := range totals {
			if (o[0].MayRepeat || len(o[0].Of) > 0) == partsFirst {
				entries = append(entries, o.unexplained(entries)...)
			}
		}
	}
	release(entries)
	for _, e := range entries {
		if e.State != wording.Released && (e.Units > 0 || e.Doubt == store.NoAmount || e.Doubt == store.UnknownUnit) {
			movements = append(movements, e.Movement)
		}
	}
	return movements
}

// states has each kind's in the order in which they follow each other, since senders date events to the second.
var states = []string{
	wording.Authorised, wording.Paid, wording.PaymentFailed, wording.Cancelled,
	wording.RefundPending, wording.Refunded, wording.RefundFailed,
	wording.Disputed, wording.DisputeClosed, wording.DisputeWon, wording.DisputeLost,
}

func inOrder(a, b store.MoneyReport) int {
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(slices.Index(states, a.State), slices.Index(states, b.State)),
		cmp.Compare(a.Units, b.Units), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID, b.ID))
}

func shares(a, b []int64) bool {
	return slices.ContainsFunc(a, func(id int64) bool { return slices.Contains(b, id) })
}

// objectsOf joins the reports that have an id in common, directly or through others.
func objectsOf(reports []store.MoneyReport) (objects []object) {
	place := map[int64]int{} // of each id's object
	for _, r := range reports {
		home := len(objects)
		objects = append(objects, object{r})
		for _, id := range r.IDs {
			other, known := place[id]
			if !known {
				place[id] = home
			} else if other != home {
				for _, moved := range objects[home].ids() {
					if place[moved] == home {
						place[moved] = other
					}
				}
				objects[other], objects[home] = append(objects[other], objects[home]...), nil
				home = other
			}
		}
	}
	objects = slices.DeleteFunc(objects, func(o object) bool { return o == nil })
	for _, o := range objects {
		slices.SortFunc(o, inOrder)
	}
	return objects
}

func (o object) gather(field func(store.MoneyReport) []int64) (ids []int64) {
	for _, r := range o {
		ids = append(ids, field(r)...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (o object) ids() []int64 { return o.gather(func(r store.MoneyReport) []int64 { return r.IDs }) }

// names are its ids, and those of what it is part of.
func (o object) names() []int64 {
	return o.gather(func(r store.MoneyReport) []int64 { return slices.Concat(r.IDs, r.Of) })
}

// latest returns the report that brought the object to its state. Without the sender's times, an opening that
// arrives late does not undo an outcome.
func (o object) latest() store.MoneyReport {
	latest := o[0]
	for _, r := range o[1:] {
		opens := r.State == wording.RefundPending || r.State == wording.Disputed
		if r.State != latest.State && (!opens || !r.Untimed) {
			latest = r
		}
	}
	return latest
}

// place finds objects for the reports that have no id. An outcome goes to the latest object that it fits. Any other
// is an object of its own, which is left out if it may be another report of the same money.
func place(nameless []store.MoneyReport, objects []object) []object {
	for _, r := range nameless {
		isDispute := wording.MoneyKind(r.State) == wording.Disputed // a payment has one at a time
		isOutcome := isDispute || r.State == wording.RefundFailed
		fit := -1
		for i, o := range objects {
			open := o[0].Doubt != store.NoID && o.latest().State != wording.RefundFailed
			sameAmount := o[0].Units == r.Units || r.Doubt != "" || o[0].Doubt != ""
			if isDispute || open && (sameAmount || r.MayRepeat) {
				fit = i
			}
		}
		switch {
		case fit < 0:
			objects = append(objects, object{r})
		case isOutcome, objects[fit].latest().State == wording.RefundPending, r.State == wording.RefundPending:
			objects[fit] = append(objects[fit], r)
			slices.SortFunc(objects[fit], inOrder)
		case r.Units > objects[fit][0].Units && len(objects[fit][0].IDs) == 0: // the larger may include the smaller
			objects[fit][0].Doubt = cmp.Or(objects[fit][0].Doubt, store.NoID)
			objects = append(objects, object{r})
		default:
			r.Doubt = cmp.Or(r.Doubt, store.NoID)
			objects = append(objects, object{r})
		}
	}
	return objects
}

// newEntry is the movement that a report tells of, as far as that one report goes.
func newEntry(r store.MoneyReport) *entry {
	return &entry{
		Report: r.ID, Account: r.Account, SourceID: r.SourceID, Kind: wording.MoneyKind(r.State), State: r.State,
		Units: r.Units, Currency: r.Currency, At: r.At, ChangedAt: r.At, Doubt: r.Doubt, Test: r.Test,
	}
}

// entry returns the movement of one payment, refund or dispute, and nil for a payment that was never made.
func (o object) entry() *entry {
	first := slices.IndexFunc(o, func(r store.MoneyReport) bool { return r.State != wording.PaymentFailed })
	if first < 0 {
		return nil
	}
	e, latest := newEntry(o[first]), o.latest()
	e.State, e.ChangedAt, e.names = latest.State, latest.At, o.names()
	for _, r := range o {
		if r.Units > 0 && e.Doubt != store.NoID {
			e.Units, e.Currency, e.Doubt = r.Units, r.Currency, r.Doubt
		}
		if !r.Date.IsZero() && !e.isDated {
			e.At, e.isDated = r.Date, true
		}
	}
	switch {
	case e.State == wording.RefundPending:
		e.Doubt = cmp.Or(e.Doubt, store.Pending)
	case o.hasTwin():
		e.Doubt = cmp.Or(e.Doubt, store.MayRepeat)
	}
	return e
}

// hasTwin reports whether the object may be a payment that is counted under another name.
func (o object) hasTwin() bool {
	return o.mayRepeat() && slices.ContainsFunc(o, func(r store.MoneyReport) bool { return r.HasTwin })
}

func (o object) mayRepeat() bool {
	return !slices.ContainsFunc(o, func(r store.MoneyReport) bool { return !r.MayRepeat })
}

// release takes an authorisation that was let go out of the refunds, among which its sender reported it.
func release(entries []*entry) {
	for _, released := range entries {
		if released.State != wording.Released {
			continue
		}
		refunds := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e == released || !e.Stands() })
		if !takeEqual(refunds, released) {
			take(slices.DeleteFunc(refunds, func(e *entry) bool { return !e.isGrowth }), released.Units)
		}
	}
}
