package redact

import (
	"encoding/json/jsontext"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
)

// Doc returns a document as viewers and the model may read it. These are [Hidden]:
//
//   - all that is under a secret key, except null, true, false, "" and amounts
//   - the value of a pair with a secret name: {"name":"password","value":…} or [["Cookie",…]]
//   - the number of a "card"
//   - what [HideSecrets] finds in any key or text
//   - all of these in JSON inside a string, which stays a string
//   - a copy of a password or token elsewhere in the document
//
// Members keep their order and their number. A document with no secret is not copied.
func Doc(doc payload.Doc) payload.Doc {
	if safe, changed := hideInJSON(doc.Get("").Raw); changed {
		return payload.FromValidJSON(safe)
	}
	return doc
}

// Object is [Doc] for a value that is indexed.
func Object(object payload.Object) payload.Object {
	if safe, changed := hideInJSON(object.Raw); changed {
		return payload.Index(payload.FromValidJSON(safe).Get(""))
	}
	return object
}

// Fields yields the leaves of [Doc], without those that are wholly hidden.
func Fields(doc payload.Doc) iter.Seq[payload.Field] {
	return func(yield func(payload.Field) bool) {
		for field := range Doc(doc).Fields() {
			if field.Value != Hidden && !yield(field) {
				return
			}
		}
	}
}

// hideInJSON takes one pass, and a second only if a secret has a copy.
func hideInJSON(json string) (safe []byte, changed bool) {
	w := walk(json, nil)
	copied := slices.DeleteFunc(w.found, func(secret string) bool { return strings.Count(json, secret) < 2 })
	if len(copied) > 0 {
		w = walk(json, copied)
	}
	if w.copied == 0 {
		return nil, false
	}
	return append(w.out, json[w.copied:]...), true
}

const hiddenJSON = `"` + Hidden + `"`

// Shorter strings are not searched. A key that is itself a secret is a token, and so is long.
const (
	shortestInText = len("pw=1")
	shortestAsKey  = 16
)

// walker reads valid JSON. It is on the way to a sender's answer, where a decoder would cost too much.
type walker struct {
	json string
	at   int
	// out is json[:copied] with its secrets hidden.
	out    []byte
	copied int

	found []string // credentials that could be recognised elsewhere
	known []string // those to hide wherever they are
	inner int      // how many strings lie around json
}

func walk(json string, known []string) walker {
	w := walker{json: json, known: known}
	if json != "" {
		w.value("", false)
	}
	return w
}

var (
	separator  = setOf(" \t\r\n,:")
	scalarByte = allBut(" \t\r\n,]}")
)

// next moves to the next key, value or closing bracket, and returns its first byte.
func (w *walker) next() byte {
	w.at = separator.span(w.json, w.at)
	return w.json[w.at]
}

// value reads the value under a key or in a list, and returns its text if it is a string.
func (w *walker) value(key string, inList bool) (text string) {
	switch w.next() {
	case '{':
		w.object(key)
	case '[':
		w.array(inList)
	case '"':
		return w.text(shortestInText)
	default:
		w.at = scalarByte.span(w.json, w.at)
	}
	return ""
}

// text reads a string, hides the secrets inside it, and returns it as it was.
func (w *walker) text(shortestSecret int) string {
	from := w.at
	w.at = payload.StringEnd(w.json, from)
	text := unquote(w.json[from:w.at])
	if len(text) < shortestSecret {
		return text
	}
	if safe := w.hideInText(text); safe != text {
		w.flush(from)
		w.out, _ = jsontext.AppendQuote(w.out, safe) // invalid UTF-8 is replaced
		w.copied = w.at
	}
	return text
}

func (w *walker) hideInText(text string) string {
	if w.inner < payload.MaxInner {
		if _, isJSON := payload.Inner(text); isJSON {
			inside := walker{json: text, found: w.found, known: w.known, inner: w.inner + 1}
			inside.value("", false)
			w.found = inside.found
			if inside.copied == 0 {
				return text
			}
			return string(append(inside.out, text[inside.copied:]...))
		}
	}
	return HideSecrets(hideCopies(text, w.known))
}

func (w *walker) object(parent string) {
	// A pair's value may come before its name, and is then hidden afterwards.
	type written struct{ from, to int }
	const maxEarly = 4
	early, secretPair := make([]written, 0, maxEarly), false
	// A payment's authorization holds its amount, beside codes that are secret.
	amountsOnly := strings.EqualFold(parent, "authorization")

	for w.at++; w.next() != '}'; {
		key := w.text(shortestAsKey)
		first := w.next()
		switch {
		case first == '{' && (strings.EqualFold(key, "authorization") || amountsOnly && isAmountKey(key)) && !secretPair:
			w.object(key)
		case IsSecretKey(key), amountsOnly, isOneOf(key, "number") && endsIn(parent, "card"):
			w.hide(key)
		case isValueKey(key) && (secretPair || len(early) == maxEarly):
			w.hide("")
		case isValueKey(key):
			from, start := w.written(), w.at
			w.value(key, false)
			if !saysNothing(w.json[start:w.at]) {
				early = append(early, written{from, w.written()})
			}
		default:
			if name := w.value(key, false); isNameKey(key) && namesSecret(name) {
				secretPair = true
			}
		}
	}
	if secretPair && len(early) > 0 {
		w.flush(w.at)
		for _, value := range slices.Backward(early) {
			w.out = slices.Replace(w.out, value.from, value.to, []byte(hiddenJSON)...)
		}
	}
	w.at++
}

func (w *walker) array(inList bool) {
	w.at++
	if inList && w.next() == '"' && namesSecret(w.text(shortestInText)) && w.next() != ']' {
		w.hide("")
	}
	for w.next() != ']' {
		w.value("", true)
	}
	w.at++
}

func namesSecret(name string) bool { return IsSecretKey(name[:min(len(name), 120)]) }

// hide replaces the next value, unless it has nothing to give away. The key is "" in a pair.
func (w *walker) hide(key string) {
	from := w.at
	switch w.json[from] {
	case '{', '[':
		w.at = closingBracket(w.json, from)
	case '"':
		w.at = payload.StringEnd(w.json, from)
		if text := unquote(w.json[from:w.at]); key == "" || holdsCredential(key) {
			w.found = noteCredential(w.found, text)
		}
	default:
		w.at = scalarByte.span(w.json, from)
	}
	if value := w.json[from:w.at]; !saysNothing(value) && !isAmount(key, value) && value != hiddenJSON {
		w.flush(from)
		w.out, w.copied = append(w.out, hiddenJSON...), w.at
	}
}

// flush copies the JSON up to an offset.
func (w *walker) flush(to int) {
	if w.out == nil {
		w.out = make([]byte, 0, len(w.json)+64)
	}
	w.out, w.copied = append(w.out, w.json[w.copied:to]...), to
}

// written is how long out would be after a flush.
func (w *walker) written() int { return len(w.out) + w.at - w.copied }

func unquote(raw string) string {
	if strings.IndexByte(raw, '\\') >= 0 {
		return gjson.Parse(raw).Str
	}
	return raw[1 : len(raw)-1]
}

// closingBracket returns the offset just past the object or array that opens at start,
// or the end of a text in which it never closes.
func closingBracket(json string, start int) int {
	for at, depth := start, 0; at < len(json); at++ {
		switch json[at] {
		case '"':
			at = payload.StringEnd(json, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return at + 1
			}
		}
	}
	return len(json)
}
