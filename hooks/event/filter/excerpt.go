package filter

import (
	"unsafe"

	"github.com/tidwall/gjson"
)

// longList is the length from which a list is left out where the expression expects an object.
const longList = 4 << 10

// Reads reports whether the expression can read a member of its input.
func (e *Expression) Reads(key string) bool { return e.needs.whole || e.needs.members[key] != nil }

// Excerpt takes the JSON of a member of the input, and leaves out what the expression cannot read. So
// .payload.total is cheap however large the rest of the payload is. The pieces share the JSON's memory.
func (e *Expression) Excerpt(key string, json []byte) [][]byte {
	switch {
	case e.needs.whole:
		return [][]byte{json}
	case !e.Reads(key):
		return [][]byte{[]byte("null")}
	}
	return e.needs.members[key].excerpt(nil, gjson.Parse(unsafe.String(unsafe.SliceData(json), len(json))))
}

func (n *needs) excerpt(pieces [][]byte, value gjson.Result) [][]byte {
	if !n.whole && value.IsArray() && len(value.Raw) > longList {
		return append(pieces, []byte("[]")) // a key fails on any list alike
	}
	if n.whole || !value.IsObject() {
		return append(pieces, unsafe.Slice(unsafe.StringData(value.Raw), len(value.Raw)))
	}
	type member struct{ key, value gjson.Result }
	found := make(map[*needs]member, len(n.members)) // of a key that comes twice, the last counts
	for key, value := range value.ForEach {
		if needed := n.members[key.Str]; needed != nil {
			found[needed] = member{key, value}
		}
	}
	pieces = append(pieces, []byte("{"))
	separator := ""
	for needed, m := range found {
		pieces = needed.excerpt(append(pieces, []byte(separator+m.key.Raw+":")), m.value)
		separator = ","
	}
	return append(pieces, []byte("}"))
}
