package redact

import (
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
)

// Past these, a value is compared whole, which bounds the time and memory of a [Diff].
const (
	maxDiffDepth   = 16
	maxDiffMembers = 50_000
)

// Change is one value that differs between two documents. A value that is absent does not exist.
// The two can be equal, since a secret that changed is [Hidden] in both.
type Change struct {
	Path          []string // keys, and places in arrays from 0
	Before, After gjson.Result
}

// Diff lists up to limit changes, leaving out the top-level keys in ignore.
// Secrets are shown as [Hidden].
func Diff(before, after payload.Doc, ignore []string, limit int) []Change {
	d := differ{ignore: ignore, limit: limit}
	d.compare(nil, version{before.Get(""), Doc(before).Get("")}, version{after.Get(""), Doc(after).Get("")})
	return d.changes
}

// version is a value as it was sent, which is compared, and as [Doc] leaves it, which is shown.
type version struct{ sent, shown gjson.Result }

// step is a key as it was sent and as it is shown.
type step struct{ sent, shown string }

type differ struct {
	ignore  []string
	limit   int
	changes []Change
}

func (d *differ) compare(path []step, before, after version) {
	if len(d.changes) >= d.limit || before.sent.Raw == after.sent.Raw ||
		len(path) == 1 && slices.Contains(d.ignore, path[0].sent) {
		return
	}
	if len(path) < maxDiffDepth && d.compareMembers(path, before, after) {
		return
	}
	if before.sent.Exists() && after.sent.Exists() && payload.Equal(before.sent, after.sent) {
		return
	}
	change := Change{Before: before.shown, After: after.shown}
	for _, key := range path {
		change.Path = append(change.Path, key.shown)
	}
	d.changes = append(d.changes, change)
}

// compareMembers reports false when the two cannot be compared member by member.
func (d *differ) compareMembers(path []step, before, after version) bool {
	if before.shown.Exists() && after.shown.Exists() && before.shown.Raw[0] != after.shown.Raw[0] {
		return false
	}
	beforeKeys, beforeValues, beforeOK := members(before)
	afterKeys, afterValues, afterOK := members(after)
	if !beforeOK || !afterOK || len(beforeKeys)+len(afterKeys) == 0 {
		return false
	}
	for _, key := range beforeKeys {
		d.compare(append(path, key), beforeValues[key.sent].parse(), afterValues[key.sent].parse())
	}
	for _, key := range afterKeys {
		if _, both := beforeValues[key.sent]; !both {
			d.compare(append(path, key), version{}, afterValues[key.sent].parse())
		}
	}
	return true
}

// rawVersion is a version as JSON, which takes a fifth of the memory.
type rawVersion struct{ sent, shown string }

func (r rawVersion) parse() version { return version{gjson.Parse(r.sent), gjson.Parse(r.shown)} }

// members gives the values of an object or array by key. An absent value has none.
func members(value version) (keys []step, values map[string]rawVersion, ok bool) {
	if value.shown.Type != gjson.JSON {
		return nil, nil, !value.shown.Exists()
	}
	sent := listMembers(value.sent)
	shown := listMembers(value.shown)
	if len(sent) > maxDiffMembers {
		return nil, nil, false
	}
	values = map[string]rawVersion{}
	for i, member := range sent {
		if _, repeated := values[member.Key]; !repeated {
			keys = append(keys, step{member.Key, shown[i].Key})
		}
		values[member.Key] = rawVersion{member.Raw, shown[i].Raw}
	}
	return keys, values, true
}

func listMembers(value gjson.Result) (list []payload.Member) {
	value.ForEach(func(key, member gjson.Result) bool {
		if key.Type == gjson.Number {
			key.Str = strconv.Itoa(len(list))
		}
		list = append(list, payload.Member{Key: key.Str, Raw: member.Raw})
		return len(list) <= maxDiffMembers
	})
	return list
}
