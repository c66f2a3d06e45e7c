package manifest

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/preset"
)

// option encodes one of a source's options as the type that [preset.Options] gives it.
func (f filler) option(field core.Field, v value) (json.RawMessage, *Problem) {
	var names []string
	for option := range reflect.TypeFor[preset.Options]().Fields() {
		name, _, _ := strings.Cut(option.Tag.Get("json"), ",")
		names = append(names, name)
		if name != v.name {
			continue
		}
		if option.Type.Kind() == reflect.Struct {
			return f.nested(field, option.Type, v)
		}
		if option.Type.Kind() == reflect.Slice {
			return f.texts(field, name, asList(v))
		}
		text, failure := f.text(field, name, v)
		if failure == nil && option.Type.Kind() == reflect.Int {
			text, failure = wholeNumber(v, text)
			return json.RawMessage(text), failure
		}
		encoded, _ := json.Marshal(text) // texts always encode
		return encoded, failure
	}
	return nil, problemAt(v.line, "%s is not one of the options; there are %s",
		quoted(v.name), strings.Join(names, ", "))
}

// asList lets a text stand for a list, with commas between its items as on the pages.
func asList(v value) value {
	if v.shape != scalar {
		return v
	}
	items := value{shape: list, line: v.line, name: v.name}
	for item := range strings.SplitSeq(v.text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items.parts = append(items.parts, value{shape: scalar, line: v.line, text: item})
		}
	}
	return items
}
