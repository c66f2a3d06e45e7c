package web

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"

	"github.com/gorilla/schema"
	"github.com/pocketbase/pocketbase/core"
)

var formDecoder = newFormDecoder()

func newFormDecoder() *schema.Decoder {
	decoder := schema.NewDecoder()
	decoder.SetAliasTag("form")
	decoder.IgnoreUnknownKeys(true)
	decoder.RegisterConverter("", func(text string) reflect.Value { return reflect.ValueOf(strings.TrimSpace(text)) })
	decoder.RegisterConverter(false, func(text string) reflect.Value { return reflect.ValueOf(text != "") })
	return decoder
}

// Fields reads the posted form into a struct whose fields have form tags. A string loses the spaces around it,
// and a bool is a checkbox. The types below read the rest, so that no text that a person can type is an error here.
func Fields[T any](e *core.RequestEvent) (fields T, err error) {
	if err := formDecoder.Decode(&fields, e.Request.PostForm); err != nil {
		return fields, e.BadRequestError("The form could not be read: "+err.Error(), nil)
	}
	return fields, nil
}

// Verbatim is text that keeps its spaces, such as a password or a pasted body.
type Verbatim string

// UnmarshalText reads a field.
func (v *Verbatim) UnmarshalText(text []byte) error {
	*v = Verbatim(text)
	return nil
}

// Number is a whole number. An empty field is 0, and any other text is outside every range.
type Number int

// UnmarshalText reads a field.
func (n *Number) UnmarshalText(text []byte) error {
	read, err := strconv.Atoi(cmp.Or(strings.TrimSpace(string(text)), "0"))
	if err != nil {
		read = -1
	}
	*n = Number(read)
	return nil
}

// UpTo reports whether the number is from 0 to most.
func (n Number) UpTo(most int) bool { return n >= 0 && int(n) <= most }

// List is items with commas or line ends between them.
type List struct{ Items []string }

// UnmarshalText reads a field.
func (l *List) UnmarshalText(text []byte) error {
	for item := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = strings.TrimSpace(item); item != "" {
			l.Items = append(l.Items, item)
		}
	}
	return nil
}
