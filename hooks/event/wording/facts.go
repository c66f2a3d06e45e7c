package wording

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

const (
	maxKeyFacts  = 8
	maxRestFacts = 200
	maxFactRunes = 500
	// These two bound the work on a huge body, which is always there as a download.
	maxFactDepth  = 10
	maxFactVisits = 20_000
)

// Fact is one value of a payload, labelled for people.
type Fact struct {
	Label, Value string
	// Time is set for dates, so that a page can show them in the reader's zone.
	Time time.Time
	// Group is the part of the payload: "", "Customer", "Line items 1".
	// The facts of one group are next to each other.
	Group string
}

// Facts gives up to 8 telling facts of a stored event, and up to 200 of its other
// values. Secrets are [redact.Hidden].
func (w *Wording) Facts(doc payload.Doc) (key, rest []Fact) {
	doc = redact.Doc(redact.Shorten(doc, nil))
	body := payload.Index(doc.Get(""))
	subject, subjectPath := w.subject(body)
	c := factCollector{done: map[string]bool{}}
	for _, wanted := range w.keyFacts {
		path, text := subject.Find(wanted.paths)
		if text == "" || c.done[joinPath(subjectPath, path)] || len(key) == maxKeyFacts {
			continue
		}
		at := place{wording: w, currency: cmp.Or(w.ownCurrency(subject), currencyOf(subject, path))}
		if parent, _, nested := strings.CutLast(path, "."); nested {
			at.name = parent
		}
		fact := at.fact(path[strings.LastIndexByte(path, '.')+1:], subject.Get(path))
		fact.Label = cmp.Or(wanted.label, fact.Label)
		key, c.done[joinPath(subjectPath, path)] = append(key, fact), true
	}

	c.walk(gjson.Parse(subject.Raw), place{wording: w, path: subjectPath})
	if subjectPath != "" {
		c.done[subjectPath] = true
		c.walk(doc.Get(""), place{wording: w, group: "Event"})
	}
	// With nothing recognised, the first values stand in.
	if len(key) == 0 {
		n := 0
		for n < min(len(c.facts), maxKeyFacts) && c.facts[n].Group == "" {
			n++
		}
		return c.facts[:n:n], c.facts[n:]
	}
	return key, c.facts
}

// place is where in the body a value is.
type place struct {
	wording               *Wording
	path, group, currency string
	// name is the key of the object or array, which labels an array's plain values.
	name  string
	depth int
}

type factCollector struct {
	facts  []Fact
	done   map[string]bool
	visits int
}

// walk adds the plain values of an object or array, and then the groups inside it.
func (c *factCollector) walk(value gjson.Result, at place) {
	if value.IsObject() {
		object := payload.Index(value)
		at.currency = cmp.Or(at.wording.ownCurrency(object), object.Text(currencyKeys), at.currency)
	}
	for _, nested := range [...]bool{false, true} {
		position := 0
		value.ForEach(func(key, member gjson.Result) bool {
			name, path := key.Str[:min(len(key.Str), 200)], ""
			position++
			if value.IsObject() {
				path = joinPath(at.path, name)
			} else {
				name = strconv.Itoa(position)
				path = joinPath(at.path, strconv.Itoa(position-1))
			}
			switch {
			case nested != (member.Type == gjson.JSON), c.done[path], at.wording.isNoise != nil && at.wording.isNoise(name):
			case !nested:
				c.add(at, name, value.IsObject(), member)
			case at.depth < maxFactDepth:
				c.walk(member, at.enter(name, path, value.IsObject()))
			}
			c.visits++
			return len(c.facts) < maxRestFacts && c.visits < maxFactVisits
		})
	}
}

func (c *factCollector) add(at place, name string, named bool, value gjson.Result) {
	if !named {
		name = cmp.Or(at.name, "value") + " " + name
	}
	fact := at.fact(name, value)
	if fact.Value != "" && len(c.facts) < maxRestFacts {
		c.facts = append(c.facts, fact)
	}
}

func (at place) enter(name, path string, named bool) place {
	switch {
	case !named:
		at.group = cmp.Or(at.group, "Item") + " " + name
	case at.group == "":
		at.group = label(name)
	case name != "data": // Stripe wraps every list in one.
		at.group += " › " + label(name)
	}
	// These hold the user's own values, which follow no convention of the sender's.
	if slices.Contains([]string{"metadata", "meta_data", "custom_data"}, name) {
		at.wording, at.currency = &Wording{}, ""
	}
	at.name, at.path, at.depth = name, path, at.depth+1
	return at
}

func joinPath(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

// fact words one plain value. Value is empty for null, blank text, objects and arrays.
func (at place) fact(key string, value gjson.Result) Fact {
	fact := Fact{Label: cmp.Or(label(key), "Value"), Group: at.group}
	name, text := words(key), payload.Scalar(value)
	number := isAmount(text)
	t := payload.ParseTime(text)
	switch {
	case value.Type == gjson.True:
		fact.Value = "Yes"
	case value.Type == gjson.False:
		fact.Value = "No"
	case !t.IsZero() && (!number || IsTimeKey(name)):
		fact.Value, fact.Time = t.Format("2 Jan 2006, 15:04:05 UTC"), t
	case (isAmountKey(name) || name == "value" && isAmountKey(words(at.name))) && plainNumber(text) != "":
		fact.Value = payload.Line(cmp.Or(at.wording.formatMoney(text, at.currency), text), maxFactRunes)
	case (lastWord(name) == "cents" || lastWord(name) == "minor") && ISOMinorMoney(text, at.currency) != "":
		fact.Value = ISOMinorMoney(text, at.currency)
	case (name == "currency" || name == "currency code") && len(text) == 3:
		fact.Value = payload.Line(strings.ToUpper(text), maxFactRunes)
	default:
		fact.Value = redact.SafeLine(text, maxFactRunes)
	}
	return fact
}

// IsTimeKey reports whether a number under this key, in words, would be a Unix time.
// IsTimeKey reports whether a key, in lower-case words, names a time.
func IsTimeKey(key string) bool {
	switch lastWord(key) {
	case "at", "on", "date", "time", "timestamp", "ts", "created", "updated",
		"start", "end", "anchor", "expires", "attempt":
		return true
	}
	return key == "due by"
}
