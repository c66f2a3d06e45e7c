package search

import (
	"slices"
	"strings"
	"unicode"
)

// maxTokens bounds the work that one search can ask for; later words, and later
// parts of a word such as a-b-c, are ignored.
const maxTokens = 32

// Match turns any typed text into an FTS5 expression that finds the events with
// all of its words. Each word is quoted, so none is read as an operator.
//
// A payload's keys count only beside a number: "order 1234" finds order_id 1234,
// while "refunded" alone does not find every charge with amount_refunded 0.
func Match(text string) string {
	labelled := strings.ContainsFunc(text, unicode.IsDigit)
	var terms []string
	left := maxTokens
	for word := range strings.FieldsSeq(text) {
		tokens := strings.FieldsFunc(fold(word), separates)
		tokens = tokens[:min(len(tokens), left)]
		if len(tokens) == 0 || (labelled && len(tokens) == 1 && isFiller(tokens[0])) {
			continue
		}
		left -= len(tokens)
		phrase := strings.Join(tokens, " ")
		term := `"` + phrase + `"`
		if whole := joined(word); whole != "" {
			term = `(` + term + ` OR "` + whole + `")`
		} else if labelled && !strings.ContainsFunc(phrase, unicode.IsDigit) {
			term = `(` + term + ` OR ("` + asKeys(tokens, `" AND "`) + `"))`
		}
		if strings.ContainsFunc(word, isRefolded) {
			term = `(` + term + ` OR ` + asRelease1(word, len(tokens)) + `)`
		}
		terms = append(terms, term)
	}
	if len(terms) == 0 {
		return `""` // only punctuation was typed, which no event has as a word
	}
	return strings.Join(terms, " AND ")
}

// asRelease1 finds a word among the entries that are not converted yet. There a
// Korean word is whole, with its ending, so the last token is a prefix.
func asRelease1(word string, most int) string {
	const partsOfToken = 8 // it was cut at each vowel sign
	tokens := strings.FieldsFunc(foldAccents(word), separates)
	return `("` + strings.Join(tokens[:min(len(tokens), most*partsOfToken, maxTokens)], " ") + `"* NOT "` + refoldedMark + `")`
}

// isFiller reports whether a word beside a number only introduces it, as in "order no. 1234".
func isFiller(word string) bool {
	return slices.Contains([]string{"no", "nr", "num", "number", "id", "the", "for"}, strings.ToLower(word))
}
