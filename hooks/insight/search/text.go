// Package search turns events into index entries (entry.go, indexer.go), and typed text into results
// (search.go, typed.go, expression.go). Both are folded in the same way, so that case and accents make no
// difference.
package search

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// strokes are the accented letters that Unicode does not take apart.
var strokes = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ħ", "h", "ı", "i", "æ", "ae", "œ", "oe")

var spelledOut = strings.NewReplacer(
	"ä", "ae", "ö", "oe", "ü", "ue", "å", "aa", "ø", "oe",
	"Ä", "Ae", "Ö", "Oe", "Ü", "Ue", "Å", "Aa", "Ø", "Oe",
)

// spellOut writes Köhler as Koehler, as people do whose keyboard lacks the letter.
func spellOut(text string) string {
	if isASCII(text) {
		return text
	}
	composed := norm.NFC.String(text)
	if spelled := spelledOut.Replace(composed); spelled != composed {
		return spelled
	}
	return text
}

// fold removes case and accents beyond what SQLite's tokenizer does, and makes a
// word of each character in scripts where a word does not end at a space.
func fold(text string) string {
	if isASCII(text) {
		return text
	}
	var b strings.Builder
	for text != "" {
		end := indexOrEnd(text, isRefolded)
		b.WriteString(foldAccents(text[:end]))
		text = text[end:]
		end = indexOrEnd(text, func(r rune) bool { return !isRefolded(r) && !isJoiner(r) })
		writeSyllables(&b, text[:end])
		text = text[end:]
	}
	return b.String()
}

func indexOrEnd(text string, found func(rune) bool) int {
	if at := strings.IndexFunc(text, found); at >= 0 {
		return at
	}
	return len(text)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// foldAccents is [fold] for scripts whose marks can be left out.
func foldAccents(text string) string {
	if isASCII(text) {
		return text
	}
	// Symbols go first: taken apart, the one in "№12" would join its word.
	text = strings.Map(func(r rune) rune {
		if unicode.IsSymbol(r) {
			return ' '
		}
		return r
	}, text)
	chain := transform.Chain(norm.NFKD, runes.Remove(runes.In(unicode.Mn)), cases.Fold())
	folded, _, _ := transform.String(chain, text) // these never fail
	var b strings.Builder
	for _, r := range strokes.Replace(folded) {
		switch {
		case !isWordRune(r), string(r) == mark: // the tokenizer takes any character newer than its tables for a letter
			b.WriteByte(' ')
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			b.WriteByte(' ')
			b.WriteRune(r)
			b.WriteByte(' ')
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// separates reports whether a character of folded text is between words.
func separates(r rune) bool { return !isWordRune(r) && !isSpelledMark(r) }

// splitCamel turns orderNumber into "order Number"; the tokenizer splits the rest.
func splitCamel(key string) string {
	if !strings.ContainsFunc(key, unicode.IsUpper) {
		return key
	}
	var b strings.Builder
	lower := false
	for _, r := range key {
		if lower && unicode.IsUpper(r) {
			b.WriteByte(' ')
		}
		lower = unicode.IsLower(r)
		b.WriteRune(r)
	}
	return b.String()
}

// asKeys marks each word as a key's. Unmarked, a key that every event has would
// make a search for that word among the values walk through all of them.
func asKeys(words []string, between string) string {
	if len(words) == 0 {
		return ""
	}
	return " " + mark + strings.Join(words, between+" "+mark)
}

// joined gives a reference or a phone number without its dashes and spaces, as
// people also type it: A1234 for A-1234. For any other text it is empty.
func joined(text string) string {
	if len(text) > 24 || !strings.ContainsAny(text, "- ") || !reference.MatchString(text) {
		return ""
	}
	return strings.Join(strings.FieldsFunc(text, separates), "")
}

var reference = regexp.MustCompile(`^[#+(]*(?:[A-Za-z]{1,4}-|\d+\)?[- ]\(?)+\d+$`)
