package filter

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Condition is one row of the form that writes a filter.
type Condition struct {
	Field      string // a path in the payload, such as customer.email or line_items[].sku
	Comparison string
	Value      string
}

// comparison has the jq for a field, %[1]s, and a value, %[2]s. Each is true if any
// item of a list passes, and never fails on a payload of another shape.
type comparison struct{ name, text, number string }

// A number is compared as one even where the sender quotes it: to jq, "12.00" is more than 100.
var comparisons = []comparison{
	{"is", `any(%[1]s | values | tostring; . == %[2]s)`, `any(%[1]s | tonumber?; . == %[2]s)`},
	{"is not", `all(%[1]s | values | tostring; . != %[2]s)`, `all(%[1]s | tonumber?; . != %[2]s)`},
	{"is more than", "", `any(%[1]s | tonumber?; . > %[2]s)`},
	{"is at least", "", `any(%[1]s | tonumber?; . >= %[2]s)`},
	{"is less than", "", `any(%[1]s | tonumber?; . < %[2]s)`},
	{"is at most", "", `any(%[1]s | tonumber?; . <= %[2]s)`},
	{"contains", `any(%[1]s | values | tostring | ascii_downcase; contains(%[2]s | ascii_downcase))`, ""},
	{"starts with", `any(%[1]s | values | tostring; startswith(%[2]s))`, ""},
	{"is there", `any(%[1]s; . != null)`, ""},
	{"is missing", `all(%[1]s; . == null)`, ""},
}

// Comparisons returns the values of Condition.Comparison.
func Comparisons() (names []string) {
	for _, c := range comparisons {
		names = append(names, c.name)
	}
	return names
}

const between = "\nand "

var (
	number     = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	fieldPart  = regexp.MustCompile(`^([^\[\]]*)((?:\[\d*\])*)$`)
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// written finds the field and the value in what Condition.jq wrote.
	written = regexp.MustCompile(`^a(?:ny|ll)\(\(\.payload(.*?)\)\?[^;]*; (?:\. \S+ |\w+\()("(?:[^"\\]|\\.)*"|[-\d.]+)?`)
)

// Filter returns the jq that is true when every condition holds, and more is true too.
func Filter(conditions []Condition, more string) (string, error) {
	var parts []string
	for _, c := range conditions {
		part, err := c.jq()
		if err != nil {
			return "", err
		}
		parts = append(parts, part)
	}
	more = strings.TrimSpace(more)
	if more != "" && len(parts) > 0 {
		more = "(" + more + "\n)" // the line end closes a comment
	}
	if more != "" {
		parts = append(parts, more)
	}
	return strings.Join(parts, between), nil
}

// Conditions undoes [Filter]. A filter that was written by hand is all in more.
func Conditions(filter string) (conditions []Condition, more string) {
	more = filter
	for more != "" {
		line, rest, _ := strings.Cut(more, between)
		c, ok := readCondition(line)
		if !ok {
			break
		}
		conditions = append(conditions, c)
		more = rest
	}
	more = strings.TrimSuffix(strings.TrimPrefix(more, "("), "\n)")
	if again, err := Filter(conditions, more); err != nil || again != filter {
		return nil, filter
	}
	return conditions, more
}

func readCondition(line string) (Condition, bool) {
	found := written.FindStringSubmatch(line)
	if found == nil {
		return Condition{}, false
	}
	c := Condition{Field: strings.ReplaceAll(strings.TrimPrefix(found[1], "."), `"`, ""), Value: found[2]}
	if strings.HasPrefix(c.Field, "payload.") {
		c.Field = "payload." + c.Field
	}
	_ = json.Unmarshal([]byte(found[2]), &c.Value) // a number stays as it is
	for _, c.Comparison = range Comparisons() {
		if again, _ := c.jq(); again == line {
			return c, true
		}
	}
	return Condition{}, false
}

func (c Condition) jq() (string, error) {
	path, err := c.path()
	if err != nil {
		return "", err
	}
	for _, how := range comparisons {
		switch {
		case how.name != c.Comparison:
		case how.number != "" && number.MatchString(c.Value):
			return fmt.Sprintf(how.number, path, c.Value), nil
		case how.text == "":
			return "", fmt.Errorf("“%s %s” needs a plain number, such as 100 or 19.99", c.Field, c.Comparison)
		default:
			return fmt.Sprintf(how.text, path, quote(c.Value)), nil
		}
	}
	return "", fmt.Errorf("%q is not a comparison", c.Comparison)
}

func (c Condition) path() (string, error) {
	var path strings.Builder
	for part := range strings.SplitSeq(strings.TrimPrefix(strings.TrimPrefix(c.Field, "."), "payload."), ".") {
		found := fieldPart.FindStringSubmatch(strings.TrimSpace(part))
		if found == nil || found[0] == "" {
			return "", errors.New("write a condition's field as its path in the payload, such as customer.email or line_items[].sku, not as " + strconv.Quote(c.Field))
		}
		key := found[1]
		switch {
		case identifier.MatchString(key):
			path.WriteString("." + key)
		case key != "":
			path.WriteString("." + quote(key))
		}
		path.WriteString(found[2])
	}
	return "(.payload" + path.String() + ")?", nil
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a text always encodes
	return string(quoted)
}

// Fields adds to a list the paths of a payload's values, as a Condition takes them, up to limit.
func Fields(list []string, payload []byte, limit int) []string {
	var walk func(path string, value gjson.Result)
	walk = func(path string, value gjson.Result) {
		field := strings.TrimPrefix(path, ".")
		switch {
		case value.IsArray() && len(path) < 100:
			walk(path+"[]", value.Get("0"))
		case value.IsObject():
			value.ForEach(func(key, member gjson.Result) bool {
				if len(path)+len(key.Str) < 100 {
					walk(path+"."+key.Str, member)
				}
				return len(list) < limit
			})
		case value.Type != gjson.JSON && value.Exists() && path != "" && !slices.Contains(list, field):
			list = append(list, field)
		}
	}
	walk("", gjson.ParseBytes(payload))
	return list
}
