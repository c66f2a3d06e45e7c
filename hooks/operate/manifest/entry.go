package manifest

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
)

// filler writes one entry of a file into its record.
type filler struct {
	*run
	title  string
	record *core.Record
	saved  []setting
}

// fill reports whether every field could be set.
func (f filler) fill(k kind, entry value) bool {
	fields := k.fields(f.record.Collection())
	before := len(f.Problems)
	if k.section == "sources" && f.record.IsNew() {
		f.record.Set("open", true) // unless the entry says otherwise
	}
	var names []string
	for _, field := range fields {
		names = append(names, field.GetName())
		if v, given := entry.get(field.GetName()); given || !sticky(v.name) {
			f.refuse(f.title, f.set(field, v))
		}
	}
	for _, part := range entry.parts {
		if !slices.Contains(names, part.name) {
			f.refuse(f.title, problemAt(part.line, "%s is not a field; there are %s",
				quoted(part.name), strings.Join(names, ", ")))
		}
	}
	if k.section == "sources" {
		f.keepCatchUp(entry)
	}
	if _, given := entry.get("paused"); !given && f.record.GetBool("paused") {
		f.note(entry.line, f.title+" is paused, and stays so; to resume it, write paused: false")
	}
	return len(f.Problems) == before
}

func (f filler) set(field core.Field, v value) *Problem {
	switch {
	case v.name == "start_at" && !f.record.IsNew(): // it has done its work
		return nil
	case f.fixed(f.record, v.name):
		f.note(v.line, "ONCEOVER_WEBHOOK_TOKEN on the server sets the secret of default, so this line has no effect")
		return nil
	case field.Type() == core.FieldTypeJSON:
		return f.setJSON(field, v)
	}
	text, failure := f.text(field, "", v)
	if failure != nil {
		return failure
	}
	word := strings.ToLower(strings.TrimSpace(text))
	switch field.Type() {
	case core.FieldTypeBool:
		yes, failure := trueOrFalse(v, word)
		if failure != nil {
			return failure
		}
		text = strconv.FormatBool(yes)
	case core.FieldTypeNumber:
		text, failure = wholeNumber(v, word)
		if failure != nil {
			return failure
		}
	case core.FieldTypeDate:
		at, _ := types.ParseDateTime(text) // it has no error for a text that it cannot read
		if at.IsZero() && word != "" {
			return problemAt(v.line, "%s must be a time such as 2026-03-31T08:00:00Z, and not %s", v.name, quoted(v.text))
		}
	case core.FieldTypeRelation:
		text = f.ids[word]
		if text == "" && word != "" {
			return problemAt(v.line, "there is no source %s; there are %s",
				quoted(v.text), strings.Join(f.someSlugs(), ", "))
		}
		f.named[text] = true
	}
	f.record.Set(v.name, text)
	return nil
}

func trueOrFalse(v value, text string) (bool, *Problem) {
	word := strings.ToLower(text)
	yes := slices.Contains([]string{"true", "yes", "on", "1"}, word)
	if !yes && !slices.Contains([]string{"false", "no", "off", "0", ""}, word) {
		return false, problemAt(v.line, "%s must be true or false, and not %s", v.name, quoted(v.text))
	}
	return yes, nil
}

func wholeNumber(v value, text string) (string, *Problem) {
	n, err := strconv.Atoi(cmp.Or(strings.TrimSpace(text), "0"))
	if err != nil {
		return "", problemAt(v.line, "%s must be a whole number, in digits only, and not %s", v.name, quoted(v.text))
	}
	return strconv.Itoa(n), nil
}

func (f filler) someSlugs() []string {
	slugs := slices.Sorted(maps.Keys(f.ids))
	if len(slugs) > 20 {
		return append(slugs[:20], "…")
	}
	return slugs
}

// text returns a scalar with its variables filled in. key is its name within the field, if that is an object.
func (f filler) text(field core.Field, key string, v value) (string, *Problem) {
	name := setting{field: field.GetName(), key: key}.name()
	saved := find(f.saved, name)
	if saved.secret && f.keepsSaved(v) {
		return saved.value.Str, nil
	}
	return f.scalar(name, isSecret(field, key), v)
}

// keepsSaved reports whether a saved secret stays because the variable in its place is unset, and notes that.
func (r *run) keepsSaved(v value) bool {
	unset := r.vars.unset(v)
	if unset != "" && !slices.Contains(r.Unset, unset) {
		r.Unset = append(r.Unset, unset)
	}
	return unset != ""
}

// scalar checks that a piece is one value, and fills its variables in.
func (r *run) scalar(name string, secret bool, v value) (string, *Problem) {
	switch {
	case v.shape == list || v.shape == object:
		return "", problemAt(v.line, "%s takes one value; put quotes around a text that begins with { or [", name)
	case name == literalField:
		return v.text, nil
	case secret && v.shape == nothing:
		return "", problemAt(v.line, `%s has no value; write ${NAME}, or "" for none`, name)
	case secret && shellStyle.MatchString(v.text):
		return "", problemAt(v.line, "write the variable with braces, as ${NAME}")
	case secret && v.text != "" && !reference.MatchString(v.text):
		r.note(v.line, name+" is in clear; before the file is shared, write ${NAME} and set that variable")
	}
	return r.vars.expand(v)
}

// setJSON sets a list of texts, or an object of texts and such lists. The record's own rules check the rest.
func (f filler) setJSON(field core.Field, v value) (failure *Problem) {
	encoded := json.RawMessage("null")
	if v.shape == object || v.shape == nothing && v.name == "options" {
		encoded, failure = f.object(field, v)
	} else if v.shape != nothing {
		encoded, failure = f.texts(field, "", v)
	}
	f.record.Set(v.name, types.JSONRaw(encoded))
	return failure
}

func (f filler) object(field core.Field, v value) (_ json.RawMessage, failure *Problem) {
	parts := map[string]json.RawMessage{}
	if v.name == "options" {
		if failure := normaliseNames(v); failure != nil {
			return nil, failure
		}
		if saved := find(f.saved, "options."+generatedOption); saved.value.Exists() {
			parts[generatedOption] = json.RawMessage(saved.value.Raw)
		}
	}
	for _, part := range v.parts {
		if part.shape == nothing && !isSecret(field, part.name) {
			continue
		}
		if v.name == "options" {
			parts[part.name], failure = f.option(field, part)
		} else {
			parts[part.name], failure = f.texts(field, part.name, part)
		}
		if failure != nil {
			return nil, failure
		}
	}
	encoded, _ := json.Marshal(parts) // its parts are encoded already
	return encoded, nil
}

func (f filler) texts(field core.Field, key string, v value) (json.RawMessage, *Problem) {
	if v.shape != list {
		text, failure := f.text(field, key, v)
		encoded, _ := json.Marshal(text) // texts always encode
		return encoded, failure
	}
	texts := []string{}
	for _, item := range v.parts {
		text, failure := f.text(field, key, item)
		if failure != nil {
			return nil, failure
		}
		texts = append(texts, text)
	}
	encoded, _ := json.Marshal(texts)
	return encoded, nil
}

// lineOf returns the line that a rule's message is about: the field's, or that of a key in it which the message names.
func lineOf(entry value, field, message string) int {
	v, _ := entry.get(field)
	for _, part := range v.parts {
		name := cmp.Or(part.name, part.text)
		if len(name) > 2 && strings.Contains(strings.ToLower(message), strings.ToLower(name)) {
			return part.line
		}
	}
	return v.line
}

// differences compares a record's settings.
func differences(before, after []setting, entry value) (found []Difference) {
	seen := map[string]bool{}
	for _, s := range slices.Concat(after, before) {
		was, is := find(before, s.name()), find(after, s.name())
		if seen[s.name()] || was.value.Raw == is.value.Raw {
			continue
		}
		seen[s.name()] = true
		d := Difference{Field: s.name(), Old: was.shown(), New: is.shown()}
		v, _ := entry.get(s.field)
		if s.key != "" {
			v, _ = v.get(s.key)
		}
		if s.field != literalField && v.hasVariable() {
			d.New = cmp.Or(v.text, hidden)
		}
		found = append(found, d)
	}
	return found
}

const hidden = "(hidden)"

func (s setting) shown() string {
	switch {
	case s.secret:
		return hidden
	case s.value.IsArray():
		var items []string
		for _, item := range s.value.Array() {
			items = append(items, strconv.Quote(item.String()))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return s.value.String()
}

func (v value) hasVariable() bool {
	return reference.MatchString(v.text) || slices.ContainsFunc(v.parts, value.hasVariable)
}
