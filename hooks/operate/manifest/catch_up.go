package manifest

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/preset"
	"onceover/hooks/receive/catchup"
)

// nested encodes an option that is an object of texts, with the fields of a struct.
func (f filler) nested(field core.Field, shape reflect.Type, v value) (json.RawMessage, *Problem) {
	var names []string
	for option := range shape.Fields() {
		name, _, _ := strings.Cut(option.Tag.Get("json"), ",")
		names = append(names, name)
	}
	if v.shape != object {
		return nil, problemAt(v.line, "%s takes the keys %s", v.name, strings.Join(names, ", "))
	}
	if failure := normaliseNames(v); failure != nil {
		return nil, failure
	}
	texts := map[string]string{}
	for _, part := range v.parts {
		if !slices.Contains(names, part.name) {
			return nil, problemAt(part.line, "%s is not a key of %s; there are %s",
				quoted(part.name), v.name, strings.Join(names, ", "))
		}
		text, failure := f.text(field, v.name+"."+part.name, part)
		if failure != nil {
			return nil, failure
		}
		texts[part.name] = text
	}
	encoded, _ := json.Marshal(texts) // texts always encode
	return encoded, nil
}

// keepCatchUp lets only a file that has the key itself say where the key goes. One that does not name the key
// keeps it, and so also keeps the options that were saved with it.
func (f filler) keepCatchUp(entry value) {
	key, named := entry.get("api_key")
	if named && f.vars.unset(key) == "" {
		catchup.KeyGiven(f.record)
	}
	var saved, options preset.Options
	readable := f.record.Original().UnmarshalJSONField("options", &saved) == nil &&
		f.record.UnmarshalJSONField("options", &options) == nil
	if readable && !named && f.record.GetString("api_key") != "" && options.CatchUp == (preset.CatchUp{}) {
		options.CatchUp = saved.CatchUp
		f.record.Set("options", options)
	}
}
