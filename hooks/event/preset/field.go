package preset

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
)

// A field lists the places in a request where a value may be. The first place that has a value gives it.
type field []place

type place struct {
	in   part
	name string
	// key is a header's name in net/http's form, which is looked up without a copy.
	key string
	// clean, when set, is applied to a header's value.
	clean func(string) string
}

// part is a part of a request.
type part uint8

const (
	bodyPart part = iota
	// rulePart is the body too, by a path that an admin wrote, which may have escapes.
	rulePart
	envelopePart
	headerPart
	queryPart
	// fixedPart is a constant: the place's name is the value.
	fixedPart
)

// inBody takes dotted paths with | between them. In a batch they start at the item.
func inBody(paths string) field { return places(bodyPart, strings.Split(paths, "|")...) }

// inEnvelope is [inBody] with paths that start at the top of a batch.
func inEnvelope(paths string) field { return places(envelopePart, strings.Split(paths, "|")...) }

func inHeader(names ...string) field { return places(headerPart, names...) }

func inQuery(names ...string) field { return places(queryPart, names...) }

func fixed(text string) field { return places(fixedPart, text) }

// places passes over empty names, so an option that is not set gives no place.
func places(in part, names ...string) (f field) {
	for _, name := range names {
		if name != "" {
			f = append(f, place{in: in, name: name})
		}
		if name != "" && in == headerPart {
			f[len(f)-1].key = http.CanonicalHeaderKey(name)
		}
	}
	return f
}

func (f field) or(other field) field { return slices.Concat(f, other) }

// cleaned applies clean to the values of the field's headers.
func (f field) cleaned(clean func(string) string) field {
	for i := range f {
		f[i].clean = clean
	}
	return f
}

func (at place) inBody() bool { return at.in <= envelopePart }

func (f field) readsBody() bool { return slices.ContainsFunc(f, place.inBody) }

func (at place) value(it item) gjson.Result {
	var text string
	switch at.in {
	case bodyPart:
		return it.body.Get(at.name)
	case rulePart, envelopePart:
		return it.doc.Get(at.name)
	case headerPart:
		if values := it.header[at.key]; len(values) > 0 {
			text = values[0]
		}
		if at.clean != nil {
			text = at.clean(text)
		}
	case queryPart:
		text = it.url.Query().Get(at.name)
	case fixedPart:
		text = at.name
	}
	return gjson.Result{Type: gjson.String, Str: text}
}

// text returns the first string or number that is not blank.
func (f field) text(it item) string {
	for _, at := range f {
		if text := payload.Scalar(at.value(it)); text != "" {
			return text
		}
	}
	return ""
}

// idPart is like text, for use in an id: invalid UTF-8 is kept as it was written (see idText), and a
// custom source's path may also lead to true or false.
func (f field) idPart(it item) string {
	for _, at := range f {
		value := at.value(it)
		text := value.Str
		if at.in == rulePart && value.IsBool() {
			text = value.Raw
		} else if at.inBody() {
			text = idText(value)
		}
		if text != "" {
			return text
		}
	}
	return ""
}

// pinned returns a copy of the field in which each place outside the item, such as a header, is replaced
// by its value. So a batch's items share one look-up, and a long value is not copied into every id.
func (f field) pinned(whole item) field {
	f = slices.Clone(f)
	for i, at := range f {
		if at.in == bodyPart || at.in == rulePart {
			continue
		}
		text := payload.Scalar(at.value(whole))
		if at.clean == nil {
			text = storableID(text)
		}
		f[i] = place{in: fixedPart, name: text}
	}
	return f
}

// A condition tests one field. The zero condition is not set.
type condition struct {
	field field
	// values holds those that pass. With none, any value does.
	values []string
	negate bool
}

// is compares text, a number's digits, "true" or "false".
func (f field) is(values ...string) condition { return condition{field: f, values: values} }

func (f field) exists() condition { return condition{field: f} }

func (f field) missing() condition { return condition{field: f, negate: true} }

func (c condition) isSet() bool { return len(c.field) > 0 }

// holds is true for a condition that is not set.
func (c condition) holds(it item) bool {
	for _, at := range c.field {
		value := at.value(it)
		text := payload.Scalar(value)
		if value.IsBool() || value.Type == gjson.JSON {
			text = value.Raw
		}
		if text != "" && (len(c.values) == 0 || slices.Contains(c.values, text)) {
			return !c.negate
		}
	}
	return c.negate || !c.isSet()
}
