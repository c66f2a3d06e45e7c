package wording

import (
	"slices"
	"strings"

	"onceover/hooks/payload"
	"onceover/hooks/redact"
)

const (
	maxReferences     = 4
	maxReferenceBytes = 200
)

// Reference is something that an event is about, such as {"order", "1234"}.
// Other events about it, from any sender, have Value somewhere in their body.
type Reference struct{ Label, Value string }

// References gives up to four things that a stored event is about, most specific first.
//
// In a sender's table, an empty label stands for the subject itself, and
// "order?" is a label that applies only when the subject is an order.
func (w *Wording) References(eventType string, doc payload.Doc) []Reference {
	subject, _ := w.subject(payload.Index(redact.Doc(doc).Get("")))
	noun := subjectNoun(eventType, subject)
	var references []Reference
	for _, wanted := range w.references {
		name, conditional := strings.CutSuffix(wanted.label, "?")
		if name == "" {
			name = noun
		}
		text := subject.Text(wanted.paths)
		if name == "" || conditional && name != noun || len(text) > maxReferenceBytes {
			continue
		}
		value := redact.SafeLine(strings.TrimPrefix(text, "#"), maxReferenceBytes)
		known := slices.ContainsFunc(references, func(r Reference) bool { return r.Value == value })
		// WooCommerce gives a guest the customer id 0.
		if value != "" && value != "0" && !strings.Contains(value, redact.Hidden) && !known && len(references) < maxReferences {
			references = append(references, Reference{name, value})
		}
	}
	return references
}

// subjectNoun says what kind of thing the subject is: "order" for the type "orders/paid".
func subjectNoun(eventType string, subject payload.Object) string {
	if kind := subject.Text("object"); kind != "" && kind != "event" {
		return words(kind)
	}
	family, _ := splitType(eventType)
	_, noun := splitType(strings.TrimRight(family, "./:"))
	return singular(words(noun))
}
