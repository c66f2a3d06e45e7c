package wording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bojanz/currency"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// The steps of a purchase, as a story's state words them.
const (
	Placed        = "placed"
	Authorised    = "authorised"
	Paid          = "paid"
	PaymentFailed = "payment failed"
	Shipped       = "shipped"
	Delivered     = "delivered"
	Cancelled     = "cancelled"
	Refunded      = "refunded"
	RefundFailed  = "refund failed"
	Disputed      = "disputed"
	DisputeWon    = "dispute won"
	DisputeLost   = "dispute lost"
)

// Step is what an event says has become of something. The zero Step says nothing.
type Step struct {
	Word string // one of the constants, or a verb such as "merged"
	// Of is the kind of thing that it is said of. It is KindOrder for any step of a purchase.
	Of    string
	Money Money
}

// Money is an amount in major units. The zero Money is none.
type Money struct {
	Number, Currency string
	// Unsure is true when the sender may have meant cents.
	Unsure bool
}

// Amount returns the money for arithmetic, unless it is none or unsure.
func (m Money) Amount() (currency.Amount, bool) {
	amount, err := currency.NewAmount(m.Number, m.Currency)
	return amount, err == nil && !m.Unsure
}

func (m Money) String() string {
	if m.Unsure {
		return statedMoney(m.Number, m.Currency)
	}
	return MajorMoney(m.Number, m.Currency)
}

// Money reads an amount by the sender's convention.
func (w *Wording) Money(amount, code string) Money {
	code = strings.ToUpper(strings.TrimSpace(code))
	text := w.formatMoney(amount, code)
	first := strings.IndexAny(text, "0123456789")
	last := strings.LastIndexAny(text, "0123456789")
	if first < 0 {
		return Money{}
	}
	// A refund's sign is left out: its step says which way the money went.
	return Money{Number: strings.ReplaceAll(text[first:last+1], ",", ""),
		Currency: code, Unsure: strings.HasSuffix(text, ")")}
}

// Step says what an event means for the state of its story.
func (w *Wording) Step(eventType string, body payload.Object) Step {
	subject, _ := w.subject(body)
	return w.step(eventType, subject)
}

func (w *Wording) step(eventType string, subject payload.Object) Step {
	key := eventType
	if w.lineKey != nil {
		key = w.lineKey(eventType, subject)
	}
	for _, rule := range w.steps {
		if when, word, paths := rule[0], rule[1], rule[2]; holds(when, key, subject) {
			return Step{Word: word, Of: KindOrder, Money: w.moneyAt(subject, paths)}
		}
	}
	kind, verb := nounAndVerb(key)
	verb = pastTense(verb)
	if w.readsKeys {
		if step := w.purchaseStep(kind, verb, subject); step.Word != "" {
			return step
		}
	}
	if isPurchase(kind) {
		return Step{}
	}
	if kind == "pull request" && verb == "fulfilled" {
		verb = "merged" // Bitbucket's word
	}
	if word, ok := stateWords[verb]; ok {
		if kind == "hard" || kind == "spam" { // as in hard_bounce, which names no kind
			kind = ""
		}
		return Step{Word: word, Of: kind}
	}
	return Step{}
}

// holds reads a rule's first column: line keys, in which * is any text, then any number
// of " if path=value", or " if path" for any value. | separates alternatives.
func holds(when, key string, subject payload.Object) bool {
	keys, conditions, _ := strings.Cut(when, " if ")
	found := false
	for pattern := range strings.SplitSeq(keys, "|") {
		found = found || pattern == key || strings.Contains(pattern, "*") && fits(pattern, key)
	}
	for found && conditions != "" {
		var condition string
		condition, conditions, _ = strings.Cut(conditions, " if ")
		path, values, _ := strings.Cut(condition, "=")
		text := subject.Text(path)
		found = text != "" && (values == "" || slices.Contains(strings.Split(values, "|"), text))
	}
	return found
}

// moneyAt adds up the amounts of a path with .#. in it.
func (w *Wording) moneyAt(subject payload.Object, paths string) Money {
	first := strings.Replace(paths, ".#.", ".0.", 1)
	path, text := subject.Find(first)
	if text == "" {
		return Money{}
	}
	code := cmp.Or(w.ownCurrency(subject), currencyOf(subject, path))
	money := w.Money(text, code)
	sum, ok := money.Amount()
	if !ok || first == paths {
		return money
	}
	list, _, _ := strings.Cut(paths, ".#.")
	if _, whole := redact.Count(subject.Get(list)); !whole {
		return Money{} // a part of the sum would be a wrong amount
	}
	for i, part := range subject.Get(paths).Array() {
		if amount, ok := w.Money(payload.Scalar(part), code).Amount(); ok && i > 0 {
			sum, _ = sum.Add(amount) // they have one currency
		}
	}
	money.Number = sum.Number()
	return money
}

func isPurchase(kind string) bool {
	return slices.Contains([]string{KindOrder, "invoice", "checkout",
		KindPayment, KindRefund, KindDispute, "shipment"}, kind)
}

// purchaseStep is for senders that we know nothing about. The status stands in for a verb that says little.
func (w *Wording) purchaseStep(kind, verb string, subject payload.Object) Step {
	status := words(subject.Text(statusPaths))
	if verb == "updated" || verb == "changed" || verb == "" ||
		verb == "created" && kind != KindOrder && status == "failed" {
		verb = pastTense(status)
	}
	word := cmp.Or(purchaseWords[kind+" "+verb], purchaseWords[verb])
	if word == "" || kind != "" && !isPurchase(kind) || kind == "" && verb == Delivered {
		return Step{}
	}
	paths := amountPaths
	if word == Refunded && kind != KindRefund {
		paths = "refund_amount|amount_refunded|refundAmount|refund.amount|amount" // an order's total is not what was refunded
	}
	return Step{Word: word, Of: KindOrder, Money: w.moneyAt(subject, paths)}
}

// purchaseWords has a verb alone, or after its kind.
var purchaseWords = map[string]string{
	"order created": Placed, "order placed": Placed, "order received": Placed,
	"paid": Paid, "payment succeeded": Paid, "payment completed": Paid, "payment captured": Paid,
	"payment received": Paid, "payment confirmed": Paid,
	"invoice payment succeeded": Paid, "order payment succeeded": Paid,
	"payment authorized": Authorised, "payment authorised": Authorised,
	"payment failed": PaymentFailed, "payment declined": PaymentFailed, "payment payment failed": PaymentFailed,
	"shipped": Shipped, "order fulfilled": Shipped, "shipment created": Shipped,
	"shipment dispatched": Shipped, "delivered": Delivered,
	"order cancelled": Cancelled, "order canceled": Cancelled,
	"refunded": Refunded, "refund created": Refunded, "refund succeeded": Refunded,
	"refund completed": Refunded, "refund issued": Refunded,
	"refund processed": Refunded, "refund failed": RefundFailed,
	"disputed": Disputed, "dispute created": Disputed, "dispute opened": Disputed,
	"dispute won": DisputeWon, "dispute lost": DisputeLost,
}

// stateWords are the ends of types that change a thing's state, with the word for each.
var stateWords = func() map[string]string {
	states := map[string]string{
		"firing": "fired", "alarm": "went off", "ok": "over", "unresolved": "reopened",
		"canceled": "cancelled", "soft deleted": "deleted",
		"send": "sent", "processed": "sent", "accepted": "sent", "delivery": "delivered", "bounce": "bounced",
		"undelivered": "not delivered", "dropped": "not sent",
		"spamreport": "reported as spam", "complained": "reported as spam",
		"complaint": "reported as spam", "spam": "reported as spam", "no answer": "not answered",
	}
	const verbs = `created opened reopened closed merged approved rejected declined published deleted triggered
		acknowledged escalated resolved solved sent delivered read received bounced failed succeeded completed
		voided cancelled expired started ended paused resumed`
	for word := range strings.FieldsSeq(verbs) {
		states[word] = word
	}
	return states
}()
