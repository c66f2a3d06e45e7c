package redact

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"onceover/hooks/event/payload"
)

// Keys hides what is under these keys, in any letter case and at any depth, also in
// JSON inside a string. It is for the secrets of one source that [IsSecretKey] cannot
// know, and comes before [Doc] or any other reader. A document without them is not copied.
func Keys(doc payload.Doc, keys []string) payload.Doc {
	if len(keys) == 0 {
		return doc
	}
	var found []string
	safe, changed := hideKeys(doc.Get("").Raw, keys, &found, 0)
	if !changed {
		return doc
	}
	if slices.ContainsFunc(found, func(secret string) bool { return strings.Contains(safe, secret) }) {
		w := walk(safe, found)
		safe = string(w.out) + safe[w.copied:]
	}
	return payload.FromValidJSON([]byte(safe))
}

// hideKeys takes valid JSON, in which every quote outside a string opens one.
func hideKeys(json string, keys []string, found *[]string, depth int) (safe string, changed bool) {
	const maxDepth = 4 // of JSON inside strings
	w := walker{json: json, found: *found}
	for {
		next := strings.IndexByte(json[w.at:], '"')
		if next < 0 {
			break
		}
		from := w.at + next
		w.at = payload.StringEnd(json, from)
		text := unquote(json[from:w.at])
		if strings.HasPrefix(strings.TrimLeft(json[w.at:], " \t\r\n"), ":") {
			if slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, text) }) {
				w.next()
				w.hide("")
			}
			continue
		}
		if depth == maxDepth || !strings.Contains(text, `"`) ||
			!jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			continue
		}
		if inner, changed := hideKeys(text, keys, &w.found, depth+1); changed {
			w.flush(from)
			w.out, _ = jsontext.AppendQuote(w.out, inner) // invalid UTF-8 is replaced
			w.copied = w.at
		}
	}
	*found = w.found
	if w.copied == 0 {
		return json, false
	}
	return string(w.out) + json[w.copied:], true
}
