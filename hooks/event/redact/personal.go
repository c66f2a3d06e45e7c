package redact

import (
	"regexp"
	"strings"

	"onceover/hooks/event/payload"
)

// What stands in a prompt for a private value.
const (
	SecretMask = "[secret]"
	EmailMask  = "[email]"
	PhoneMask  = "[phone]"
	CardMask   = "[card]"
	queryMask  = "[query]"
)

var (
	// A query is of no use to the model, and often says who clicked.
	linkQuery = regexp.MustCompile(`(://[^\s?#"<>]+[?#])[^\s"<>]*=[^\s"<>]*`)
	// A key and what follows it in prose, a query, XML, or JSON inside a string.
	keyInText   = regexp.MustCompile(`([A-Za-z][\w-]{1,40}(?: (?i:number))?)(?:\\?["']?\s*[:=]\s*|>| is )`)
	valueInText = regexp.MustCompile(`^(?:\\?"[^"]*"?|'[^']*'?|\+?\(?\d[\d ().-]{5,}\d\b|[^\s&,;<"]+)`)
	emailShape  = regexp.MustCompile(`[\pL\d._%+'-]+(?:@|%40)[\pL\d-]+(?:\.[\pL\d-]+)*\.\pL{2,}`)

	cardShape = regexp.MustCompile(`\b(?:\d{14,19}|\d{4}[ .-]\d{6}[ .-]\d{4,5}|\d{4}(?:[ .-]\d{4}){3})\b`)
	ibanShape = regexp.MustCompile(`\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4})(?: ?\d{4}){2,6}(?: ?\d{1,3})?\b`)
	// Bare digits are taken for a phone number only after a word that says so.
	phoneShape = regexp.MustCompile(`\B\+\d(?:[ .()-]{0,2}\d){7,14}\b|(?:\(\d{2,4}\) ?\d{3,4}[ .-]?|\b(?:1[ .-])?\d{3}[ .-]\d{3}[ .-])\d{4}\b|` +
		`\b0\d{1,4}[ /]\d{3,4} ?\d{3,4}\b|\b0\d(?:[ .]\d\d){4}\b`)
	spokenPhone   = regexp.MustCompile(`(?i)\b((?:call|phone|tel|mobile|cell|whatsapp|sms|text)(?: (?:me|us|back|number|on|at|to|from))*[ :.]+)\d(?:[ .-]?\d){6,14}\b`)
	privateLead   = regexp.MustCompile(`(?i)(?:card|phone|tel|iban)\W*$`)
	referenceLead = regexp.MustCompile(`(?i)(?:\b(?:order|invoice|tracking|ticket|receipt|sku|ref|reference|id|amount|total)(?:[ _]?(?:number|no|id))?["':=. ]*|[#$€£¥]|\w[-_/])$`)
)

// MaskText readies a text for the model. It masks what [HideSecrets] hides, and also
// addresses, links' queries, and phone and card numbers. A number that the words
// before it call an order or an amount is left alone.
func MaskText(text string) string {
	text = spokenPhone.ReplaceAllStringFunc(MaskWords(text), func(spoken string) string {
		if endsInDate.MatchString(spoken) {
			return spoken
		}
		return spokenPhone.ReplaceAllString(spoken, "${1}"+PhoneMask)
	})
	text = maskNumbers(text, ibanShape, CardMask, func(string) bool { return true })
	text = maskNumbers(text, cardShape, CardMask, IsCard)
	return maskNumbers(text, phoneShape, PhoneMask, func(number string) bool { return !signedAmount.MatchString(number) })
}

var (
	signedAmount = regexp.MustCompile(`^\+\d+\.\d\d$`)
	endsInDate   = regexp.MustCompile(`[A-Za-z][ :.]+(?:20\d\d-\d\d-\d\d|\d\d[.-]\d\d[.-]20\d\d)(?: \d\d?)?$`)
	// A match, between < and >, that is one side of a decimal point or the rest of "1 050 000 000".
	insideAmount = regexp.MustCompile(`\d\.<\d+>|<\d+>\.\d\d?\b|\b\d{1,3} <\d{3}(?: \d{3})+>`)
)

// MaskWords is [MaskText] for an id or an amount: its digits are not taken for a phone or a card.
func MaskWords(text string) string {
	text = strings.ReplaceAll(HideSecrets(text), Hidden, SecretMask)
	text = linkQuery.ReplaceAllString(text, "${1}"+queryMask)
	text = emailShape.ReplaceAllString(text, EmailMask)
	if strings.HasPrefix(text, "+") && phoneShape.FindString(text) == text && !signedAmount.MatchString(text) {
		return PhoneMask
	}

	var out strings.Builder
	done := 0
	for _, at := range keyInText.FindAllStringSubmatchIndex(text, -1) {
		key, end := text[at[2]:at[3]], at[1]
		mask := MaskOfKey(key)
		if mask == "" || mask == EmailMask || end <= done {
			continue
		}
		value := valueInText.FindString(text[end:])
		// "phone: none" gives nothing away.
		if !strings.ContainsAny(value, digits) {
			continue
		}
		out.WriteString(text[done:end] + mask)
		done = end + len(value)
	}
	return out.String() + text[done:]
}

func maskNumbers(text string, shape *regexp.Regexp, mask string, private func(string) bool) string {
	var out strings.Builder
	done := 0
	for _, at := range shape.FindAllStringIndex(text, -1) {
		lead := text[max(0, at[0]-24):at[0]]
		number := text[at[0]:at[1]]
		trail := text[at[1]:min(len(text), at[1]+4)]
		reference := referenceLead.MatchString(lead) || insideAmount.MatchString(lead+"<"+number+">"+trail)
		if private(number) && (privateLead.MatchString(lead) || !reference) {
			out.WriteString(text[done:at[0]] + mask)
			done = at[1]
		}
	}
	return out.String() + text[done:]
}

// IsCard checks the length, the first digit and the Luhn sum. Thirteen digits
// are left out: such cards are all but gone, and shops' ids have that length.
func IsCard(number string) bool {
	digits := strings.NewReplacer(" ", "", "-", "", ".", "").Replace(number)
	if len(digits) < 14 || len(digits) > 19 || !payload.IsDigits(digits) || digits[0] < '2' || digits[0] > '6' {
		return false
	}
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}
