package wording

import (
	"strconv"
	"strings"

	"github.com/bojanz/currency"

	"onceover/hooks/event/payload"
)

// currencyKeys are where senders put the currency, beside the amount or above it.
const currencyKeys = "currency|currency_code|currencyCode"

// The library lists only current currencies. Senders still use these, and old events hold them.
func init() {
	for _, code := range []string{"ANG", "BGN", "CUC", "EEK", "HRK", "LTL", "LVL", "MRO", "SLL", "STD", "VEF", "ZWL"} {
		if !currency.IsValid(code) {
			currency.Register(code, currency.Definition{Digits: 2})
		}
	}
}

// A MoneyFormat writes an amount by one sender's convention, or returns "" when it cannot.
type MoneyFormat func(amount, currencyCode string) string

// statedMoney is for senders whose convention is unknown. 19.99 can only be
// major units, but 1999 could be either, so it stays as it was sent, marked "(or cents)".
func statedMoney(amount, code string) string {
	if strings.Contains(amount, ".") {
		return MajorMoney(amount, code)
	}
	code = strings.ToUpper(code)
	if isAmount(amount) && currency.IsValid(code) {
		if digits, _ := currency.GetDigits(code); digits > 0 && len(amount) > 2 {
			return amount + " " + code + " (or cents)"
		}
		return amount + " " + code
	}
	return ""
}

// MajorMoney reads "19.99" as 19.99.
func MajorMoney(amount, code string) string {
	// Java writes 12500000.0 as 1.25E7.
	if number, err := strconv.ParseFloat(amount, 64); err == nil && strings.ContainsAny(amount, "eE") {
		amount = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if !isAmount(amount) {
		return ""
	}
	return formatMoney(amount, code)
}

// MinorMoney reads "1999" with two decimals as 19.99.
func MinorMoney(amount, code string, decimals int) string {
	if !isAmount(amount) {
		return ""
	}
	return formatMoney(amount+"e-"+strconv.Itoa(decimals), code)
}

// ISOMinorMoney reads "1999" as minor units, with as many decimals as ISO 4217 gives the currency.
func ISOMinorMoney(amount, code string) string {
	digits, _ := currency.GetDigits(strings.ToUpper(code)) // An unknown code is not formatted.
	return MinorMoney(amount, code, int(digits))
}

func formatMoney(number, code string) string {
	money, err := currency.NewAmount(number, strings.ToUpper(code))
	if err != nil {
		return ""
	}
	return currency.NewFormatter(currency.NewLocale("en")).Format(money)
}

// isAmountKey reports whether a key, in words, names money: "unit price" and "amount due", but not "total count".
func isAmountKey(key string) bool {
	switch lastWord(key) {
	case "amount", "total", "subtotal", "price", "tax", "fee", "balance", "cost", "net", "credit",
		"discount", "discounts", "earnings", "spent", "outstanding":
		return true
	}
	return strings.HasPrefix(key, "amount ") || strings.HasSuffix(key, " amount decimal")
}

// NamesAmount reports whether a key's lower-case words name money.
func NamesAmount(words []string) bool {
	return len(words) > 0 && (isAmountKey(words[len(words)-1]) || words[0] == "amount")
}

// isAmount accepts short plain decimals. An exponent could ask for a billion digits.
func isAmount(text string) bool {
	whole, fraction, hasFraction := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return len(text) <= 24 && payload.IsDigits(whole) && (!hasFraction || payload.IsDigits(fraction))
}

// currencyOf finds the currency of the amount at path: beside it, or else at the top.
func currencyOf(o payload.Object, path string) string {
	if parent, _, nested := strings.CutLast(path, "."); nested {
		if code := payload.Index(o.Get(parent)).Text(currencyKeys); code != "" {
			return code
		}
	}
	return o.Text(currencyKeys)
}

func (w *Wording) formatMoney(amount, code string) string {
	amount = strings.TrimSpace(amount)
	code = strings.TrimSpace(code)
	switch {
	case len(code) != 3:
		return ""
	case w.money == nil:
		return statedMoney(amount, code)
	}
	return w.money(amount, code)
}

// ownCurrency is "" unless the sender's amounts are in another currency than the one beside them.
func (w *Wording) ownCurrency(subject payload.Object) string {
	if w.currency == nil {
		return ""
	}
	return w.currency(subject)
}
