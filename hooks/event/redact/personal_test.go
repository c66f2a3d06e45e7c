package redact_test

import (
	"strings"
	"testing"

	"onceover/hooks/event/redact"
)

func TestTextIsMaskedByShape(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("a1B2", 6)
	for text, want := range map[string]string{
		"Write to Jo.O'Neil+shop@mail.example.co.uk.":   "Write to [email].",
		"zoë@bücher.example and jo%40example.com":       "[email] and [email]",
		"SMS from +15555550123: hi":                     "SMS from [phone]: hi",
		"whatsapp:+44 7700 900123":                      "whatsapp:[phone]",
		"(555) 555-0123, 555.555.0123, 1-555-555-0123":  "[phone], [phone], [phone]",
		"try 020 7946 0958 or 01 99 00 12 34":           "try [phone] or [phone]",
		"call me on 5555550123 about order 5555550124":  "call me on [phone] about order 5555550124",
		"4242 4242 4242 4242 or 4242-4242-4242-4242":    "[card] or [card]",
		"paid with 378282246310005, 3782 822463 10005":  "paid with [card], [card]",
		"card #4242424242424242":                        "card #[card]",
		"to DE89 3704 0044 0532 0130 00 today":          "to [card] today",
		"key sk_" + "live_" + filler + " leaked":        "key [secret] leaked",
		"gh" + "p_" + filler + " and sk-proj-" + filler: "[secret] and [secret]",
		"pi_123_secret_" + filler:                       "[secret]",
		"eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln":           "[secret]",
		"sent Bearer " + filler:                         "sent Bearer [secret]",
		"-----BEGIN RSA PRIVATE KEY-----\nMIIB\nAAAA":   "[secret]",
		"postgres://app:hunter2@db.example/shop":        "postgres://[secret]@db.example/shop",
		"https://shop.example/orders/7?key=abc next":    "https://shop.example/orders/7?[secret] next",
		"https://shop.example/?utm=jo":                  "https://shop.example/?[query]",
		"user=jo&password=hunter&order=7":               "user=jo&password=[secret]&order=7",
		"error: API key: abcdef":                        "error: API key: [secret]",
		"my password is hunter2":                        "my password is [secret]",
		`{"a":{"token":"two words"},"b":1}`:             `{"a":{"token":"[secret]"},"b":1}`,
		"<Phone>555 0123 99</Phone><Total>9</Total>":    "<Phone>[phone]</Phone><Total>9</Total>",
	} {
		if got := redact.MaskText(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestOrderNumbersAndAmountsAreLeftAlone(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"Order #1234 paid $1,999.00", "Order 4242424242424242 shipped", "order no. 555-555-0123", "Invoice INV-555-555-0123",
		"112-1234567-1234567", "820982911946154508", "5678901234567", "4242424242424241", "1798200006", "1798200006123",
		"2026-12-25T19:35:34+01:00", "2026-12-25 19:35:34 +0100", "€1 234 567,89", "+1234567.89", "192.168.100.200", "lodash@4.17.21",
		"550e8400-e29b-41d4-a716-446655440000", "evt_1NG8Du2eZvKYlo2C", "The token is invalid", "Basic subscription renewed", "task-management-board",
		"Paid 1 050 000 000 VND", "Sales call on 2026-12-25", "call on 25.12.2026 at noon", "Refund of 4242424242424242.50", "rate 0.4242424242424242",
	} {
		if got := redact.MaskText(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}
