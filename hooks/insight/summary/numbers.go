package summary

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bojanz/currency"

	"onceover/hooks/event/payload"
)

// number matches digits with any of the world's separators between them.
var number = regexp.MustCompile(`\d+(?:[.,'’ \x{a0}\x{202f}]\d+)*`)

func isGroupSpace(r rune) bool { return r == ' ' || r == '\u00a0' || r == '\u202f' }

// canonical writes a number without separators, and without zeros that change nothing.
func canonical(whole, fraction string) string {
	whole = strings.TrimLeft(whole, "0")
	fraction = strings.TrimRight(fraction, "0")
	if whole == "" {
		whole = "0"
	}
	if fraction == "" {
		return whole
	}
	return whole + "." + fraction
}

// readings returns what a match of number can mean: "1,999" is 1999 or 1.999, and "1.999,50" only 1999.5.
func readings(text string) (list []string) {
	if digits, ok := ungrouped(text); ok {
		list = append(list, canonical(digits, ""))
	}
	if at := strings.LastIndexAny(text, ".,"); at >= 0 && !strings.Contains(text[:at], text[at:at+1]) {
		digits, ok := ungrouped(text[:at])
		if fraction := text[at+1:]; ok && payload.OnlyDigits(fraction) == fraction {
			list = append(list, canonical(digits, fraction))
		}
	}
	return list
}

// ungrouped joins groups of thousands, also as India writes them.
func ungrouped(text string) (string, bool) {
	groups := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	last := len(groups) - 1
	regular := last == 0 || len(groups[0]) <= 3 && len(groups[last]) == 3 &&
		!slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) < 2 || len(group) > 3 })
	return strings.Join(groups, ""), regular
}

// asciiDigits rewrites the digits of other scripts, which Unicode keeps in runs of ten.
func asciiDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= '9' || !unicode.IsDigit(r) {
			return r
		}
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, text)
}

func isLetterAt(text string, i int) bool {
	return i >= 0 && i < len(text) && text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z'
}

var (
	markBefore = regexp.MustCompile(`(\p{Sc}|\b[A-Z]{3})[ \x{a0}\x{202f}]?-?$`)
	markAfter  = regexp.MustCompile(`^[ \x{a0}\x{202f}]?(?:US[ -]?)?(\p{Sc}(?:\D|$)|[A-Z]{3}\b|(?i:dollar|dólar|euro|yen|rupee))`)
	// signOfWord has the currencies that lines spell out.
	signOfWord = map[string]string{"dollar": "$", "dólar": "$", "euro": "€", "yen": "¥", "rupee": "₹"}
)

// marksMoney returns the currency's sign or code beside the number from start to end, or "".
func marksMoney(text string, start, end int) string {
	for _, match := range [...][]string{markBefore.FindStringSubmatch(text[max(0, start-8):start]),
		markAfter.FindStringSubmatch(text[end:min(len(text), end+14)])} {
		if match == nil {
			continue
		}
		switch sign := []rune(match[1])[0]; {
		case unicode.Is(unicode.Sc, sign):
			return string(sign)
		case currency.IsValid(match[1]):
			return match[1]
		case signOfWord[strings.ToLower(match[1])] != "":
			return signOfWord[strings.ToLower(match[1])]
		}
	}
	return ""
}

// signFits reports whether a currency's sign or code can stand for the currency with this code.
func signFits(mark, code string) bool {
	switch mark {
	case "$":
		return code[2] == 'D' || slices.Contains([]string{"ARS", "BRL", "CLP",
			"COP", "CUP", "DOP", "MXN", "NIO", "UYU"}, code)
	case "£":
		return code[2] == 'P'
	case "¥", "￥":
		return code == "JPY" || code == "CNY"
	case "€":
		return code == "EUR"
	case "₹":
		return code == "INR"
	}
	return mark == code || !currency.IsValid(mark) // a rarer sign is let through
}
