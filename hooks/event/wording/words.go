package wording

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"onceover/hooks/event/payload"
)

// words turns a key or a type into lower-case words: "customerEmail" and
// "CUSTOMER_EMAIL" both give "customer email".
func words(name string) string {
	const maxBytes = 160
	text := make([]byte, 0, 64)
	previous := ' '
	for _, r := range name {
		if len(text) >= maxBytes {
			break
		}
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) {
			previous = ' '
			continue
		}
		if len(text) > 0 && (previous == ' ' || unicode.IsLower(previous) && unicode.IsUpper(r)) {
			text = append(text, ' ')
		}
		text, previous = utf8.AppendRune(text, unicode.ToLower(r)), r
	}
	return string(text)
}

// Capitalise makes the first letter of a text a capital.
func Capitalise(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if !unicode.IsLower(first) {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// label turns a key into a heading: "customer_id" gives "Customer ID".
func label(key string) string {
	parts := strings.Fields(words(key))
	for i, word := range parts {
		switch word {
		case "id", "url", "api", "ip", "sku", "sha", "uuid", "sid", "pdf", "html", "vat", "sms":
			parts[i] = strings.ToUpper(word)
		}
	}
	if len(parts) == 0 {
		return payload.Line(key, 60)
	}
	return payload.Line(Capitalise(strings.Join(parts, " ")), 60)
}

func lastWord(text string) string {
	return text[strings.LastIndexByte(text, ' ')+1:]
}

// pastTense words the end of a type, which some senders write as "create" and others as "created".
func pastTense(verb string) string {
	verb = words(verb)
	switch verb {
	case "create", "update", "delete", "close", "merge", "approve", "enable", "disable", "complete", "remove", "restore",
		"activate", "deactivate":
		return verb + "d"
	case "open", "reopen", "add", "publish", "edit", "connect", "disconnect":
		return verb + "ed"
	case "creation":
		return "created"
	case "deletion":
		return "deleted"
	case "approval":
		return "approved"
	case "unapproval":
		return "unapproved"
	case "synchronize":
		return "updated"
	case "success":
		return "succeeded"
	case "failure", "error":
		return "failed"
	}
	return verb
}

// singular is good enough for the names of resources: orders, companies, addresses.
func singular(noun string) string {
	switch {
	case strings.HasSuffix(noun, "ies"):
		return strings.TrimSuffix(noun, "ies") + "y"
	case strings.HasSuffix(noun, "sses"):
		return strings.TrimSuffix(noun, "es")
	case strings.HasSuffix(noun, "ss"), strings.HasSuffix(noun, "us"):
		return noun
	}
	return strings.TrimSuffix(noun, "s")
}

// counted is a template's {path:n noun}. The number is the payload's own text, and the noun just takes an s.
func counted(number, noun string) string {
	if number == "1" {
		return "1 " + noun
	}
	return number + " " + noun + "s"
}

// Count gives "1 event" or "1,200 events".
func Count(n int64, noun string) string {
	if n != 1 {
		noun = Plural(noun)
	}
	return humanize.Comma(n) + " " + noun
}

// Plural is good enough for Onceover's own nouns: events, deliveries, tries.
func Plural(noun string) string {
	if strings.HasSuffix(noun, "ry") {
		return strings.TrimSuffix(noun, "y") + "ies"
	}
	return noun + "s"
}
