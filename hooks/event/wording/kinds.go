package wording

import "slices"

// The kinds of reference that other packages treat specially.
const (
	KindOrder    = "order"
	KindPayment  = "payment"
	KindRefund   = "refund"
	KindDispute  = "dispute"
	KindCustomer = "customer"
	KindEmail    = "email"
)

// The kinds that join events, in the order in which they give a story its name.
var (
	// A story has one thing of its leading kind: two orders are two stories, whatever they share.
	leadingKinds = []string{
		KindOrder, "invoice", "pull request", "merge request", "issue", "ticket",
		"incident", "booking", "alert", "alarm", "release",
		"envelope", "meeting", "call", "thread", "conversation", "card", "item", "record", "page",
	}
	// A story can have several of these.
	partKinds = []string{"checkout", KindPayment, KindRefund, KindDispute, "shipment",
		"commit", "deployment", "build", "message", "error"}
	// These outlast an order, so they join only the events that are about nothing else.
	lastingKinds = []string{"subscription", "mandate", "billing request", "payout"}
	// These never join, even when an admin names them.
	sharedKinds = []string{KindCustomer, KindEmail, "user", "product", "repository"}
	// These have numbers that start again in each repository or series, and so only an id joins them.
	locallyNumbered = []string{"pull request", "merge request", "issue", "meeting"}
)

// synonyms are senders' and people's other words for a kind. A shop's "transaction" is its provider's "charge".
var synonyms = map[string]string{
	"charge": KindPayment, "payment intent": KindPayment, "transaction": KindPayment, "order transaction": KindPayment,
	"checkout session": "checkout", "cart": "checkout", "chargeback": KindDispute, "fulfillment": "shipment",
	"pr": "pull request", "pullrequest": "pull request", "mr": "merge request",
	"mail": "message", "sales invoice": "invoice",
}

// KindOf returns the kind that a noun stands for, in any letter case and in the plural too.
func KindOf(noun string) string {
	noun = singular(words(noun))
	if kind, ok := synonyms[noun]; ok {
		return kind
	}
	return noun
}

// Rank orders the kinds: a story is named for its lowest. Kinds that an admin named come after the leading ones.
func Rank(kind string) int {
	if at := slices.Index(leadingKinds, kind); at >= 0 {
		return at
	}
	return len(leadingKinds) + 1 + slices.Index(partKinds, kind)
}

// IsPart reports whether one story can have several things of this kind, as an order has payments.
func IsPart(kind string) bool { return Rank(kind) > len(leadingKinds) }

func joins(kind string) bool { return slices.Contains(leadingKinds, kind) || IsPart(kind) }
