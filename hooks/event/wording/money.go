package wording

import (
	"fmt"
	"regexp"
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

// A Unit gives the decimals of one sender's amounts in a currency, whose code is in upper case: with 2, 1999 is 19.99.
type Unit func(code string) (decimals int)

// UnknownUnit is what a [Unit] gives where the sender's documents do not say.
const UnknownUnit = -1

// Major is the unit of a sender that writes 19.99.
func Major(string) int { return 0 }

// Hundredths is the unit of a sender that writes 1999 in every currency.
func Hundredths(string) int { return 2 }

// ISOMinor is the unit of a sender that follows ISO 4217.
func ISOMinor(code string) int {
	digits, _ := currency.GetDigits(code) // an unknown code is no money
	return int(digits)
}

// OrCents follows an amount whose unit is not known.
const OrCents = " (or cents)"

// Money is an amount in major units. The zero Money is none.
type Money struct {
	Number, Currency string
	// Unsure is true when the unit is not known. Number is then as it was sent.
	Unsure bool
}

// Amount returns the money for arithmetic, unless it is none or unsure.
func (m Money) Amount() (currency.Amount, bool) {
	amount, err := currency.NewAmount(m.Number, m.Currency)
	return amount, err == nil && !m.Unsure
}

func (m Money) String() string {
	amount, sure := m.Amount()
	switch {
	case sure:
		return currency.NewFormatter(currency.NewLocale("en")).Format(amount)
	case m.Number == "":
		return ""
	case len(m.Number) > 2 && payload.IsDigits(strings.TrimPrefix(m.Number, "-")):
		return m.Number + " " + m.Currency + OrCents
	}
	return m.Number + " " + m.Currency
}

// Money reads an amount in the sender's unit.
func (w *Wording) Money(amount, code string) Money { return readMoney(amount, code, w.unit) }

// readMoney takes a nil unit for a sender that we know nothing about. Its 19.99 can only be major units, but its
// 1999 could be either.
func readMoney(amount, code string, unit Unit) Money {
	amount, code = strings.TrimSpace(amount), strings.ToUpper(strings.TrimSpace(code))
	number := plainNumber(amount)
	if number == "" || len(code) != 3 || !currency.IsValid(code) {
		return Money{}
	}
	decimals := 0
	switch {
	case unit != nil:
		decimals = unit(code)
	case mayBeThousands.MatchString(amount) && ISOMinor(code) < 3, !strings.Contains(number, ".") && ISOMinor(code) > 0:
		decimals = UnknownUnit
	}
	if decimals == UnknownUnit || strings.Contains(number, ",") {
		return Money{Number: number, Currency: code, Unsure: true}
	}
	exact, _ := currency.NewAmount(number+"e-"+strconv.Itoa(decimals), code) // both were checked
	return Money{Number: exact.Number(), Currency: code}
}

var (
	// mayBeThousands is 1,250 or 1.250, which mean opposite things in London and Berlin.
	mayBeThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
	pointDecimal   = regexp.MustCompile(`^(-?\d{1,3}(?:[, '’\x{a0}\x{202f}]\d{2,3})*[, '’\x{a0}\x{202f}]\d{3})(?:\.(\d+))?$`)
	commaDecimal   = regexp.MustCompile(`^(-?\d+|-?\d{1,3}(?:[. '’\x{a0}\x{202f}]\d{3})+),(\d{1,2})$`)
	exponent       = regexp.MustCompile(`^-?\d(?:\.\d+)?[eE][+-]?\d{1,2}$`)
)

// plainNumber writes an amount as 1234.50, however its digits were grouped and whichever mark it had for decimals.
// It leaves 1,250 as it is, and gives "" for what is no amount.
func plainNumber(text string) string {
	switch {
	case isAmount(text):
		return text
	case text == "" || len(text) > maxAmountBytes || !strings.ContainsAny(text[:1], "-0123456789"):
		return ""
	case mayBeThousands.MatchString(text):
		return text
	case exponent.MatchString(text): // Java writes 12500000.0 as 1.25E7
		number, _ := strconv.ParseFloat(text, 64) // the pattern is a float's
		if text = strconv.FormatFloat(number, 'f', -1, 64); !isAmount(text) {
			return ""
		}
		if !strings.Contains(text, ".") {
			text += ".0" // it was no count of cents
		}
		return text
	}
	parts := commaDecimal.FindStringSubmatch(text)
	if parts == nil {
		parts = pointDecimal.FindStringSubmatch(text)
	}
	if parts == nil {
		return ""
	}
	whole := strings.Map(func(r rune) rune {
		if r != '-' && (r < '0' || r > '9') {
			return -1
		}
		return r
	}, parts[1])
	return strings.TrimSuffix(whole+"."+parts[2], ".")
}

// MajorMoney words "19.99" as 19.99, or returns "" when it cannot.
func MajorMoney(amount, code string) string { return readMoney(amount, code, Major).String() }

// ISOMinorMoney words "1999" as minor units, with as many decimals as ISO 4217 gives the currency.
func ISOMinorMoney(amount, code string) string { return readMoney(amount, code, ISOMinor).String() }

// Sums are kept in ten-thousandths, the smallest part of any currency. The largest leaves room to add thousands.
const (
	UnitsPerMajor = 10_000
	maxUnits      = 100_000_000_000 * UnitsPerMajor
)

// Units returns the number in ten-thousandths. It is false for none, and for one that is negative, finer or huge.
func (m Money) Units() (int64, bool) {
	whole, fraction, _ := strings.Cut(m.Number, ".")
	fraction = strings.TrimRight(fraction, "0")
	if !payload.IsDigits(whole) || len(fraction) > 4 {
		return 0, false
	}
	units, err := strconv.ParseInt(whole+(fraction + "0000")[:4], 10, 64)
	return units, err == nil && units < maxUnits
}

// MoneyOf is the reverse of [Money.Units]. The number has the currency's usual decimals, or more if it needs them.
func MoneyOf(units int64, code string) Money { return SumOf(0, units, code) }

// SumOf is [MoneyOf] for a sum of whole major units and ten-thousandths, which together may pass an int64.
func SumOf(major, units int64, code string) Money {
	fraction := strings.TrimRight(fmt.Sprintf("%04d", units%UnitsPerMajor), "0")
	fraction += strings.Repeat("0", max(0, ISOMinor(code)-len(fraction)))
	whole := strconv.FormatInt(major+units/UnitsPerMajor, 10)
	return Money{Number: strings.TrimSuffix(whole+"."+fraction, "."), Currency: code}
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

const maxAmountBytes = 24

// isAmount accepts short plain decimals. An exponent could ask for a billion digits.
func isAmount(text string) bool {
	whole, fraction, hasFraction := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return len(text) <= maxAmountBytes && payload.IsDigits(whole) && (!hasFraction || payload.IsDigits(fraction))
}

// currencyOf finds the currency of the amount at path: beside it, or else at the top.
func currencyOf(o payload.Object, path string) string {
	if code := o.Text(path + "_currency"); code != "" {
		return code
	}
	if parent, _, nested := strings.CutLast(path, "."); nested {
		if code := payload.Index(o.Get(parent)).Text(currencyKeys); code != "" {
			return code
		}
	}
	return o.Text(currencyKeys)
}

func (w *Wording) formatMoney(amount, code string) string {
	if code == "XTR" && payload.IsDigits(amount) { // Telegram's own currency, which ISO 4217 lacks
		if amount == "1" {
			return "1 Star"
		}
		return amount + " Stars"
	}
	return w.Money(amount, code).String()
}

// ownCurrency is "" unless the sender's amounts are in another currency than the one beside them.
func (w *Wording) ownCurrency(subject payload.Object) string {
	if w.currency == nil {
		return ""
	}
	return w.currency(subject)
}
