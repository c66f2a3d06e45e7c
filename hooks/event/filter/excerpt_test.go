package filter_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"onceover/hooks/event/filter"
)

const excerpted = `{"type":"a","k":"b","payload":{"a":1,"b":{"a":[1,{"a":2,"b":3}],"b":"a","x-y":null},"a":{"b":7,"k":"a"},"\u006b":"b","list":[{"a":true}]}}`

func excerptFor(expression *filter.Expression) string {
	var members []string
	for key, value := range gjson.Parse(excerpted).ForEach {
		if expression.Reads(key.Str) {
			members = append(members, key.Raw+":"+string(bytes.Join(expression.Excerpt(key.Str, []byte(value.Raw)), nil)))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// expressionOf draws from most of jq's syntax, with few keys so that they often exist.
func expressionOf(t *rapid.T, depth int) string {
	leaves := []string{".", ".payload", ".payload.a", ".payload.b.a", `.payload.b."x-y"`, ".a", ".b?", ".k", ".type", ".[]?", ".payload[]?",
		`.["payload"]`, ".payload[.k]", ".payload[.k]?.a", `.payload."\(.k)"`, ".payload.list[0].a", ".payload.list.a", "..", "1", `"a"`, "null",
		"keys", "length", "not", "@json", "empty", "{a}", `{"type"}`, `{"\(.k)"}`, "$__loc__", "tojson", `has("k")`}
	if depth == 0 {
		return rapid.SampledFrom(leaves).Draw(t, "leaf")
	}
	form := rapid.SampledFrom([]string{"X", "X | X", ".payload | X", ".payload.b? | X", "(X), (X)", "(X) == (X)", "(X) // (X)", "(X) and (X)", "(X) + (X)", "[X]", "(X)?",
		"{v: (X)}", "{(X | tostring): (X)}", `"\(X)"`, `@base64 "\(X)"`, "-(X)", "(X).a", "(X)[X]", ".payload.b.a[X:]", "if X then X end", "if X then X elif X then X else X end",
		"try (X) catch (X)", "(X) as $v | [$v, (X)]", "(X) as $v | {$v}", "(X) as {a: $v} | $v", "(X) as {(X): $v} | $v", "any(X; X)", "all(X; X)", "any(X)",
		"select(X)", "path(X)", "del(X)", "(X) = 1", "(X) |= (X)", "(X) += 1", "(X) //= 1", "reduce (X) as $v (0; . + 1)", "def any(a; b): .; any(X; X)", "first(X)",
	}).Draw(t, "form")
	var text strings.Builder
	for i, part := range strings.Split(form, "X") {
		if i > 0 {
			text.WriteString(expressionOf(t, rapid.IntRange(0, depth-1).Draw(t, "depth")))
		}
		text.WriteString(part)
	}
	return text.String()
}

func TestAnExpressionGivesTheSameOnItsExcerpt(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		for range 40 {
			text := "[" + expressionOf(r, 3) + "]"
			expression, err := filter.Compile(text)
			if err != nil {
				continue
			}
			run := func(message string) string {
				in, err := filter.Read(strings.NewReader(message))
				if err != nil {
					r.Fatalf("%s: %v in %s", text, err, message)
				}
				result, err := expression.JSON(in)
				return fmt.Sprint(string(result), err)
			}
			excerpt := excerptFor(expression)
			if got, want := run(excerpt), run(excerpted); got != want {
				r.Fatalf("%s on %s\ngot  %s\nwant %s", text, excerpt, got, want)
			}
		}
	})
}

func TestAnExcerptLeavesOutWhatIsNotRead(t *testing.T) {
	row, _ := filter.Filter([]filter.Condition{{Field: "a.b", Comparison: "is more than", Value: "5"}}, "")
	for _, text := range []string{".payload.a.b > 5", ".payload | .a.b | tonumber > 5", "{n: .payload.a.b}", row} {
		expression, err := filter.Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := excerptFor(expression); got != `{"payload":{"a":{"b":7}}}` {
			t.Errorf("%s reads %s", text, got)
		}
	}
}
