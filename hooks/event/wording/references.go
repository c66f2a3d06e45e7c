package wording

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

const (
	maxReferences     = 60
	maxReferenceBytes = 200
)

// Reference is something that an event is about, such as order 1234.
type Reference struct {
	Kind, Value string
	Role        Role
	Form        Form
	// Own is true when the event's sender gave out the value. Another sender's order 1234 is then another order.
	Own bool
}

// Role is what a reference does for a story. The values are stored.
type Role byte

// The roles.
const (
	Joins  Role = 'j'
	Names  Role = 'n' // finds and titles a story, but is not unique enough to join one
	Listed Role = 'l' // one of several, as in a payout that lists its orders
	Hints  Role = 'h' // from a field that may hold something else
	Shared Role = 's' // such as a customer or a repository
)

// Form tells a thing's number, which people use, from its id. The values are stored.
type Form byte

// The forms. A payment's note of its order may hold Either.
const (
	Either Form = 'e'
	Number Form = 'n'
	ID     Form = 'i'
)

func (r Reference) String() string { return r.Kind + " " + r.Value }

// Name tells an order's id from its number.
func (r Reference) Name() string {
	if r.Form == ID && (r.Kind == KindOrder || r.Kind == "invoice") {
		return r.Kind + " id"
	}
	return r.Kind
}

// IsCustomer reports whether the reference says whose event it is.
func (r Reference) IsCustomer() bool { return r.Kind == KindCustomer || r.Kind == KindEmail }

// references collects an event's references, each once.
type references struct {
	list []Reference
	// alone joins only if nothing else does.
	alone Reference
}

func (c *references) add(r Reference) {
	r.Value = cleanValue(r.Kind, r.Value)
	if r.Value == "" || r.Kind == "" {
		return
	}
	if r.Role == Joins && r.Form == Number && r.Own && slices.Contains(locallyNumbered, r.Kind) {
		r.Role = Names
	}
	if r.Kind == KindEmail {
		r.Own, r.Form = false, Either
	}
	same := func(o Reference) bool {
		if o.Kind == "pull request" && r.Kind == "issue" {
			return o.Value == r.Value // GitHub also calls a pull request an issue
		}
		return o.Kind == r.Kind && o.Value == r.Value && (o.Form == r.Form || r.Form == Either) &&
			(o.Role == r.Role || o.Role == Joins)
	}
	if slices.ContainsFunc(c.list, same) {
		return
	}
	if len(c.list) < maxReferences {
		c.list = append(c.list, r)
		return
	}
	// Dozens of payments must not crowd out the order.
	part := slices.IndexFunc(c.list, func(o Reference) bool { return IsPart(o.Kind) })
	if part >= 0 && r.Role == Joins && !IsPart(r.Kind) {
		c.list[part] = r
	}
}

// addByKind gives a reference its kind's role. An unknown kind is shared, unless it is the event's subject.
func (c *references) addByKind(r Reference, isSubject bool) {
	r.Role = Shared
	switch {
	case joins(r.Kind):
		r.Role = Joins
	case slices.Contains(lastingKinds, r.Kind), isSubject && !r.IsCustomer():
		r.Value = cleanValue(r.Kind, r.Value)
		if r.Value != "" && c.alone.Value == "" {
			c.alone = r
			return
		}
	}
	c.add(r)
}

// finish returns the references, with those that name the story first.
func (c *references) finish() []Reference {
	if !slices.ContainsFunc(c.list, func(r Reference) bool { return r.Role == Joins }) {
		c.alone.Role = Joins
	}
	c.add(c.alone)
	place := func(r Reference) int {
		if r.Role == Joins || r.Role == Names {
			return Rank(r.Kind)
		}
		return len(leadingKinds) + len(partKinds) + 1
	}
	slices.SortStableFunc(c.list, func(a, b Reference) int { return cmp.Compare(place(a), place(b)) })
	return c.list
}

// cleanValue gives a value as people would quote it, and "" for a secret or for what stands in for no value.
func cleanValue(kind, text string) string {
	if text == "" || len(text) > maxReferenceBytes || strings.Contains(text, redact.Hidden) {
		return ""
	}
	text = payload.Line(text, maxReferenceBytes)
	if strings.HasPrefix(text, "gid://shopify/") {
		text = text[strings.LastIndexByte(text, '/')+1:]
	}
	if len(text) > len(kind) && text[len(kind)] == ' ' && strings.EqualFold(text[:len(kind)], kind) {
		text = text[len(kind)+1:]
	}
	text = strings.TrimSpace(strings.TrimLeft(text, "#№"))
	if joins(kind) {
		text = wholeNumber(text)
	}
	if kind == KindEmail {
		text = strings.ToLower(text)
		if !strings.Contains(text, "@") || strings.Contains(text, " ") {
			return ""
		}
	}
	// WooCommerce gives a guest the customer id 0.
	meaningful := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) && r != '0' }
	placeholder := !strings.ContainsFunc(text, meaningful) ||
		slices.Contains([]string{"null", "nil", "none", "n/a", "na", "undefined", "unknown",
			"guest", "test", "pending", "-1"}, strings.ToLower(text))
	if placeholder {
		return ""
	}
	return strings.Clone(text)
}

// declaration is an entry of a sender's table of references. Its label is a kind, or empty for the subject's own:
//
//	order                  the order's number or id, as somebody else gave it out
//	order number, order id the sender's own
//	maybe order            a field that may hold something else
//	order id?              only when the subject is an order
//	refund?*.REFUNDED      only for these types
//
// Any other kind is an id of the sender's own. A path that ends in ":last" gives the end of a URL.
type declaration struct {
	Reference
	paths, types          string
	onlySubject, lastPart bool
}

func declare(table []labelled) (list []declaration) {
	for _, entry := range table {
		d := declaration{Form: ID, Own: true}
		d.paths, d.lastPart = strings.CutSuffix(entry.paths, ":last")
		name, types, conditional := strings.Cut(entry.label, "?")
		d.types, d.onlySubject = types, conditional && types == ""
		if kind, ok := strings.CutPrefix(name, "maybe "); ok {
			name, d.Role = kind, Hints
		}
		if kind, ok := strings.CutSuffix(name, " number"); ok {
			name, d.Form = kind, Number
		} else if name == KindOrder {
			d.Form, d.Own = Either, false
		} else if kind, ok := strings.CutSuffix(name, " id"); ok && joins(kind) {
			name = kind
		}
		d.Kind = KindOf(name)
		list = append(list, d)
	}
	return list
}

func (c *references) addDeclared(table []declaration, eventType string, subject payload.Object) {
	noun := subjectKind(eventType, subject)
	for _, d := range table {
		if d.onlySubject && d.Kind != noun || d.types != "" && !fits(d.types, eventType) {
			continue
		}
		r := d.Reference
		r.Kind = cmp.Or(r.Kind, noun)
		r.Value = subject.Text(d.paths)
		if d.lastPart {
			r.Value = r.Value[strings.LastIndexByte(r.Value, '/')+1:]
		}
		if r.Role == Hints {
			c.add(r)
		} else {
			c.addByKind(r, d.Kind == "" || d.onlySubject)
		}
	}
}

// subjectKind says what kind of thing the subject is: "order" for the type "orders/paid".
func subjectKind(eventType string, subject payload.Object) string {
	if kind := subject.Text("object"); kind != "" && kind != "event" && len(kind) < 40 {
		return KindOf(kind)
	}
	noun, _ := nounAndVerb(eventType)
	return noun
}

// nounAndVerb reads "shop.orders.paid", "orders/paid" or "OrderPaid" as order and paid. A lone word is a verb.
func nounAndVerb(eventType string) (kind, verb string) {
	family, verb := splitType(eventType)
	if family == "" {
		if noun, last, ok := strings.CutLast(words(verb), " "); ok {
			return KindOf(noun), last
		}
		return "", words(verb)
	}
	family = strings.TrimRight(family, "./:")
	if kind, ok := synonyms[words(family)]; ok {
		return kind, words(verb)
	}
	_, noun := splitType(family)
	return KindOf(noun), words(verb)
}

// wholeNumber reads 5512.0 as 5512, since some senders write every number as a float.
func wholeNumber(text string) string {
	if whole := strings.TrimSuffix(text, ".0"); payload.IsDigits(whole) {
		return whole
	}
	return text
}
