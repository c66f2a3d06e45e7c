package summary

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"onceover/hooks/event/wording"
)

// numberedNouns has, for the kinds of reference that people quote by number, their nouns in several languages.
var numberedNouns = map[string]string{
	wording.KindOrder: "order|bestellung|bestellnummer|auftrag|pedido|orden|commande|ordine|bestelling",
	"invoice":         "invoice|rechnung|rechnungsnummer|factura|facture|fattura|fatura|factuur",
	"ticket":          "ticket",
}

// numbered has the pattern of "order no. 1234" for each of those kinds.
var numbered = func() map[string]*regexp.Regexp {
	patterns := map[string]*regexp.Regexp{}
	for kind, nouns := range numberedNouns {
		patterns[kind] = regexp.MustCompile(`(?i)\b(?:` + nouns +
			`)[ :#-]+(?:(?:no|nr|number|nummer|número|id|n\.?[º°])[ .:#]*)?([\w-]*\d[\w-]*)`)
	}
	return patterns
}()

func plainID(id string) string { return strings.ToLower(strings.Trim(id, "#-")) }

// foreignReference returns an "order 1234" whose number the event has only as something else, or not at all.
func (e *evidence) foreignReference(line string) string {
	for kind, pattern := range numbered {
		known := e.references[kind]
		if len(known) == 0 {
			known = e.references[anyKind]
		}
		for _, m := range pattern.FindAllStringSubmatch(line, -1) {
			if !slices.Contains(known, plainID(m[1])) {
				return m[0]
			}
		}
	}
	return ""
}

var (
	nameWord = regexp.MustCompile(`[\pL\pM\d]+(?:\.\p{Ll}+)?|[^\s\pL\pM\d]`)
	// German gives every noun a capital, so there it takes two in a row to make a name.
	germanWord = regexp.MustCompile(`(?i)(?:^|\PL)(?:der|die|das|den|dem|und|für|von|ist|hat|mit|über|eine?|neue[rs]?|wurden?|nicht|` +
		`\pL{3,}ung|ge\pL+(?:t|en)|bezahlt|erstattet|storniert|versandt)(?:\PL|$)`)
	germanNoun = regexp.MustCompile(`(?:ung|ungen|keit|heit|tion|schaft|trag|nummer|bestand|zeit|fehler|konto|preis)$`)
	// plainWords may stand, with a capital, before a name.
	plainWords = strings.Fields(`the a an new customer client user guest order invoice ticket payment refund dispute
		subscription booking shipment account plan product item team agent issue build from for to by on at in mr mrs ms dr
		monday tuesday wednesday thursday friday saturday sunday
		der die das dem den ein eine einem einer neue neuer neues kunde kundin kunden nutzer nutzerin benutzer gast herr frau
		artikel produkt paket abo abonnement zimmer lager euro dollar uhr nr für von im am bei
		el la los las un una nuevo nueva cliente usuario usuaria pedido factura pago sr sra le les une nouveau nouvelle`)
)

// foreignName returns a name that is nowhere in the event. A lone name at a sentence's start cannot be told from
// any other word.
func (e *evidence) foreignName(line string) string {
	words, isGerman := nameWord.FindAllString(line, -1), germanWord.MatchString(line)
	isName := func(i int) bool {
		if i < 0 || i >= len(words) {
			return false
		}
		letters, lower := []rune(words[i]), strings.ToLower(words[i])
		return len(letters) > 1 && unicode.IsUpper(letters[0]) && unicode.IsLower(letters[1]) && monthOf(lower) == 0 &&
			!strings.Contains(lower, ".") &&
			!slices.Contains(plainWords, lower) && len(outcomesIn(lower)) == 0 && (!isGerman || !germanNoun.MatchString(lower))
	}
	isForeign := func(i int) bool {
		return isName(i) && !e.hasWord(words[i]) && !e.hasWord(strings.TrimSuffix(words[i], "s"))
	}
	for i, word := range words {
		begins := i == 0 || strings.ContainsAny(words[i-1], `.:!?;"“„«(—–-`)
		switch {
		case !isForeign(i):
		case !begins && !isGerman, isName(i-1) && !isForeign(i-1):
			return word
		case isName(i+1) && (isForeign(i+1) || !isName(i+2)): // before a whole name, it may be a title
			return word + " " + words[i+1]
		}
	}
	return ""
}

func (e *evidence) hasWord(word string) bool {
	return strings.Contains(e.words, " "+strings.ToLower(word)+" ")
}
