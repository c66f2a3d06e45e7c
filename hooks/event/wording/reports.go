package wording

import (
	"strings"
	"time"

	"onceover/hooks/event/payload"
)

// Released is the state of an authorisation that was let go, where a sender reports that as a refund.
const Released = "released"

// MoneyKind returns the kind of movement that a step is about: [Paid], [Refunded], [Disputed] or "".
func MoneyKind(word string) string {
	switch word {
	case Authorised, Paid, PaymentFailed, Cancelled:
		return Paid
	case RefundPending, Refunded, RefundFailed, Released:
		return Refunded
	case Disputed, DisputeWon, DisputeLost, DisputeClosed:
		return Disputed
	}
	return ""
}

// isMovement leaves out the steps of a payment that has not been made.
func isMovement(word string) bool {
	return word == Paid || MoneyKind(word) != Paid && MoneyKind(word) != ""
}

// ReportForm says what a report's amount stands for. The values are stored.
type ReportForm byte

// The forms.
const (
	// Single is one payment, refund or dispute.
	Single ReportForm = iota
	// Running is the sum so far of an object's payments or refunds, such as a charge's amount_refunded.
	Running
	// Fallback is a running total that counts only if nothing else is known of the object's money.
	Fallback
)

// Report is what one event says about one object's money. The ledger makes movements of reports.
type Report struct {
	State string // a step's word
	Money Money
	Form  ReportForm
	// IDs all name the object. Of names what it is part of, as a refund is of its charge, and Has its own parts.
	IDs, Of, Has []string
	// Date is when the money moved, for an event that may be later than that. Failing it, Earliest is how long
	// before the event that can have been.
	Date, Earliest time.Time
	// MayRepeat says that the sender may also report this money as another object, and not say that it is the same.
	// Payer is then all that ties the two.
	MayRepeat bool
	Payer     string
}

// Object declares one of a sender's objects to be money, and how the events about it are read as a [Report].
type Object struct {
	Kind string // Paid, Refunded or Disputed
	// When, as [holds] reads it, chooses among the events whose step is of that kind. Without it, all are chosen.
	When string
	// CanFail is for a payment that can fail after it was made, as a direct debit can. Other failures are not read.
	CanFail bool
	// Never says that those events report no money.
	Never bool
	// State and Amount stand in for the step of an event that When chooses, if it has none of that kind.
	State, Amount string
	Form          ReportForm
	// IDs and Of are as [idsAt] reads them. Date and Payer are paths.
	IDs, Of, Date, Payer string
	MayRepeat            bool
}

// maxReports bounds what one event can say.
const maxReports = 100

// IsProcessor reports whether the sender moves the money itself, so that no other processor reports the same.
func (w *Wording) IsProcessor() bool { return w.processor }

// IsShop reports whether the sender keeps orders that others take the payments for.
func (w *Wording) IsShop() bool { return w.shop }

// Reports returns what an event says about money. facts are its [Wording.StoryFacts].
func (w *Wording) Reports(eventType string, doc payload.Doc, facts StoryFacts) (reports []Report) {
	if len(w.objects) == 0 && w.moreReports == nil && (!w.readsKeys || facts.Step.Of != KindOrder) {
		return nil
	}
	body := payload.Index(doc.Get(""))
	subject, _ := w.subject(body)
	if w.readsKeys {
		return usualReports(eventType, subject, facts)
	}
	key := w.keyOf(eventType, subject)
	for _, o := range w.objects {
		if r, fits := w.declaredReport(o, key, facts.Step, subject); fits {
			if !o.Never {
				reports = append(reports, r)
			}
			break
		}
	}
	if w.moreReports != nil {
		reports = append(reports, w.moreReports(w, key, body)...)
	}
	return reports[:min(len(reports), maxReports)]
}

func (w *Wording) declaredReport(o Object, key string, step Step, subject payload.Object) (r Report, fits bool) {
	switch {
	case o.When != "" && !holds(o.When, key, subject):
		return r, false
	case MoneyKind(step.Word) == o.Kind && (isMovement(step.Word) || o.CanFail && step.Word == PaymentFailed):
	case o.State != "":
		step = Step{Word: o.State, Money: w.moneyAt(subject, o.Amount, o.State)}
	default:
		return r, false
	}
	return Report{
		State: step.Word, Money: step.Money, Form: o.Form, IDs: idsAt(subject, o.IDs), Of: idsAt(subject, o.Of),
		Date: subject.Time(o.Date), Payer: subject.Text(o.Payer), MayRepeat: o.MayRepeat,
	}, true
}

// idsAt reads the ids at paths that are separated by spaces:
//
//	id|entityId   the first of these
//	charges.#.id  each of a list
//	order=id      as "order 17", for a sender whose kinds of object share numbers
//	ref^in_       only if it begins so
func idsAt(subject payload.Object, paths string) (ids []string) {
	for entry := range strings.FieldsSeq(paths) {
		noun, path, named := strings.Cut(entry, "=")
		if !named {
			noun, path = "", entry
		}
		path, prefix, _ := strings.Cut(path, "^")
		values := []string{subject.Text(path)}
		if strings.Contains(path, ".#.") {
			for _, value := range subject.Get(path).Array() {
				values = append(values, payload.Scalar(value))
			}
		}
		for _, value := range values[:min(len(values), maxReferences)] {
			if id := cleanValue("", value); id != "" && strings.HasPrefix(id, prefix) {
				ids = append(ids, strings.TrimSpace(noun+" "+id))
			}
		}
	}
	return ids
}
