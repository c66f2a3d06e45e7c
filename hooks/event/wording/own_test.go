package wording_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

const booking = `{"booking":{"code":"BK-7","cents":104250,"total":"19.9","currency":"EUR","state":"payment_failed","at":1773479100},"cur":"jpy",
	"rooms":[{"name":"Garden"},{"name":"Attic"}],"guest":{"name":"A\nB <b>","password":"hunter22"},"note":"pw hunter22","a*b":{"c?":"odd"}}`

func objectOf(body string) payload.Object {
	return payload.Index(payload.FromValidJSON([]byte(body)).Get(""))
}

func TestATemplateIsFilledFromTheEvent(t *testing.T) {
	t.Parallel()
	w := wording.Usual()
	for text, want := range map[string]string{
		"booking {booking.code}":                                 "Booking BK-7",
		"  Booking\r\n{ booking.code }  ":                        "Booking BK-7",
		"{@TYPE}: {booking.cents:Minor}, {booking.total:major}":  "Booking confirmed: €1,042.50, €19.90",
		"{booking.cents:minor cur} or {booking.cents:minor USD}": "¥104,250 or $1,042.50",
		"{rooms.#:n room}, first {rooms.0.name}[ by {agent}]":    "2 rooms, first Garden",
		"{agent|guest.name}: {booking.state:words}":              "A B <b>: payment failed",
		`\[{booking.code}\] \{on\} {booking.at:date}`:            "[BK-7] {on} 14 Mar 2026",
		"{a*b.c?}":          "odd",
		"Booking {agent}":   "",
		"{guest.nam*}":      "", // a path is no query
		"{guest.@values.1}": "",
		"{guest}":           "",
	} {
		template, err := wording.Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got := w.Fill(template, "booking.confirmed", objectOf(booking)); got != want {
			t.Errorf("%s\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestABadTemplateIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for text, cause := range map[string]string{
		" ": "empty", "{a": "not closed", "{{a}}": "one pair of braces", "a}": "has no {", "[a": "not closed", "a]": "has no [", "[a [b]]": "inside another",
		"{}": "path is missing", "{a..b}": "empty step", "{a:euros}": "not a format", "{a:n}": "needs a noun", "{a:date short}": "nothing after it",
		"{user.Password}": "secret", "{a|api_key}": "secret", `a\b`: "must come before", strings.Repeat("x", wording.MaxTemplate+1): "at most",
	} {
		if _, err := wording.Parse(text); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("%.20s: got %v, want %q", text, err, cause)
		}
	}
}

func TestTheMostExactWordingThatFitsIsUsed(t *testing.T) {
	t.Parallel()
	w := wording.Usual().WithOwn([]wording.Own{{Type: "*", Template: "Any {booking.code}"}, {Type: "booking.*", Template: "Some {booking.code}"},
		{Type: "Booking.Confirmed", Template: "This {booking.code}"}, {Type: "booking.moved", Template: "To {room}"}, {Type: "booking.odd", Template: "{later release"}})
	for eventType, want := range map[string]string{"booking.confirmed": "This BK-7", "booking.moved": "Some BK-7", "booking.odd": "Some BK-7", "": "Any BK-7"} {
		if line, origin := w.Describe(eventType, objectOf(booking)); line != want || origin != wording.Worded {
			t.Errorf("%q: got %q of origin %v", eventType, line, origin)
		}
	}
	if _, origin := w.Describe("other", objectOf(`{"id":1}`)); origin != wording.General {
		t.Errorf("an event that fills no wording has origin %v", origin)
	}
}

func FuzzATemplateGivesOneLineWithNoSecret(f *testing.F) {
	f.Add(`\[{booking.code|x:words}\][ {rooms.#:n room}] {booking.cents:minor cur} {note}`)
	f.Add(`{guest.password\} {guest.@this} {note:sha}`)
	w, body := wording.Usual(), objectOf(booking)
	f.Fuzz(func(t *testing.T, text string) {
		template, err := wording.Parse(text)
		if err != nil || strings.Contains(strings.ToLower(text), "unter") {
			return
		}
		line := w.Fill(template, "booking.confirmed", body)
		if strings.Contains(line, "unter22") || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("%q gives %q", text, line)
		}
		if line == "" && w.Missing(template, "booking.confirmed", body) == "" {
			t.Errorf("%q gives no line and no reason", text)
		}
	})
}
