package payload

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// MaxIndexed bounds an object's index. Real events have far fewer members at one level.
const MaxIndexed = 4096

// Object is a JSON value with its members indexed in one pass, so that a dozen
// look-ups do not each scan the body.
type Object struct {
	Raw string
	// Members are the first [MaxIndexed] members of an object. Any other value has none.
	Members []Member

	// initials has a bit for the first two bytes of each member's key. Most look-ups miss, and it settles those.
	initials [4]uint64
}

// initialsBit gives the place of a key, or of a path's first key, in Object.initials.
func initialsBit(path string) (word uint8, bit uint64) {
	var hash uint8
	for i := 0; i < min(len(path), 2) && path[i] != '.'; i++ {
		hash = hash*37 + path[i]
	}
	return hash / 64, 1 << (hash % 64)
}

func (o *Object) mayHave(path string) bool {
	word, bit := initialsBit(path)
	return o.initials[word]&bit != 0
}

// Member is a key and its value, as JSON.
type Member struct{ Key, Raw string }

// Index reads the members of an object. It takes any value, and opens a string that holds JSON.
func Index(value gjson.Result) Object {
	value = Open(value)
	o := Object{Raw: value.Raw}
	if value.IsObject() {
		o.Members = make([]Member, 0, 16)
		members(value.Raw, func(key, raw string) bool {
			o.Members = append(o.Members, Member{key, raw})
			word, bit := initialsBit(key)
			o.initials[word] |= bit
			return len(o.Members) < MaxIndexed
		})
	}
	return o
}

// members yields the keys and raw values of a valid object. gjson's ForEach would decode, and so copy, each string.
func members(object string, yield func(key, raw string) bool) {
	text := shared(object)
	for at := 1; ; {
		keyStart, keyEnd := nextValue(text, at)
		start, end := nextValue(text, keyEnd)
		if keyEnd-keyStart < len(`""`) || start == end {
			return
		}
		key := object[keyStart+1 : keyEnd-1]
		if strings.IndexByte(key, '\\') >= 0 {
			key = gjson.Parse(object[keyStart:keyEnd]).Str
		}
		if !yield(key, object[start:end]) {
			return
		}
		at = end
	}
}

// nextValue finds the next key or value from an offset. At a closing bracket it is empty.
func nextValue(text []byte, at int) (start, end int) {
	for at < len(text) && isSeparator(text[at]) {
		at++
	}
	start = at
	for depth := 0; at < len(text); {
		switch c := text[at]; {
		case c == '"':
			at = stringEnd(text, at)
		case c == '{' || c == '[':
			depth++
			at++
		case depth == 0:
			return start, literalEnd(text, at)
		case c == '}' || c == ']':
			depth--
			at++
		default:
			at++
		}
		if depth == 0 {
			break
		}
	}
	return start, at
}

// All yields every member's key and raw value, also those beyond the index.
func (o Object) All(yield func(key, raw string) bool) {
	if len(o.Members) == MaxIndexed {
		members(o.Raw, yield)
		return
	}
	for _, m := range o.Members {
		if !yield(m.Key, m.Raw) {
			return
		}
	}
}

// Get returns the value at a dotted path of plain keys that starts at an indexed member.
func (o Object) Get(path string) gjson.Result {
	if !o.mayHave(path) {
		return gjson.Result{}
	}
	key, rest, nested := strings.Cut(path, ".")
	for _, m := range o.Members {
		switch {
		case m.Key != key:
		case !nested:
			return gjson.Parse(m.Raw)
		case m.Raw[0] == '{' || m.Raw[0] == '[':
			return get(m.Raw, rest)
		case m.Raw[0] == '"':
			if inner, ok := Inner(unquote(m.Raw)); ok {
				return inner.Get(rest)
			}
		}
	}
	return gjson.Result{}
}

// Text returns the first string or number that is not blank, among paths separated by |.
func (o Object) Text(paths string) string {
	_, text := o.Find(paths)
	return text
}

// Find is [Object.Text], and also says which path had it.
func (o Object) Find(paths string) (path, text string) {
	for more := true; more; {
		path, paths, more = cutPath(paths)
		if !o.mayHave(path) {
			continue
		}
		if text := Scalar(o.Get(path)); text != "" {
			return path, text
		}
	}
	return "", ""
}

// cutPath is [strings.Cut] at the first |, which it finds sooner in so short a text.
func cutPath(paths string) (first, rest string, more bool) {
	for i := range len(paths) {
		if paths[i] == '|' {
			return paths[:i], paths[i+1:], true
		}
	}
	return paths, "", false
}

// Time returns the first time among paths separated by |.
func (o Object) Time(paths string) time.Time {
	for more := true; more; {
		var path string
		path, paths, more = cutPath(paths)
		if !o.mayHave(path) {
			continue
		}
		if t := ParseTime(Scalar(o.Get(path))); !t.IsZero() {
			return t
		}
	}
	return time.Time{}
}

// Scalar returns a string's text or a number's exact digits, and "" for a blank string or any other value.
func Scalar(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	if strings.TrimSpace(value.Str) == "" {
		return ""
	}
	return value.Str
}

// ParseTime reads Unix seconds or milliseconds from 2001 to 2099, or a date with
// a time and a zone. Anything else is the zero time: a guessed zone would mislead.
func ParseTime(text string) time.Time {
	if len(text) < 10 || len(text) > 40 {
		return time.Time{}
	}
	if whole, _, _ := strings.Cut(text, "."); IsDigits(whole) {
		const first, last = 1_000_000_000, 4_102_444_800
		switch n, _ := strconv.ParseInt(whole, 10, 64); { // An overflow gives a number out of range.
		case n >= first && n < last:
			return time.Unix(n, 0).UTC()
		case n >= first*1000 && n < last*1000:
			return time.UnixMilli(n).UTC()
		}
		return time.Time{}
	}
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00",
		"2006-01-02 15:04:05 UTC", "2006-01-02 15:04:05 -0700", time.RFC1123Z, http.TimeFormat} {
		if t, err := time.Parse(layout, text); err == nil && t.Year() > 1970 && t.Year() < 9999 {
			return t.UTC()
		}
	}
	return time.Time{}
}
