package presettest

import (
	"fmt"
	"strings"
)

// OddBody is a body that could cost many times its size to read.
type OddBody struct {
	Name, ContentType string
	Body              func() string
}

// OddBodies returns bodies of nearly this size that are long, wide, deep or not UTF-8, in every format.
func OddBodies(size int) []OddBody {
	const (
		json      = "application/json"
		latin     = "; charset=windows-1252"
		form      = "application/x-www-form-urlencoded"
		multipart = "multipart/form-data; boundary=b"
		start     = `{"event_id":"odd",`
		part      = "--b\r\nContent-Disposition: form-data; name=event_id\r\n\r\nodd\r\n--b\r\nContent-Disposition: form-data; name=name\r\n\r\n"
		partEnd   = "\r\n--b--\r\n"
		xml       = "<e><event_id>odd</event_id><name>"
	)
	fill := func(head, unit, tail string) func() string {
		return func() string { return head + strings.Repeat(unit, (size-len(head)-len(tail))/len(unit)) + tail }
	}
	batch := func() string {
		items := make([]string, 10_000)
		for i := range items {
			items[i] = fmt.Sprintf(`{"event_id":"odd%d","text":"%s"}`, i, strings.Repeat("\xff", size/len(items)-40))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	return []OddBody{
		{"another charset", json + latin, fill(start+`"name":"`, "\x80", `"}`)},
		{"long text", json, fill(start+`"name":"`, "word ", `"}`)},
		{"escapes", json, fill(start+`"name":"`, `a\n`, `"}`)},
		{"not UTF-8", json, fill(start+`"name":"`, "\xff", `"}`)},
		{"not UTF-8 with escapes", json, fill(start+`"text":"\n`, "\xff", `"}`)},
		{"not UTF-8 in a key", json, fill(start+`"`, "\xff", `":1}`)},
		{"not UTF-8 in the type", json, fill(start+`"type":"`, "\xff", `"}`)},
		{"not UTF-8 in the id", json, fill(`{"id":"`, "\xff", `"}`)},
		{"not UTF-8 in a secret", json, fill(start+`"password":"`, "\xff", `"}`)},
		{"JSON in a string", json, fill(start+`"data":"{\"object\":\"{\\\"name\\\":\\\"`, "\xff", `\\\"}\"}"}`)},
		{"secrets", json, fill(start+`"a":[`, `{"pin":1,"pwd":1},`, `1]}`)},
		{"wide object", json, fill(start, `"a":1,`, `"z":1}`)},
		{"wide array", json, fill(start+`"items":[`, `{"a":1},`, `1]}`)},
		{"deep", json, fill(start+`"a":[`, strings.Repeat("[", 190)+strings.Repeat("]", 190)+",", `1]}`)},
		{"too deep", json, fill("", "[", "")},
		{"batch", json, batch},
		{"lines", json, fill("", `{"event_id":"odd"}`+"\n", "")},
		{"UTF-16", json, fill("\xff\xfe"+utf16(start+`"name":"`), "\xac\x20", utf16(`"}`))},
		{"form", form, fill("event_id=odd&name=", `"+`, "")},
		{"form in another charset", form + latin, fill("event_id=odd&name=", "\x80", "")},
		{"form with JSON", form, fill(`payload=`+start+`"name":"`, "a+", `"}`)},
		{"multipart", multipart, fill(part, `"`, partEnd)},
		{"multipart in another charset", multipart + latin, fill(part, "\x80", partEnd)},
		{"XML", "text/xml", fill(xml, `"`, "</name></e>")},
		{"XML in another charset", "text/xml", fill(`<?xml version="1.0" encoding="windows-1252"?>`+xml, "\x80", "</name></e>")},
		{"wide XML", "text/xml", func() string { return xml + strings.Repeat("<a/>", min(size/8, 199_000)) + "</name></e>" }},
	}
}

func utf16(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }
