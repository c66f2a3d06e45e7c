package payload

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Mention finds an e-mail address or an id in text, in any letter case, also where JSON, a URL or HTML has escaped
// it. A longer address or id that only contains it is no mention. The zero Mention finds nothing.
type Mention struct {
	// run is its longest run of letters and digits, which nobody escapes.
	run   []byte
	whole *regexp.Regexp
}

var (
	plainRun  = regexp.MustCompile(`[a-z0-9]*`)
	formValue = regexp.MustCompile(`\+[\w.%+-]*%40`)
	escape    = regexp.MustCompile(`\\+u[0-9a-f]{4}|%(?:25)?[0-9a-f]{2}|&#\d{2,3};|\\+[nrt]`)
)

// MentionOf returns the Mention of a text.
func MentionOf(text string) Mention {
	text = strings.ToLower(text)
	local, _, _ := strings.Cut(text, "@")
	run := slices.MaxFunc(plainRun.FindAllString(local, -1), func(a, b string) int { return len(a) - len(b) })
	return Mention{[]byte(run),
		regexp.MustCompile(`(?:^|[^\pL\pN._+-]|\.\.)` + regexp.QuoteMeta(text) + `(?:$|[^\pL\pN._-]|\.(?:$|[^\pL\pN]))`)}
}

// In reports whether any of the texts has the mention.
func (m Mention) In(texts ...[]byte) bool {
	const near = 300 // more than the longest address
	for _, text := range texts {
		if m.whole == nil {
			break
		}
		text = bytes.ToLower(text)
		for from := 0; from < len(text); from += near {
			at := bytes.Index(text[from:], m.run)
			if at < 0 {
				break
			}
			from += at
			// The margins hold whatever touches a mention whose run begins in the middle part.
			around := text[max(0, from-2*near):min(len(text), from+4*near)]
			// Where the @ is escaped too, a plus is a form's space.
			inForm := formValue.ReplaceAllFunc(around, func(value []byte) []byte {
				return bytes.ReplaceAll(value, []byte("+"), []byte(" "))
			})
			if m.whole.Match(escape.ReplaceAllFunc(inForm, unescape)) {
				return true
			}
		}
	}
	return false
}

func unescape(escaped []byte) []byte {
	text, base := string(escaped), 16
	switch {
	case text[0] == '%':
		text = text[len(text)-2:]
	case text[0] == '&':
		text, base = text[2:len(text)-1], 10
	case strings.Contains(text, "u"):
		text = text[len(text)-4:]
	default:
		return []byte(" ")
	}
	code, _ := strconv.ParseUint(text, base, 16) // the pattern has checked it
	return []byte(strings.ToLower(string(rune(code))))
}
