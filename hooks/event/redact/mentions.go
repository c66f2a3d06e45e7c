package redact

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
)

// Touches reports whether a line that was made from a body may hold a copy of
// one of its secrets. It runs on the way to a sender's answer, so it looks only
// at those parts of the body that mention the line's distinctive words.
func Touches(line string, body payload.Object) bool {
	const shortestRun = 4
	var runs []string
	for word := range strings.FieldsSeq(line) {
		if !isDistinctive(word) {
			continue
		}
		before := len(runs)
		for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return r > 0xff || !alphanumeric[r] }) {
			if len(run) >= shortestRun {
				runs = append(runs, run)
			}
		}
		if len(runs) == before {
			runs = append(runs, strings.Trim(word, `.,:;!?()"'#$€£`))
		}
	}
	if len(runs) == 0 {
		return false
	}
	parts := appendMentions(make([]byte, 0, 512), gjson.Parse(body.Raw), runs, 0)
	return !slices.Equal(Doc(payload.FromValidJSON(parts)).JSON(), parts)
}

// appendMentions adds a value without the members that mention none of runs. It
// keeps one that may name its neighbour, as in {"name":"password","value":…}.
func appendMentions(text []byte, value gjson.Result, runs []string, depth int) []byte {
	const smallRaw, maxDepth = 256, 6 // past that depth, reading each level again would cost more than it saves
	if value.Type != gjson.JSON || len(value.Raw) <= smallRaw || depth == maxDepth {
		return append(text, value.Raw...)
	}
	text = append(text, value.Raw[0])
	start := len(text)
	value.ForEach(func(key, member gjson.Result) bool {
		names := value.IsObject() && isNameKey(key.Str) || value.IsArray() && key.Num == 0 && member.Type == gjson.String
		if !names && !slices.ContainsFunc(runs, func(run string) bool { return strings.Contains(member.Raw, run) }) {
			return true
		}
		if len(text) > start {
			text = append(text, ',')
		}
		if value.IsObject() {
			text = append(append(text, key.Raw...), ':')
		}
		text = appendMentions(text, member, runs, depth+1)
		return true
	})
	return append(text, value.Raw[0]+2) // } and ] are each two after their opening
}
