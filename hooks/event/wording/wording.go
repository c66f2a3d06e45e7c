// Package wording says what an event means: its line, its facts and what it
// refers to. It does no I/O.
package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

const maxLineRunes = 300

// Wording is how a sender's events are put into words. Its paths start at the
// subject, and | separates alternatives.
type Wording struct {
	// subjects are the paths of the object that an event is about. Without one, the body is the subject.
	subjects string
	// ownText is true when the body's "text" is the summary.
	ownText bool
	// lines holds a template for each type. "invoice.*" covers the types not listed, and "*" all others.
	lines map[string]string
	// lineKey picks the entry of lines where the type alone does not say enough.
	lineKey func(eventType string, subject payload.Object) string
	// unit is nil for senders that have no convention.
	unit Unit
	// currency, when it gives one, replaces the currency that the subject states for its amounts.
	currency   func(subject payload.Object) string
	keyFacts   []labelled
	references []declaration
	// readsKeys finds references under keys such as order_id, at any depth.
	readsKeys bool
	steps     [][3]string
	objects   []Object
	// moreReports gives the reports that objects cannot declare.
	moreReports     func(w *Wording, key string, body payload.Object) []Report
	processor, shop bool
	// isNoise names the keys that only repeat others or only serve programs.
	isNoise  func(key string) bool
	problems []string
	own      []Own
}

// labelled names the first value found among paths.
type labelled struct{ label, paths string }

// subject returns what the event is about, and its path in the body.
func (w *Wording) subject(body payload.Object) (subject payload.Object, path string) {
	for path := range strings.SplitSeq(w.subjects, "|") {
		if value := payload.Open(body.Get(path)); path != "" && value.IsObject() {
			return payload.Index(value), path
		}
	}
	return body, ""
}

// Origin says what made a line.
type Origin int

// The origins, from the least to the most particular.
const (
	General  Origin = iota // nothing is known of the type
	Declared               // the sender's own text, or the preset's template
	Worded                 // one of the source's own wordings
)

// Line is [Wording.Describe] without the origin.
func (w *Wording) Line(eventType string, body payload.Object) string {
	line, _ := w.Describe(eventType, body)
	return line
}

// Describe gives the line of the source's own wording, else the sender's text,
// else the preset's line for this type, else a general one. It holds no secret.
func (w *Wording) Describe(eventType string, body payload.Object) (string, Origin) {
	if len(body.Raw) > redact.MaxWhole {
		body = redact.Object(body)
	}
	if line := w.ownLine(eventType, body); line != "" {
		return line, Worded
	}
	// A declared line reads no secret field, so the whole body need be searched only for a copy of one.
	line := w.declaredLine(eventType, body)
	if line != "" && !redact.Touches(line, body) {
		return line, Declared
	}
	if safe := redact.Object(body); safe.Raw != body.Raw {
		body, line = safe, w.declaredLine(eventType, safe)
	}
	if line != "" {
		return line, Declared
	}
	subject, _ := w.subject(body)
	return payload.Line(w.generalLine(eventType, body, subject), maxLineRunes), General
}

// HasLines reports whether the preset has templates. Without any, a [Declared] line is the sender's own text.
func (w *Wording) HasLines() bool { return w.lines != nil }

// declaredLine gives the sender's text or the template's line, and "" with neither.
func (w *Wording) declaredLine(eventType string, body payload.Object) string {
	if w.ownText {
		if text := redact.SafeLine(body.Text("text|Text|TEXT"), maxLineRunes); text != "" {
			return text
		}
	}
	subject, _ := w.subject(body)
	key := eventType
	if w.lineKey != nil {
		key = w.lineKey(eventType, subject)
	}
	if w.lines != nil {
		family, verb := splitType(key)
		t := template{wording: w, subject: subject, eventType: eventType, verb: verb, isLine: true}
		for _, entry := range [...]string{key, family + "*", "*"} {
			if line, ok := t.fill(w.lines[entry]); ok && line != "" {
				return payload.Line(line, maxLineRunes)
			}
		}
	}
	return ""
}

// splitType cuts "invoice.paid" into "invoice." and "paid".
func splitType(eventType string) (family, verb string) {
	cut := strings.LastIndexAny(eventType, "./:") + 1
	return eventType[:cut], eventType[cut:]
}

// headline gives a type in words: "orders/create" is "Order created".
func headline(eventType string) string {
	// CloudEvents types start with a reversed domain name.
	parts := strings.SplitN(eventType, ".", 3)
	if len(parts) == 3 && slices.Contains([]string{"com", "org", "net", "io", "dev"}, parts[0]) {
		eventType = parts[2]
	}
	// Stripe's thin events start with the API's version.
	family, verb := splitType(strings.TrimPrefix(strings.TrimPrefix(eventType, "v1."), "v2."))
	if strings.HasSuffix(family, "/") {
		family = singular(words(family))
	}
	if family == "" {
		return Capitalise(words(verb))
	}
	return Capitalise(strings.TrimSpace(words(family) + " " + pastTense(verb)))
}

// BareLine is the line of an event of which only the type is known.
func BareLine(eventType string) string { return cmp.Or(headline(eventType), "Event received") }

// UnreadableLine is the line of an event whose body of this size could not be read.
func UnreadableLine(eventType string, size int) string {
	name := BareLine(eventType)
	if size == 0 {
		return name + ", with an empty body"
	}
	return fmt.Sprintf("%s, with a body that could not be read (%s)", name, counted(strconv.Itoa(size), "byte"))
}
