package wording_test

import (
	"strings"
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

// However an amount was written, what is counted has its digits and its sign.
func FuzzAmount(f *testing.F) {
	for _, seed := range []string{"19.99", "12,50", "1.250", "-1 042,5", "1'000'000.25", "1999", "0.00001", "1.25E7"} {
		f.Add(seed, "eur")
		f.Add(seed, "JPY")
	}
	f.Fuzz(func(t *testing.T, amount, code string) {
		money := new(wording.Wording).Money(amount, code)
		if line := money.String(); len(line) > 80 {
			t.Fatalf("%q reads %q", amount, line)
		}
		if _, counted := money.Units(); !counted || strings.ContainsAny(amount, "eE") {
			return
		}
		digits := func(text string) string { return strings.Trim(payload.OnlyDigits(text), "0") }
		if digits(money.Number) != digits(amount) ||
			digits(amount) != "" && strings.Contains(amount, "-") != strings.HasPrefix(money.Number, "-") {
			t.Fatalf("%q became %q", amount, money.Number)
		}
	})
}
