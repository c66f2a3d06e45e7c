package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"onceover/hooks/payload"
)

var (
	emailKey = regexp.MustCompile(`(email|e mail|\bmail)s?( ?address(es)?)?$`)
	phoneKey = regexp.MustCompile(`(phone|\bmobile|\bcell|\btel|\bfax|\bmsisdn)s?( ?(numbers?|no))?$|^(wa id|recipient id|caller|called)$`)
	cardKey  = regexp.MustCompile(`\b(pan|iban|credit card|(card|cc|account|routing) ?(number|num|no))$`)

	amountKey   = regexp.MustCompile(`\b(amount|total|subtotal|price|order (id|number|no))( value)?$`)
	plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
)

// MaskOfKey returns the mask for the values of a key, or "" if they may leave.
func MaskOfKey(key string) string {
	switch name := KeyWords(key); {
	case cardKey.MatchString(name):
		return CardMask
	case IsSecretKey(key):
		return SecretMask
	case emailKey.MatchString(name):
		return EmailMask
	case phoneKey.MatchString(name):
		return PhoneMask
	}
	return ""
}

// MaskOfPath hides all that is under a secret key. Under the other private keys
// it hides the value itself, so that email.subject still leaves. An amount or an
// order's number leaves from anywhere, such as a payment's "authorization".
func MaskOfPath(parent, key string, leaf payload.Field) string {
	if plainNumber.MatchString(leaf.Value) && amountKey.MatchString(KeyWords(parent)+" "+KeyWords(key)) {
		return ""
	}
	mask := MaskOfKey(key)
	switch strings.ToLower(key) {
	case "number", "value", "address":
		mask = cmp.Or(MaskOfKey(parent), MaskOfKey(parent+" "+key))
	}
	if mask != "" {
		return mask
	}
	if slices.ContainsFunc(leaf.Path, IsSecretKey) {
		return SecretMask
	}
	return ""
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
