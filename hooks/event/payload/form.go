package payload

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// These keep a form from costing many times its size: each field is a map
// entry, and as JSON each byte that is not text takes up to six.
const (
	maxFormFields      = 10_000
	maxFormBinaryBytes = 100_000
)

// form is url.Values in the sender's order.
type form struct {
	names  []string
	values map[string][]string

	fields  int
	size    jsonSize
	notUTF8 bool
}

func newForm() *form { return &form{values: map[string][]string{}} }

func (f *form) add(name, value string) error {
	f.fields++
	if f.fields > maxFormFields {
		return fmt.Errorf("the form has more than %d fields; send JSON instead", maxFormFields)
	}
	f.size.add(name)
	f.size.add(value)
	if f.size.bytes > maxDocument && f.size.binary <= maxFormBinaryBytes { // binary data may yet be decoded
		return errDocumentTooLarge
	}
	f.notUTF8 = f.notUTF8 || !utf8.ValidString(name) || !utf8.ValidString(value)
	if f.values[name] == nil {
		f.names = append(f.names, name)
	}
	f.values[name] = append(f.values[name], value)
	return nil
}

// jsonSize is the room that texts take as JSON strings, so that a document is bounded and allocated once.
type jsonSize struct {
	bytes  int
	binary int // characters that are not text
}

func (s *jsonSize) add(text string) {
	s.bytes += len(text)
	for _, r := range text {
		switch {
		case r == '"', r == '\\', r == '\t', r == '\r', r == '\n':
			s.bytes++
		case r < ' ', r == utf8.RuneError:
			s.bytes += 5
			s.binary++
		}
	}
}

func readURLEncoded(body, charset string) (Doc, error) {
	f := newForm()
	for pair := range strings.SplitSeq(body, "&") {
		if pair == "" {
			continue
		}
		rawName, rawValue, _ := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(rawName)
		value, valueErr := url.QueryUnescape(rawValue)
		if nameErr != nil || valueErr != nil {
			return Doc{}, fmt.Errorf("field %d of the form has a %% that starts no escape; write it as %%25", f.fields+1)
		}
		if err := f.add(name, value); err != nil {
			return Doc{}, err
		}
	}
	f, err := f.decoded(charset)
	if err != nil {
		return Doc{}, err
	}
	if wrapped := f.values["payload"]; f.fields == 1 && len(wrapped) == 1 {
		if doc, err := wrappedJSON(wrapped[0]); err != nil || doc.json != nil {
			return doc, err
		}
	}
	return f.object(), nil
}

// wrappedJSON returns the object or array in a field, and the zero Doc if it holds neither.
func wrappedJSON(field string) (Doc, error) {
	text := bytes.Trim(bytes.TrimPrefix(shared(field), []byte(byteOrderMark)), whitespace)
	if len(text) == 0 || text[0] != '{' && text[0] != '[' || !isJSON(text) && !tooDeep(text) {
		return Doc{}, nil
	}
	return checkDepth(text)
}

// charset returns the name of the form's charset: that in its own field, else that of its Content-Type.
func (f *form) charset(declared string) string {
	return cmp.Or(append(slices.Concat(f.values["_charset_"], f.values["charset"]), declared)...)
}

// decoded returns the form in UTF-8.
func (f *form) decoded(declared string) (*form, error) {
	if charset := f.charset(declared); f.notUTF8 && charset != "" {
		decoded := newForm()
		for _, raw := range f.names {
			name, err := decodeField(raw, charset)
			for _, value := range f.values[raw] {
				value, valueErr := decodeField(value, charset)
				if err := cmp.Or(err, valueErr, decoded.add(name, value)); err != nil {
					return nil, err
				}
			}
		}
		f = decoded
	}
	if f.size.binary > maxFormBinaryBytes {
		return nil, errors.New("the form holds a lot of binary data; send it as a file part or in base64, and text as UTF-8")
	}
	return f, nil
}

// decodeField leaves UTF-8 as it is, as for JSON: receivers depend on the payloads of senders that mislabel it.
func decodeField(text, name string) (string, error) {
	if name == "" || utf8.ValidString(text) {
		return text, nil
	}
	charset, err := charsetNamed(name)
	if err != nil || charset == unicode.UTF8 {
		return text, err
	}
	decoded, err := toUTF8(shared(text), charset)
	return Doc{decoded}.text(), err
}

// object gives the form as an object of strings. A repeated name becomes an array.
func (f *form) object() Doc {
	object := append(make([]byte, 0, f.size.bytes+8*f.fields+2), '{')
	for i, name := range f.names {
		if i > 0 {
			object = append(object, ',')
		}
		object = appendOneOrList(append(appendString(object, name), ':'), f.values[name], appendString)
	}
	return Doc{append(object, '}')}
}

// appendOneOrList adds a lone value as itself, and several as an array.
func appendOneOrList[T any](json []byte, values []T, appendValue func([]byte, T) []byte) []byte {
	if len(values) == 1 {
		return appendValue(json, values[0])
	}
	separator := byte('[')
	for _, value := range values {
		json = appendValue(append(json, separator), value)
		separator = ','
	}
	return append(json, ']')
}

func appendString[Text string | []byte](dst []byte, text Text) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // The error only reports that invalid UTF-8 became U+FFFD.
	return dst
}
