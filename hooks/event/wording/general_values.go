package wording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// rank orders the values that a general line can hold, the most telling first.
type rank int

const (
	rankName rank = iota
	rankAmount
	rankOutcome
	rankText
	rankNumber
	rankID
	unfit
)

// The last words of the keys that a line prefers.
var (
	nameWords = []string{"name", "title", "subject", "summary", "message",
		"text", "description", "headline", "alertname"}
	outcomeWords = []string{"status", "state", "result", "outcome", "conclusion", "decision",
		"severity", "success", "successful", "reason", "error"}
	preferredWords = slices.Concat(nameWords, outcomeWords,
		[]string{"amount", "total", "price", "value", "gross", "cost", "fee", "balance"})
)

// mayBePreferred is a quick look at a key's end, since the line is written before the sender is answered.
func mayBePreferred(key string) bool {
	return key != "" && slices.ContainsFunc(preferredWords, func(word string) bool {
		return len(key) >= len(word) && key[len(key)-1]|0x20 == word[len(word)-1] &&
			strings.EqualFold(key[len(key)-len(word):], word)
	})
}

// candidate is a value for a general line. Its key and its parent's are in words.
type candidate struct {
	parent, key, text string
	rank              rank
	formatted         bool // money, which needs no label
}

// candidates lists the values near the top of an object, level by level. Of a list it reads the first entry.
func (w *Wording) candidates(subject payload.Object) []candidate {
	const maxObjects, maxMembers, maxDepth, enoughTexts = 12, 32, 4, 4
	type level struct {
		raw, name string
		depth     int
	}
	var found []candidate
	texts := 0
	levels := make([]level, 1, maxObjects)
	for i := 0; i < len(levels); i++ {
		at, o := levels[i], subject
		if i > 0 {
			o = payload.Index(gjson.Parse(at.raw))
		}
		for _, m := range o.Members[:min(len(o.Members), maxMembers)] {
			if texts >= enoughTexts && m.Raw[0] != '{' && m.Raw[0] != '[' && !mayBePreferred(m.Key) {
				continue
			}
			key, value := m.Key, gjson.Parse(m.Raw)
			if len(key) > maxValueRunes || strings.ContainsFunc(key, func(r rune) bool { return r < 'a' || r > 'z' }) {
				key = words(key)
			}
			if value.IsArray() {
				value = value.Get("0")
			}
			if value.IsObject() {
				if len(levels) < maxObjects && at.depth < maxDepth && !isAside(key) && !mayBeSecret(key, "") {
					levels = append(levels, level{value.Raw, key, at.depth + 1})
				}
				continue
			}
			c := candidate{parent: at.name, key: key, text: payload.Scalar(value)}
			switch {
			case value.IsBool():
				c.text = value.Raw
			case key == "first name" || key == "last name":
				c.key = "name"
				c.text = strings.TrimSpace(o.Text("first_name|firstName|FirstName") + " " + o.Text("last_name|lastName|LastName"))
			}
			c.rank = c.judge()
			if c.rank == rankAmount {
				money := w.formatMoney(c.text, cmp.Or(o.Text(currencyKeys+"|Currency|mc_currency"), subject.Text(currencyKeys)))
				if money != "" {
					c.text, c.formatted = money, true
				} else if !isAmountKey(key) && !isAmountKey(at.name) {
					c.rank = rankNumber
				}
			}
			if c.rank != unfit {
				found = append(found, c)
			}
			if c.rank == rankText && !strings.Contains(c.text, ":") { // which may be a time
				texts++
			}
		}
	}
	return found
}

func (c candidate) judge() rank {
	last, number := lastWord(c.key), isAmount(c.text)
	switch {
	case c.text == "", c.text == redact.Hidden, isPlumbing(c.key),
		strings.Contains(c.text, "://") && !strings.Contains(c.text, " "):
		return unfit
	case slices.Contains(outcomeWords, last):
		return rankOutcome
	case c.text == "true", c.text == "false":
		return unfit
	case (isAmountKey(c.key) || last == "value" || last == "gross") && plainNumber(c.text) != "":
		return rankAmount
	case isOneOf(last, "id", "ids", "uuid", "guid", "sid", "arn", "etag", "sha"), looksLikeID(c.text):
		return rankID
	case number:
		return rankNumber
	case slices.Contains(nameWords, last):
		return rankName
	}
	return rankText
}

// mayBeShown makes the slower checks, which only the best candidates get.
func (c candidate) mayBeShown() bool {
	isTime := (strings.Contains(c.text, ":") || strings.Contains(c.text, ".")) && !payload.ParseTime(c.text).IsZero()
	return !isTime && !mayBeSecret(strings.TrimSpace(c.parent+" "+c.key), c.text)
}

// addTelling fills a line with the best candidates: one of each rank before a second of any, and an id only to go
// with little else.
func (d *details) addTelling(head string, found []candidate, titled bool) {
	const wanted = 3
	if len(found) == 0 {
		return
	}
	d.head = strings.Fields(strings.ToLower(head))
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
	for _, firstOfRank := range [...]bool{true, false} {
		for i, c := range found {
			leads := c.rank <= rankOutcome && (i == 0 || found[i-1].rank != c.rank) && (c.rank != rankName || !titled)
			if len(d.parts) >= wanted || leads != firstOfRank || c.rank == rankID && len(d.parts) > 1 {
				continue
			}
			if c.rank == rankOutcome && slices.Contains(d.head, strings.ToLower(c.text)) || !c.mayBeShown() {
				continue
			}
			before := len(d.parts)
			switch {
			case c.formatted:
				if !slices.Contains(d.parts, c.text) {
					d.add("", c.text)
				}
			case leads && c.rank == rankName:
				d.add("", c.text)
				if len(d.parts) > before {
					d.parts = slices.Concat(d.parts[before:], d.parts[:before])
				}
			default:
				d.add(d.label(c), c.text)
			}
		}
	}
}

// label names a value by its key, after those words of its parent's that the line does not have yet.
func (d *details) label(c candidate) string {
	own := strings.Fields(c.key)
	var label []string
	if !isOneOf(c.parent, "data", "payload", "object", "attributes", "properties",
		"current", "event", "body", "details", "meta", "message") &&
		len(own) < 2 && strings.Count(c.parent, " ") < 2 {
		label = strings.Fields(singular(c.parent))
	}
	label = slices.DeleteFunc(label, func(word string) bool {
		return slices.Contains(d.head, word) || slices.Contains(own, word)
	})
	d.head = append(d.head, label...)
	for len(own) > 1 && own[1] != "id" && slices.Contains(d.head, own[0]) {
		own = own[1:]
	}
	return strings.Join(append(label, own...), " ")
}

func isOneOf(word string, list ...string) bool { return slices.Contains(list, word) }

// looksLikeID knows a UUID, a hash and the like by their length and their digits.
func looksLikeID(text string) bool {
	digits := 0
	for i := range min(len(text), 64) {
		switch c := text[i]; {
		case c == ' ', c == '@':
			return false
		case c >= '0' && c <= '9':
			digits++
		}
	}
	return len(text) >= 16 && digits >= 5
}

// isAside names the objects that are not about what happened now.
func isAside(key string) bool {
	return isOneOf(key, "links", "headers", "header", "old", "before") || strings.HasPrefix(key, "previous")
}

// mayBeSecret is stricter than [redact.IsSecretKey], since a line loses little by passing over a value.
func mayBeSecret(name, text string) bool {
	switch lastWord(name) {
	case "key", "hash", "salt", "nonce", "pan", "iban":
		return true
	case "session":
		return text != ""
	case "code": // A one-time code, unlike 404 or SUMMER10.
		return len(text) > 3 && payload.IsDigits(text)
	}
	return redact.IsSecretKey(name) || strings.HasSuffix(name, "session id") || strings.HasSuffix(name, "account number")
}

// isPlumbing reports whether a key, in words, is about the delivery and not about what happened.
func isPlumbing(key string) bool {
	switch key {
	case "id", "event id", "eventid", "notification id", "object", "type", "source", "specversion", "datacontenttype",
		"currency", "currency code", "mc currency", "pending webhooks", "data base64", "admin graphql api id", "charset", "v":
		return true
	}
	return IsTimeKey(key) || isOneOf(lastWord(key), "version", "retry", "retries",
		"attempts", "seq", "sequence", "index", "offset")
}
