package summary

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bojanz/currency"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
)

// maxEvidence bounds the text that a line is checked against. All that the model was shown is in it.
const maxEvidence = 256 << 10

// anyKind stands for the ids whose keys do not say what they are of.
const anyKind = ""

// evidence is what an event says, in the forms in which a line may repeat it.
type evidence struct {
	text    string          // its type, built-in line, keys and values, in lower case
	words   string          // the same, as [spaced] gives it
	numbers map[string]bool // as [canonical] writes them; also counts of items
	// amounts has the signs or codes with which each number is money. main is the number that the event is about.
	amounts    map[string][]string
	main       string
	unsure     []string // amounts whose unit is not known, which may only be copied
	currencies []string
	moments    []moment
	references map[string][]string // by kind
	// state is what its type and its status say has happened, and remarks what any other text mentions.
	state, remarks map[outcome]string
}

var (
	idKey        = regexp.MustCompile(`\b(id|uuid|number|no|nr|ref|reference|code|name|order|invoice|ticket)$`)
	addressKey   = regexp.MustCompile(`\b(zip|post|postal|house|street|address|phone|card|country|customer|user)\b`)
	statusKey    = regexp.MustCompile(`\b(status|state|result|outcome|conclusion|action|event|type)$`)
	unsureAmount = regexp.MustCompile(`\d+ [A-Z]{3}` + regexp.QuoteMeta(wording.OrCents))
)

// evidenceOf reads an event. prompt is what the model is shown of it.
func evidenceOf(eventType, builtIn, prompt string, doc payload.Doc, known facts) *evidence {
	e := &evidence{numbers: map[string]bool{}, amounts: map[string][]string{}, references: map[string][]string{},
		state: outcomesIn(redact.KeyWords(eventType) + " " + known.Step.Word), remarks: map[outcome]string{}}
	typeSays := len(e.state) > 0 && e.state[begun] == ""
	for _, r := range known.References {
		e.references[r.Kind] = append(e.references[r.Kind], plainID(r.Value))
	}
	if money := known.Step.Money; money.Number != "" && !money.Unsure {
		whole, fraction, _ := strings.Cut(money.Number, ".")
		e.main = canonical(whole, fraction)
	}
	var text strings.Builder
	counts := map[string]int{} // by the path of a list, and of the quantities in it
	add := func(doc payload.Doc, most int) {
		for leaf := range redact.Fields(doc) {
			if text.Len() > most {
				break
			}
			value, at := payload.ClipWords(leaf.Value, readBytes), locate(leaf.Path)
			key := redact.KeyWords(payload.ClipWords(at.key, maxKeyBytes))
			text.WriteString(payload.ClipWords(at.key, maxKeyBytes) + "\n" + key + "\n" + value + "\n")
			e.addID(redact.KeyWords(payload.ClipWords(at.parent, maxKeyBytes))+" "+key, value)
			e.addOutcome(key, value, !typeSays && len(leaf.Path) <= 3)
			e.addValue(key, value, len(known.amounts) > 0)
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
	for _, amount := range known.amounts {
		e.addText(amount.Value)
	}
	e.addText(eventType + "\n" + builtIn)
	e.text = strings.ToLower(text.String() + eventType + "\n" + builtIn)
	e.words = spaced(e.text + " " + redact.KeyWords(eventType))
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

// addID takes a key's words after its parent's.
func (e *evidence) addID(keys, value string) {
	if !idKey.MatchString(keys) || addressKey.MatchString(keys) {
		return
	}
	for kind := range numberedNouns {
		if strings.Contains(keys, kind) {
			e.references[kind] = append(e.references[kind], plainID(value))
		}
	}
	e.references[anyKind] = append(e.references[anyKind], plainID(value))
}

// addOutcome lets a field near the top decide the state of an event whose type does not.
func (e *evidence) addOutcome(key, value string, decides bool) {
	var found map[outcome]string
	switch {
	case value == "true":
		found = outcomesIn(key)
	case value == "false" && outcomesIn(key)[succeeded] != "":
		found = map[outcome]string{failed: key}
	case statusKey.MatchString(key), proseKey.MatchString(key), key == "":
		found = outcomesIn(redact.KeyWords(value))
	case payload.IsDigits(value) && value != "0": // as in amount_refunded, or a count of failed tests
		found, decides = outcomesIn(key), false
	}
	maps.Copy(e.remarks, found)
	if found[negated] != "" {
		found = map[outcome]string{failed: found[negated]}
	}
	if decides && (len(found) == 1 || statusKey.MatchString(key)) {
		maps.Copy(e.state, found)
	}
}

// addValue leaves out a whole amount if the facts have them formatted, since it may be in cents.
func (e *evidence) addValue(key, value string, hasAmounts bool) {
	code := strings.ToUpper(value)
	if strings.Contains(key, "currency") && currency.IsValid(code) && code != "" && !slices.Contains(e.currencies, code) {
		e.currencies = append(e.currencies, code)
	}
	if at := payload.ParseTime(value); !at.IsZero() && len(e.moments) < keptFields {
		e.moments = append(e.moments, momentsOf(at.UTC())...)
	}
	switch {
	case strings.Contains(key, "phone"):
		e.numbers[canonical(payload.OnlyDigits(value), "")] = true // its groups of digits are not numbers
	case !hasAmounts || !payload.IsDigits(value) || !wording.NamesAmount(strings.Fields(key)):
		e.addText(value)
	}
}

// addText takes the dates, references and numbers in a text, but not the stray digits of a hash.
func (e *evidence) addText(text string) {
	text = asciiDigits(text)
	if !strings.ContainsAny(text, "0123456789") {
		return
	}
	text = unsureAmount.ReplaceAllStringFunc(text, func(amount string) string {
		e.unsure = append(e.unsure, amount)
		return " ; "
	})
	if strings.Trim(text, "0123456789") != "" && len(e.moments) < keptFields {
		text = withoutMoments(text, func(written string, meanings []moment) bool {
			e.moments = append(e.moments, meanings...)
			return len(written) > len("12/31") // a shorter one may be two numbers
		})
		for kind, pattern := range numbered {
			for _, m := range pattern.FindAllStringSubmatch(text, -1) {
				e.references[kind] = append(e.references[kind], plainID(m[1]))
			}
		}
	}
	for _, at := range number.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		if len(found) < 3 && isLetterAt(text, at[0]-1) && isLetterAt(text, at[1]) {
			continue
		}
		e.addNumber(found, marksMoney(text, at[0], at[1]))
	}
	// A phone or card number, however it is spaced.
	if digits := payload.OnlyDigits(text); len(digits) >= 7 && len(digits) > len(text)/2 {
		e.numbers[canonical(digits, "")] = true
	}
}

func (e *evidence) addNumber(found, mark string) {
	for _, n := range readings(found) {
		e.numbers[n] = true
		if mark != "" && !slices.Contains(e.amounts[n], mark) {
			e.amounts[n] = append(e.amounts[n], mark)
		}
	}
	for _, part := range strings.FieldsFunc(found, isGroupSpace) {
		if part != found {
			e.addNumber(part, mark)
		}
	}
}
