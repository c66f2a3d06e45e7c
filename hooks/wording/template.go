package wording

import (
	"cmp"
	"strings"

	"onceover/hooks/payload"
	"onceover/hooks/redact"
)

const maxValueRunes = 80

// template fills the entries of wording.lines from one event:
//
//	{number|id}            the first of these paths that has a value
//	{total:money}          an amount, by the sender's convention
//	{total:money cur}      the same, with the currency at that path if it is there
//	{status:verb}          a code in words, in the past tense; :words leaves the tense
//	{commits.#:n commit}   "3 commits"; none counts as missing
//	{ref:ref} {after:sha}  a branch or tag without refs/…/, and a short hash
//	{message:first}        the first line
//	{body:plain}           HTML as the text that it shows
//	{@type} {@verb}        the type in words, and only its end
//	[ for {email}]         left out when a value inside is missing; cannot nest
//
// A missing value outside brackets fails the whole template.
type template struct {
	wording *Wording
	subject payload.Object
	// eventType is the sender's; verb is the end of the entry's key.
	eventType, verb string
}

func (t template) fill(text string) (string, bool) {
	line := make([]byte, 0, 256)
	optionalFrom, complete := -1, true
	for {
		at := strings.IndexAny(text, "{[]")
		if at < 0 {
			return string(append(line, text...)), true
		}
		mark := text[at]
		line, text = append(line, text[:at]...), text[at+1:]
		switch mark {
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
			line, complete = append(line, value...), complete && value != ""
		}
	}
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
	if text == "" {
		return ""
	}
	if format == "words" || format == "verb" {
		text = redact.SafeLine(text, maxValueRunes) // In words, a secret would no longer be recognised.
	}
	switch format, noun, _ := strings.Cut(format, " "); format {
	case "money":
		code := currencyOf(t.subject, path)
		if noun != "" {
			code = cmp.Or(t.subject.Text(noun), code)
		}
		return t.wording.formatMoney(text, code)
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
