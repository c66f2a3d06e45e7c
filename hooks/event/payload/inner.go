package payload

import (
	"bytes"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// MaxInner is how many strings, one inside the other, are opened as JSON. Each is another pass over its text.
const MaxInner = 3

// Inner returns the JSON object or array that a text holds, if that is all it holds.
func Inner(text string) (Doc, bool) {
	if text == "" || text[0] != '{' && text[0] != '[' && text[0] > ' ' {
		return Doc{}, false
	}
	json := bytes.Trim(shared(text), whitespace)
	if len(json) < 2 || json[0] != '{' && json[0] != '[' || !isJSON(json) || tooDeep(json) {
		return Doc{}, false
	}
	return Doc{json}, true
}

// shared gives text as bytes that must never be written to.
func shared(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Open returns the JSON that a string holds, and any other value as it is.
func Open(value gjson.Result) gjson.Result {
	if inner, ok := Inner(value.Str); ok {
		return inner.Get("")
	}
	return value
}

// get is [gjson.Get] for a path that may go on inside a string.
func get(json, path string) gjson.Result {
	if json != "" && json[0] == '"' {
		json = Open(gjson.Parse(json)).Raw
	}
	value := gjson.Get(json, path)
	if value.Exists() || !strings.Contains(path, ".") || !mayHoldJSON(json) {
		return value
	}
	for value = gjson.Parse(json); path != ""; {
		var key string
		value = Open(value)
		if value.Type != gjson.JSON {
			return gjson.Result{}
		}
		key, path = cutKey(path)
		value = value.Get(key)
	}
	return value
}

// cutKey cuts a path after its first key, which keeps its escapes.
func cutKey(path string) (key, rest string) {
	for i := 0; i < len(path); i++ {
		switch path[i] {
		case '\\':
			i++
		case '.':
			return path[:i], path[i+1:]
		}
	}
	return path, ""
}

// mayHoldJSON looks for a bracket at the start of a string. It settles nearly every document at the speed of IndexByte.
func mayHoldJSON(json string) bool {
	for _, bracket := range [...]byte{'{', '['} {
		for rest := json; ; {
			at := strings.IndexByte(rest, bracket)
			if at < 0 {
				break
			}
			before := strings.TrimRight(rest[:at], " ")
			if n := len(before); n > 0 && (before[n-1] == '"' || n > 1 && before[n-2] == '\\') {
				return true
			}
			rest = rest[at+1:]
		}
	}
	return false
}

// Opened returns the document for people to read: each string that holds JSON with
// keys or texts is replaced by that JSON. A document with none is not copied.
func (d Doc) Opened() Doc {
	json, changed := openStrings(d.json, MaxInner)
	if !changed || tooDeep(json) {
		return d
	}
	return Doc{json}
}

// Opened is [Doc.Opened] for a value that is indexed.
func (o Object) Opened() Object {
	if opened := (Doc{shared(o.Raw)}).Opened(); len(opened.json) != len(o.Raw) {
		return Index(opened.Get(""))
	}
	return o
}

func openStrings(json []byte, levels int) (opened []byte, changed bool) {
	text := Doc{json}.text()
	if levels == 0 || !mayHoldJSON(text) {
		return json, false
	}
	copied := 0
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			break
		}
		start := at + next
		at = stringEnd(json, start)
		if strings.IndexByte(`{[ \`, text[start+1]) < 0 || strings.HasPrefix(strings.TrimLeft(text[at:], whitespace), ":") {
			continue
		}
		// "[1]" and "{}" are more likely a title than a document.
		if inner, ok := Inner(unquote(text[start:at])); ok && bytes.IndexByte(inner.json, '"') >= 0 {
			deeper, _ := openStrings(inner.json, levels-1)
			opened = append(append(opened, json[copied:start]...), deeper...)
			copied = at
		}
	}
	if copied == 0 {
		return json, false
	}
	return append(opened, json[copied:]...), true
}

// openAlong replaces the strings that a path enters or ends at by their JSON, and returns the value at its end.
func (d Doc) openAlong(path string) (Doc, gjson.Result) {
	for value := d.Get(""); ; {
		if inner, ok := Inner(value.Str); ok {
			d, value = d.replace(value, inner.json)
		}
		if path == "" {
			return d, value
		}
		if value.Type != gjson.JSON {
			return d, gjson.Result{}
		}
		var key string
		key, path = cutKey(path)
		value = value.Get(key)
	}
}

// replace returns a copy of the document with other JSON in place of one of its values, and that JSON as a
// value of the copy.
func (d Doc) replace(value gjson.Result, with []byte) (Doc, gjson.Result) {
	at, ok := Offset(d.json, shared(value.Raw))
	if !ok {
		return d, gjson.Result{}
	}
	d = Doc{slices.Concat(d.json[:at], with, d.json[at+len(value.Raw):])}
	return d, gjson.Parse(d.text()[at : at+len(with)])
}

// Unwrapped returns the object inside the wrappers that say nothing themselves: a string,
// an object with one member, such as XML's root or a form's one field, and SOAP's envelope.
func Unwrapped(o Object) Object {
	const maxWrappers = 4
	for range maxWrappers {
		var inside gjson.Result
		switch soap := o.Get("Envelope.Body"); {
		case soap.IsObject():
			inside = soap
		case len(o.Members) == 1:
			inside = Open(gjson.Parse(o.Members[0].Raw))
		}
		if !inside.IsObject() {
			break
		}
		o = Index(inside)
	}
	return o
}
