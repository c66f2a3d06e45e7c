// Package payload reads a request body as JSON, whatever form it came in, and
// compares and describes it. It does no I/O.
package payload

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/tidwall/gjson"
)

// Doc is valid JSON, nested at most 200 levels deep. The zero Doc reads as null.
//
// A Doc and the results of [Doc.Get] share the body's memory: do not change the
// body while they are in use, and clone a string that has to outlive it.
type Doc struct {
	json []byte
}

// JSON returns the document, which the caller must not change. As senders'
// JSON does, it may repeat a key or hold invalid UTF-8 inside a string.
func (d Doc) JSON() []byte {
	if len(d.json) == 0 {
		return []byte("null")
	}
	return d.json
}

// Get returns the value at a gjson path, or the whole document for "". The path enters a string that holds JSON.
// A number's exact digits are in the result's Raw.
func (d Doc) Get(path string) gjson.Result {
	if path == "" {
		return gjson.Parse(d.text())
	}
	return get(d.text(), path)
}

// Items yields each element of the array at path, without copying it.
// It yields nothing when the value there is not an array.
func (d Doc) Items(path string) iter.Seq[Doc] {
	return func(yield func(Doc) bool) {
		array := d.Get(path)
		if !array.IsArray() {
			return
		}
		array.ForEach(func(_, item gjson.Result) bool {
			return yield(Doc{shared(item.Raw)})
		})
	}
}

// text returns the JSON as a string without a copy. Given bytes, gjson would copy every result.
func (d Doc) text() string {
	return unsafe.String(unsafe.SliceData(d.json), len(d.json)) // A Doc is never written to.
}

// Kind is the JSON type of a [Field].
type Kind uint8

// The kinds of leaf.
const (
	String Kind = iota
	Number
	Bool
	Null
)

// Field is one leaf of a document.
type Field struct {
	// Path holds keys, and array indexes as digits. It is valid only during the yield.
	Path []string
	// Value is a string's text, a number's exact digits, "true" or "false", or "" for null.
	Value string
	Kind  Kind
}

// Fields yields the leaves in document order, in one linear pass. Empty objects
// and arrays have no leaves. Its texts share the body's memory.
//
// It scans JSON that is known to be valid, in a third of a decoder's time: every event is indexed through it.
func (d Doc) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		const object = -1
		text := d.text()
		var path []string
		var counts []int // for each level, object or the elements so far
		wantKey := false
		unquote := unquote
		if utf8.ValidString(text) {
			unquote = unquoteValid
		}
		for at := 0; at < len(text); {
			start := at
			c := text[at]
			top := len(path) - 1
			at++
			switch {
			case isSeparator(c):
				wantKey = wantKey || c == ',' && counts[top] == object
				continue
			case c == '}' || c == ']':
				path, counts, wantKey = path[:top], counts[:top], false
				continue
			case wantKey:
				at = stringEnd(d.json, start)
				path[top] = unquote(text[start:at])
				wantKey = false
				continue
			case top >= 0 && counts[top] != object:
				path[top] = strconv.Itoa(counts[top])
				counts[top]++
			}
			field := Field{Path: path}
			switch c {
			case '{':
				path = append(path, "")
				counts = append(counts, object)
				wantKey = true
				continue
			case '[':
				path = append(path, "")
				counts = append(counts, 0)
				continue
			case '"':
				at = stringEnd(d.json, start)
				field.Value = unquote(text[start:at])
			default:
				at = literalEnd(d.json, at)
				field.Value, field.Kind = literal(text[start:at])
			}
			if !yield(field) {
				return
			}
		}
	}
}

// longText is the size from which a string's invalid bytes do not each become U+FFFD, which would triple it.
const longText = 1 << 20

// unquote gives a JSON string's text as valid UTF-8.
func unquote(quoted string) string {
	switch {
	case utf8.ValidString(quoted):
		return unquoteValid(quoted)
	case len(quoted) > longText:
		return unquoteValid(strings.ToValidUTF8(quoted, "?"))
	}
	return unquoteEscaped(quoted)
}

func unquoteValid(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return unquoteEscaped(quoted)
}

func unquoteEscaped(quoted string) string {
	// The error only reports that invalid UTF-8 became U+FFFD.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	return Doc{text}.text()
}

// literalEnd returns the offset just past the number, true, false or null that at lies in.
func literalEnd(text []byte, at int) int {
	for at < len(text) && !isSeparator(text[at]) && text[at] != '}' && text[at] != ']' {
		at++
	}
	return at
}

func literal(text string) (value string, kind Kind) {
	switch text[0] {
	case 'n':
		return "", Null
	case 't', 'f':
		return text, Bool
	}
	return text, Number
}

// newDecoder reads data in place: jsontext does not copy a bytes.Buffer.
func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
