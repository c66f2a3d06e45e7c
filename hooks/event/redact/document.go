package redact

import (
	"encoding/json/jsontext"
	"iter"
	"slices"
	"strings"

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
	if safe, changed := hideInJSON(rawOf(doc)); changed {
		return payload.FromValidJSON(safe)
	}
	return doc
}

// Object is [Shorten] and [Doc] for a value that is indexed.
func Object(object payload.Object) payload.Object {
	if len(object.Raw) > MaxWhole {
		return payload.Index(Shorten(payload.FromValidJSON(inPlace(object.Raw)), nil).Get(""))
	}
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

// hideInJSON takes one pass, and a second only if the secrets that have copies are not the guessed ones.
func hideInJSON(json string) (safe []byte, changed bool) {
	guessed := withCopies(json, guessCredentials(json))
	w := walk(json, guessed)
	if copied := withCopies(json, w.found); !slices.Equal(copied, guessed) {
		w = walk(json, copied)
	}
	if w.copied == 0 {
		return nil, false
	}
	return w.result(), true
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
	// dry writes nothing, and so takes no memory. copied then only says whether there is a secret.
	dry bool
}

func walk(json string, known []string) walker {
	w := walker{json: json, known: known}
	if json != "" {
		w.value("", false)
	}
	return w
}

// inspect finds out whether a document has a secret, and which credentials. keys are as for [Keys].
func inspect(json string, keys []string) walker {
	w := walker{json: json, dry: true}
	if json != "" {
		w.value("", false)
	}
	further := walker{json: json, dry: true}
	further.hideKeys(keys)
	return walker{copied: max(w.copied, further.copied), found: append(w.found, further.found...)}
}

var (
	separator  = setOf(" \t\r\n,:")
	scalarByte = allBut(" \t\r\n,]}")
)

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
	if w.inspectInPieces(w.json[from:w.at]) {
		return startOf(w.json[from:w.at], piece)
	}
	text := unquote(w.json[from:w.at])
	if len(text) < shortestSecret {
		return text
	}
	if w.inner < payload.MaxInner {
		if _, isJSON := payload.Inner(text); isJSON {
			w.within(from, text, func(inside *walker) { inside.value("", false) })
			return text
		}
	}
	if w.dry {
		if w.copied == 0 && holdsSecret(text) {
			w.copied = w.at
		}
	} else if safe := HideSecrets(hideCopies(text, w.known)); safe != text {
		w.replace(from, safe)
	}
	return text
}

// inspectInPieces deals with a long string that a dry walk need not or may not copy, and reports whether it did.
// It may hold one large copy, to read JSON inside a string. More JSON inside that counts as a secret.
func (w *walker) inspectInPieces(raw string) bool {
	if !w.dry || !isLongEscaped(raw) {
		return false
	}
	if mayBeJSON(startOf(raw, piece)) {
		if w.inner > 0 {
			w.copied = w.at
		}
		return w.inner > 0
	}
	before := "" // a secret may lie across two pieces
	for text := range pieces(raw) {
		if w.copied > 0 || holdsSecret(before+text) {
			w.copied = w.at
			break
		}
		before = text[len(text)-min(len(text), piece/8):]
	}
	return true
}

// within hides the secrets of the JSON inside the string that has just been read.
func (w *walker) within(from int, json string, hide func(inside *walker)) {
	inside := walker{json: json, found: w.found, known: w.known, inner: w.inner + 1, dry: w.dry}
	hide(&inside)
	w.found = inside.found
	if inside.copied > 0 {
		w.replace(from, string(inside.result()))
	}
}

// replace writes a text in place of the JSON that has just been read.
func (w *walker) replace(from int, text string) {
	if !w.dry {
		w.flush(from)
		w.out, _ = jsontext.AppendQuote(w.out, text) // invalid UTF-8 is replaced
	}
	w.copied = w.at
}

// result is the JSON with its secrets hidden.
func (w *walker) result() []byte {
	if w.dry {
		return nil
	}
	return append(w.out, w.json[w.copied:]...)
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
		case IsSecretKey(key), amountsOnly, len(key) <= len("_number") && isOneOf(key, "number") && endsIn(parent, "card"):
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
	if secretPair && len(early) > 0 && w.dry {
		w.copied = w.at
	} else if secretPair && len(early) > 0 {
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
	value := w.skip()
	const longestEscape = len(`\u0000`)
	if value[0] == '"' && len(value) <= longestEscape*maxCredentialBytes && (key == "" || holdsCredential(key)) {
		w.found = noteCredential(w.found, unquote(value))
	}
	if !saysNothing(value) && !isAmount(key, value) && value != hiddenJSON {
		w.replace(w.at-len(value), Hidden)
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
