package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/wording"
)

// purchase has the steps of a purchase in their usual order.
var purchase = []string{wording.Placed, wording.PaymentFailed, wording.Authorised,
	wording.Paid, wording.Shipped, wording.Delivered,
	wording.Cancelled, wording.Refunded, wording.RefundFailed, wording.Disputed, wording.DisputeWon, wording.DisputeLost}

// stepOrder puts an event that is no step of a purchase with its start.
func stepOrder(word string) int { return max(0, slices.Index(purchase, word)) }

// clause is one step in a story's state.
type clause struct {
	word, text string
	at         time.Time
}

// State says what has become of the story, from its events' steps and no model: "Paid $42.50
// on 26 Dec, refunded on 27 Dec". Days are in zone, and have their year unless it is now's.
func (s Story) State(zone *time.Location, now time.Time) string {
	day := func(t time.Time) string {
		t = t.In(zone)
		if t.Year() == now.In(zone).Year() {
			return t.Format("2 Jan")
		}
		return t.Format("2 Jan 2006")
	}
	var parts []string
	clauses := s.clauses()
	for _, c := range clauses {
		parts = append(parts, c.text+" on "+day(c.at))
	}
	switch {
	case len(clauses) == 0 && len(s.Entries) == 1:
		parts = []string{"one event, on " + day(s.Latest())}
	case len(clauses) == 0:
		parts = []string{fmt.Sprintf("%d events, the last on %s", len(s.Entries), day(s.Latest()))}
	case onlyPlaced(clauses) && !s.Cut:
		parts = append(parts, "no payment seen")
	}
	state := wording.Capitalise(strings.Join(parts, ", "))
	if !slices.ContainsFunc(s.Entries, func(e Entry) bool { return !e.Test }) {
		state += ", as a test"
	}
	return state
}

// Unpaid reports whether the story is of an order of which nothing is known but that it was placed.
func (s Story) Unpaid() bool { return onlyPlaced(s.clauses()) && !s.Cut }

func onlyPlaced(clauses []clause) bool { return len(clauses) == 1 && clauses[0].word == wording.Placed }

// troubles are the steps that somebody should look into.
var troubles = []string{wording.PaymentFailed, wording.RefundFailed, wording.Disputed, wording.DisputeLost,
	"failed", "bounced", "not delivered", "not sent", "triggered", "escalated", "fired", "went off"}

// Troubled reports whether the event's step is something to look into.
func (e Entry) Troubled() bool { return slices.Contains(troubles, e.Facts.Step.Word) }

// Troubled reports whether the story's last step is something to look into.
func (s Story) Troubled() bool {
	clauses := s.clauses()
	return len(clauses) > 0 && slices.Contains(troubles, clauses[len(clauses)-1].word)
}

func (s Story) clauses() []clause {
	isReal := slices.ContainsFunc(s.Entries, func(e Entry) bool { return !e.Test })
	// Neither a test's money nor that of several orders at once is this story's.
	counted := slices.DeleteFunc(slices.Clone(s.Entries), func(e Entry) bool {
		return e.Facts.Step.Word == "" || e.Test && isReal ||
			slices.ContainsFunc(e.Facts.References, func(r wording.Reference) bool {
				return r.Role == wording.Listed && r.Kind == s.Kind
			})
	})
	of := func(kind string) []Entry {
		return slices.DeleteFunc(slices.Clone(counted), func(e Entry) bool { return e.Facts.Step.Of != kind })
	}
	clauses := purchaseClauses(of(wording.KindOrder))
	if s.Kind != wording.KindOrder {
		clauses = append(clauses, verbClauses(of(s.Kind), "")...)
	}
	if len(clauses) == 0 && len(counted) > 0 {
		kind := counted[len(counted)-1].Facts.Step.Of
		clauses = verbClauses(of(kind), strings.TrimLeft(kind+" ", " "))
	}
	slices.SortStableFunc(clauses, func(a, b clause) int { return a.at.Compare(b.at) })
	return clauses
}

// verbClauses has how a thing began, and the last time of each later step.
func verbClauses(entries []Entry, prefix string) (clauses []clause) {
	for i, e := range entries {
		word := e.Facts.Step.Word
		if i > 0 && word == entries[i-1].Facts.Step.Word {
			continue
		}
		if len(clauses) > 1 {
			clauses = append(clauses[:1], slices.DeleteFunc(clauses[1:], func(c clause) bool { return c.word == word })...)
		}
		clauses = append(clauses, clause{word, prefix + word, e.At})
	}
	return clauses
}

// purchaseClauses has each step once, without those that a later one has overtaken.
func purchaseClauses(entries []Entry) (clauses []clause) {
	first, last := map[string]Entry{}, map[string]Entry{}
	for _, e := range entries {
		last[e.Facts.Step.Word] = e
		if first[e.Facts.Step.Word].Seq == 0 {
			first[e.Facts.Step.Word] = e
		}
	}
	paid := totals(entries, wording.Paid)
	taken := cmp.Or(first[wording.Paid].At, first[wording.Authorised].At)
	for _, word := range purchase {
		e, happened := first[word]
		c, sums := clause{word, word, e.At}, totals(entries, word)
		amount := stated(entries, word, sums)
		if len(sums) > 0 {
			c.at = sums[0].at
		}
		switch {
		case !happened:
			continue
		case word == wording.Placed && !taken.IsZero(), word == wording.Authorised && first[wording.Paid].Seq != 0:
			continue
		case word == wording.PaymentFailed:
			c.at = last[word].At
			if !taken.IsZero() && !c.at.After(taken) {
				continue
			}
			if money := last[word].Facts.Step.Money.String(); money != "" {
				c.text = "payment of " + money + " failed"
			}
		case amount == "":
		case word == wording.Placed:
			c.text += " for " + amount
		case word == wording.Paid || word == wording.Authorised:
			c.text += " " + amount
			if len(sums) > 0 {
				c.text += sums[0].inParts("payment")
			}
		case word != wording.Refunded && word != wording.Disputed, len(sums) > 0 && isAllOf(sums[0], paid):
		case len(sums) > 0 && sums[0].atLeast:
			c.text = "at least " + amount + " " + word
		default:
			c.text = amount + " " + word
		}
		clauses = append(clauses, c)
	}
	return clauses
}

// stated words a step's money. A second currency is taken for the same money as a shop books it, and is left out.
func stated(entries []Entry, word string, sums []total) string {
	if len(sums) > 0 {
		return sums[0].String()
	}
	for _, e := range entries {
		if e.Facts.Step.Word == word && e.Facts.Step.Money.Unsure {
			return e.Facts.Step.Money.String()
		}
	}
	return ""
}

func isAllOf(part total, paid []total) bool {
	return slices.ContainsFunc(paid, func(t total) bool { return t.amount.Equal(part.amount) })
}
