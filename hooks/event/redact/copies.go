package redact

import (
	"slices"
	"strings"

	"onceover/hooks/event/payload"
)

// These bound the work of looking for copies of a document's credentials.
const (
	maxCredentials     = 32
	maxCredentialBytes = 512
)

// HideCopies hides the credentials of a document in a text that was made from it.
func HideCopies(text string, doc payload.Doc) string {
	return hideCopies(text, inspect(rawOf(doc), nil).found)
}

// MayHoldCopy reports whether a line has a word that could be a copy of a
// credential. Most lines have none, and their documents need not be searched.
func MayHoldCopy(line string) bool {
	for word := range strings.FieldsSeq(line) {
		if isDistinctive(word) {
			return true
		}
	}
	return false
}

// isDistinctive leaves out short values and plain words, which would match too much else.
func isDistinctive(word string) bool {
	length := 0
	for i := range len(word) {
		if alphanumeric[word[i]] {
			length++
		}
	}
	return length >= 6 && strings.ContainsAny(word, digits) || length >= 12 && !strings.Contains(word, "@")
}

func noteCredential(found []string, text string) []string {
	if len(found) == maxCredentials || len(text) > maxCredentialBytes ||
		!MayHoldCopy(text) || slices.Contains(found, text) {
		return found
	}
	return append(found, text)
}

// guessCredentials finds the likeliest ones without reading the document. Shopify repeats every order's token.
func guessCredentials(json string) []string {
	if _, rest, has := strings.Cut(json, `"token":"`); has {
		token, _, _ := strings.Cut(rest, `"`)
		return noteCredential(nil, token)
	}
	return nil
}

func withCopies(json string, credentials []string) []string {
	return slices.DeleteFunc(credentials, func(secret string) bool { return strings.Count(json, secret) < 2 })
}

// hideCopies takes whole words only, so that a PIN does not damage a longer number.
func hideCopies(text string, credentials []string) string {
	for _, credential := range credentials {
		s := textScanner{text: text}
		for at := 0; ; {
			found := strings.Index(text[at:], credential)
			if found < 0 {
				break
			}
			from := at + found
			at = from + len(credential)
			if (from == 0 || !alphanumeric[text[from-1]]) && (at == len(text) || !alphanumeric[text[at]]) {
				s.hide(from, at)
			}
		}
		text = s.result()
	}
	return text
}
