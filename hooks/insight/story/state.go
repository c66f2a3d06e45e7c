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
	wording.PartlyPaid, wording.Paid, wording.Shipped, wording.Delivered,
	wording.Cancelled, wording.RefundPending, wording.Refunded, wording.RefundFailed,
	wording.Disputed, wording.DisputeClosed, wording.DisputeWon, wording.DisputeLost}

// stepOrder puts an event that is no step of a purchase with its start.
func stepOrder(word string) int { return max(0, slices.Index(purchase, word)) }

// clause is one step in a story's state.
type clause struct {
	word, text string
	// at is when it happened, or the last time that it did, and first is then the first time.
	at, first time.Time
	orEarlier bool
}

func (c clause) began() time.Time { return cmp.Or(c.first, c.at) }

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
		if c.orEarlier || day(c.began()) != day(c.at) {
			parts = append(parts, c.text+" by "+day(c.at))
		} else {
			parts = append(parts, c.text+" on "+day(c.at))
		}
	}
	switch {
	case len(clauses) == 0 && len(s.Entries) == 1:
		parts = []string{"one event, on " + day(s.Latest())}
	case len(clauses) == 0:
		parts = []string{fmt.Sprintf("%d events, the last on %s", len(s.Entries), day(s.Latest()))}
	case onlyPlaced(clauses) && !s.Partial():
		parts = append(parts, "no payment seen")
	}
	state := wording.Capitalise(strings.Join(parts, ", "))
	if !slices.ContainsFunc(s.Entries, func(e Entry) bool { return !e.Test }) {
		state += ", as a test"
	}
	switch {
	case s.Hidden:
		state += "; part of this story is in sources that you cannot see"
	case s.Erased:
		state += "; part of this story was erased"
	case len(s.Shops) > 0:
		state += "; the shop’s side is missing"
	}
	return state
}

// Unpaid reports whether the story is of an order of which nothing is known but that it was placed.
func (s Story) Unpaid() bool { return onlyPlaced(s.clauses()) && !s.Partial() }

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
		return e.Test && isReal ||
			slices.ContainsFunc(e.Facts.References, func(r wording.Reference) bool {
				return r.Role == wording.Listed && r.Kind == s.Kind
			})
	})
	of := func(kind string) []Entry {
		return slices.DeleteFunc(slices.Clone(counted), func(e Entry) bool { return e.Facts.Step.Of != kind })
	}
	clauses := purchaseClauses(counted)
	counted = slices.DeleteFunc(counted, func(e Entry) bool { return e.Facts.Step.Word == "" })
	if s.Kind != wording.KindOrder {
		clauses = append(clauses, verbClauses(of(s.Kind), "")...)
	}
	if len(clauses) == 0 && len(counted) > 0 {
		kind := counted[len(counted)-1].Facts.Step.Of
		clauses = verbClauses(of(kind), strings.TrimLeft(kind+" ", " "))
	}
	slices.SortStableFunc(clauses, func(a, b clause) int { return a.began().Compare(b.began()) })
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
		clauses = append(clauses, clause{word: word, text: prefix + word, at: e.At})
	}
	return clauses
}

// purchaseClauses has each step once, without those that a later one has overtaken. Money is worded from its
// movements. Only where the ledger has none does an event's own word stand in, and then with no amount.
func purchaseClauses(entries []Entry) []clause {
	clauses := moneyClauses(entries)
	first, last := map[string]Entry{}, map[string]Entry{}
	for _, e := range entries {
		if step := e.Facts.Step; step.Of == wording.KindOrder {
			last[step.Word] = e
			if first[step.Word].Seq == 0 {
				first[step.Word] = e
			}
		}
	}
	paid := cmp.Or(first[wording.Paid].At, first[wording.PartlyPaid].At)
	if len(clauses) > 0 && clauses[0].word == wording.Paid {
		paid = clauses[0].at
	}
	taken := cmp.Or(paid, first[wording.Authorised].At)
	for _, word := range purchase {
		e, happened := first[word]
		c, amount := clause{word: word, text: word, at: e.At}, last[word].Facts.Step.Money.String()
		kind := wording.MoneyKind(word)
		switch {
		case !happened, word == wording.Placed && !taken.IsZero(), word == wording.Authorised && !paid.IsZero():
			continue
		case word == wording.PaymentFailed:
			c.at = last[word].At
			undone := len(moneyOf(entries, wording.Paid).in(word)) > 0 && !isWorded(clauses, wording.Paid)
			if !undone && !taken.IsZero() && !c.at.After(taken) {
				continue
			}
			if amount != "" {
				c.text = "payment of " + amount + " failed"
			}
		case word == wording.Placed && amount != "":
			c.text += " for " + amount
		case word == wording.Authorised && amount != "":
			c.text += " " + amount
		case word == wording.Paid || word == wording.PartlyPaid:
			if len(moneyOf(entries, wording.Paid)) > 0 {
				continue
			}
		case kind == wording.Refunded || kind == wording.Disputed:
			if len(e.accounts) > 0 || len(moneyOf(entries, kind)) > 0 {
				continue
			}
		}
		clauses = append(clauses, c)
	}
	slices.SortStableFunc(clauses, func(a, b clause) int { return stepOrder(a.word) - stepOrder(b.word) })
	return clauses
}

func isWorded(clauses []clause, word string) bool {
	return slices.ContainsFunc(clauses, func(c clause) bool { return c.word == word })
}
