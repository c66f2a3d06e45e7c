package redact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/payload"
)

// Past these, a value is compared whole, which bounds the time and memory of a [Diff].
const (
	maxDiffDepth   = 16
	maxDiffMembers = 50_000
)

// Change is one value that differs between two documents, in short lines for display.
// Path is dotted. Before or After is "" only where the value is absent.
type Change struct{ Path, Before, After string }

// Diff lists up to limit changes, leaving out the top-level keys in ignore.
// Secrets are shown as [Hidden].
func Diff(before, after payload.Doc, ignore []string, limit int) []Change {
	d := differ{ignore: ignore, limit: limit}
	d.compare(nil, before.Get(""), after.Get(""))
	return d.changes
}

type differ struct {
	ignore  []string
	limit   int
	changes []Change
}

func (d *differ) compare(path []string, before, after gjson.Result) {
	if len(d.changes) >= d.limit || before.Raw == after.Raw || len(path) == 1 && slices.Contains(d.ignore, path[0]) {
		return
	}
	secret := len(path) > 0 && IsSecretKey(path[len(path)-1])
	if !secret && len(path) < maxDiffDepth && d.compareMembers(path, before, after) {
		return
	}
	if before.Exists() && after.Exists() && payload.Equal(before, after) {
		return
	}
	change := Change{dotted(path), show(before, secret), show(after, secret)}
	// Without the quotes, "1" and 1 would look alike.
	if change.Before == change.After && !secret && before.Type != after.Type {
		change.Before, change.After = SafeLine(before.Raw, 200), SafeLine(after.Raw, 200)
	}
	d.changes = append(d.changes, change)
}

// compareMembers reports false when the two cannot be compared member by member.
func (d *differ) compareMembers(path []string, before, after gjson.Result) bool {
	if before.Exists() && after.Exists() && before.Raw[0] != after.Raw[0] {
		return false
	}
	beforeKeys, beforeValues, beforeOK := members(before)
	afterKeys, afterValues, afterOK := members(after)
	if !beforeOK || !afterOK || len(beforeKeys)+len(afterKeys) == 0 {
		return false
	}
	for _, key := range beforeKeys {
		d.compare(append(path, key), gjson.Parse(beforeValues[key]), gjson.Parse(afterValues[key]))
	}
	for _, key := range afterKeys {
		if beforeValues[key] == "" {
			d.compare(append(path, key), gjson.Result{}, gjson.Parse(afterValues[key]))
		}
	}
	return true
}

// members gives the raw values of an object or array by key. An absent value has none.
func members(value gjson.Result) (keys []string, values map[string]string, ok bool) {
	if value.Type != gjson.JSON {
		return nil, nil, !value.Exists()
	}
	values = map[string]string{}
	value.ForEach(func(key, member gjson.Result) bool {
		name := key.Str
		if key.Type == gjson.Number {
			name = strconv.Itoa(len(keys))
		}
		if values[name] == "" {
			keys = append(keys, name)
		}
		values[name] = member.Raw
		return len(keys) <= maxDiffMembers
	})
	return keys, values, len(keys) <= maxDiffMembers
}

func dotted(path []string) string {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = payload.Line(key, 60)
	}
	return strings.Join(keys, ".")
}

// show never prints the inside of an object or array, where a secret may be.
func show(value gjson.Result, secret bool) string {
	switch {
	case !value.Exists():
		return ""
	case secret:
		return Hidden
	case value.IsObject():
		return "{…}"
	case value.IsArray():
		return "[…]"
	}
	if text := SafeLine(value.Str, 200); text != "" {
		return text
	}
	return payload.Line(value.Raw, 200)
}
