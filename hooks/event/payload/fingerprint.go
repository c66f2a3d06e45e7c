package payload

import (
	"bytes"
	"encoding/json/jsontext"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"
)

// Fingerprint is equal for documents that differ only in key order, spacing,
// escapes or the top-level keys in ignore. It is stored with events, so the
// function must never change. It is not proof against a forger and is never an id.
func (d Doc) Fingerprint(ignore []string) int64 {
	s := fingerprinter{json: d.JSON()}
	return int64(s.value(ignore)) // The same 64 bits, in the type that SQLite stores.
}

// Each kind of value starts from its own seed, so that "1", 1, [] and {} all differ.
const (
	seedString = iota + 1
	seedLiteral
	seedArray
	seedObject
)

// fingerprinter walks JSON that is known to be valid, which takes a third of
// the time that a validating decoder needs.
type fingerprinter struct {
	json     []byte
	at       int
	unquoted []byte
}

func (s *fingerprinter) value(ignore []string) uint64 {
	switch s.next() {
	case '{':
		var sum uint64 // Addition makes the order of the members irrelevant.
		for s.at++; s.next() != '}'; {
			key := s.text()
			ignored := slices.ContainsFunc(ignore, func(name string) bool { return name == string(key) })
			member := mix(xxhash.Sum64(key), s.value(nil))
			if !ignored {
				sum += member
			}
		}
		s.at++
		return mix(seedObject, sum)
	case '[':
		hash := uint64(seedArray)
		for s.at++; s.next() != ']'; {
			hash = mix(hash, s.value(nil))
		}
		s.at++
		return hash
	case '"':
		return mix(seedString, xxhash.Sum64(s.text()))
	default:
		start := s.at
		s.at = literalEnd(s.json, s.at)
		return mix(seedLiteral, xxhash.Sum64(s.json[start:s.at]))
	}
}

// next moves to the next value, key or closing bracket and returns its first byte.
func (s *fingerprinter) next() byte {
	at := s.at
	for isSeparator(s.json[at]) {
		at++
	}
	s.at = at
	return s.json[at]
}

func isSeparator(c byte) bool {
	return c <= ' ' || c == ',' || c == ':'
}

// text reads a string. The result is valid until the next call.
func (s *fingerprinter) text() []byte {
	end := stringEnd(s.json, s.at)
	quoted := s.json[s.at:end]
	s.at = end
	if bytes.IndexByte(quoted, '\\') >= 0 && utf8.Valid(quoted) {
		var err error
		s.unquoted, err = jsontext.AppendUnquote(slices.Grow(s.unquoted[:0], len(quoted)), quoted)
		if err == nil {
			return s.unquoted
		}
	}
	return quoted[1 : len(quoted)-1]
}

// mix combines two hashes in order, with SplitMix64's finaliser.
func mix(a, b uint64) uint64 {
	h := bits.RotateLeft64(a*0x9e3779b97f4a7c15, 31) + b
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// Equal reports whether two values of a [Doc] differ only in key order, spacing or escapes.
func Equal(a, b gjson.Result) bool {
	return Doc{[]byte(a.Raw)}.Fingerprint(nil) == Doc{[]byte(b.Raw)}.Fingerprint(nil)
}
