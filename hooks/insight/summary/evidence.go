package summary

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bojanz/currency"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// maxEvidence bounds the text that a line is checked against. All that the model was shown is in it.
const maxEvidence = 256 << 10

// evidence is what an event says, in the forms in which a line may repeat it.
type evidence struct {
	text       string          // its type, built-in line, keys and values, in lower case
	numbers    map[string]bool // as [canonical] writes them; also counts of items
	amounts    map[string]bool // those that may be money, in major units
	currencies []string
	dates      []date
}

// date is a time in the event. A line may repeat its parts as numbers only if it also names that date's
// year, month or time.
type date struct {
	signs []string // any of these in the line shows that
	parts []string
}

var (
	// notMoney are the keys whose whole numbers are never amounts.
	notMoney = regexp.MustCompile(`\b(id|ids|sid|number|no|order|invoice|sku|ref|reference|count|quantity|qty|at|time|timestamp|ts|created|zip|code|phone|version|year|month)$`)
	// formatted is an amount as a built-in line gives it once the sender's convention is known.
	formatted = regexp.MustCompile(`(?:\p{Sc}|\b[A-Z]{3}[ \x{a0}])(\d[\d,]*(?:\.\d+)?)`)
)

// evidenceOf reads an event. prompt is what the model is shown of it.
func evidenceOf(eventType, builtIn, prompt string, doc payload.Doc) *evidence {
	e := &evidence{numbers: map[string]bool{}, amounts: map[string]bool{}}
	var text strings.Builder
	counts := map[string]int{} // by the path of a list, and of the quantities in it
	add := func(doc payload.Doc, most int) {
		for leaf := range redact.Fields(doc) {
			if text.Len() > most {
				break
			}
			value := payload.ClipWords(leaf.Value, readBytes)
			key := payload.ClipWords(locate(leaf.Path).key, maxKeyBytes)
			text.WriteString(key + "\n" + value + "\n")
			e.addValue(redact.KeyWords(key), value)
			countItems(counts, leaf)
		}
	}
	add(doc, maxEvidence)
	if text.Len() > maxEvidence {
		add(payload.FromValidJSON([]byte(prompt)), 2*maxEvidence)
	}
	for _, n := range counts {
		e.numbers[strconv.Itoa(n)] = true
	}
	e.addText(eventType + "\n" + builtIn)
	e.trustBuiltIn(builtIn)
	e.text = strings.ToLower(text.String() + eventType + "\n" + builtIn)
	return e
}

func countItems(counts map[string]int, leaf payload.Field) {
	for i, step := range leaf.Path[:min(len(leaf.Path), maxDepth)] {
		index, err := strconv.Atoi(step)
		if err != nil || len(counts) > maxWeighed {
			continue
		}
		list := strings.Join(leaf.Path[:i], ".")
		counts[list] = max(counts[list], index+1)
		if n, err := strconv.Atoi(leaf.Value); err == nil && i == len(leaf.Path)-2 &&
			slices.Contains([]string{"quantity", "qty"}, strings.ToLower(leaf.Path[i+1])) {
			counts[list+"|quantity"] += n
		}
	}
}

func (e *evidence) addValue(key, value string) {
	code := strings.ToUpper(value)
	if strings.Contains(key, "currency") && currency.IsValid(code) && code != "" && !slices.Contains(e.currencies, code) {
		e.currencies = append(e.currencies, code)
	}
	if at := payload.ParseTime(value); !at.IsZero() && len(e.dates) < keptFields {
		e.addDate(at.Format("2006-01-02T15:04:05"))
	}
	if isoDate.MatchString(value) {
		e.addDate(value) // as the sender wrote it, in its own zone
		return
	}
	if strings.Contains(key, "phone") {
		e.numbers[canonical(payload.OnlyDigits(value), "")] = true // its groups of digits are not numbers
		return
	}
	unsigned := strings.TrimPrefix(strings.TrimSpace(value), "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	if !payload.IsDigits(whole) || fraction != "" && !payload.IsDigits(fraction) {
		e.addText(value)
		return
	}
	n := canonical(whole, fraction)
	e.numbers[n] = true
	if fraction == "" && notMoney.MatchString(key) {
		return
	}
	e.amounts[n] = true
	if fraction == "" {
		for _, major := range [...]string{shifted(whole, 2), shifted(whole, 3)} {
			e.amounts[major] = true
		}
	}
}

var isoDate = regexp.MustCompile(`^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?[\d.:+Z UTC-]*)?$`)

func (e *evidence) addDate(text string) {
	match := isoDate.FindStringSubmatch(text)
	month, _ := strconv.Atoi(match[2])
	if month < 1 || month > 12 || len(e.dates) == keptFields {
		return
	}
	d := date{signs: []string{match[1], "janfebmaraprmayjunjulaugsepoctnovdec"[3*month-3:][:3]}}
	if match[4] != "" {
		d.signs = append(d.signs, match[4]+":"+match[5])
	}
	for _, part := range match[1:] {
		d.parts = append(d.parts, canonical(part, ""))
	}
	e.dates = append(e.dates, d)
}

// addText takes the numbers in a text, but not the stray digits of a hash.
func (e *evidence) addText(text string) {
	text = asciiDigits(text)
	for _, at := range number.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		if len(found) < 3 && isLetterAt(text, at[0]-1) && isLetterAt(text, at[1]) {
			continue
		}
		for _, n := range readings(found) {
			e.numbers[n] = true
			if marksMoney(text, at[0], at[1]) != "" || strings.Contains(n, ".") {
				e.amounts[n] = true
			}
		}
		for _, part := range strings.FieldsFunc(found, isGroupSpace) {
			for _, n := range readings(part) {
				e.numbers[n] = true
			}
		}
	}
	// A phone or card number, however it is spaced.
	if digits := payload.OnlyDigits(text); len(digits) >= 7 && len(digits) > len(text)/2 {
		e.numbers[canonical(digits, "")] = true
	}
}

// trustBuiltIn settles whether 1999 means 19.99 or 1,999. Once the built-in line has formatted an amount
// one way, the other readings no longer count as amounts of this event.
func (e *evidence) trustBuiltIn(line string) {
	var settled []string
	for _, match := range formatted.FindAllStringSubmatch(line, -1) {
		whole, fraction, _ := strings.Cut(strings.ReplaceAll(match[1], ",", ""), ".")
		for _, other := range [...]string{canonical(whole+fraction, ""),
			shifted(whole+fraction, 2), shifted(whole+fraction, 3)} {
			delete(e.amounts, other)
		}
		settled = append(settled, canonical(whole, fraction))
	}
	for _, n := range settled {
		e.amounts[n] = true
	}
}
