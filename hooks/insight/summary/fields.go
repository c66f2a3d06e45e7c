package summary

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

const (
	// keptFields is more than a prompt can hold.
	keptFields = 300
	// nearItems is how many elements of a list count as near its start.
	nearItems = 10
	// These bound the work on a huge payload. A field past them is left out.
	maxWeighed  = 20_000
	maxDepth    = 16
	maxKeyBytes = 200
	// readBytes is how much of a value is read and masked. It is cut further for the prompt.
	readBytes    = 4000
	maxPathBytes = 120
	maxHidden    = 100
)

// field is one value of a payload that may go into the prompt.
type field struct {
	path, value string
	keys        []string // the whole path, of which path is the end
	text        bool     // a string, or a value that was replaced by a mask
	prose       bool     // written for people, so worth more room
	reference   bool     // an id or an amount, however much it looks like a card or phone number
	kind        payload.Kind
	position    int
	cost        int // the lower, the more telling
}

// selection is the most telling fields of a payload, best first. Values under a
// private key are already replaced; the others are masked on their way out.
type selection struct {
	best   []field
	total  int
	hidden []hiddenValue
}

// hiddenValue was under a private key, and is masked wherever else it appears.
type hiddenValue struct{ value, mask string }

// selectFields keeps a bounded number of the fields of a [redact.Excerpt].
func selectFields(doc payload.Doc) selection {
	var s selection
	var pair namedValue
	weighed, far := 0, 0
	repeats := map[string]int{}
	for leaf := range doc.Fields() {
		if leaf.Value == "" {
			continue
		}
		if len(leaf.Path) > 0 && leaf.Path[len(leaf.Path)-1] == redact.LeftOut {
			items, _ := strconv.Atoi(leaf.Value) // each has a field at least
			s.total += max(items, 0)
			continue
		}
		s.total++
		if weighed == maxWeighed || len(leaf.Path) > maxDepth ||
			slices.ContainsFunc(leaf.Path, func(key string) bool { return len(key) > maxKeyBytes }) {
			continue
		}
		// A long list must not use up the work before the fields that follow it.
		at := locate(leaf.Path)
		if at.items >= nearItems {
			far++
			if far > keptFields {
				continue
			}
		}
		weighed++
		key := redact.KeyWords(at.key)
		f := field{path: strings.Clone(joinPath(leaf.Path)), value: strings.Clone(payload.ClipWords(leaf.Value, readBytes)),
			text: leaf.Kind == payload.String, position: s.total, kind: leaf.Kind}
		for _, step := range leaf.Path {
			f.keys = append(f.keys, strings.Clone(step))
		}
		f.prose = proseKey.MatchString(key)
		f.reference = referenceKey.MatchString(redact.KeyWords(at.parent) + " " + key)
		// Shops give one amount and its currency dozens of times.
		f.cost = cost(key, leaf) + at.items + min(repeats[f.value], 4)
		repeats[f.value]++
		mask := redact.MaskOfPath(at.parent, at.key)
		if mask == "" && leaf.Value == redact.Hidden {
			mask = redact.SecretMask
		}
		if mask == "" && leaf.Kind == payload.Number && !f.reference && redact.IsCard(leaf.Value) {
			mask = redact.CardMask
		}
		s.best = append(s.best, f)
		if mask != "" && leaf.Kind != payload.Bool {
			s.conceal(f, mask)
		}
		if value, mask := pair.add(at.key, leaf, f); mask != "" {
			s.conceal(value, mask)
		}
		if len(s.best) == 4*keptFields {
			s.keepBest()
		}
	}
	s.keepBest()
	slices.SortStableFunc(s.hidden, func(a, b hiddenValue) int { return cmp.Compare(len(b.value), len(a.value)) })
	return s
}

func (s *selection) keepBest() {
	slices.SortFunc(s.best, func(a, b field) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(a.position, b.position))
	})
	s.best = s.best[:min(len(s.best), keptFields)]
}

// conceal replaces a field's value, there and wherever else it appears.
func (s *selection) conceal(f field, mask string) {
	s.hide(f.value, mask)
	for i := len(s.best) - 1; i >= 0; i-- {
		if kept := &s.best[i]; kept.position == f.position {
			kept.value, kept.text, kept.cost = mask, true, f.cost+4
			return
		}
	}
}

// hide notes a private value, to be masked wherever it appears. Short values and plain words are not
// noted, since they would match too much else.
func (s *selection) hide(value, mask string) {
	word := len(value) < 12 && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	if len(value) >= 6 && !word && value != redact.Hidden && len(s.hidden) < maxHidden {
		s.hidden = append(s.hidden, hiddenValue{value, mask})
	}
}

func (s *selection) mask(text string) string { return s.maskField(field{value: text}) }

func (s *selection) maskField(f field) string {
	// An id or an amount keeps its digits even if a private value has the same.
	if f.reference && payload.IsDigits(f.value) {
		return f.value
	}
	text := f.value
	for _, h := range s.hidden {
		text = strings.ReplaceAll(text, h.value, h.mask)
	}
	if f.reference {
		return redact.MaskWords(text)
	}
	return redact.MaskText(text)
}

// place is where a leaf is: its key and its parent's, and how far down lists.
type place struct {
	parent, key string
	items       int
}

func locate(path []string) (at place) {
	for _, step := range path {
		if payload.IsDigits(step) {
			index, _ := strconv.Atoi(step[:min(len(step), 3)]) // enough digits to pass nearItems
			at.items += min(index, nearItems)
		} else {
			at.parent, at.key = at.key, step
		}
	}
	return at
}

func joinPath(path []string) string {
	return cmp.Or(strings.Join(path[max(0, len(path)-6):], "."), "value")
}

var (
	proseKey     = regexp.MustCompile(`\b(text|message|title|subject|description|summary|body|note|comment|reason|error)$`)
	tellingKey   = regexp.MustCompile(`\b(type|event|action|status|state|name|number|amount|total|price|currency|quantity|login|username|ref|plan|order|order id|merged|conclusion)$|^(amount|total|currency)\b`)
	noiseKey     = regexp.MustCompile(`\b(url|uri|href|link|links|node id|gravatar id|graphql api id|sha|hash|etag|fingerprint|user agent|ip|version|object)$`)
	referenceKey = regexp.MustCompile(`\b(id|ids|sid|order|invoice|sku|ref|reference|amount|total|subtotal|price|quantity|barcode|timestamp|ts|at|time|created|` +
		`(order|invoice|tracking|receipt|ticket|serial|confirmation) (number|numbers|no|name))$`)
)

// cost ranks a field: shallow before deep, and what people ask about before
// links, hashes and settings that are off.
func cost(key string, leaf payload.Field) int {
	depth := min(len(leaf.Path), 8)
	switch {
	case noiseKey.MatchString(key), strings.HasPrefix(leaf.Value, "http"):
		return depth + 12
	case leaf.Value == "false", leaf.Value == "0", leaf.Value == "0.00":
		return depth + 8
	case proseKey.MatchString(key), tellingKey.MatchString(key):
		return depth
	case key == "id":
		return depth + 2
	}
	return depth + 4
}

// namedValue follows pairs such as {"name":"phone","value":"…"}, in either order,
// and [["Phone","…"]]. Shops, forms and loggers send their users' own fields so.
type namedValue struct {
	object []string
	mask   string // for the name, once it has come
	value  field  // likewise
}

// add takes the next leaf. It returns the pair's value and its mask when that
// leaf completes a pair with a private name.
func (n *namedValue) add(key string, leaf payload.Field, f field) (value field, mask string) {
	depth := len(leaf.Path)
	if depth >= 2 && payload.IsDigits(leaf.Path[depth-2]) && payload.IsDigits(leaf.Path[depth-1]) {
		key = leaf.Path[depth-1]
	}
	isName, isValue := redact.PairHalf(key)
	isName = isName || key == "0"
	if !isName && !isValue && key != "1" {
		return field{}, ""
	}
	if object := leaf.Path[:max(0, depth-1)]; !slices.Equal(n.object, object) {
		*n = namedValue{object: slices.Clone(object)}
	}
	if isName {
		n.mask = cmp.Or(n.mask, redact.MaskOfKey(leaf.Value[:min(len(leaf.Value), maxPathBytes)]))
	} else if leaf.Kind != payload.Bool {
		n.value = f
	}
	if n.mask == "" || n.value.position == 0 {
		return field{}, ""
	}
	value, n.value = n.value, field{}
	return value, n.mask
}
