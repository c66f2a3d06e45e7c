package manifest

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"
)

const sample = `x-shop: &shop
  preset: shopify
  quiet_minutes: 60
sources:
  - slug: shop-de
    <<: *shop
    quiet_minutes: 0123
    secret: ${SHOP_DE} # from the vault
destinations:
wordings:
  - source: shop-de
    type: "*"
    template: ${total} paid
`

var badFiles = []struct {
	text string
	line int
	says string
}{
	{"", 1, "empty"},
	{"# nothing yet\n---\n", 1, "empty"},
	{"- slug: a\n", 1, "must have sections"},
	{"sources: []\n\nsorces: []\n", 3, "not a section"},
	{"sources:\n  stripe:\n    preset: stripe\n", 1, "must be a list"},
	{"settings:\n  - model: a\n", 1, "no dashes"},
	{"settings:\n  model: small\n", 2, "must have fields"},
	{"settings:\n  mail:\n  modell:\n", 3, "not part of settings"},
	{"sources:\n  - stripe\n", 2, "must have fields"},
	{"sources:\n  - slug: a\n    preset: b\n    slug: c\n", 4, "needs a dash"},
	{"sources:\n  - slug: a\n    Slug: c\n", 3, "twice"},
	{"sources:\n  - slug: a\n\tpreset: b\n", 3, "with a tab"},
	{"sources:\n  - slug:\u00a0a\n    preset: b\n", 2, "non-breaking space"},
	{"sources:\n  - slug: a\n    preset:\u00a0b\n    name: c\n", 3, "non-breaking space"},
	{"sources:\n\u00a0 - slug: a\n", 2, "non-breaking space"},
	{"```yaml\nsources: []\n```\n", 1, "Markdown fence"},
	{"sources:\n  - slug: a\n   preset: b\n", 3, "not valid YAML"},
	{"sources:\n  - slug: a\n    name: Caf\xe9\n", 3, "not UTF-8"},
	{"sources:\n  - slug: a\n    name: \x00\n", 3, "control character"},
	{"sources: []\n---\ndestinations: []\n", 3, "second document"},
	{"destinations:\n  - types:\n      - invoice.*\n      - !invoice.draft\n", 4, "in quotes"},
	{"wordings:\n  - type: a\n    template: Order #{number} paid\n", 3, "in quotes"},
	{"wordings:\n  - type: a\n    template: Paid: {total}\n", 3, "put quotes around"},
	{"sources: &a\n  - slug: *a\n", 2, "too deeply"},
	{"sources:\n" + strings.Repeat("  - slug: a\n", maxEntries+1), maxEntries + 2, "at most 2000"},
	{strings.Repeat("#", maxBytes+1), 1, "over 1 MiB"},
}

func TestABadFileNamesItsLine(t *testing.T) {
	for _, bad := range badFiles {
		if _, p := parse([]byte(bad.text)); p == nil || p.Line != bad.line || !strings.Contains(p.Message, bad.says) {
			t.Errorf("%.80q: got %v, want %q at line %d", bad.text, p, bad.says, bad.line)
		}
	}
}

func TestAliasesCannotStandForAHugeFile(t *testing.T) {
	text := "x-0: &a0 [a, a, a, a, a, a, a, a, a]\n"
	for i := 1; i < 9; i++ {
		text += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	if _, p := parse([]byte(text)); p == nil || !strings.Contains(p.Message, "alias") {
		t.Errorf("got %v", p)
	}
}

func TestAFileIsReadAsItWasTyped(t *testing.T) {
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n"), "\ufeff" + sample + "---\n"} {
		f, p := parse([]byte(text))
		if p != nil {
			t.Fatal(p)
		}
		var got []string
		for _, part := range f["sources"][0].parts {
			got = append(got, fmt.Sprint(part.line, " ", part.name, "=", part.text))
		}
		if want := "5 slug=shop-de, 7 quiet_minutes=0123, 8 secret=${SHOP_DE}, 2 preset=shopify"; strings.Join(got, ", ") != want {
			t.Errorf("got %q", got)
		}
		vars := variables{}
		for _, entries := range f {
			vars.find(value{parts: entries}, func(string) (string, bool) { return "set", true })
		}
		if _, listed := f["destinations"]; !listed || fmt.Sprint(vars) != "map[SHOP_DE:set]" {
			t.Errorf("got the variables %v of %v", vars, f)
		}
	}
}

func TestWhichURLsAndExpressionsAreSecrets(t *testing.T) {
	for url, want := range map[string]bool{
		"https://app.example.com": false, "http://10.0.0.7:3000/api/v2/stripe-webhooks/": false,
		"https://app.example.com/hooks?key=a": true, "https://u:p@app.example.com/": true,
		"https://hooks.zapier.com/hooks/catch/123/abc/": true, "https://hook.example.com/qwhzkxmvbnrtplsdfgjc": true,
	} {
		if secretURL(url, "standard") != want {
			t.Errorf("%s: want %v", url, want)
		}
	}
	for expression, want := range map[string]bool{
		`{text: .summary, token: .payload.token, kind: "a long label"}`: false, `.type == "invoice.paid"`: false,
		`{routing_key: "R0ABCDEF12345678"}`: true, `.payload.password == "hunter2-x9"`: true, `{"a": "sk_live_abcdefgh12345678"}`: true,
	} {
		if secretInJQ(expression) != want {
			t.Errorf("%s: want %v", expression, want)
		}
	}
}

// FuzzParse holds that any bytes give either entries or a problem at a line that the file has.
func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	for _, bad := range badFiles[:len(badFiles)-2] {
		f.Add([]byte(bad.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		lines := 2 // an unfinished file is noticed after its last line
		for _, end := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029"} {
			lines += strings.Count(string(text), end)
		}
		parsed, p := parse(text)
		if p != nil && (parsed != nil || p.Line < 1 || p.Line > lines || p.Message == "") {
			t.Fatalf("got %v with %v in %d lines", p, parsed, lines)
		}
		var check func(value)
		check = func(v value) {
			if expanded, p := (variables{}).expand(v); v.line < 1 || v.line > lines || p == nil && escape(expanded) != v.text {
				t.Fatalf("got %+v in %d lines", v, lines)
			}
			for _, part := range v.parts {
				check(part)
			}
		}
		for _, entries := range parsed {
			for _, entry := range entries {
				check(entry)
				if entry.shape != object {
					t.Fatalf("got the entry %+v", entry)
				}
			}
		}
	})
}

// FuzzExportedText holds that whatever text an export writes, apply reads the same.
func FuzzExportedText(f *testing.F) {
	for _, text := range []string{"plain", "!a.b", "*", "0123", "null", "~", "${A} $${B} $$${", "Order #{n}: {x}", " a\n\tb \n", "<<", "é\u2028\x00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > 10000 {
			t.Skip("no record holds this")
		}
		entry := entryNode([]setting{{field: "when", value: gjson.Result{Type: gjson.String, Str: text}}}, nil)
		written, err := section("destinations", []*yaml.Node{entry})
		if err != nil {
			t.Fatal(err)
		}
		parsed, p := parse(written)
		if p != nil {
			t.Fatalf("%v in\n%s", p, written)
		}
		if got, p := (variables{}).expand(parsed["destinations"][0].parts[0]); p != nil || got != text {
			t.Fatalf("got %q and %v from\n%s", got, p, written)
		}
	})
}
