package ledger

import (
	"cmp"
	"slices"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// recent is how old an object can be for an update's time to pass as that of the money it is the first to show.
const recent = 24 * time.Hour

// unexplained returns the growth of a running total, less the movements that it is known to include.
func (o object) unexplained(entries []*entry) []*entry {
	includes, names := o.gather(func(r store.MoneyReport) []int64 { return slices.Concat(r.IDs, r.Has) }), o.names()
	var standing, failed []*entry
	for _, e := range entries {
		if !shares(e.names, includes) || e.State == wording.Released || e.Doubt == store.NoID {
			continue
		}
		e.isPart, e.names = true, slices.Concat(e.names, names)
		if e.Stands() {
			standing = append(standing, e)
		} else {
			failed = append(failed, e)
		}
	}
	series := o
	isTotal := func(r store.MoneyReport) bool { return r.Form == wording.Running && (r.Units > 0 || r.Doubt != "") }
	if len(standing) > 0 || slices.ContainsFunc(o, isTotal) {
		series = slices.DeleteFunc(slices.Clone(o), func(r store.MoneyReport) bool { return r.Form == wording.Fallback })
	}
	if len(series) == 0 || series[len(series)-1].State == wording.Cancelled {
		return nil
	}
	growth := series.growth(failed)
	if last := series[len(series)-1]; len(standing) == 0 && !last.HasAmount() {
		growth = append(growth, newEntry(last))
	}
	var rest int64
	for _, part := range standing {
		if !takeEqual(growth, part) {
			rest += part.Units
		}
	}
	take(growth, rest)

	for _, e := range growth {
		e.isGrowth, e.names = true, names
		inOtherCurrency := func(part *entry) bool { return part.Units > 0 && part.Currency != e.Currency }
		switch {
		case e.State == wording.Authorised:
			e.Doubt = cmp.Or(e.Doubt, store.Uncaptured)
		case slices.ContainsFunc(standing, inOtherCurrency), o.mayRepeat() && e.Units == looseSum(entries):
			e.Doubt = cmp.Or(e.Doubt, store.NoID)
		case o.hasTwin() && len(standing) == 0:
			e.Doubt = cmp.Or(e.Doubt, store.MayRepeat)
		}
	}
	return growth
}

// looseSum adds up the payments that no running total is known to include.
func looseSum(entries []*entry) (sum int64) {
	for _, e := range entries {
		if !e.isPart && !e.isGrowth && e.Doubt == "" && e.Stands() {
			sum += e.Units
		}
	}
	return sum
}

// growth returns the steps by which a running total rose, without the parts of it that failed afterwards.
func (o object) growth(failed []*entry) (steps []*entry) {
	o = slices.DeleteFunc(slices.Clone(o), func(r store.MoneyReport) bool { return !r.HasAmount() })
	var level int64
	for i, r := range o {
		total := r.Units
		for _, part := range failed {
			if !part.ChangedAt.Before(r.At) && (!part.isDated || part.At.Before(r.At.Add(sameMoment))) {
				total = max(0, total-part.Units)
			}
		}
		// Refunds fall when one is undone. What was paid stays paid, whatever becomes of its order.
		if total < level && r.State == wording.Refunded && !r.Untimed {
			steps = undo(steps, level-total)
			level = 0
			for _, step := range steps {
				level += step.Units
			}
		}
		if total > level {
			step := newEntry(r)
			step.Units, level = total-level, total
			o.date(step, i)
			steps = append(steps, step)
		}
	}
	return steps
}

// undo removes the step of an amount, or else the latest steps until at least that much is gone.
func undo(steps []*entry, units int64) []*entry {
	if i := slices.IndexFunc(steps, func(e *entry) bool { return e.Units == units }); i >= 0 {
		return slices.Delete(steps, i, i+1)
	}
	for units > 0 {
		units -= steps[len(steps)-1].Units
		steps = steps[:len(steps)-1]
	}
	return steps
}

// date says when the step happened that a report is the first to show. That report may be a much later update.
func (o object) date(step *entry, i int) {
	r := o[i]
	isTheChange := func(other store.MoneyReport) bool {
		return other.Units == r.Units && other.Date.IsZero() && other.Earliest.IsZero() && other.At.Sub(r.At) <= sameMoment
	}
	switch {
	case slices.ContainsFunc(o[i:], isTheChange):
	case !r.Date.IsZero() && (i == 0 || r.Date.After(o[i-1].At)):
		step.At = r.Date
	case i == 0 && r.At.Sub(r.Earliest) > recent:
		step.Doubt = cmp.Or(step.Doubt, store.NoDate)
	}
}

// takeEqual empties the entry that has a part's amount and is nearest to it in time, if there is one.
func takeEqual(entries []*entry, part *entry) bool {
	equal := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return e.Units != part.Units || e.Currency != part.Currency
	})
	if len(equal) == 0 {
		return false
	}
	distance := func(e *entry) time.Duration { return e.At.Sub(part.At).Abs() }
	slices.MinFunc(equal, func(a, b *entry) int { return cmp.Compare(distance(a), distance(b)) }).Units = 0
	return true
}

// take lessens the entries by an amount, the earliest first.
func take(entries []*entry, units int64) {
	for _, e := range entries {
		taken := min(e.Units, units)
		e.Units, units = e.Units-taken, units-taken
	}
}
