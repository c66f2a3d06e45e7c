package diagnose

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

const (
	maxOffered    = 80
	maxValueRunes = 80
	maxPathBytes  = 200
)

// Role is what a field can be to a source's rules.
type Role int

// The roles.
const (
	NoRole Role = iota
	AsID
	AsType
	AsBatch
)

// Field is a header or a value of a request that a rule can name.
type Field struct {
	Name     string // a header's name, or a path as a rule has it
	InHeader bool
	Value    string
	Items    int // above 0 for a list of objects, which has no Value
	// Likely is set on the best guess for each role.
	Likely Role
}

// Names that senders give to an event's own id and type, the surest first. Only letters and dots count.
var (
	idPaths = []string{
		"eventid", "event.id", "eventuuid", "idempotencykey", "notificationid",
		"deliveryid", "messageid", "meta.eventid", "meta.id", "uuid", "id",
	}
	typePaths = []string{
		"eventtype", "event.type", "eventname", "event.name",
		"meta.eventname", "event", "type", "topic", "action", "trigger", "kind",
	}
	idHeaders   = []string{"eventid", "idempotencykey", "webhookid", "messageid", "deliveryid", "delivery"} // as endings
	typeHeaders = []string{"eventtype", "eventname", "event", "topic"}
	batchPaths  = []string{".", "events", "notifications", "records", "messages", "batch"}
)

// FieldsOf lists what a request offers to the rules, with the likely ones first.
// item is the event: the whole body, or the first item of a batch. Secrets are left out.
func FieldsOf(header http.Header, whole, item payload.Doc) []Field {
	fields := slices.Concat(listsIn(whole.Get(""), nil), valuesIn(redact.Doc(item)), headersIn(header))
	for _, role := range []Role{AsID, AsType, AsBatch} {
		best, bestRank := -1, 0
		for i, f := range fields {
			if rank := f.rank(role); rank >= 0 && (best < 0 || rank < bestRank) {
				best, bestRank = i, rank
			}
		}
		if best >= 0 {
			fields[best].Likely = role
		}
	}
	slices.SortStableFunc(fields, func(a, b Field) int { return cmp.Compare(min(b.Likely, 1), min(a.Likely, 1)) })
	return fields
}

// rank is lower for a likelier field, and -1 for one that is not likely at all.
func (f Field) rank(role Role) int {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r == '.' {
			return r
		}
		return -1
	}, strings.ToLower(f.Name))
	ends := func(ending string) bool { return strings.HasSuffix(name, ending) }
	switch {
	case (f.Items > 0) != (role == AsBatch):
		return -1
	case role == AsBatch:
		return slices.Index(batchPaths, name)
	case role == AsID && f.InHeader:
		return slices.IndexFunc(idHeaders, ends)
	case role == AsID:
		return slices.Index(idPaths, name)
	case f.InHeader:
		return slices.IndexFunc(typeHeaders, ends)
	}
	return slices.Index(typePaths, name)
}

// InItemOf returns the rest of a path that leads into an item of a list. The list "." is the whole body.
func InItemOf(list, path string) (rest string, inside bool) {
	rest, inside = strings.CutPrefix(path, strings.TrimLeft(list+".", "."))
	index, rest, _ := strings.Cut(rest, ".")
	return rest, inside && payload.IsDigits(index) && rest != ""
}

// listsIn finds the lists of objects near the top of a document.
func listsIn(value gjson.Result, path []string) (lists []Field) {
	const maxDepth, most = 4, 8
	if value.IsArray() && value.Get("0").IsObject() {
		return []Field{{Name: cmp.Or(pathOf(path), "."), Items: int(value.Get("#").Int())}}
	}
	if value.IsObject() && len(path) < maxDepth {
		value.ForEach(func(key, member gjson.Result) bool {
			if len(key.Str) < maxPathBytes {
				lists = append(lists, listsIn(member, append(path, key.Str))...)
			}
			return len(lists) < most
		})
	}
	return lists
}

// valuesIn keeps the values nearest to the top, where an event's own id and type are.
func valuesIn(doc payload.Doc) []Field {
	var byDepth [6][]Field
	for leaf := range doc.Fields() {
		depth := len(leaf.Path) - 1
		if depth < 0 || depth >= len(byDepth) || len(byDepth[depth]) == maxOffered {
			continue
		}
		badPath := slices.ContainsFunc(leaf.Path, func(key string) bool { return key == "" || len(key) > maxPathBytes })
		if badPath || leaf.Value == "" || strings.Contains(leaf.Value, redact.Hidden) {
			continue
		}
		byDepth[depth] = append(byDepth[depth], Field{
			Name: pathOf(leaf.Path), Value: payload.Line(leaf.Value, maxValueRunes),
		})
	}
	values := slices.Concat(byDepth[:]...)
	return values[:min(len(values), maxOffered)]
}

// headersIn leaves out credentials, and the headers that HTTP and proxies add.
func headersIn(header http.Header) (fields []Field) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		value := header.Get(name)
		ordinary := inbound.IsHopByHop(name) || name == "User-Agent" ||
			strings.HasPrefix(name, "Accept") || strings.HasPrefix(name, "Content-")
		if !ordinary && value != "" && value != inbound.Dropped && value != redact.Hidden && len(fields) < maxOffered {
			fields = append(fields, Field{Name: name, InHeader: true, Value: payload.Line(value, maxValueRunes)})
		}
	}
	return fields
}

// pathOf writes keys as a rule's path, which the form's lists also split at commas.
func pathOf(keys []string) string {
	var path strings.Builder
	for i, key := range keys {
		if i > 0 {
			path.WriteByte('.')
		}
		for _, r := range key {
			if strings.ContainsRune(`\.*?#@!|$[]{} ,`, r) {
				path.WriteByte('\\')
			}
			path.WriteRune(r)
		}
	}
	return path.String()
}
