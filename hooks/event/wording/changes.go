package wording

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// A changed text is shown from leadRunes before its first difference, for excerptRunes.
const leadRunes, excerptRunes = 40, 200

// Change is one fact that differs between two deliveries. A Value is empty only where the fact is absent.
type Change struct {
	Path          string // dotted, for those who know the payload
	Label         string // with its group: "Customer › Email"
	Before, After Fact
	// Remark says what differs when the two read alike.
	Remark string
}

// Changes words up to limit differences as [Wording.Facts] would, leaving out the top-level keys in ignore.
func (w *Wording) Changes(before, after payload.Doc, ignore []string, limit int) (changes []Change) {
	found := redact.Diff(before, after, ignore, limit)
	was, is := w.outline(before), w.outline(after)
	for _, c := range found {
		change := Change{Path: payload.Line(strings.Join(c.Path, "."), maxFactRunes),
			Before: was.fact(c.Path, c.Before), After: is.fact(c.Path, c.After)}
		named := change.After
		if !c.After.Exists() {
			named = change.Before
		}
		change.Label = named.Label
		if named.Group != "" {
			change.Label = named.Group + " › " + named.Label
		}
		if max(len(c.Before.Str), len(c.After.Str)) > excerptRunes && c.Before.Type == c.After.Type {
			change.Before.Value, change.After.Value = excerpts(c.Before.Str, c.After.Str)
		}
		if change.Before.Value == change.After.Value {
			change.Remark = remark(c, change.After)
		}
		changes = append(changes, change)
	}
	return changes
}

// outline finds the places in one document. It remembers them, since changes tend to share their parents.
type outline struct {
	subjectPath string
	parents     map[string]parent // by path
}

type parent struct {
	value gjson.Result
	at    place
}

func (w *Wording) outline(doc payload.Doc) outline {
	top := parent{redact.Doc(doc).Get(""), place{wording: w}}
	_, subjectPath := w.subject(payload.Index(top.value))
	return outline{subjectPath, map[string]parent{"": top.withCurrency()}}
}

func (p parent) withCurrency() parent {
	if p.value.IsObject() {
		object := payload.Index(p.value)
		p.at.currency = cmp.Or(p.at.wording.ownCurrency(object), object.Text(currencyKeys), p.at.currency)
	}
	return p
}

// nameOf counts the places in an array from 1.
func (p parent) nameOf(key string) string {
	if position, err := strconv.Atoi(key); err == nil && p.value.IsArray() {
		return strconv.Itoa(position + 1)
	}
	return key[:min(len(key), 200)]
}

func (o outline) fact(path []string, value gjson.Result) Fact {
	if !value.Exists() {
		return Fact{}
	}
	in, name := o.parents[""], "body"
	for i, key := range path {
		name = in.nameOf(key)
		if i == len(path)-1 {
			break
		}
		inside := joinPath(in.at.path, key)
		if _, known := o.parents[inside]; !known {
			at := in.at.enter(name, inside, in.value.IsObject())
			if inside == o.subjectPath {
				at.group = ""
			}
			o.parents[inside] = parent{in.value.Get(gjson.Escape(key)), at}.withCurrency()
		}
		in = o.parents[inside]
	}
	if in.value.IsArray() && len(path) > 0 {
		name = cmp.Or(in.at.name, "value") + " " + name
	}
	fact := in.at.fact(name, value)
	if in.value.IsArray() && strings.HasSuffix(fact.Group, label(in.at.name)) {
		fact.Group = strings.TrimSuffix(strings.TrimSuffix(fact.Group, label(in.at.name)), " › ") // the label has it
	}
	if fact.Value == "" {
		fact.Value = in.at.contents(name, value)
	}
	return fact
}

// contents words a value that is no fact by itself: nothing, or several.
func (at place) contents(name string, value gjson.Result) string {
	c := factCollector{done: map[string]bool{}}
	if value.Type == gjson.JSON {
		c.walk(value, at.enter(name, name, true))
	}
	var parts []string
	for _, fact := range c.facts[:min(len(c.facts), maxKeyFacts)] {
		parts = append(parts, fact.Label+": "+fact.Value)
	}
	if len(c.facts) > maxKeyFacts {
		parts = append(parts, "and more")
	}
	return cmp.Or(payload.Line(strings.Join(parts, ", "), excerptRunes), "(empty)")
}

// excerpts cuts two long texts down to where they first differ.
func excerpts(before, after string) (string, string) {
	// Secrets are hidden in the whole text, since a part of one would not be recognised.
	whole := func(text string) []rune {
		return []rune(cmp.Or(redact.HideSecrets(payload.Line(redact.HideSecrets(text), len(text)+1)), "(empty)"))
	}
	a := whole(before)
	b := whole(after)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	start, mark := 0, ""
	if same > excerptRunes-leadRunes && !slices.Equal(a, b) {
		start, mark = same-leadRunes, "…"
	}
	cut := func(text []rune) string {
		return mark + payload.Line(string(text[start:min(len(text), start+excerptRunes+1)]), excerptRunes)
	}
	return cut(a), cut(b)
}

func remark(c redact.Change, shown Fact) string {
	switch {
	case c.Before.Raw == c.After.Raw:
		return "A hidden secret changed."
	case c.Before.Type != c.After.Type:
		return "It came as " + kindOf(c.Before) + ", then as " + kindOf(c.After) + "."
	case !shown.Time.IsZero():
		return "The times differ by less than a second, or in how they are written."
	}
	return "They differ only in spacing, or in how they are written."
}

func kindOf(value gjson.Result) string {
	switch value.Type {
	case gjson.Null:
		return "nothing"
	case gjson.Number:
		return "a number"
	case gjson.String:
		return "text"
	case gjson.JSON:
		return "a group of values"
	}
	return "a yes or no"
}
