package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
)

// maxTypes bounds the work that is done for each event.
const maxTypes = 100

// betweenTypes matches a space that separates two types, as in "a.paid b.paid", and not one inside a type,
// as in GitLab's "Push Hook".
var betweenTypes = regexp.MustCompile(`([./:*][^\s,]*)[ \t]+|[ \t]+(!)`)

// NormaliseTypes takes a list, or one text with commas or line ends, and stores a list.
func NormaliseTypes(record *core.Record, field string) error {
	raw := []byte(cmp.Or(record.GetString(field), "null"))
	var given []string
	if json.Unmarshal(raw, &given) != nil {
		given = []string{""}
		if json.Unmarshal(raw, &given[0]) != nil {
			return Invalid(field, `The event types must be a list of texts, such as ["order.paid", "invoice.*"].`)
		}
	}
	types := []string{}
	text := betweenTypes.ReplaceAllString(strings.Join(given, ","), "$1,$2")
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' || r == '\r' }) {
		name = payload.Line(name, 300)
		if rest, leavesOut := strings.CutPrefix(name, "!"); leavesOut {
			name = "!" + strings.TrimSpace(rest)
			if name == "!" {
				return Invalid(field, "Put the type to leave out after the !, as in !invoice.draft.")
			}
		}
		if strings.Contains(strings.TrimSuffix(name, "*"), "*") {
			return Invalid(field, fmt.Sprintf("In %q, * can only come last, as in invoice.*.", name))
		}
		if name != "" && !slices.Contains(types, name) {
			types = append(types, name)
		}
		if len(types) > maxTypes {
			return Invalid(field, fmt.Sprintf("The list takes at most %d event types. One that ends in * stands for many.", maxTypes))
		}
	}
	record.Set(field, types)
	return nil
}
