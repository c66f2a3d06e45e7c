package search

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// bySyllable scripts have no spaces between words or, as Korean, join endings to them.
	bySyllable = []*unicode.RangeTable{unicode.Hangul, unicode.Khmer, unicode.Lao, unicode.Myanmar}
	// byWord scripts have spaces, and write their vowels as marks, which are therefore not accents.
	byWord = []*unicode.RangeTable{unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya,
		unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala, unicode.Tibetan}
)

// isRefolded reports whether a character is in a script that [foldAccents] would split wrongly.
func isRefolded(r rune) bool {
	const firstDevanagari = 0x900
	return r >= firstDevanagari && r < markEnd-markStart && (unicode.In(r, bySyllable...) || unicode.In(r, byWord...))
}

// isJoiner knows the invisible characters that only choose a letter's shape.
func isJoiner(r rune) bool { return r == '\u200c' || r == '\u200d' }

// SQLite's tokenizer ends a word at any combining mark. So the marks that are part of a word's spelling,
// such as Hindi's vowels, are moved to this private-use range, whose characters it takes for letters.
const markStart, markEnd = 0xF0000, 0xFFFFE

func isSpelledMark(r rune) bool { return r >= markStart && r < markEnd }

// writeSyllables folds a run of characters for which [isRefolded] holds.
func writeSyllables(b *strings.Builder, text string) {
	const nuktaClass = 7 // a dot that writers often leave out
	if text == "" {
		return
	}
	b.WriteByte(' ')
	for _, r := range norm.NFKC.String(text) {
		switch {
		case isJoiner(r):
		case unicode.IsMark(r):
			if norm.NFD.PropertiesString(string(r)).CCC() != nuktaClass {
				b.WriteRune(markStart + r)
			}
		case !isWordRune(r):
			b.WriteByte(' ')
		case unicode.IsLetter(r) && unicode.In(r, bySyllable...):
			b.WriteByte(' ')
			fallthrough
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte(' ')
}
