package search

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"onceover/hooks/event/payload"
)

// expression is an FTS5 query in two versions. Every typed word is quoted in it, so none is read as an operator.
type expression struct {
	exact string // the words as they were typed
	loose string // also with other endings and accents
}

// nothing matches no entry.
var nothing = same(`""`)

func same(query string) expression { return expression{query, query} }

func combine(operator string, list ...expression) expression {
	var exact, loose []string
	for _, e := range list {
		if e != (expression{}) {
			exact = append(exact, e.exact)
			loose = append(loose, e.loose)
		}
	}
	return expression{group(operator, exact...), group(operator, loose...)}
}

func group(operator string, queries ...string) string {
	if len(queries) < 2 {
		return strings.Join(queries, "")
	}
	return "(" + strings.Join(queries, " "+operator+" ") + ")"
}

// except returns e without what unwanted finds. A word is left out with any of its endings.
func (e expression) except(unwanted expression) expression {
	unwanted.exact = unwanted.loose
	return combine("NOT", e, unwanted)
}

func quote(words ...string) string { return `"` + strings.Join(words, " ") + `"` }

func anyWord(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return group("OR", quoted...)
}

func tokensOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(fold(text)), separates)
}

// translate returns what all of the wanted terms find, and what any of the unwanted does. Either may be the zero
// expression.
func translate(terms []term) (wanted, unwanted expression) {
	// A payload's keys count only beside a number: "sku 1234" finds {"sku":1234},
	// while "refunded" alone does not find every charge with amount_refunded 0.
	labelled := slices.ContainsFunc(terms, func(t term) bool {
		return !t.not && strings.ContainsFunc(t.text, unicode.IsDigit)
	})
	var all, none []expression
	left := maxTokens
	for _, t := range terms {
		tokens := tokensOf(t.text)
		tokens = tokens[:min(len(tokens), left)]
		if len(tokens) == 0 || labelled && t.isOneOf(fillers) {
			continue
		}
		left -= len(tokens)
		if t.not {
			none = append(none, t.expression(tokens, false))
		} else {
			all = append(all, t.expression(tokens, labelled))
		}
	}
	return combine("AND", all...), combine("OR", none...)
}

var (
	typedAmount = regexp.MustCompile(`^(?:[A-Za-z]{0,2}(\p{Sc}))?(\d+(?:[.,]\d+)*)(\p{Sc})?$`)
	// surelyAmount has cents or thousands, which a version or the start of an IP address has not.
	surelyAmount = regexp.MustCompile(`[.,]\d\d$|,\d\d\d`)
	typedPhone   = regexp.MustCompile(`^\(?\+?[\d ()-]+$`)
)

func (t term) expression(tokens []string, labelled bool) expression {
	e, text := same(quote(tokens...)), t.trimmed()
	var addresses []string
	emails(text, func(address string) { addresses = append(addresses, address) })
	if len(addresses) == 1 && addresses[0] == strings.TrimPrefix(text, "mailto:") {
		return same(quote(emailWord(addresses[0])))
	}
	if m := typedAmount.FindStringSubmatch(text); m != nil && amountOf(m[2]) != "" {
		amount := quote(amountMark + amountOf(m[2]))
		switch sign := []rune(m[1] + m[3]); {
		case len(sign) > 0:
			return same(group("AND", amount, anyWord(signWord(sign[0]), anyCurrency)))
		case surelyAmount.MatchString(text):
			return same(amount)
		case !t.quoted && len(text) > 3:
			e = same(group("OR", e.exact, amount))
		}
	}
	digits := payload.OnlyDigits(text)
	if typedPhone.MatchString(text) && len(digits) >= minPhoneDigits && len(digits) <= maxPhoneDigits {
		return t.asPhone(e, digits)
	}
	whole := joined(text)
	switch {
	case whole != "":
		return combine("OR", e, same(quote(whole)))
	case hasDigit(text):
		return e
	}
	return t.asWords(e, tokens, labelled)
}

// asPhone finds a number with or without its country's code, but not with another's.
func (t term) asPhone(written expression, digits string) expression {
	local := strings.TrimLeft(digits, "0")
	words := []string{digits, worldMark + local, nationalMark + local, localMark + local}
	if world, national := splitPhone(digits); strings.Contains(t.text, "+") || strings.HasPrefix(digits, "00") {
		words = []string{world, worldMark + world, national, localMark + national}
	} else if groups := strings.Fields(t.text); !t.quoted && len(groups) > 1 {
		for i, g := range groups {
			groups[i] = quote(tokensOf(g)...)
		}
		written = same(group("AND", groups...)) // they may be separate numbers after all
	}
	return combine("OR", written, same(anyWord(words...)))
}

func (t term) asWords(e expression, tokens []string, labelled bool) expression {
	exact, loose := []string{e.exact}, []string{e.exact}
	// An entry has Köhler as Kohler and as Koehler, of which only the second is not also another name.
	if spelled := spellOut(t.text); spelled != t.text {
		others := tokensOf(spelled)
		exact = []string{quote(others[:min(len(others), len(tokens))]...)}
		loose = append(loose, exact...)
	}
	if len(tokens) == 1 && !t.quoted {
		for _, word := range otherEndings(tokens[0]) {
			loose = append(loose, quote(word))
		}
	}
	if labelled && !t.quoted {
		keys := []string{`("` + asKeys(tokens, `" AND "`) + `")`}
		if len(tokens) == 1 {
			keys = append(keys, quote(mark+tokens[0]+"s"))
		}
		exact = append(exact, keys...)
		loose = append(loose, keys...)
	}
	return expression{group("OR", exact...), group("OR", loose...)}
}

// otherEndings returns an English word's other forms: refund for refunded, and shipping for ships. The index
// has words as they were written, so that Williams can come before William. Forms that are no words do no harm.
func otherEndings(word string) (forms []string) {
	const shortestStem = 3
	if len(word) < shortestStem || len(word) > 20 || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return nil
	}
	stems := []string{word}
	for _, ending := range []string{"ations", "ation", "ions", "ion", "ings", "ing", "ies", "ied", "es", "ed", "s"} {
		stem, found := strings.CutSuffix(word, ending)
		if !found || len(stem) < shortestStem || ending == "s" && strings.HasSuffix(stem, "s") {
			continue
		}
		switch last := len(stem) - 1; {
		case ending == "ies" || ending == "ied":
			stems = []string{stem + "y"}
		case ending == "s":
			stems = []string{stem}
		case stem[last] == stem[last-1]:
			stems = []string{stem, stem[:last]}
		case ending == "ation" || ending == "ations":
			stems = []string{stem, stem + "ate"}
		default:
			stems = []string{stem, stem + "e"}
		}
		break
	}
	for _, stem := range stems {
		short := stem[:len(stem)-1]
		last := stem[len(stem)-1:]
		forms = append(forms, stem, stem+"s")
		switch last {
		case "e":
			forms = append(forms, short+"ed", short+"ing", short+"ion")
		case "y":
			forms = append(forms, short+"ies", short+"ied", stem+"ed", stem+"ing")
		case "s", "x", "h":
			forms = append(forms, stem+"es", stem+"ed", stem+"ing")
		case "l":
			forms = append(forms, stem+"ed", stem+"ing", stem+"led", stem+"ling", stem+"lation")
		default:
			forms = append(forms, stem+"ed", stem+"ing", stem+last+"ed", stem+last+"ing")
		}
	}
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return form == word })
}
