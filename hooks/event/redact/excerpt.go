package redact

import (
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
)

// MaxWhole is the size of the largest document that people, the search index and the model read whole. Redacting
// and opening a document copy it several times, and a byte that is not UTF-8 triples, so of a larger one they all
// read what [Shorten] keeps. That bounds their memory and time, whatever the body is like.
const MaxWhole = 1 << 20

const (
	// A shortened document has about largeRoom bytes, and smallRoom more for its objects' small members.
	largeRoom, smallRoom = 768 << 10, 128 << 10
	smallMember          = 1 << 10
	// Each level that is too large reads its value once more, so deeper ones are left out.
	maxShortenedDepth = 12
	maxKeyBytes       = 256
)

// LeftOut is the key of the object that ends a shortened list. Its value counts the items that are missing.
const LeftOut = "(left out)"

const leftOutJSON = `"…"`

// Excerpt returns a body's document as viewers and the model read it: opened, with no secret, and bounded.
func Excerpt(body payload.Body) payload.Doc {
	return clipKeys(Doc(Keys(Shorten(body.Doc, body.SecretKeys), body.SecretKeys).Opened()))
}

// Shorten returns a document of up to [MaxWhole] as it is. Of a larger one it keeps the start of each long text and
// list, and the small members around them. That comes with its secrets hidden, as by [Keys] and [Doc], since only the
// whole document can show that a value is a copy of one.
func Shorten(doc payload.Doc, keys []string) payload.Doc {
	if len(doc.JSON()) <= MaxWhole {
		return doc
	}
	json := rawOf(doc)
	s := shortener{smallRoom: smallRoom}
	s.value(json, largeRoom, 0)
	short := rawOf(Keys(payload.FromValidJSON(s.out), keys))
	w := walk(short, inspect(json, keys).found)
	return payload.FromValidJSON(w.result())
}

// Count returns the length that a list had before [Shorten], and whether it is still whole.
func Count(list gjson.Result) (n int64, whole bool) {
	n = list.Get("#").Int()
	const opening = `{"` + LeftOut + `":`
	tail := list.Raw[max(0, len(list.Raw)-len(opening)-len("1000000000}]")):]
	if _, rest, shortened := strings.Cut(tail, opening); shortened {
		missing, _ := strconv.ParseInt(strings.TrimSuffix(rest, "}]"), 10, 64) // a sender's own text counts as 0
		return n - 1 + missing, false
	}
	return n, true
}

// shortener reads valid JSON, and decodes no more of it than it keeps.
type shortener struct {
	out       []byte
	smallRoom int
	inner     int  // how many strings lie around the JSON
	forAdmin  bool // who may see a secret that is cut in two
}

// value writes about room bytes of a value, or fewer.
func (s *shortener) value(json string, room, depth int) {
	switch {
	case len(json) <= room:
		s.out = append(s.out, json...)
	case room < 4*smallMember || depth == maxShortenedDepth:
		s.out = append(s.out, leftOutJSON...)
	case json[0] == '{':
		s.object(json, room, depth)
	case json[0] == '[':
		s.array(json, room, depth)
	case json[0] == '"':
		s.text(json, room, depth)
	default:
		s.out = append(s.out, leftOutJSON...) // a part of a number would be another number
	}
}

func (s *shortener) object(json string, room, depth int) {
	w := walker{json: json, at: 1}
	s.out = append(s.out, '{')
	start, end, named := len(s.out), len(s.out)+room, false
	for w.next() != '}' {
		key, value := w.skip(), w.skip()
		left := end - len(s.out)
		switch size := len(key) + len(value); {
		case len(key) > smallMember:
			continue
		case !named && value[0] == '"' && isNameKey(unquote(key)) && namesSecret(startOf(value, maxKeyBytes)):
			// Without its name, a pair's value would not be known for a secret.
			named, left = true, smallMember
			if len(value) > left {
				value = `"secret"`
			}
		case size <= min(smallMember, s.smallRoom):
			s.smallRoom -= size + len(",:")
			end += size + len(",:")
			left = size
		case left < size && left < 4*smallMember:
			continue
		case left < 2*size:
			left -= left / 4 // for the members that follow
		}
		s.separate(start)
		s.out = append(append(s.out, key...), ':')
		s.value(value, left, depth+1)
	}
	s.out = append(s.out, '}')
}

// array keeps the first items. Only one is cut, and none after it is kept, so each keeps its place.
func (s *shortener) array(json string, room, depth int) {
	w := walker{json: json, at: 1}
	s.out = append(s.out, '[')
	start, end, missing := len(s.out), len(s.out)+room, 0
	for w.next() != ']' {
		item := w.skip()
		left := end - len(s.out)
		if missing > 0 || len(item) > left && left < 4*smallMember {
			missing++
			continue
		}
		s.separate(start)
		s.value(item, left, depth+1)
	}
	if missing > 0 {
		s.separate(start)
		s.out = fmt.Appendf(s.out, `{%q:%d}`, LeftOut, missing)
	}
	s.out = append(s.out, ']')
}

func (s *shortener) separate(start int) {
	if len(s.out) > start {
		s.out = append(s.out, ',')
	}
}

// text keeps JSON inside a string valid, so that its secret keys still count.
func (s *shortener) text(json string, room, depth int) {
	const lookAhead = 1 << 10 // recognises a secret that starts just before the cut
	text := startOf(json, room+lookAhead)
	if mayBeJSON(text) && s.inner > 0 && isLongEscaped(json) {
		s.out = append(s.out, leftOutJSON...) // one large copy is held already
		return
	}
	if mayBeJSON(text) {
		if whole := strings.Trim(unquote(json), " \t\r\n"); isJSON(whole) {
			if s.inner == payload.MaxInner {
				s.out = append(s.out, leftOutJSON...)
				return
			}
			inside := shortener{smallRoom: s.smallRoom, inner: s.inner + 1, forAdmin: s.forAdmin}
			inside.value(whole, room/2, depth+1) // quoting it again makes it longer
			s.smallRoom = inside.smallRoom
			s.out, _ = jsontext.AppendQuote(s.out, inside.out) // invalid UTF-8 is replaced
			return
		}
	}
	if !s.forAdmin {
		text = HideSecrets(text)
	}
	s.out, _ = jsontext.AppendQuote(s.out, payload.ClipWords(text, min(room, max(len(text)-lookAhead, len(text)/2))))
}

// clipKeys cuts long keys, which readers would otherwise go through again for each value under them.
func clipKeys(doc payload.Doc) payload.Doc {
	w := walker{json: rawOf(doc)}
	if !mayHaveLongKey(w.json) {
		return doc
	}
	for from, isKey := range w.strings {
		if isKey && w.at-from > maxKeyBytes {
			w.replace(from, payload.ClipWords(unquote(w.json[from:w.at]), maxKeyBytes-len(`"…"`)))
		}
	}
	if w.copied == 0 {
		return doc
	}
	return payload.FromValidJSON(w.result())
}

// mayHaveLongKey settles most documents from a few of their bytes. A long key covers one of these stretches
// whole, and every quote inside it has a backslash before it.
func mayHaveLongKey(json string) bool {
	const stretch = maxKeyBytes / 2
	for at := 0; at+stretch <= len(json); at += stretch {
		if quote := strings.IndexByte(json[at+1:at+stretch], '"'); quote < 0 || json[at+quote] == '\\' {
			return true
		}
	}
	return false
}
