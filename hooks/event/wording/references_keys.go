package wording

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"onceover/hooks/event/payload"
)

const (
	maxKeyFields = 20_000
	maxNamedKeys = 10
)

// usualKeys gives the reference that a key names, by its letters in lower case: order_id, orderId and Order-ID are
// one key.
var usualKeys = func() map[string]Reference {
	keys := map[string]Reference{}
	for _, noun := range []string{KindOrder, "invoice", "ticket", "incident", "booking",
		"checkout", "checkout session", KindPayment, "payment intent",
		"charge", "transaction", KindRefund, KindDispute, "shipment", "message", "subscription"} {
		for ending, form := range map[string]Form{"id": ID, "ids": ID, "uuid": ID, "number": Number,
			"no": Number, "nr": Number, "ref": Either, "reference": Either} {
			keys[letters(noun)+ending] = Reference{Kind: KindOf(noun), Form: form}
		}
	}
	return keys
}()

// bareKeys name a reference with no "id" after them. Deeper in a body, "order" is as likely a place in a list.
var bareKeys = []labelled{{KindOrder, "order|metadata.order"}, {KindPayment, "payment_intent"}, {KindPayment, "charge"}}

func letters(key string) string { return string(appendLetters(nil, key)) }

func appendLetters(to []byte, key string) []byte {
	for i := range min(len(key), 100) {
		switch c := key[i]; {
		case c >= 'A' && c <= 'Z':
			to = append(to, c|0x20)
		case c >= 'a' && c <= 'z', c >= '0' && c <= '9', c >= 0x80:
			to = append(to, c)
		}
	}
	return to
}

// NamedKey is a key that an admin named as a reference.
type NamedKey struct {
	kind string
	path []string // its end, by letters
}

// NamedKeys reads entries such as "booking_ref" or "order=metadata.po". It returns those that it could read.
func NamedKeys(entries []string) (keys []NamedKey, err error) {
	if len(entries) > maxNamedKeys {
		return nil, fmt.Errorf("at most %d further keys can be references", maxNamedKeys)
	}
	for _, entry := range entries {
		kind, path, named := strings.Cut(entry, "=")
		if !named {
			path, kind = entry, kindOfKey(entry)
		}
		key := NamedKey{kind: KindOf(kind)}
		for part := range strings.SplitSeq(path, ".") {
			key.path = append(key.path, letters(part))
		}
		if key.kind == "" || len(key.kind) > 40 || len(entry) > 200 || slices.Contains(key.path, "") || strings.ContainsAny(path, "=:*#|") {
			err = errors.Join(err, fmt.Errorf("%q does not say what it refers to; write a key such as booking_ref, or a kind and a key such as order=po_number", payload.Line(entry, 40)))
			continue
		}
		keys = append(keys, key)
	}
	return keys, err
}

// kindOfKey gives "booking" for booking_ref and for data.booking.id.
func kindOfKey(path string) string {
	for _, key := range slices.Backward(strings.Split(path, ".")) {
		name := words(key)
		last := lastWord(name)
		if slices.Contains([]string{"id", "uuid", "number", "no", "nr", "ref", "reference", "code", "key"}, last) {
			name = strings.TrimSpace(strings.TrimSuffix(name, last))
		}
		if name != "" {
			return name
		}
	}
	return ""
}

func (k NamedKey) fits(path []string) bool {
	var buffer [100]byte
	wanted := k.path
	for i := len(path) - 1; i >= 0 && len(wanted) > 0; i-- {
		if string(appendLetters(buffer[:0], path[i])) == wanted[len(wanted)-1] {
			wanted = wanted[:len(wanted)-1]
		} else if !payload.IsDigits(path[i]) {
			return false
		}
	}
	return len(wanted) == 0
}

// sighting is a reference at one place in a body.
type sighting struct {
	Reference
	depth  int
	inList bool
}

// sightings finds the named keys and, with usual, those that any sender might use.
func sightings(doc payload.Doc, named []NamedKey, usual bool) (found []sighting) {
	fields := 0
	for field := range doc.Fields() {
		fields++
		if fields > maxKeyFields || len(found) > 4*maxReferences {
			break
		}
		if field.Value == "" || field.Kind == payload.Bool {
			continue
		}
		var r Reference
		if at := slices.IndexFunc(named, func(k NamedKey) bool { return k.fits(field.Path) }); at >= 0 {
			r = Reference{Kind: named[at].kind, Form: Either, Role: Joins}
		} else if usual {
			r = usualKey(field.Path)
		}
		if r.Kind == "" {
			continue
		}
		r.Value = cleanValue(r.Kind, field.Value)
		if r.Value != "" {
			found = append(found, sighting{r, len(field.Path), slices.ContainsFunc(field.Path, payload.IsDigits)})
		}
	}
	return found
}

// usualKey knows order_id, order.id and orders.0.id.
func usualKey(path []string) Reference {
	var buffer [200]byte
	var last []byte
	for _, key := range slices.Backward(path) {
		if payload.IsDigits(key) {
			continue
		}
		if last != nil {
			parent := appendLetters(buffer[100:100], key)
			if n := len(parent); n > 0 && parent[n-1] == 's' {
				parent = parent[:n-1]
			}
			return usualKeys[string(parent)+string(last)]
		}
		last = appendLetters(buffer[:0], key)
		if name := string(last); name != "id" && name != "number" && name != "uuid" && name != "reference" {
			return usualKeys[name]
		}
	}
	return Reference{}
}

// addSightings takes, of each kind, what lies nearest the top of the body: a deeper order_id
// may be the customer's last order. Several values there are a list, which joins nothing.
func (c *references) addSightings(found []sighting, placed bool) {
	nearer := func(a, b sighting) bool { return !a.inList && b.inList || a.inList == b.inList && a.depth < b.depth }
	hasRival := func(s sighting, is func(sighting) bool) bool {
		return slices.ContainsFunc(found, func(o sighting) bool {
			return o.Kind == s.Kind && o.Form == s.Form && o.Role == s.Role && o.Value != s.Value && is(o)
		})
	}
	// A payment_id and its charge_id are two names of one thing.
	isListed := func(s sighting) bool {
		return (s.inList || !IsPart(s.Kind)) && hasRival(s, func(o sighting) bool { return !nearer(s, o) })
	}
	for _, s := range found {
		if hasRival(s, func(o sighting) bool { return nearer(o, s) }) {
			continue
		}
		r, listed := s.Reference, isListed(s)
		// Alone, an order_id often holds the order's number.
		paired := slices.ContainsFunc(found, func(o sighting) bool { return o.Kind == r.Kind && o.Form == Number })
		if r.Form == ID && !paired {
			r.Form = Either
		}
		r.Own = placed && r.Kind == KindOrder
		switch {
		case slices.Contains(sharedKinds, r.Kind):
			r.Role, r.Own = Shared, true
			c.add(r)
		case listed:
			r.Role, r.Own = Listed, false
			c.add(r)
		case r.Role == Joins:
			c.add(r)
		default:
			c.addByKind(r, false)
		}
	}
}

// undeclared finds the references of a sender that we know nothing about.
func undeclared(eventType string, doc payload.Doc, body, subject payload.Object, named []NamedKey) []sighting {
	found := sightings(doc, named, true)
	add := func(kind string, form Form, text string) {
		known := slices.ContainsFunc(found, func(s sighting) bool {
			return s.Kind == kind && (s.Form == form || form == Either) && !s.inList
		})
		text = cleanValue(kind, text)
		if text != "" && !known {
			found = append(found, sighting{Kind: kind, Value: text, Form: form})
		}
	}
	for _, bare := range bareKeys {
		text := subject.Text(bare.paths)
		if len(text) > 2 && strings.ContainsAny(text, "0123456789") && !strings.Contains(text, ".") {
			add(bare.label, Either, text)
		}
	}
	kind := subjectKind(eventType, subject)
	if name := subject.Text("name"); joins(kind) && strings.HasPrefix(name, "#") {
		add(kind, Number, name)
	}
	// At the top of a body, "id" is the event's own unless that has another key.
	if joins(kind) && (subject.Raw != body.Raw || body.Text("event_id") != "") {
		add(kind, Number, subject.Text("number"))
		add(kind, ID, subject.Text("id"))
	}
	return found
}
