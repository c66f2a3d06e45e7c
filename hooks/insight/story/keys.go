package story

import (
	"crypto/sha256"
	"encoding/base32"
	"regexp"
	"strings"

	"onceover/hooks/event/wording"
)

// key is a reference as it is compared and looked up.
type key struct{ kind, value string }

func keyOf(r wording.Reference) key { return key{r.Kind, plain(r.Value)} }

var dashed = regexp.MustCompile(`^[a-z]{1,5}[- ]\d+$`)

// plain makes A-1234 and a1234 one value.
func plain(value string) string {
	value = strings.ToLower(value)
	if at := strings.IndexAny(value, "- "); at > 0 && at <= 5 && dashed.MatchString(value) {
		return value[:at] + value[at+1:]
	}
	return value
}

// isUnique reports whether a value looks made so that no other sender has it, as a
// link, a UUID, Stripe's ids and Shopify's long ones do. An order's number does not.
func isUnique(value string) bool {
	const mixedRun, plainRun = 10, 13
	letters, digits := 0, 0
	for i := range len(value) {
		switch c := value[i]; {
		case c >= '0' && c <= '9':
			digits++
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			letters++
		default:
			letters, digits = 0, 0
		}
		// A few letters before digits are a shop's prefix.
		if letters+digits >= plainRun || letters > 3 && digits > 0 && letters+digits >= mixedRun {
			return true
		}
	}
	return strings.Contains(value, "://") || len(value) == 36 && strings.Count(value, "-") == 4
}

var lowerBase32 = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

const valueDigits, kindDigits = 10, 3

func digest(text string, digits int) string {
	sum := sha256.Sum256([]byte(text))
	return lowerBase32.EncodeToString(sum[:10])[:digits]
}

// id names a key in links and in the search index. People keep those links, so the recipe must never change.
// With no kind, it is the start of the ids of all kinds.
func (k key) id() string {
	if k.kind == "" {
		return digest(k.value, valueDigits)
	}
	return digest(k.value, valueDigits) + digest(k.kind, kindDigits)
}

var validID = regexp.MustCompile(`^[0-9a-z]{13}$`)

// These begin the index's words for references. No typed word can, since search drops the letter ʞ.
const storyWord, customerWord = "ʞʞr", "ʞʞc"

// customerID keeps customer 7 of one source apart from customer 7 of another.
func customerID(r wording.Reference, sourceID string) string {
	k := keyOf(r)
	if r.Kind != wording.KindEmail && !isUnique(r.Value) {
		k.value += "\n" + sourceID
	}
	return k.id()
}

// Words returns the words of the search index under which an event's references are looked up.
func Words(facts wording.StoryFacts, sourceID string) string {
	var words strings.Builder
	for _, r := range facts.References {
		if r.IsCustomer() {
			words.WriteString(" " + customerWord + customerID(r, sourceID))
		} else if r.Role != wording.Shared {
			words.WriteString(" " + storyWord + keyOf(r).id())
		}
	}
	return words.String()
}
