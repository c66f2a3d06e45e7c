package search

import (
	"slices"
	"strings"
	"unicode"

	"onceover/hooks/payload"
	"onceover/hooks/redact"
	"onceover/hooks/store"
)

const (
	// maxWords and maxFields are how much of one payload is searchable.
	maxWords  = 256 << 10
	maxFields = 100_000
	maxKeys   = 500
	// maxDistinct bounds how long senders wait while an entry is replaced or
	// erased, which takes a look-up for each different word.
	maxDistinct = 5000
)

// column collects folded text, up to maxWords bytes.
type column struct{ strings.Builder }

func (c *column) add(text string) {
	c.WriteString(fold(text[:min(len(text), max(0, maxWords-c.Len()))]))
	c.WriteByte('\n')
}

// entry lists an event's id, type, summaries and values. Secrets are left out.
func entry(event store.Unindexed) store.SearchEntry {
	var words, keys column
	words.add(event.EventID)
	words.add(event.Type)
	if split := splitCamel(event.Type); split != event.Type {
		words.add(split)
	}
	words.add(event.Summary)
	if event.Body.Line != event.Summary {
		words.add(event.Body.Line)
	}
	if doc, err := payload.Read(event.Body.Bytes, event.Body.ContentType); err == nil {
		addFields(&words, &keys, doc)
	} else {
		addLines(&words, event.Body.Bytes)
	}
	return store.SearchEntry{Of: event.Event, Words: firstDistinct(words.String()), Keys: firstDistinct(asKeys(keys.String()))}
}

// firstDistinct cuts text where it passes maxDistinct different words.
func firstDistinct(text string) string {
	if len(text) < 2*maxDistinct {
		return text
	}
	seen, end := map[string]bool{}, 0
	for word := range strings.FieldsFuncSeq(text, separates) {
		if seen[word] = true; len(seen) > maxDistinct {
			return text[:end]
		}
		end += strings.Index(text[end:], word) + len(word)
	}
	return text
}

// addFields looks at each key once, however many values lie under it.
func addFields(words, keys *column, doc payload.Doc) {
	var path []string // of the last value
	fields := 0
	seen := map[string]bool{}
	for field := range redact.Fields(doc) {
		if fields++; fields > maxFields || words.Len() >= maxWords {
			return
		}
		if field.Value == "" || field.Kind == payload.Null || field.Kind == payload.Bool {
			continue
		}
		shared := 0
		for shared < min(len(path), len(field.Path)) && path[shared] == field.Path[shared] {
			shared++
		}
		fresh := field.Path[shared:]
		words.add(field.Value)
		if whole := joined(field.Value); whole != "" {
			words.add(whole)
		}
		path = append(path[:shared], fresh...)
		for _, key := range fresh {
			if len(seen) < maxKeys && !seen[key] && strings.ContainsFunc(key, unicode.IsLetter) {
				seen[key] = true
				keys.add(splitCamel(key))
			}
		}
	}
}

// addLines takes a body that has no fields, such as XML, without the lines that name a secret.
func addLines(words *column, body []byte) {
	for line := range strings.Lines(string(body[:min(len(body), maxWords)])) {
		if !slices.ContainsFunc(strings.FieldsFunc(line, endsKey), redact.IsSecretKey) {
			words.add(redact.HideSecrets(line))
		}
	}
}

func endsKey(r rune) bool { return separates(r) && r != '_' && r != '-' }
