package wording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
)

// The steps of a purchase, as a story's state words them.
const (
	Placed        = "placed"
	Authorised    = "authorised"
	PartlyPaid    = "partly paid" // its money is the whole that is owed
	Paid          = "paid"
	PaymentFailed = "payment failed"
	Shipped       = "shipped"
	Delivered     = "delivered"
	Cancelled     = "cancelled"
	RefundPending = "refund pending"
	Refunded      = "refunded"
	RefundFailed  = "refund failed"
	Disputed      = "disputed"
	DisputeWon    = "dispute won"
	DisputeLost   = "dispute lost"
	DisputeClosed = "dispute closed" // with no verdict, as an inquiry is
)

// Step is what an event says has become of something. The zero Step says nothing.
type Step struct {
	Word string // one of the constants, or a verb such as "merged"
	// Of is the kind of thing that it is said of. It is KindOrder for any step of a purchase.
	Of    string
	Money Money
}

// Step says what an event means for the state of its story.
func (w *Wording) Step(eventType string, body payload.Object) Step {
	subject, _ := w.subject(body)
	return w.step(eventType, subject)
}

func (w *Wording) keyOf(eventType string, subject payload.Object) string {
	if w.lineKey == nil {
		return eventType
	}
	return w.lineKey(eventType, subject)
}

func (w *Wording) step(eventType string, subject payload.Object) Step {
	key := w.keyOf(eventType, subject)
	for _, rule := range w.steps {
		if when, word, paths := rule[0], rule[1], rule[2]; holds(when, key, subject) {
			return Step{Word: word, Of: KindOrder, Money: w.moneyAt(subject, paths, word)}
		}
	}
	kind, verb := nounAndVerb(key)
	verb = pastTense(verb)
	if w.readsKeys {
		if step := w.purchaseStep(kind, verb, subject); step.Word != "" {
			return step
		}
	}
	if IsPurchase(kind) {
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
		text := cmp.Or(subject.Text(path), boolText(subject.Get(path)))
		found = text != "" && (values == "" || slices.Contains(strings.Split(values, "|"), text))
	}
	return found
}

func boolText(value gjson.Result) string {
	if value.IsBool() {
		return value.Raw
	}
	return ""
}

// moneyAt reads the amount of a step. A refund's or a dispute's sign is left out: the step says which way it went.
func (w *Wording) moneyAt(subject payload.Object, paths, word string) Money {
	path, text := subject.Find(paths)
	if kind := MoneyKind(word); kind == Refunded || kind == Disputed {
		text = strings.TrimPrefix(text, "-")
	}
	return w.Money(text, cmp.Or(w.ownCurrency(subject), currencyOf(subject, path)))
}

// IsPurchase reports whether a kind of reference is an order, or a part of one.
func IsPurchase(kind string) bool {
	return slices.Contains([]string{KindOrder, "invoice", "checkout",
		KindPayment, KindRefund, KindDispute, "shipment"}, kind)
}

// purchaseStep is for senders that we know nothing about.
func (w *Wording) purchaseStep(kind, verb string, subject payload.Object) Step {
	status := words(subject.Text(statusPaths))
	if saysLittle(verb) || kind == KindDispute && (status == "won" || status == "lost") ||
		verb == "created" && kind != KindOrder && (status == "failed" || status == "pending") {
		verb = pastTense(status)
	}
	word := cmp.Or(purchaseWords[kind+" "+verb], purchaseWords[verb])
	if word == "" || kind != "" && !IsPurchase(kind) || kind == "" && verb == Delivered {
		return Step{}
	}
	paths := amountPaths
	switch {
	case word == Refunded && kind != KindRefund:
		paths = refundPaths // an order's total is not what was refunded
	case word == PartlyPaid:
		paths = totalPaths
	}
	return Step{Word: word, Of: KindOrder, Money: w.moneyAt(subject, paths, word)}
}

// saysLittle reports a verb for which the status stands in.
func saysLittle(verb string) bool { return verb == "updated" || verb == "changed" || verb == "" }

// purchaseWords has a verb alone, or after its kind.
var purchaseWords = map[string]string{
	"order created": Placed, "order placed": Placed, "order received": Placed,
	"paid": Paid, "payment succeeded": Paid, "payment completed": Paid, "payment captured": Paid,
	"partially paid": PartlyPaid, "partly paid": PartlyPaid, "payment received": Paid, "payment confirmed": Paid,
	"invoice payment succeeded": Paid, "order payment succeeded": Paid,
	"payment authorized": Authorised, "payment authorised": Authorised,
	"payment failed": PaymentFailed, "payment declined": PaymentFailed, "payment payment failed": PaymentFailed,
	"shipped": Shipped, "order fulfilled": Shipped, "shipment created": Shipped,
	"shipment dispatched": Shipped, "delivered": Delivered,
	"order cancelled": Cancelled, "order canceled": Cancelled,
	"refunded": Refunded, "refund created": Refunded, "refund succeeded": Refunded,
	"refund completed": Refunded, "refund issued": Refunded,
	"refund processed": Refunded, "refund failed": RefundFailed, "refund pending": RefundPending,
	"refund cancelled": RefundFailed, "refund canceled": RefundFailed, "refund rejected": RefundFailed,
	"disputed": Disputed, "dispute created": Disputed, "dispute opened": Disputed,
	"dispute won": DisputeWon, "dispute lost": DisputeLost, "dispute closed": DisputeClosed,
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
