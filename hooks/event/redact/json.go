package redact

import (
	"encoding/json/jsontext"
	"iter"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
)

// next moves to the next key, value or closing bracket, and returns its first byte.
func (w *walker) next() byte {
	w.at = separator.span(w.json, w.at)
	return w.json[w.at]
}

// skip moves past the next key or value, and returns it as JSON.
func (w *walker) skip() string {
	first := w.next()
	from := w.at
	switch first {
	case '{', '[':
		w.at = closingBracket(w.json, from)
	case '"':
		w.at = payload.StringEnd(w.json, from)
	default:
		w.at = scalarByte.span(w.json, from)
	}
	return w.json[from:w.at]
}

// strings moves past each string in turn, and yields where it starts and whether it is a key.
func (w *walker) strings(yield func(from int, isKey bool) bool) {
	for {
		// In valid JSON, every quote outside a string opens one.
		next := strings.IndexByte(w.json[w.at:], '"')
		if next < 0 {
			return
		}
		from := w.at + next
		w.at = payload.StringEnd(w.json, from)
		if !yield(from, strings.HasPrefix(strings.TrimLeft(w.json[w.at:], " \t\r\n"), ":")) {
			return
		}
	}
}

// piece is how much of a long string is decoded at a time, since gjson copies what it decodes twice.
const piece = 64 << 10

// unquote copies a string once at most, and leaves bytes that are not UTF-8 as they are.
func unquote(raw string) string {
	switch {
	case strings.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	case len(raw) <= piece:
		return gjson.Parse(raw).Str
	}
	var text strings.Builder
	text.Grow(len(raw))
	for part := range pieces(raw) {
		text.WriteString(part)
	}
	return text.String()
}

// pieces yields a string's text in parts. None ends inside an escape, or between the two of a surrogate pair.
func pieces(raw string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := raw[1 : len(raw)-1]; rest != ""; {
			end := 0
			for end < len(rest) && (end < piece || end < 2*piece && isLowSurrogate(rest[end:])) {
				switch {
				case rest[end] != '\\':
					end++
				case strings.HasPrefix(rest[end:], `\u`):
					end += len(`\u0000`)
				default:
					end += len(`\n`)
				}
			}
			end = min(end, len(rest))
			if !yield(gjson.Parse(`"` + rest[:end] + `"`).Str) {
				return
			}
			rest = rest[end:]
		}
	}
}

// startOf decodes about so many bytes of a string.
func startOf(raw string, size int) string { return unquote(raw[:min(len(raw)-1, size)] + `"`) }

// isLongEscaped reports whether decoding a string would take a large copy.
func isLongEscaped(raw string) bool { return len(raw) > MaxWhole && strings.IndexByte(raw, '\\') >= 0 }

func isLowSurrogate(json string) bool {
	return len(json) > 3 && strings.HasPrefix(json, `\u`) && json[2]|0x20 == 'd' && json[3]|0x20 >= 'c'
}

// rawOf is a document's JSON, without a copy.
func rawOf(doc payload.Doc) string {
	return unsafe.String(unsafe.SliceData(doc.JSON()), len(doc.JSON()))
}

// inPlace gives a text as bytes that must never be written to.
func inPlace(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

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

func mayBeJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text == "" || strings.IndexByte(`{["`, text[0]) >= 0
}

// isJSON reads a text in place.
func isJSON(text string) bool {
	return jsontext.Value(inPlace(text)).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
