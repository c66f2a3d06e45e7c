package wording

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

const maxValueRunes = 80

// template fills a template from one event. docs/reference/formats.md describes the
// language. A preset's templates are trusted; any other has been through [Parse].
// A missing value outside brackets fails the whole template.
type template struct {
	wording *Wording
	subject payload.Object
	// eventType is the sender's; verb is the end of the entry's key.
	eventType, verb string
	skipsHidden     bool // a hidden value counts as missing
	isLine          bool // it starts with a capital, unless it starts with a value as the sender wrote it
}

func (t template) fill(text string) (string, bool) {
	line := make([]byte, 0, 256)
	optionalFrom, complete := -1, true
	for {
		at := strings.IndexAny(text, `{[]\`)
		if at < 0 {
			return string(t.addWords(line, text)), true
		}
		mark := text[at]
		line, text = t.addWords(line, text[:at]), text[at+1:]
		switch mark {
		case '\\':
			line, text = append(line, text[0]), text[1:]
		case '[':
			optionalFrom, complete = len(line), true
		case ']':
			if !complete {
				line = line[:optionalFrom]
			}
			optionalFrom = -1
		default:
			var placeholder string
			placeholder, text, _ = strings.Cut(text, "}")
			value := t.value(placeholder)
			if value == "" && optionalFrom < 0 {
				return "", false
			}
			complete = complete && value != ""
			if _, format, _ := strings.Cut(placeholder, ":"); placeholder[0] == '@' || isOneOf(format, "words", "verb") {
				line = t.addWords(line, value)
			} else {
				line = append(line, value...)
			}
		}
	}
}

func (t template) addWords(line []byte, words string) []byte {
	if t.isLine && len(line) == 0 {
		words = Capitalise(strings.TrimLeft(words, " "))
	}
	return append(line, words...)
}

func (t template) value(placeholder string) string {
	switch placeholder {
	case "@verb":
		return pastTense(t.verb)
	case "@type":
		return headline(t.eventType)
	}
	paths, format, _ := strings.Cut(placeholder, ":")
	path, text := t.subject.Find(paths)
	if text == "" || text == redact.Hidden && t.skipsHidden {
		return ""
	}
	if path == "#" || strings.HasSuffix(path, ".#") {
		text = t.count(strings.TrimRight(path, ".#"), text)
	}
	if format == "words" || format == "verb" {
		text = redact.SafeLine(text, maxValueRunes) // In words, a secret would no longer be recognised.
	}
	switch format, noun, _ := strings.Cut(format, " "); format {
	case "money":
		return t.wording.formatMoney(text, t.currency(path, noun))
	case "minor":
		return ISOMinorMoney(strings.TrimSpace(text), t.currency(path, noun))
	case "major":
		return MajorMoney(strings.TrimSpace(text), t.currency(path, noun))
	case "date":
		if at := payload.ParseTime(text); !at.IsZero() {
			return at.Format("2 Jan 2006")
		}
	case "words":
		text = words(text)
	case "verb":
		text = pastTense(text)
	case "n":
		if text == "0" {
			return ""
		}
		text = counted(text, noun)
	case "ref":
		text = strings.TrimPrefix(strings.TrimPrefix(text, "refs/heads/"), "refs/tags/")
	case "first":
		text, _, _ = strings.Cut(text, "\n")
	case "plain":
		text = withoutHTML(text)
	case "sha":
		text = text[:min(len(text), 7)]
	}
	return redact.SafeLine(text, maxValueRunes)
}

// count corrects the length of a list that is shortened.
func (t template) count(path, counted string) string {
	list := gjson.Parse(t.subject.Raw)
	if path != "" {
		list = payload.Open(t.subject.Get(path))
	}
	if n, whole := redact.Count(list); !whole {
		return strconv.FormatInt(n, 10)
	}
	return counted
}

// currency is that of the amount at path. named, if not empty, is a path to it or its code.
func (t template) currency(path, named string) string {
	var code string
	if named != "" {
		code = t.subject.Text(named)
		if code == "" && currency.IsValid(named) {
			code = named
		}
	}
	return strings.TrimSpace(cmp.Or(code, currencyOf(t.subject, path)))
}
