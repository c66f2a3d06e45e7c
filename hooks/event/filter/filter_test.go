package filter_test

import (
	"slices"
	"strings"
	"testing"

	"onceover/hooks/event/filter"
)

func TestTypesChooseAndLeaveOut(t *testing.T) {
	for _, c := range []struct {
		types, event string
		want         filter.Verdict
	}{
		{"", "a.paid", filter.Forward},
		{"!a.paid", "A.Paid", filter.TypeLeftOut},
		{"!a.paid", "a.void", filter.Forward},
		{"!a.paid", "", filter.Forward},
		{"a.* !a.draft*", "a.draft.made", filter.TypeLeftOut},
		{"!a.draft* a.*", "a.paid", filter.Forward},
		{"a.* !a.draft*", "b.paid", filter.OtherType},
	} {
		if got := filter.Decide(filter.Rule{Types: strings.Fields(c.types)}, filter.Subject{Type: c.event, Checked: true}); got != c.want {
			t.Errorf("%q on %q: got verdict %d, want %d", c.types, c.event, got, c.want)
		}
	}
}

func compile(t *testing.T, text, payload string) (*filter.Expression, filter.Input) {
	t.Helper()
	expression, err := filter.Compile(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	in, err := filter.Read(strings.NewReader(`{"type":"orders/paid","payload":` + payload + `}`))
	if err != nil {
		t.Fatal(err)
	}
	return expression, in
}

func TestConditionsMeanWhatTheySayAndAreReadBack(t *testing.T) {
	const order = `{"total":"12.00","id":820982911946154508,"zip":"01234","note":"Say \"hi\" \\(now); ok","gone":null,"paid":true,
		"items":[{"sku":"a","price":"150.5"},{"sku":"b","price":"n/a"}],"x-y":{"payload":1},"payload":{"n":2}}`
	for _, c := range []struct {
		filter.Condition
		want bool
	}{
		{row("total", "is more than", "100"), false},
		{row("total", "is less than", "100"), true},
		{row("total", "is at least", "12"), true},
		{row("total", "is at most", "11.99"), false},
		{row("total", "is", "12"), true},
		{row("id", "is", "820982911946154508"), true},
		{row("id", "is", "820982911946154509"), false},
		{row("zip", "is", "01234"), true},
		{row("paid", "is", "true"), true},
		{row("absent", "is less than", "100"), false},
		{row("absent", "is not", "x"), true},
		{row("gone", "is", "null"), false},
		{row("gone", "is missing", ""), true},
		{row("total.cents", "is there", ""), false},
		{row("note", "contains", `say "HI" \(now);`), true},
		{row("note", "starts with", "hi"), false},
		{row("items[].price", "is more than", "100"), true},
		{row("items[1].sku", "is", "b"), true},
		{row("items[].sku", "is not", "b"), false},
		{row("x-y.payload", "is", "1"), true},
		{row("payload.payload.n", "is", "2"), true},
	} {
		for _, more := range []string{"", "false or\n.type != null # any"} {
			when, err := filter.Filter([]filter.Condition{c.Condition}, more)
			if err != nil {
				t.Fatal(err)
			}
			expression, in := compile(t, when, order)
			if got, err := expression.True(in); got != c.want || err != nil {
				t.Errorf("%s: got %v, %v", when, got, err)
			}
			if read, rest := filter.Conditions(when); !slices.Equal(read, []filter.Condition{c.Condition}) || rest != more {
				t.Errorf("%s was read back as %v and %q", when, read, rest)
			}
		}
	}
}

func TestAFilterWrittenByHandIsNotTakenForRows(t *testing.T) {
	for _, when := range []string{`(.a) or (.b)`, "any((.payload.a)?; . != null)\nand .x or .y"} {
		if rows, more := filter.Conditions(when); len(rows) > 0 || more != when {
			t.Errorf("%q became %v and %q", when, rows, more)
		}
	}
}

func TestWhatCannotWorkIsRefusedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		".a >":                 "line 1, column 5: unexpected EOF",
		".a and\n  .é ) 1":     "line 2, column 4",
		".total | total":       "line 1, column 10: function not defined",
		`import "a" as a; .`:   "cannot load module",
		`$secret`:              "line 1, column 1: variable not defined",
		`.payload.a = = 1 | .`: "line 1, column 14",
	} {
		if _, err := filter.Compile(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for _, c := range []filter.Condition{row("total", "is more than", "1,000"), row("a..b", "is", ""), row("a[x]", "is", ""), row("a", "resembles", "")} {
		if when, err := filter.Filter([]filter.Condition{c}, ""); err == nil {
			t.Errorf("%v became %s", c, when)
		}
	}
}

func TestReshapingKeepsDigitsAndSeesNoEnvironment(t *testing.T) {
	t.Setenv("WEBHOOK_TOKEN", "secret")
	expression, in := compile(t, `{id: .payload.id, price: .payload.price, env: [env, $ENV]}`, `{"id":12345678901234567890123,"price":1.50}`)
	if got, err := expression.JSON(in); string(got) != `{"env":[{},{}],"id":12345678901234567890123,"price":1.50}` {
		t.Errorf("got %s, %v", got, err)
	}
	for text, want := range map[string]string{"empty": "no result", "1, 2": "several results", ".type + 1": "cannot add"} {
		expression, in := compile(t, text, "{}")
		if _, err := expression.JSON(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func row(field, comparison, value string) filter.Condition {
	return filter.Condition{Field: field, Comparison: comparison, Value: value}
}
