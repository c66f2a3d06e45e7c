package search

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"onceover/hooks/event/payload"
)

// The tokenizer cuts an address, an amount or a phone number into words, which then also match
// parts of others. So each gets one more word of its own, which begins with a mark.
const (
	// mark is a letter that no language uses. Folding drops it, so no text can pass for a marked word.
	mark = "ʞ"

	emailMark    = mark + mark + "e"
	amountMark   = mark + mark + "a"
	currencyMark = mark + mark + "s"
	hashMark     = mark + mark + "h" // #1234
	nounMark     = mark + mark + "o" // order 1234
	// A phone number with a country's code gets two words, with and without the code. One with no code gets only
	// localMark.
	worldMark, nationalMark, localMark = mark + mark + "w", mark + mark + "n", mark + mark + "l"
)

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// emails yields the addresses in a text.
func emails(text string, yield func(string)) {
	const lastLatin = 0x24f // in a script without spaces, the words around an address touch it
	endsDomain := func(r rune) bool { return (r > lastLatin || !isWordRune(r)) && r != '.' && r != '-' }
	endsName := func(r rune) bool { return endsDomain(r) && !strings.ContainsRune("_%+'", r) }
	for {
		before, after, found := strings.Cut(text, "@")
		if !found {
			return
		}
		if at := strings.LastIndexFunc(before, endsName); at >= 0 {
			_, size := utf8.DecodeRuneInString(before[at:])
			before = before[at+size:]
		}
		name := strings.TrimLeft(before, "'.-")
		domain := strings.TrimRight(after[:indexOrEnd(after, endsDomain)], ".-")
		text = after
		if name != "" && strings.Contains(domain, ".") {
			yield(name + "@" + domain)
		}
	}
}

func emailWord(address string) string {
	hash := fnv.New64a()
	hash.Write([]byte(strings.ToLower(address)))
	return emailMark + strconv.FormatUint(hash.Sum64(), 36)
}

// amountOf reads 1,042.50, 1.042,50 and 1042.5 as "1042p5". For any other digits, such as a date's, it is empty.
func amountOf(text string) string {
	whole, fraction := text, ""
	at := strings.LastIndexAny(text, ".,")
	if at >= 0 && strings.Count(text, text[at:at+1]) == 1 && (text[at] == '.' || len(text)-at != 4) {
		whole, fraction = text[:at], strings.TrimRight(text[at+1:], "0")
	}
	if at := strings.IndexAny(whole, ".,"); at >= 0 {
		groups := strings.Split(whole, whole[at:at+1])
		// India groups by two, up to the last three digits.
		if at > 3 || len(groups[len(groups)-1]) != 3 ||
			slices.ContainsFunc(groups[1:], func(g string) bool { return len(g) != 2 && len(g) != 3 }) {
			return ""
		}
		whole = strings.Join(groups, "")
	}
	if whole == "" || len(whole) > 15 || len(fraction) > 3 || strings.ContainsAny(whole, ".,") {
		return ""
	}
	return strings.TrimLeft(whole, "0") + "p" + fraction
}

// amounts yields the numbers in a text that have a decimal point, thousands, or a currency's sign.
func amounts(text string, yield func(amount string, sign rune)) {
	for end := 0; end < len(text); {
		start := end
		end++
		if !isDigit(text[start]) {
			continue
		}
		plain := true
		for end < len(text) && (isDigit(text[end]) ||
			(text[end] == '.' || text[end] == ',') && end+1 < len(text) && isDigit(text[end+1])) {
			plain, end = plain && isDigit(text[end]), end+1
		}
		sign := signBeside(text[:start], text[end:])
		inTime := start > 1 && text[start-1] == ':' && isDigit(text[start-2])
		if (!plain || sign != 0) && !inTime {
			if amount := amountOf(text[start:end]); amount != "" {
				yield(amount, sign)
			}
		}
	}
}

func signBeside(before, after string) rune {
	const spaces = " \u00a0"
	first, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, spaces))
	second, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, spaces))
	for _, r := range [...]rune{first, second} {
		if r == '$' || r > unicode.MaxASCII && unicode.Is(unicode.Sc, r) {
			return r
		}
	}
	return 0
}

// signs are those that search tells apart, with the currencies that use each.
var signs = map[rune]string{
	'$': "USD CAD AUD NZD SGD HKD TWD MXN BRL ARS CLP COP UYU DOP JMD TTD BBD BSD BZD XCD FJD NAD",
	'€': "EUR", '£': "GBP EGP GIP", '¥': "JPY CNY", '₹': "INR",
}

// An entry has anyCurrency if it names none, and otherCurrency for one whose sign is not in signs.
const anyCurrency, otherCurrency = currencyMark + "any", currencyMark + "other"

func signWord(sign rune) string {
	if signs[sign] == "" {
		return otherCurrency
	}
	return currencyMark + strconv.Itoa(int(sign))
}

func currencyWord(code string) string {
	for sign, codes := range signs {
		if strings.Contains(codes, strings.ToUpper(code)) {
			return signWord(sign)
		}
	}
	return otherCurrency
}

// hashes yields what follows each # that has a digit in it.
func hashes(text string, yield func(string)) {
	for {
		_, after, found := strings.Cut(text, "#")
		if !found {
			return
		}
		text = after
		if hasDigit(hashWord(after)) {
			yield(hashWord(after))
		}
	}
}

func hashWord(text string) string {
	return hashMark + text[:indexOrEnd(text, func(r rune) bool { return r > unicode.MaxASCII || !isWordRune(r) })]
}

// markedNouns get a word with the number that follows them. A shop has "order" in every
// event, so the phrase "order 1234" could be found only by a walk through all of them.
var markedNouns = []string{"order", "invoice", "ticket", "issue", "incident", "booking", "payment"}

// numberWords may stand between a noun and its number.
var numberWords = []string{"no", "nr", "number", "id"}

func nounWord(noun, number string) string { return nounMark + noun + mark + number }

// nouns yields the word for each "order 1234" or "Invoice no. 17" in a folded text.
func nouns(text string, yield func(string)) {
	noun := ""
	for token := range strings.FieldsFuncSeq(text, separates) {
		is := func(word string) bool { return len(word) == len(token) && strings.EqualFold(word, token) }
		if noun != "" && slices.ContainsFunc(numberWords, is) {
			continue
		}
		if noun != "" && hasDigit(token) {
			yield(nounWord(noun, token))
		}
		noun = ""
		if slices.ContainsFunc(markedNouns, is) {
			noun = strings.ToLower(token)
		}
	}
}

const minPhoneDigits, maxPhoneDigits = 7, 15

// phones yields the digits of what is written as a phone number: with a + in front, or in groups.
func phones(text string, yield func(digits string, world bool)) {
	for end := 0; end < len(text); {
		start := end
		end++
		if !isDigit(text[start]) {
			continue
		}
		digits, last := 1, end
		for ; end < len(text) && end-last < 3 && (isDigit(text[end]) || strings.IndexByte(" -()", text[end]) >= 0); end++ {
			if isDigit(text[end]) {
				digits, last = digits+1, end+1
			}
		}
		written := text[start:last]
		world := strings.HasSuffix(strings.TrimSuffix(text[:start], "("), "+")
		isDate := len(written) >= 10 && written[4] == '-' && written[7] == '-'
		end = last
		if digits >= minPhoneDigits && digits <= maxPhoneDigits && !isDate && (world || digits < len(written)) {
			yield(payload.OnlyDigits(written), world || strings.HasPrefix(written, "00"))
		}
	}
}

// twoDigitCodes are the countries' calling codes of that length. Apart from 1 and 7, all others have three digits.
const twoDigitCodes = "20 27 30 31 32 33 34 36 39 40 41 43 44 45 46 47 48 49 51 52 53 54 55 56 57 58 60 61 62 63 64 65 66 81 82 84 86 90 91 92 93 94 95 98"

// splitPhone returns a number with and without its country's code, and with no 0 that is dialled only at home.
func splitPhone(digits string) (world, national string) {
	digits, length := strings.TrimLeft(digits, "0"), 3
	switch {
	case len(digits) <= length:
		return digits, digits
	case digits[0] == '1' || digits[0] == '7':
		length = 1
	case strings.Contains(twoDigitCodes, digits[:2]):
		length = 2
	}
	national = strings.TrimLeft(digits[length:], "0")
	return digits[:length] + national, national
}
