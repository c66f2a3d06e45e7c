package redact_test

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/tests/suite"
)

// list repeats an item until it alone is too large to read whole.
func list(item string) string {
	return "[" + strings.Repeat(item+",", redact.MaxWhole/len(item)) + item + "]"
}

func excerptOf(t *testing.T, json string, keys ...string) payload.Doc {
	t.Helper()
	body := payload.ReadBody([]byte(json), "")
	body.SecretKeys = keys
	excerpt := redact.Excerpt(body)
	if _, err := payload.Read(excerpt.JSON(), ""); !body.Readable || err != nil {
		t.Fatalf("%v, %v in %.200s", body.Err, err, excerpt.JSON())
	}
	return excerpt
}

func TestAnExcerptKeepsWhatStandsAroundTheLargeParts(t *testing.T) {
	items := list(`{"sku":"mug"}`)
	excerpt := excerptOf(t, `{"data":{"note":"`+strings.Repeat("wörd ", 1<<19)+`","items":`+items+`,"order_id":7},"email":"ann@example.com"}`)
	for path, want := range map[string]string{"data.order_id": "7", "email": "ann@example.com", "data.items.100.sku": "mug", "data.note": "wörd wörd"} {
		if got := excerpt.Get(path).String(); !strings.HasPrefix(got, want) {
			t.Errorf("%s is %.50q, want %q", path, got, want)
		}
	}
	if n, whole := redact.Count(excerpt.Get("data.items")); whole || n != int64(strings.Count(items, "sku")) {
		t.Errorf("%d items are counted; whole: %v", n, whole)
	}
}

func TestALineCountsAllOfAListThatIsShortened(t *testing.T) {
	items := list(`{"sku":"mug"}`)
	w := wording.Usual()
	template, _ := wording.Parse("{items.#:n item} for {name}")
	doc, _ := payload.Read([]byte(`{"items":`+items+`,"name":"Ann"}`), "")
	want := fmt.Sprint(strings.Count(items, "sku"), " items for Ann")
	if got := w.Fill(template, "", payload.Index(doc.Get(""))); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoSecretShowsBecauseWhatGaveItAwayIsLeftOut(t *testing.T) {
	const secret = "hunter2hunter2"
	filler, long := list(`"filler"`), strings.Repeat("word ", 1<<18)
	wide := strings.Repeat(`"k":"filler",`, 1<<17)
	inString := func(json string) string { return strconv.Quote(json) }
	for name, json := range map[string]string{
		"a copy":                    `{"note":"use ` + secret + `","a":[` + filler + `,{"token":"` + secret + `"}]}`,
		"a copy of the source's":    `{"note":"use ` + secret + `","a":[` + filler + `,{"door":"` + secret + `"}]}`,
		"a copy from a string":      `{"note":"use ` + secret + `","a":[` + filler + `,` + inString(`{"token":"`+secret+`"}`) + `]}`,
		"a pair's late name":        `{"value":"` + secret + `",` + wide + `"name":"password"}`,
		"a pair's long name":        `{"value":"` + secret + `",` + wide + `"name":"password ` + long + `"}`,
		"a long secret":             `{"password":"` + secret + ` ` + long + `"}`,
		"the source's, in a string": `{"m":` + inString(`{"door":"`+secret+`","a":`+filler+`}`) + `}`,
		"four strings down":         inString(inString(inString(inString(`{"door":"` + secret + `","a":` + filler + `}`)))),
		"a key with no end":         `{"a":"-----BEGIN PRIVATE KEY-----\n` + secret + ` ` + long + `-----END PRIVATE KEY-----"}`,
		"far into a long text":      `{"a":"` + long + `\n token=` + secret + ` ` + long + `"}`,
		"under a long key":          `{"` + long[:2000] + ` password":"` + secret + `"}`,
	} {
		if excerpt := excerptOf(t, json, "door"); bytes.Contains(excerpt.JSON(), []byte(secret)) {
			t.Errorf("%s shows in %.100s", name, excerpt.JSON())
		}
		body := payload.ReadBody([]byte(json), "")
		body.SecretKeys = []string{"door"}
		if shown, _ := redact.Show(body, 64<<10); strings.Contains(shown, secret) || !redact.HasSecret(body) {
			t.Errorf("%s may be downloaded, or shows in %.100s", name, shown)
		}
	}
}

// oddValue writes JSON of about a size, in a shape that no honest sender has.
func oddValue(random *rand.Rand, size, depth int) string {
	repeat := func(pieces ...string) string {
		piece := pieces[random.IntN(len(pieces))]
		return strings.Repeat(piece, size/len(piece))
	}
	inside := func(size int) string { return oddValue(random, size, depth-1) }
	switch choice := random.IntN(9); {
	case choice == 0 || depth == 0:
		return `"` + repeat("\xff", `\ud83d\ude00`, `\\`, `a\n`, "pw=1 ", "{", " ") + `"`
	case choice == 1:
		return `[` + repeat(`1,`, `{"pw":1},`, `[],`, "\"\xff\",") + `0]`
	case choice == 2:
		return `{` + repeat(`"":1,`, `"name":"password",`, `"value":"x",`) + `"a":0}`
	case choice == 3:
		return `{"` + repeat("1", "k") + `":` + inside(size/8) + `}`
	case choice == 4:
		return strings.Repeat("[", 20) + inside(size) + strings.Repeat("]", 20)
	case choice == 5:
		quoted, _ := jsontext.AppendQuote(nil, inside(size/2))
		return string(quoted)
	case choice == 6:
		return `[` + inside(size/2) + ` , ` + inside(size/2) + `]`
	}
	return `{"a" : ` + inside(size/3) + `,"b":` + inside(size/3) + `,"c":` + inside(size/3) + `,"n":1` + repeat("1", "00")[:size/50] + `}`
}

func TestAnExcerptOfAnyOddBodyIsBoundedJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(suite.Seed(), 20))
	for round := range 12 {
		json := oddValue(random, 3*redact.MaxWhole/2, 4)
		// A byte that is not UTF-8 becomes three.
		if size := len(excerptOf(t, json).JSON()); size > 3*redact.MaxWhole {
			t.Errorf("seed %d, round %d: %d bytes are left of %.200q", suite.Seed(), round, size, json)
		}
	}
}
