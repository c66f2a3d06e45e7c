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
	// maxDistinct bounds how long senders wait while one entry is written.
	maxDistinct = 5000
)

// entry collects folded text, each value and each key once: shops repeat an amount dozens of times.
type entry struct {
	words  strings.Builder
	values map[string]bool
	keys   []string // in words
	seen   map[string]bool
	// refolded is set once a text is in a script that release 1 split differently.
	refolded bool
}

// words returns the text under which an event is found: its id, type, summaries
// and values, and the keys that lead to a number. Secrets are left out.
func words(event store.Whole) string {
	e := entry{values: make(map[string]bool, 128), seen: make(map[string]bool, 128)}
	e.words.Grow(min(len(event.Body.Bytes)/4+512, maxWords))
	for _, text := range [...]string{event.SourceID, event.EventID, event.Type, splitCamel(event.Type), event.Summary, event.Body.Line} {
		e.add(text)
	}
	if body := event.Body.Read(); body.Readable {
		e.addFields(redact.Keys(body.Doc, body.SecretKeys).Opened())
	} else {
		e.add(redact.Text(body.Text(), maxWords))
	}
	slices.Sort(e.keys)
	text := firstDistinct(e.words.String()) + asKeys(slices.Compact(e.keys), " ")
	if e.refolded {
		text += " " + refoldedMark
	}
	return text
}

func (e *entry) add(text string) {
	if e.values[text] {
		return
	}
	e.values[text] = true
	part := text[:min(len(text), max(0, maxWords-e.words.Len()))]
	folded := fold(part)
	e.refolded = e.refolded || folded != part && strings.ContainsFunc(part, isRefolded)
	e.words.WriteString(folded)
	e.words.WriteByte('\n')
	if whole := joined(text); whole != "" {
		e.add(whole)
	}
}

func (e *entry) addFields(doc payload.Doc) {
	var noted []string // the path whose keys were added last
	fields := 0
	for field := range redact.Fields(doc) {
		if fields++; fields > maxFields || e.words.Len() >= maxWords {
			return
		}
		if field.Value == "" || field.Kind == payload.Null || field.Kind == payload.Bool {
			continue
		}
		e.add(field.Value)
		if !strings.ContainsFunc(field.Value, unicode.IsDigit) {
			continue
		}
		// A key is looked at once, however many values lie under it.
		shared := 0
		for shared < min(len(noted), len(field.Path)) && noted[shared] == field.Path[shared] {
			shared++
		}
		noted = append(noted[:shared], field.Path[shared:]...)
		for _, key := range noted[shared:] {
			e.addKey(key)
		}
	}
}

func (e *entry) addKey(key string) {
	const maxKeyBytes = 200
	if len(e.seen) < maxKeys && len(key) <= maxKeyBytes && !e.seen[key] && strings.ContainsFunc(key, unicode.IsLetter) {
		e.seen[key] = true
		e.keys = slices.AppendSeq(e.keys, strings.FieldsFuncSeq(fold(splitCamel(key)), separates))
	}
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
