package redact

import (
	"net/url"
	"slices"
	"strings"
)

// maxName bounds how far back from a value its name is looked for.
const maxName = 64

var (
	quoteByte = setOf(`"'\`)
	// A name in a form or a query may have brackets and escapes: card[cvc], api%5Fkey.
	keyByte = setOf(digits + lowerLetters + upperLetters + "_-.[]%")
)

// assignment hides the value after the ":" or "=" at an offset if its name is a
// secret's. It reads queries, headers, logs, and JSON that is broken or inside a text.
func (s *textScanner) assignment(at int) (next int) {
	text := s.text
	name, quoted := nameBefore(text, at)
	if name == "" {
		return 0
	}
	from := blank.span(text, at+1)
	// Base64 ends in "=", which starts no value.
	if from == len(text) || text[from] == '=' || text[from] == '&' || !notSpace[text[from]] {
		return 0
	}
	start := text[from:min(len(text), from+lookPast)]
	if s.query > 0 && text[at] == '=' {
		if from == at+1 && isSecretParameter(name, start) {
			return s.hide(s.query, linkByte.span(text, at))
		}
		return 0
	}

	secret := IsSecretKey(name) || name == "key" && text[at] == '=' && !quoteByte[start[0]] || s.named && isValueKey(name)
	if !secret {
		if isNameKey(name) && quoteByte[start[0]] {
			from, to := valueAt(start, 0)
			s.named = IsSecretKey(start[from:to])
		}
		return 0
	}
	s.named = false
	inProse := text[at] == ':' && !quoted && !quoteByte[start[0]]
	from, to := valueAt(text, from)
	value := text[from:to]
	if saysNothing(value) || isAmount(name, value) ||
		inProse && startsPhrase(text[from:], len(value)) && !isPasswordKey(name) {
		return to
	}
	return s.hide(from, to)
}

// statement hides the value in "my password is hunter2", but not in "the token is invalid".
func (s *textScanner) statement(at int) (next int) {
	from := at + len("is ")
	if at == 0 || s.text[at-1] != ' ' || !strings.HasPrefix(s.text[at:], "is ") {
		return 0
	}
	if name, _ := nameBefore(s.text, at); !IsSecretKey(name) {
		return 0
	}
	start, end := valueAt(s.text[:min(len(s.text), from+lookPast)], from)
	if !strings.ContainsAny(s.text[start:end], digits) {
		return 0
	}
	return s.hide(valueAt(s.text, from))
}

// element hides the content of the XML element that opens at an offset, if its name is a secret's.
func (s *textScanner) element(at int) (next int) {
	tag, _, closed := strings.Cut(s.text[at+1:min(len(s.text), at+4*maxName)], ">")
	name := tag[:notSpace.span(tag, 0)]
	if !closed || name == "" || !wordByte[name[0]] || strings.HasSuffix(tag, "/") ||
		strings.ContainsAny(name, "/@<") || !IsSecretKey(name) {
		return 0
	}
	from := at + len("<>") + len(tag)
	// With no tag after it, "use <token> here" is a placeholder in prose.
	if rest := s.text[from:]; rest != "" && strings.IndexByte(" `'\".,)", rest[0]) >= 0 && !strings.Contains(rest, "<") {
		return 0
	}
	content, _, _ := strings.Cut(s.text[from:], "</"+name)
	if saysNothing(content) || isAmount(name, content) {
		return 0
	}
	// An attribute may be the secret, so one with a value is hidden too.
	if strings.Contains(tag, "=") {
		s.hide(at+len("< ")+len(name), from-1)
	}
	return s.hide(from, from+len(content))
}

// nameBefore returns the name that ends before an offset, and whether it was in quotes.
func nameBefore(text string, end int) (name string, quoted bool) {
	text = text[max(0, end-maxName):end]
	for end = len(text); end > 0 && (blank[text[end-1]] || quoteByte[text[end-1]]); end-- {
		quoted = quoted || quoteByte[text[end-1]]
	}
	start := keyStart(text[:end])
	// A time of day is the commonest thing before a colon.
	if start == end || text[start] >= '0' && text[start] <= '9' && text[end-1] <= '9' {
		return "", false
	}
	// "API key" and "card number" are one name.
	last := text[start:end]
	if start > 1 && text[start-1] == ' ' && (strings.EqualFold(last, "key") || strings.EqualFold(last, "number")) {
		if longer := keyStart(text[:start-1]); IsSecretKey(text[longer:end]) {
			start = longer
		}
	}
	name = text[start:end]
	if strings.Contains(name, "%") {
		if unescaped, err := url.PathUnescape(name); err == nil {
			name = unescaped
		}
	}
	return name, quoted
}

func keyStart(text string) int {
	start := len(text)
	for start > 0 && keyByte[text[start-1]] {
		start--
	}
	return start
}

// valueAt returns the bounds of the value that starts at an offset, without its quotes.
func valueAt(text string, at int) (from, to int) {
	for _, quote := range [...]string{`"`, `'`, `\"`} {
		if strings.HasPrefix(text[at:], quote) {
			return at + len(quote), closingQuote(text, at+len(quote), quote)
		}
	}
	if strings.HasPrefix(text[at:], "{") || strings.HasPrefix(text[at:], "[") {
		return at, closingBracket(text, at)
	}
	to = wordEnd(text, at)
	// A header's value goes on after its scheme, and after each cookie.
	isScheme := func(scheme string) bool { return strings.EqualFold(scheme, text[at:to]) }
	hasScheme := slices.ContainsFunc([]string{"bearer", "basic", "token", "bot", "apikey"}, isScheme)
	for more := hasScheme; strings.HasPrefix(text[to:], " ") && to > at; more = false {
		end := wordEnd(text, to+1)
		if !more && (text[to-1] != ';' || !strings.Contains(text[to:end], "=")) {
			break
		}
		to = end
	}
	return at, to
}

// wordEnd stops only at a space, a closing tag or a form's next field, since a password may hold any mark.
func wordEnd(text string, at int) int {
	for ; at < len(text) && notSpace[text[at]]; at++ {
		if strings.HasPrefix(text[at:], "</") || text[at] == '&' && strings.HasPrefix(text[keyByte.span(text, at+1):], "=") {
			break
		}
	}
	return at
}

func closingQuote(text string, at int, quote string) int {
	for ; at < len(text) && !strings.HasPrefix(text[at:], quote); at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return min(at, len(text))
}

// startsPhrase reports whether text starts with a plain word of this length and
// goes on, as after the colon in "auth: fix the refresh".
func startsPhrase(text string, length int) bool {
	return length < 12 && strings.HasPrefix(text[length:], " ") && !strings.ContainsAny(text[:length], digits+" ")
}

// isSecretParameter is wider than [IsSecretKey]: a link that signs someone in may call its key anything.
func isSecretParameter(name, value string) bool {
	value = value[:nameByte.span(value, 0)]
	switch strings.ToLower(name) {
	case "key":
		return true
	case "code", "session", "sessionid", "session_id", "sid", "ticket", "hash":
		return len(value) >= 16
	}
	return IsSecretKey(name) || len(value) >= 20 && isMixed(value) && looksRandom(value)
}
