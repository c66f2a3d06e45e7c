package search

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

// maxTokens bounds the work that one search can ask for; later words, and later
// parts of a word such as a-b-c, are ignored.
const maxTokens = 32

// term is a typed word, quoted phrase or phone number.
type term struct {
	text        string
	quoted, not bool
	spellings   []string // once it is [term.spelled]
}

var (
	quotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`)
	// typedTerm is a phrase with both of its quotes, a phone number in groups, or a word.
	typedTerm = regexp.MustCompile(`(-?)(?:"([^"]*)"|((?:\(?\+\d[\d()-]*|\(\d{2,5}\)|0\d{1,4}|\d{3,5})(?: \(?\d[\d()-]*)+)(?:[?.,]|\s|$)|(\S+))`)
	glued     = regexp.MustCompile(`^(\pL+)[:#]+(\S*\d\S*)$`)
	// runTogether is order1234 or order-1234, which may also be a value of its own.
	runTogether = regexp.MustCompile(`^(\pL+)[-_]?(\d+)$`)
)

// split reads typed text. A quote that is not closed is punctuation.
func split(text string) (terms []term) {
	text = strings.Join(strings.Fields(quotes.Replace(text)), " ")
	for _, m := range typedTerm.FindAllStringSubmatch(text, 2*maxTokens) {
		not, phrase, number, word := m[1] != "", m[2], m[3], m[4]
		switch digits := len(payload.OnlyDigits(number)); {
		case phrase != "":
			terms = append(terms, term{text: phrase, quoted: true, not: not})
		case digits > 8 && digits <= maxPhoneDigits || digits >= minPhoneDigits && strings.ContainsAny(number[:1], "+(0"):
			terms = append(terms, term{text: number, not: not})
		case !not && glued.MatchString(word):
			parts := glued.FindStringSubmatch(word)
			terms = append(terms, term{text: parts[1]}, term{text: parts[2]})
		default:
			for word := range strings.FieldsSeq(number + word) {
				// Two dashes begin a command's option.
				terms = append(terms, term{text: word, not: not && word[0] != '-'})
				not = false
			}
		}
	}
	// Alone, -19.99 is an amount.
	if len(terms) == 1 && terms[0].not && typedAmount.MatchString(terms[0].text) &&
		strings.ContainsAny(terms[0].text, ".,$€£") {
		terms[0].not = false
	}
	return terms
}

// bare is a term in lower case, without the punctuation of the sentence around it.
func (t term) bare() string { return strings.ToLower(t.trimmed()) }

func (t term) trimmed() string {
	text := strings.TrimFunc(t.text, func(r rune) bool { return strings.ContainsRune(`?!.,;:"'’()[]<>¿¡`, r) })
	return strings.TrimSuffix(strings.TrimSuffix(text, "'s"), "’s")
}

func (t term) isPlain() bool { return !t.quoted && !t.not }

func (t term) isOneOf(words []string) bool { return t.isPlain() && slices.Contains(words, t.bare()) }

var (
	// fillers only introduce a number, as in "order no. 1234".
	fillers       = strings.Fields("no nr num number id the for # №")
	questionWords = strings.Fields("what what's whats where when why how who which did does has have was were is are can could")
	askingWords   = slices.Concat(questionWords,
		strings.Fields(`happened happening going on to with about of the a an my our their this that
		me us you i please show find tell search look up see status story history everything all any anything`))
	// numbered are the kinds whose number is never taken for a plain word, even when no story has it.
	numbered = []string{wording.KindOrder, "invoice", "ticket", "issue",
		"pull request", "merge request", "incident", "booking"}
	// purchaseWords beside a bare number ask about an order. Any other word may be a key, as in "sku 1234".
	purchaseWords = strings.Fields(`payment payments paid charge charged refund refunds refunded dispute disputed
		chargeback shipment shipped delivered cancelled canceled`)
)

// isQuestion knows a sentence from a list of words.
func isQuestion(terms []term) bool {
	if len(terms) <= 2 {
		return false
	}
	last := terms[len(terms)-1]
	return terms[0].isOneOf(questionWords) || last.isPlain() && strings.HasSuffix(last.text, "?")
}

// without drops words, unless that would leave none.
func without(terms []term, words []string) []term {
	if left := slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t.isOneOf(words) }); len(left) > 0 {
		return left
	}
	return terms
}

// naming is typed text that may name a story.
type naming struct {
	noun, value string // the noun is empty for "#1234" and for a value alone
	// sure is true when the text can mean nothing else.
	sure bool
	rest []term
	// word is the noun and the value as they were typed, if that was as one word.
	word string
}

// namings returns the ways in which terms may name a story, the surest first.
func namings(terms []term) (list []naming) {
	question := isQuestion(terms)
	for i, t := range terms {
		word := width.Fold.String(t.trimmed()) // East Asian keyboards type ＃１２３４
		value := strings.TrimLeft(word, "#№")
		if !t.isPlain() || !hasDigit(value) || strings.ContainsAny(value, " @") ||
			typedAmount.MatchString(value) && !isWhole(value) {
			continue
		}
		restOf := func(from, to int) []term {
			return slices.DeleteFunc(slices.Concat(terms[:from], terms[to:]), func(t term) bool {
				return t.isOneOf(askingWords) || t.isOneOf(fillers) || question && t.isPlain()
			})
		}
		add := func(noun string, from, to int, sure bool) {
			rest := restOf(from, to)
			if noun != "" || sure || !slices.ContainsFunc(rest, func(t term) bool { return !t.isOneOf(purchaseWords) }) {
				list = append(list, naming{noun: noun, value: value, sure: sure, rest: rest})
			}
		}
		from := i
		for from > 0 && terms[from-1].isOneOf(fillers) {
			from--
		}
		for length := min(2, from); length > 0; length-- {
			if noun := nounOf(terms[from-length : from]); noun != "" {
				add(noun, from-length, i+1, slices.Contains(numbered, wording.KindOf(noun)))
			}
		}
		if i+1 < len(terms) && terms[i+1].isOneOf(numbered) {
			add(terms[i+1].bare(), i, i+2, true)
		}
		add("", i, i+1, value != word || i > 0 && terms[i-1].text == "#")
		parts := runTogether.FindStringSubmatch(word)
		if parts != nil && slices.Contains(numbered, wording.KindOf(parts[1])) {
			list = append(list, naming{noun: strings.ToLower(parts[1]), value: parts[2], rest: restOf(i, i+1), word: word})
		}
	}
	rank := func(n naming) int {
		if n.noun != "" && n.sure {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(list, func(a, b naming) int { return rank(a) - rank(b) })
	return list[:min(len(list), 4)]
}

func nounOf(terms []term) string {
	words := make([]string, len(terms))
	for i, t := range terms {
		words[i] = t.bare()
		if !t.isPlain() || words[i] == "" || t.isOneOf(askingWords) ||
			strings.ContainsFunc(words[i], func(r rune) bool { return !unicode.IsLetter(r) }) {
			return ""
		}
	}
	return strings.Join(words, " ")
}

func isWhole(text string) bool { return payload.OnlyDigits(text) == text }
