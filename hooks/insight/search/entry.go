package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/ledger"
	"onceover/hooks/insight/story"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	// maxWords and maxFields are how much of one payload is searchable.
	maxWords  = 256 << 10
	maxFields = 100_000
	maxKeys   = 500
	// maxDistinct bounds how long senders wait while one entry is written.
	maxDistinct = 5000
)

// betweenValues keeps a phrase from running from the end of one value into the next.
const betweenValues = " " + mark + " "

// entry collects folded text, each value and each key once: shops repeat an amount dozens of times.
type entry struct {
	words  strings.Builder
	values map[string]bool
	keys   []string // in words
	seen   map[string]keyUse
	marked map[string]bool

	firstName string
	currency  string          // the first code that the payload gives
	whole     map[string]bool // amounts with no decimal point, which may be cents
	hasSign   bool
}

// keyUse is what a key says about the digits under it.
type keyUse struct{ amount, phone bool }

// entryOf returns an event's references, and the text under which it is found: its id, type,
// summaries and values, and the keys that lead to a number. Secrets are left out.
func entryOf(event store.EventWithBody, from *source.Source) store.SearchEntry {
	e := entry{values: make(map[string]bool, 128), seen: make(map[string]keyUse, 128),
		keys: make([]string, 0, 256), marked: map[string]bool{}, whole: map[string]bool{}}
	e.words.Grow(min(len(event.Body.Bytes)/3+512, maxWords))
	for _, text := range [...]string{event.SourceID, event.EventID, event.Type,
		splitCamel(event.Type), event.Summary, event.Body.Line} {
		e.add(text)
	}
	var facts wording.StoryFacts
	var reports []store.MoneyReport
	doc, readable := e.addBody(event.Body)
	readable = readable && from != nil
	if readable {
		facts = from.Preset.StoryFacts(event.Type, doc, from.ReferenceKeys)
		reports = ledger.Reports(event.Event, facts, from.Preset.Reports(event.Type, doc, facts))
	}
	for _, other := range event.Others {
		e.addBody(other)
	}
	words := &wording.Wording{}
	if from != nil {
		words = &from.Preset.Wording
	}
	e.addWholeAmounts(words)
	if !e.hasSign {
		e.marked[anyCurrency] = true
	}
	slices.Sort(e.keys)
	return store.SearchEntry{Of: event.Event, Others: len(event.Others), Facts: facts, Read: readable, Reports: reports,
		Words: firstDistinct(e.words.String()) + asKeys(slices.Compact(e.keys), " ") + " " +
			strings.Join(slices.Sorted(maps.Keys(e.marked)), " ") + story.Words(facts, event.SourceID)}
}

func (e *entry) addBody(stored store.Body) (doc payload.Doc, readable bool) {
	body := stored.Read()
	if !body.Readable {
		e.add(redact.Text(body.Text(), maxWords))
		return doc, false
	}
	doc = redact.Excerpt(body)
	e.addFields(doc)
	return doc, true
}

func (e *entry) add(text string) {
	if text == "" || e.values[text] {
		return
	}
	e.values[text] = true
	text = text[:min(len(text), max(0, maxWords-e.words.Len()))]
	folded := e.write(text)
	e.write(joined(text))
	if spelled := spellOut(text); spelled != text {
		e.write(changedWords(text, spelled))
	}
	emails(text, func(address string) { e.mark(emailWord(address)) })
	if !hasDigit(text) {
		return
	}
	hashes(text, e.mark)
	nouns(folded, e.mark)
	phones(text, e.addPhone)
	amounts(text, func(amount string, sign rune) {
		e.mark(amountMark + amount)
		if sign != 0 {
			e.markCurrency(signWord(sign))
		}
	})
}

func (e *entry) write(text string) (folded string) {
	folded = fold(text)
	if folded != "" {
		e.words.WriteString(folded)
		e.words.WriteString(betweenValues)
	}
	return folded
}

func (e *entry) mark(word string) {
	if len(e.marked) < maxDistinct/2 {
		e.marked[word] = true
	}
}

func (e *entry) markCurrency(word string) {
	e.marked[word] = true
	e.hasSign = true
}

func (e *entry) addPhone(digits string, world bool) {
	if !world {
		e.mark(localMark + strings.TrimLeft(digits, "0"))
		return
	}
	whole, national := splitPhone(digits)
	e.mark(worldMark + whole)
	e.mark(nationalMark + national)
}

// changedWords keeps a short text whole, so that a full name is found as a phrase.
func changedWords(text, spelled string) string {
	if len(text) <= 200 {
		return spelled
	}
	var changed []string
	for word := range strings.FieldsSeq(text) {
		if spelled := spellOut(word); spelled != word {
			changed = append(changed, spelled)
		}
	}
	return strings.Join(changed, " ")
}

func (e *entry) addFields(doc payload.Doc) {
	var noted []string // the path whose keys were added last
	fields := 0
	for field := range doc.Fields() {
		fields++
		if fields > maxFields || e.words.Len() >= maxWords {
			return
		}
		if field.Value == "" || field.Value == redact.Hidden || field.Kind == payload.Null || field.Kind == payload.Bool {
			continue
		}
		if len(field.Path) > 0 && field.Path[len(field.Path)-1] == redact.LeftOut {
			continue
		}
		e.add(field.Value)
		if len(field.Path) == 0 {
			continue
		}
		if !strings.ContainsFunc(field.Value, unicode.IsDigit) {
			e.addNamed(field.Path[len(field.Path)-1], field.Value)
			continue
		}
		// A key is looked at once, however many values lie under it.
		shared := 0
		for shared < min(len(noted), len(field.Path)) && noted[shared] == field.Path[shared] {
			shared++
		}
		noted = append(noted[:shared], field.Path[shared:]...)
		for _, key := range noted[shared:] {
			e.addKey(key)
		}
		if payload.IsDigits(field.Value) && field.Value != "0" {
			e.addDigits(field)
		}
	}
}

// addNamed notes a currency, and a name that a sender gives in two halves.
func (e *entry) addNamed(key, text string) {
	switch key {
	case "currency", "currency_code", "currencyCode", "presentment_currency":
		if len(text) == 3 && text != e.currency {
			e.currency = cmp.Or(e.currency, text)
			e.markCurrency(currencyWord(text))
		}
	case "first_name", "firstName", "FirstName", "given_name", "firstname":
		e.firstName = text
	case "last_name", "lastName", "LastName", "family_name", "surname", "lastname":
		if e.firstName != "" && len(e.firstName)+len(text) < 200 {
			e.add(e.firstName + " " + text)
		}
		e.firstName = ""
	}
}

// addDigits notes a whole number that only its key shows to be an amount or a phone number.
func (e *entry) addDigits(field payload.Field) {
	key := field.Path[len(field.Path)-1]
	if len(key) > maxKeyBytes || len(field.Value) > maxPhoneDigits {
		return
	}
	if key == "value" && len(field.Path) > 1 {
		key = field.Path[len(field.Path)-2]
	}
	switch use := e.seen[key]; {
	case use.amount && len(e.whole) < maxKeys:
		e.whole[field.Value] = true
	case use.phone && len(field.Value) >= minPhoneDigits:
		// WhatsApp gives a country's code with no + before it.
		e.addPhone(field.Value, false)
		if len(field.Value) > 10 && (field.Value[0] != '0' || field.Value[1] == '0') {
			e.addPhone(field.Value, true)
		}
	}
}

// addWholeAmounts reads 4250 by the sender's convention. Where that is not known, it is found both ways.
func (e *entry) addWholeAmounts(w *wording.Wording) {
	for digits := range e.whole {
		if money := w.Money(digits, e.currency); money.Number != "" && !money.Unsure {
			e.mark(amountMark + amountOf(money.Number))
			continue
		}
		e.mark(amountMark + amountOf(digits))
		if len(digits) > 2 {
			e.mark(amountMark + amountOf(digits[:len(digits)-2]+"."+digits[len(digits)-2:]))
		}
	}
}

const maxKeyBytes = 200

func (e *entry) addKey(key string) {
	if len(e.seen) >= maxKeys || len(key) > maxKeyBytes {
		return
	}
	if _, known := e.seen[key]; known || !strings.ContainsFunc(key, unicode.IsLetter) {
		return
	}
	from := len(e.keys)
	e.keys = slices.AppendSeq(e.keys, strings.FieldsFuncSeq(strings.ToLower(fold(splitCamel(key))), separates))
	words := e.keys[from:]
	e.seen[key] = keyUse{amount: wording.NamesAmount(words), phone: slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"phone", "telephone", "tel", "mobile", "msisdn",
			"contact", "from", "to", "wa", "recipient"}, word)
	})}
}

// firstDistinct cuts text where it passes maxDistinct different words.
func firstDistinct(text string) string {
	if len(text) < 2*maxDistinct {
		return text
	}
	seen, end := map[string]bool{}, 0
	for word := range strings.FieldsFuncSeq(text, separates) {
		seen[word] = true
		if len(seen) > maxDistinct {
			return text[:end]
		}
		end += strings.Index(text[end:], word) + len(word)
	}
	return text
}
