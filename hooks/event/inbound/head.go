package inbound

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Dropped stands in a [Head] for the value of a credential.
const Dropped = "(dropped)"

// Head is all of a request but its body and its credentials. Release 1 kept only
// a few headers, so its requests have no Method.
type Head struct {
	Method string
	// Path is the sub-path: what followed the source's own URL, escaped, with its first slash. Mostly there is none.
	Path  string
	Query string // as it was written, without the ?
	// Headers has a line "Name: value\n" for each value.
	Headers string
}

// Header returns the headers in net/http's form.
func (h Head) Header() http.Header {
	header := http.Header{}
	for line := range strings.Lines(h.Headers) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		header.Add(name, value)
	}
	return header
}

// HasDropped reports whether a credential was taken out of the head.
func (h Head) HasDropped() bool {
	return strings.Contains(h.Query, Dropped) || strings.Contains(h.Headers, Dropped)
}

// Append adds the head as text: the method, path and query on a line, then the headers.
func (h Head) Append(text []byte) []byte {
	text = append(append(text, h.Method...), h.Path...) // no method has a slash, and no escaped path a space
	text = append(append(text, ' '), h.Query...)
	return append(append(text, '\n'), h.Headers...)
}

// ParseHead undoes [Head.Append].
func ParseHead(text []byte) (h Head) {
	first, headers, _ := strings.Cut(string(text), "\n")
	h.Method, h.Query, _ = strings.Cut(first, " ")
	if slash := strings.IndexByte(h.Method, '/'); slash >= 0 {
		h.Method, h.Path = h.Method[:slash], h.Method[slash:]
	}
	h.Headers = headers
	return h
}

// QueryWithoutDropped returns a stored query without the parameters whose values were dropped.
func QueryWithoutDropped(query string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		return pair == Dropped || strings.HasSuffix(pair, "="+Dropped)
	}), "&")
}

// RemoveDropped deletes the headers whose values were dropped.
func RemoveDropped(header http.Header) {
	maps.DeleteFunc(header, func(_ string, values []string) bool { return slices.Contains(values, Dropped) })
}
