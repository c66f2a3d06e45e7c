package redact

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

var (
	emailKey = regexp.MustCompile(`(email|e mail|\bmail)s?( ?address(es)?)?$`)
	phoneKey = regexp.MustCompile(`(phone|\bmobile|\bcell|\btel|\bfax|\bmsisdn)s?( ?(numbers?|no))?$|^(wa id|recipient id|caller|called)$`)
	cardKey  = regexp.MustCompile(`\b(pan|iban|credit card|(card|cc|account|routing) ?(number|num|no))$`)
)

// MaskOfKey returns the mask for a key that names personal data, or "" for any other.
func MaskOfKey(key string) string {
	name := KeyWords(key)
	switch {
	case cardKey.MatchString(name):
		return CardMask
	case emailKey.MatchString(name):
		return EmailMask
	case phoneKey.MatchString(name):
		return PhoneMask
	}
	return ""
}

// MaskOfPath is [MaskOfKey] for a leaf, given its key and its parent's. It masks
// phone.number, but not email.subject.
func MaskOfPath(parent, key string) string {
	mask := MaskOfKey(key)
	switch strings.ToLower(key) {
	case "number", "value", "address":
		mask = cmp.Or(MaskOfKey(parent), MaskOfKey(parent+" "+key))
	}
	return mask
}

// KeyWords turns orderNumber, order_number and Order-Number into "order number".
func KeyWords(key string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range key {
		if !unicode.IsLetter(r) {
			r = ' '
		}
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			out.WriteByte(' ')
		}
		if r != ' ' || previous != ' ' {
			out.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.TrimSpace(out.String())
}

// PairHalf reports whether a key is the name or the value of a pair such as {"name":"phone","value":"…"}.
func PairHalf(key string) (isName, isValue bool) { return isNameKey(key), isValueKey(key) }
