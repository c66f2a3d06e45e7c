package payload_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data; boundary=b"
	multipartBody = "--b\r\nContent-Disposition: form-data; name=\"event_id\"\r\n\r\ne1\r\n" +
		"--b\r\nContent-Disposition: form-data; name=\"scan\"; filename=\"a.png\"\r\n\r\n\x89PNG\r\n--b--\r\n"
)

func read(t *testing.T, body string) payload.Doc {
	t.Helper()
	doc, err := payload.Read([]byte(body), "")
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func nested(depth int) string {
	return strings.Repeat("[", depth) + strings.Repeat("]", depth)
}

func TestRead(t *testing.T) {
	brackets := `["` + strings.Repeat(`[\"`, 300) + `"]`
	for name, c := range map[string]struct{ body, contentType, want string }{
		"JSON under curl's default type": {`{"a":"b=c&d"}`, formType, `{"a":"b=c&d"}`},
		"byte-order mark":                {"\xef\xbb\xbf {\"n\":1.50}\r\n", "text/plain", `{"n":1.50}`},
		"half an emoji":                  {`{"a":"\ud83d"}`, "", `{"a":"\ud83d"}`},
		"at the depth limit":             {nested(200), "", nested(200)},
		"brackets in a string":           {brackets, "", brackets},
		"form":                           {"z=a+b;c&tag=1&tag=%22&e=\n", formType + "; charset=UTF-8", `{"z":"a b;c","tag":["1","\""],"e":""}`},
		"JSON wrapped in a form":         {"payload=%7B%22n%22%3A1%7D", formType, `{"n":1}`},
		"payload that is not JSON":       {"payload=12", formType, `{"payload":"12"}`},
		"payload beside another field":   {"payload=%7B%7D&a=1", formType, `{"payload":"{}","a":"1"}`},
		"multipart":                      {multipartBody, multipartType, `{"event_id":"e1","scan":"a.png"}`},
	} {
		doc, err := payload.Read([]byte(c.body), c.contentType)
		if err != nil || string(doc.JSON()) != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, doc.JSON(), err, c.want)
		}
	}
}

func TestReadNamesTheCause(t *testing.T) {
	for _, c := range []struct{ body, contentType, want string }{
		{" \n", "", "empty"},
		{`{"a":"b`, formType, "cut off"},
		{"{\n  \"é\": 1,\n  b: 2}", "", "line 3, column 3"},
		{"{}\n{} {}", "", "more text follows the JSON at line 2, column 4"},
		{"'{a:1}'", formType, "single quotes"},
		{"\x1f\x8b\x08", "", "gzip"},
		{"{\x00}\x00", "", "UTF-16"},
		{`<a b="c">`, formType, "XML"},
		{"hello", formType, "not JSON, XML or a form"},
		{"a=1", "application/json", "not JSON, XML or a form"},
		{"a=1&b=50% off", formType, "field 2"},
		{strings.Repeat("a=1&", 10_001), formType, "more than 10000 fields"},
		{multipartBody[:60], multipartType, "cut off"},
	} {
		if _, err := payload.Read([]byte(c.body), c.contentType); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q: got %v, want %q", c.body, err, c.want)
		}
	}
	for _, body := range []string{nested(201), nested(50_000), "payload=" + nested(201)} {
		if _, err := payload.Read([]byte(body), formType); !errors.Is(err, payload.ErrTooDeep) {
			t.Errorf("%d bytes of brackets: got %v", len(body), err)
		}
	}
}

func TestItemsShareTheBody(t *testing.T) {
	body := []byte(`{"list": [ {"a": 1} , 2 ]}`)
	doc, _ := payload.Read(body, "")
	items := slices.Collect(doc.Items("list"))
	if len(items) != 2 || string(items[0].JSON()) != `{"a": 1}` || &items[0].JSON()[0] != &body[11] || string(items[1].JSON()) != "2" {
		t.Errorf("got %q", items)
	}
}

func TestZeroDoc(t *testing.T) {
	var doc payload.Doc
	if !json.Valid(doc.JSON()) || doc.Get("a").Exists() || len(slices.Collect(doc.Fields())) > 0 || len(redact.Diff(doc, doc, nil, 9)) > 0 {
		t.Error("the zero Doc is not empty")
	}
}

func TestFields(t *testing.T) {
	var got []string
	for f := range read(t, `{"a":[12345678901234567890,{},{"b":"\u00e9"},[null]],"c":true}`).Fields() {
		got = append(got, fmt.Sprint(f.Path, " ", f.Value, " ", f.Kind))
	}
	if want := []string{"[a 0] 12345678901234567890 1", "[a 2 b] é 0", "[a 3 0]  3", "[c] true 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Fingerprints are stored. If this fails, every retry of an old event will look like a changed body.
func TestFingerprintNeverChanges(t *testing.T) {
	if got := read(t, `{"a":[1.50,"caf\u00e9",null,true,{}],"b":{"c":[]},"try":2}`).Fingerprint([]string{"try"}); got != 4210665252785294646 {
		t.Errorf("got %d", got)
	}
}

func TestFingerprint(t *testing.T) {
	ignore := []string{"try"}
	if read(t, `{"a":"é/","b":[1],"try":1}`).Fingerprint(ignore) != read(t, `{ "b": [ 1 ], "\u0061": "\u00e9\/" }`).Fingerprint(ignore) {
		t.Error("order, spacing, escapes or an ignored key changed it")
	}
	seen := map[int64]string{}
	for _, body := range []string{
		`1`, `"1"`, `1.0`, `[]`, `{}`, `[[]]`, `null`, `[1,2]`, `[2,1]`, `[[1],2]`, `[1,[2]]`, `{"a":1,"b":2}`, `{"a":2,"b":1}`,
		`{"a":"b"}`, `{"b":"a"}`, `{"a":{"try":1}}`, `{"a":{"try":2}}`, `9007199254740992`, `9007199254740993`, `"\ud800"`, `"\ud801"`,
	} {
		fingerprint := read(t, body).Fingerprint(ignore)
		if other, ok := seen[fingerprint]; ok {
			t.Errorf("%s and %s have one fingerprint", body, other)
		}
		seen[fingerprint] = body
	}
}

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		" a\r\n\tb\x00c ": "a b c", "a\u202eb\u2028c": "ab c", "a\xffb": "a\ufffdb", "ééééé": "ééééé", "éééééé": "éééé…", "abc def": "abc…", "abcde  ": "abcde",
	} {
		if got := payload.Line(text, 5); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(0, 12).Draw(t, "limit")
		line := payload.Line(rapid.String().Draw(t, "text"), limit)
		if utf8.RuneCountInString(line) > limit || strings.ContainsFunc(line, unicode.IsControl) || payload.Line(line, limit) != line {
			t.Fatalf("got %q", line)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"a":[1,"\\\"",{"b":null}],"a":-1e9}`), "")
	f.Add([]byte("a=1&a=%ff&payload=%7B%7D"), formType)
	f.Add([]byte(multipartBody), multipartType)
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		doc, err := payload.Read(body, contentType)
		if err != nil {
			return
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, doc.JSON(), "", " "); err != nil {
			t.Fatalf("%q is not JSON: %v", doc.JSON(), err)
		}
		same := read(t, indented.String())
		if doc.Fingerprint(nil) != same.Fingerprint(nil) || len(redact.Diff(doc, same, nil, 1)) > 0 {
			t.Fatalf("spacing changed %q", doc.JSON())
		}
		if len(slices.Collect(doc.Fields())) != len(slices.Collect(same.Fields())) {
			t.Fatalf("spacing changed the fields of %q", doc.JSON())
		}
	})
}

func TestAFormOfBinaryDataIsNotExpanded(t *testing.T) {
	for unit, readable := range map[string]bool{"\x01": false, "%FF": false, "%0A": true, "é": true} {
		_, err := payload.Read([]byte("a="+strings.Repeat(unit, 100_001)), "application/x-www-form-urlencoded")
		if readable != (err == nil) || err != nil && !strings.Contains(err.Error(), "binary data") {
			t.Errorf("%q: got %v", unit, err)
		}
	}
}
