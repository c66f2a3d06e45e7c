package redact

import (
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
	w := walker{json: rawOf(doc)}
	w.hideKeys(keys)
	if w.copied == 0 {
		return doc
	}
	safe := payload.FromValidJSON(w.result())
	if slices.ContainsFunc(w.found, func(secret string) bool { return strings.Contains(rawOf(safe), secret) }) {
		copies := walk(rawOf(safe), w.found)
		return payload.FromValidJSON(copies.result())
	}
	return safe
}

func (w *walker) hideKeys(keys []string) {
	const maxInner = 4
	if len(keys) == 0 {
		return
	}
	for from, isKey := range w.strings {
		if w.inspectInPieces(w.json[from:w.at]) {
			continue
		}
		text := unquote(w.json[from:w.at])
		if isKey && slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, text) }) {
			w.hide("")
		} else if !isKey && w.inner < maxInner && strings.Contains(text, `"`) && isJSON(text) {
			w.within(from, text, func(inside *walker) { inside.hideKeys(keys) })
		}
	}
}
