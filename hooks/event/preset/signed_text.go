package preset

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"onceover/hooks/event/payload"
)

// signedText is the template of what a signature covers, as [Options.SignedText]
// describes it. A declaration can also use {id}, for [signature.id].
type signedText string

// pieces yields each run of plain text with the placeholder after it, which is "" at the end.
func (t signedText) pieces(yield func(plain, placeholder string) bool) {
	for rest := string(t); rest != ""; {
		var plain, placeholder string
		plain, rest, _ = strings.Cut(rest, "{")
		placeholder, rest, _ = strings.Cut(rest, "}")
		if !yield(plain, placeholder) {
			return
		}
	}
}

func (t signedText) has(placeholder string) bool { return strings.Contains(string(t), placeholder) }

// write gives w the text. A value that is missing is empty.
func (t signedText) write(w io.Writer, r Request, id, time string) {
	var it item
	if t.has("{field:") {
		it = r.item()
	}
	text := make([]byte, 0, 128)
	for plain, placeholder := range t.pieces {
		text = append(text, plain...)
		switch kind, name, _ := strings.Cut(placeholder, ":"); kind {
		case "body":
			_, _ = w.Write(text) // neither a hash nor a buffer fails
			_, _ = w.Write(r.Body)
			text = text[:0]
		case "id":
			text = append(text, id...)
		case "time":
			text = append(text, time...)
		case "method":
			text = append(text, r.Method...)
		case "url":
			text = append(text, r.URL.String()...)
		case "path":
			text = append(text, r.URL.RequestURI()...)
		case "header":
			text = append(text, r.Header.Get(name)...)
		case "query":
			text = append(text, r.URL.Query().Get(name)...)
		case "field":
			if value := it.doc.Get(name); value.Str != "" {
				text = append(text, value.Str...)
			} else if value.Raw != "null" && value.Raw != `""` {
				text = append(text, value.Raw...)
			}
		case "form":
			// A body that is not wholly a form is signed as it is, so that no part of it goes unsigned.
			if form, err := url.ParseQuery(string(r.Body)); err != nil {
				text = append(text, r.Body...)
			} else if name != "" {
				text = append(text, strings.Join(form[name], "")...)
			} else {
				text = append(text, sortedFields(form)...)
			}
		}
	}
	_, _ = w.Write(text)
}

// sortedFields gives each name with each of its distinct values, all in order.
func sortedFields(form url.Values) []byte {
	var fields []byte
	for _, name := range slices.Sorted(maps.Keys(form)) {
		slices.Sort(form[name])
		for _, value := range slices.Compact(form[name]) {
			fields = append(append(fields, name...), value...)
		}
	}
	return fields
}

// check says what is wrong with a template that an admin wrote.
func (t signedText) check() error {
	if len(t) > 500 || strings.Count(string(t), "{") > maxListed {
		return fmt.Errorf("the signed text can have at most 500 characters and %d placeholders", maxListed)
	}
	if strings.Count(string(t), "{") != strings.Count(string(t), "}") || t.has("{}") || !t.has("{") {
		return errors.New("the signed text needs placeholders in pairs of braces, as in {time}.{body}")
	}
	for _, placeholder := range t.pieces {
		switch kind, name, named := strings.Cut(placeholder, ":"); {
		case !named && slices.Contains([]string{"", "body", "time", "method", "url", "path", "form"}, kind):
		case kind == "header" && isHeaderName(name), kind == "field" && isPlainPath(name),
			(kind == "query" || kind == "form") && name != "":
		default:
			return fmt.Errorf("{%s} is unknown; use {body}, {time}, {method}, {url}, {path}, {form}, {header:NAME}, {query:NAME}, {form:NAME} or {field:PATH}", payload.Line(placeholder, 40))
		}
	}
	return nil
}
