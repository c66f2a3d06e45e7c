package wording

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bojanz/currency"
	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// MaxTemplate is the longest template, in characters.
const MaxTemplate = 1000

// formats are those that a template may name. The first three take a currency, and n takes a noun.
var formats = []string{"money", "minor", "major", "n", "words", "verb", "date", "first", "plain", "ref", "sha"}

// Template is an admin's or a model's template, checked. Its paths start at the
// top of the payload. docs/reference/formats.md describes the language.
type Template struct {
	// Fixed is the text outside the placeholders, with a space for each of those.
	Fixed        string
	Placeholders []Placeholder

	text string // for [template.fill], with every key escaped so that a path can be no query
}

// Placeholder is one {path|other:format argument} of a template.
type Placeholder struct {
	Paths            []string
	Format, Argument string
	Optional         bool

	text string
}

// Parse checks a template. Its errors are written for a form.
func Parse(text string) (Template, error) {
	text = payload.Line(text, 2*MaxTemplate)
	if text == "" {
		return Template{}, errors.New("the template is empty")
	}
	if utf8.RuneCountInString(text) > MaxTemplate {
		return Template{}, fmt.Errorf("a template has at most %d characters", MaxTemplate)
	}
	var t Template
	var fixed, filled strings.Builder
	for optional := false; ; {
		at := strings.IndexAny(text, `{}[]\`)
		if at < 0 {
			if optional {
				return t, errors.New(`a [ is not closed; for a plain bracket, write \[`)
			}
			t.Fixed = fixed.String() + text
			t.text = filled.String() + text
			return t, nil
		}
		mark := text[at]
		fixed.WriteString(text[:at])
		filled.WriteString(text[:at+1])
		text = text[at+1:]
		switch {
		case mark == '\\' && (text == "" || !strings.Contains(`{}[]\`, text[:1])):
			return t, errors.New(`a \ must come before one of { } [ ] \`)
		case mark == '\\':
			fixed.WriteByte(text[0])
			filled.WriteByte(text[0])
			text = text[1:]
		case mark == '}':
			return t, errors.New(`a } has no { before it; for a plain brace, write \}`)
		case mark == '[' && optional:
			return t, errors.New("an optional part cannot be inside another")
		case mark == ']' && !optional:
			return t, errors.New(`a ] has no [ before it; for a plain bracket, write \]`)
		case mark != '{':
			optional = !optional
		default:
			inside, rest, closed := strings.Cut(text, "}")
			if !closed || strings.Contains(inside, "{") {
				return t, errors.New("a { is not closed; a value is written with one pair of braces, like {order.id}")
			}
			p, err := parsePlaceholder(inside)
			if err != nil {
				return t, fmt.Errorf("in {%s}, %w", inside, err)
			}
			p.Optional = optional
			if len(p.Paths) > 0 {
				t.Placeholders = append(t.Placeholders, p)
			}
			fixed.WriteByte(' ')
			filled.WriteString(p.text + "}")
			text = rest
		}
	}
}

func parsePlaceholder(text string) (p Placeholder, err error) {
	p.text = strings.ToLower(strings.TrimSpace(text))
	if p.text == "@type" || p.text == "@verb" {
		return p, nil
	}
	paths, format, _ := strings.Cut(text, ":")
	var escaped []string
	for path := range strings.SplitSeq(paths, "|") {
		path = strings.TrimSpace(path)
		if err := checkPath(path); err != nil {
			return p, err
		}
		p.Paths = append(p.Paths, path)
		escaped = append(escaped, escapePath(path))
	}
	name, argument, _ := strings.Cut(strings.TrimSpace(format), " ")
	p.Format = strings.ToLower(name)
	p.Argument = strings.TrimSpace(argument)
	argument = p.Argument
	place := slices.Index(formats, p.Format)
	switch {
	case p.Format != "" && place < 0:
		return p, fmt.Errorf("%q is not a format; the formats are %s", name, strings.Join(formats, ", "))
	case p.Format == "n" && argument == "":
		return p, errors.New("n needs a noun after it, like {items.#:n item}")
	case p.Format == "n" || argument == "":
	case place > 2:
		return p, fmt.Errorf("%s takes nothing after it", p.Format)
	default:
		err = checkPath(argument)
		argument = escapePath(argument)
	}
	p.text = strings.Join(escaped, "|") + ":" + strings.TrimSpace(p.Format+" "+argument)
	return p, err
}

// CurrencyPath returns the path from which an amount takes its currency, if the placeholder names one.
func (p Placeholder) CurrencyPath() string {
	if p.Format == "n" || p.Argument == "" || currency.IsValid(p.Argument) {
		return ""
	}
	return p.Argument
}

func checkPath(path string) error {
	for key := range strings.SplitSeq(path, ".") {
		switch {
		case key == "":
			return errors.New("a path is missing or has an empty step; write it like order.total")
		case redact.IsSecretKey(key):
			return fmt.Errorf("%s holds a secret, which no summary may show", path)
		}
	}
	return nil
}

// escapePath leaves the first key, which is compared as it is, and a last #, which counts a list.
func escapePath(path string) string {
	keys := strings.Split(path, ".")
	for i := 1; i < len(keys); i++ {
		if keys[i] != "#" || i < len(keys)-1 {
			keys[i] = gjson.Escape(keys[i])
		}
	}
	return strings.Join(keys, ".")
}

// PathOf writes keys as a template's path. It is false where no template can name them.
func PathOf(keys []string) (string, bool) {
	path := strings.Join(keys, ".")
	plain := !slices.ContainsFunc(keys, func(key string) bool { return strings.ContainsAny(key, ".|:{}") })
	return path, plain && checkPath(path) == nil && path == payload.Line(path, 200) && path[0] != '@'
}

// ValueAt returns the text that a template's path finds in a body, or "".
func ValueAt(body payload.Object, path string) string { return body.Text(escapePath(path)) }

var moneyWords = regexp.MustCompile(`\b(amount|total|subtotal|price|fee|tax|cost|balance|cents|sum|gross|net|money|paid|due|refunded)\b`)

// CurrencyAt returns the currency of the amount at a template's path, or "" if the value is no amount of money.
func CurrencyAt(body payload.Object, path string) string {
	parent, key, nested := strings.CutLast(path, ".")
	if !nested {
		parent, key = "", path
	}
	key = redact.KeyWords(key)
	beside := !nested || payload.Index(body.Get(escapePath(parent))).Text(currencyKeys) != ""
	isMoney := moneyWords.MatchString(key) && !IsTimeKey(key) && !isOneOf(lastWord(key), "id", "count", "rate",
		"quantity") ||
		key == "value" && beside
	if code := currencyOf(body, escapePath(path)); isMoney && MajorMoney(ValueAt(body, path), code) != "" {
		return code
	}
	return ""
}
