package payload_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

func compress(kind, text string) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch kind {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "bare":
		w, _ = flate.NewWriter(&out, 1)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	case "br":
		w = brotli.NewWriterLevel(&out, 1)
	}
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.Bytes()
}

func TestUnpackingKeepsToItsRoom(t *testing.T) {
	text := `{"a":"` + strings.Repeat("x", 100_000) + `"}`
	size := int64(len(text))
	for kind, encoding := range map[string]string{"gzip": "gzip", "deflate": "deflate", "bare": "deflate", "zstd": "zstd", "br": "br"} {
		sent := payload.Sent{Bytes: compress(kind, text), Encoding: encoding}
		var taken int64
		take := func(n int64) bool { taken += n; return true }
		if b := sent.Read(payload.Room{Limit: size - 1, Take: take}); !errors.Is(b.Err, payload.ErrTooLarge) || taken != 0 {
			t.Errorf("%s past the limit: %v, and took %d", kind, b.Err, taken)
		}
		if b := sent.Read(payload.Room{Limit: size, Take: take}); string(b.Doc.JSON()) != text || string(b.Identity()) != text || taken != size || !b.Opaque() {
			t.Errorf("%s at the limit: %v, and took %d", kind, b.Err, taken)
		}
		if b := sent.Read(payload.Room{Take: func(int64) bool { return false }}); !errors.Is(b.Err, payload.ErrNoRoom) {
			t.Errorf("%s with no room: %v", kind, b.Err)
		}
		sent.Bytes = sent.Bytes[:len(sent.Bytes)-5]
		if b := sent.Read(payload.Room{}); b.Err == nil || !strings.Contains(b.Err.Error(), "cut off or is not "+encoding) {
			t.Errorf("%s cut off: %v", kind, b.Err)
		}
		// A proxy has unpacked it and left the header.
		if b := (payload.Sent{Bytes: []byte(`{"a":1}`), Encoding: encoding}).Read(payload.Room{}); !b.Readable || b.Opaque() {
			t.Errorf("%s that is plain: %v", kind, b.Err)
		}
	}
}

func part(headers, content string) string {
	return "--b\r\nContent-Disposition: form-data; " + headers + "\r\n\r\n" + content + "\r\n"
}

const (
	soap = `<?xml version="1.0"?><s:Envelope xmlns:s="urn:s" xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><!-- c --><s:Body xmlns="urn:x">
	<n id="1"><![CDATA[<b>]]> &amp; &#233;</n> <gap/> <n i:nil="true"/> <n> 007 </n></s:Body></s:Envelope>`
	lastPart = "--b--\r\n"
	jsonType = "\r\nContent-Type: application/json"
)

var formats = map[string]struct {
	body, contentType, want string
	opaque                  bool
}{
	"JSON in Latin-1":        {"{\"a\":\"Zo\xeb\"}", "application/json; charset=ISO-8859-1", `{"a":"Zoë"}`, false},
	"JSON that is UTF-8":     {`{"a":"Zoë"}`, "application/json; charset=ISO-8859-1", `{"a":"Zoë"}`, false},
	"JSON in Shift JIS":      {"{\"a\":\"\x95\x5c\"}", "application/json; charset=shift_jis", `{"a":"表"}`, true},
	"JSON in UTF-16":         {"\x00{\x00}", "application/json; charset=utf-16be", `{}`, true},
	"a byte order mark":      {"\xff\xfe{\x00}\x00", formType, `{}`, true},
	"no charset, no guess":   {"a=Zo%EB", formType, `{"a":"Zo�"}`, false},
	"a form's type":          {"%E4=%80", formType + "; charset=windows-1252", `{"ä":"€"}`, false},
	"a form's field":         {"a=Zo%EB&charset=latin1", formType + "; charset=utf-8", `{"a":"Zoë","charset":"latin1"}`, false},
	"a field about charsets": {"charset=none&a=%C3%AB", formType, `{"charset":"none","a":"ë"}`, false},
	"a part's charset":       {part("name=a\r\nContent-Type: text/plain; charset=koi8-r", "\xc4\xc1") + lastPart, multipartType, `{"a":"да"}`, false},
	"lines":                  {"\n{\"a\":1}\r\n\r\n{\n\"a\":2}\n", "", "[\n{\"a\":1},\n\r\n{\n\"a\":2}\n]", true},
	"SOAP":                   {soap, "text/xml", `{"Envelope":{"Body":{"n":[{"id":"1","value":"<b> & é"},null,"007"],"gap":""}}}`, true},
	"XML's declaration":      {"<?xml version='1.0' encoding='ISO-8859-1'?><a>\xeb</a>", formType, `{"a":"ë"}`, true},
	"XML's type wins":        {"<?xml version='1.0' encoding='koi8-r'?><a>\xeb</a>", "text/xml; charset=latin1", `{"a":"ë"}`, true},
	"also where it is UTF-8": {"<?xml version='1.0' encoding='koi8-r'?><a>ë</a>", "text/xml; charset=utf-8", `{"a":"ë"}`, true},
	"JSON beside a file":     {part("name=f; filename=a.jpg", "\xff") + part("name=payload", `{"a":1}`) + lastPart, multipartType, `{"a":1}`, true},
	"JSON as the file":       {part("name=f; filename=a.json"+jsonType, `{"a":1}`) + lastPart, multipartType, `{"a":1}`, true},
	"JSON in another field":  {part("name=data"+jsonType, `{"a":1}`) + lastPart, multipartType, `{"data":"{\"a\":1}"}`, false},
	"related parts":          {"--b" + jsonType + "\r\n\r\n{\"a\":1}\r\n--b\r\nContent-Type: image/png\r\n\r\n\x89\r\n" + lastPart, "multipart/related; boundary=b", `{"a":1}`, true},
	"JSON encoded twice":     {`"{\"a\":1}"`, "", `"{\"a\":1}"`, false},
}

func TestEachFormatGivesItsDocument(t *testing.T) {
	for name, c := range formats {
		if b := payload.ReadBody([]byte(c.body), c.contentType); string(b.Doc.JSON()) != c.want || b.Opaque() != c.opaque {
			t.Errorf("%s: got %s, %v, opaque %v; want %s", name, b.Doc.JSON(), b.Err, b.Opaque(), c.want)
		}
	}
}

func TestAFormatsFaultIsNamed(t *testing.T) {
	for _, c := range []struct{ body, contentType, want string }{
		{`<!DOCTYPE a [<!ENTITY e "hush">]><a>&e;</a>`, "", "entities are not expanded"},
		{"<a>\n<hush></a>", "", "line 2"},
		{"<a/><b/>", "", "one element"},
		{"<a>\xeb</a>", "", "name the charset"},
		{"<?xml version='1.0' encoding='x-9'?><a/>", "", `charset "x-9"`},
		{"a=%EB", formType + "; charset=x-9", `charset "x-9"`},
		{strings.Repeat("<a>", 300), "", "nested"},
		{"<a>" + strings.Repeat("<b/>", 200_000), "", "more than 200,000"},
		{"{}\n{hush}\n{}", "", "line 2, column 2"},
		{"{}\n{\"a\":", "", "cut off"},
		{"{}\n7", "", "line 2, column 1"},
	} {
		if _, err := payload.Read([]byte(c.body), c.contentType); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%.40q: got %v, want %q", c.body, err, c.want)
		}
	}
}

func TestAMultipartBodyIsItsFieldsAndFiles(t *testing.T) {
	identity := func(boundary, file string) string {
		body := part("name=a", "1") + part("name=f; filename=x", "first") + part("name=f; filename=y", file) + lastPart
		b := payload.ReadBody([]byte(strings.ReplaceAll(body, "--b", "--"+boundary)), "multipart/form-data; boundary="+boundary)
		var contents []string
		for _, content := range b.Contents() {
			contents = append(contents, string(content))
		}
		if got := strings.Join(contents, " "); got != "first "+file {
			t.Errorf("the files are %q", got)
		}
		return string(b.Identity())
	}
	if identity("b", "one") != identity("c", "one") || identity("b", "one") == identity("b", "two") {
		t.Error("the boundary counts, or a file's content does not")
	}
}

func TestARequestWithNoBodyIsItsQueryOrHeaders(t *testing.T) {
	read := func(query string, header http.Header) payload.Body {
		head := redact.Head("POST", "", query, header, redact.Credentials{Secrets: []string{"hush"}})
		return payload.Sent{Query: head.Query, Header: head.Header()}.Read(payload.Room{})
	}
	plain := read("button=1&at=50%&on", nil)
	proxied := read("signature=a&button=1&at=50%&t=hush&on&hush&signature=b", http.Header{"X-Forwarded-For": {"c"}, "X-Api-Key": {"d"}, "X-Retry-Count": {"1"}})
	if want := `{"button":"1","at":"50%","on":""}`; string(proxied.Doc.JSON()) != want || !bytes.Equal(plain.Identity(), proxied.Identity()) {
		t.Errorf("got %s and %s", plain.Identity(), proxied.Identity())
	}
	own := http.Header{"X-Door-State": {"open"}, "Accept": {"*/*"}}
	if got := read("signature=a", own).Doc.JSON(); string(got) != `{"x-door-state":"open"}` {
		t.Errorf("got %s", got)
	}
	if bytes.Equal(read("button=1&at=50%&on", own).Identity(), plain.Identity()) || read("signature=a", nil).Readable {
		t.Error("a header beside a query does not count, or a signature is an event")
	}
}

func TestPathsEnterStrings(t *testing.T) {
	const body = `{"a.b":" {\"c\":\"[{\\\"d\\\":7}]\"}","n":"[1]","s":"{x","{\"k\":1}":0}`
	doc := read(t, body)
	for path, want := range map[string]string{`a\.b.c.0.d`: "7", "n.0": "1", "s.x": "", `a\.b.c.1`: "", "n.0.0": ""} {
		if got := doc.Get(path).Raw; got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	if got := doc.Opened().JSON(); string(got) != `{"a.b":{"c":[{"d":7}]},"n":"[1]","s":"{x","{\"k\":1}":0}` {
		t.Errorf("opened: %s", got)
	}
	twice := read(t, `"{\"a\":\"{\\\"b\\\":1}\"}"`)
	if twice.Get("a.b").Raw != "1" || payload.Index(twice.Get("")).Text("a.b") != "1" {
		t.Error("a body that is encoded twice is not entered")
	}
}

// refill cuts a batch's items out, and puts back those that keep chooses.
func refill(t *testing.T, batch payload.Batch, keep func(int) bool) (text []byte, kept int) {
	var places []inbound.Place
	for item := range batch.Items {
		start, ok := payload.Offset(batch.Text, item.JSON())
		if !ok {
			t.Fatalf("%s is not in %s", item.JSON(), batch.Text)
		}
		places = append(places, inbound.Place{Start: start, End: start + len(item.JSON())})
	}
	text = inbound.Cut(batch.Text, places).As(inbound.Decoded).Fill(func(i int) []byte {
		if !keep(i) {
			return nil
		}
		kept++
		return batch.Text[places[i].Start:places[i].End]
	})
	return text, kept
}

func TestABatchOfAnyFormatCanLoseItsFirstItem(t *testing.T) {
	for _, c := range []struct{ body, contentType, path, want string }{
		{"{\"a\":1}\r\n{\"a\":2}\r\n{\"a\":3}\r\n", "", "", "{\"a\":2}\r\n{\"a\":3}\r\n"},
		{"z=%7B%7D&list=%5B1,2%5D", formType, "list", `{"z":"{}","list":[2]}`},
		{`{"m":"{\"list\":[1,2]}"}`, "", "m.list", `{"m":{"list":[2]}}`},
		{`"[1,2]"`, "", "", `[2]`},
		{"<r><n><i>1</i></n><n><i>2</i></n></r>", "", "r.n", `{"r":{"n":[{"i":"2"}]}}`},
		{"<r><n><i>1</i></n></r>", "", "r.n", `{"r":{"n":[]}}`},
	} {
		batch, ok := payload.ReadBody([]byte(c.body), c.contentType).Batch(c.path)
		if !ok {
			t.Fatalf("%s is no batch", c.body)
		}
		if got, _ := refill(t, batch, func(i int) bool { return i > 0 }); string(got) != c.want {
			t.Errorf("%s: got %q, want %q", c.body, got, c.want)
		}
	}
}

func FuzzFormats(f *testing.F) {
	for _, c := range formats {
		f.Add([]byte(c.body), c.contentType, "", "Envelope.Body.n")
	}
	f.Add([]byte("{}\n{\"a\":[1]}\n{}"), "", "", "")
	f.Add([]byte(`{"a":"{\"b\":\"[1,{\\\"token\\\":2}]\"}"}`), "", "", "a.b")
	f.Add([]byte{}, "", "", "a=1&a=%zz")
	for _, encoding := range []string{"gzip", "deflate", "zstd", "br"} {
		f.Add(compress(encoding, "[1,2]"), "", encoding, "")
	}
	f.Fuzz(func(t *testing.T, body []byte, contentType, encoding, path string) {
		b := payload.Sent{Bytes: body, ContentType: contentType, Encoding: encoding, Query: path}.Read(payload.Room{Limit: 1 << 17})
		redact.HasSecret(b)
		for _, doc := range []payload.Doc{b.Doc, b.Doc.Opened(), redact.Doc(b.Doc)} {
			if !json.Valid(doc.JSON()) {
				t.Fatalf("%q is not JSON", doc.JSON())
			}
		}
		if strings.ContainsAny(path, `*?#@!|$[]{}`) { // A source's paths are plain.
			return
		}
		b.Doc.Get(path)
		if batch, ok := b.Batch(path); ok {
			if all, _ := refill(t, batch, func(int) bool { return true }); !bytes.Equal(all, batch.Text) {
				t.Fatalf("%q came back as %q", batch.Text, all)
			}
			some, kept := refill(t, batch, func(i int) bool { return i%3 == len(body)%3 })
			if _, err := payload.Read(some, ""); err != nil && kept > 0 && !errors.Is(err, payload.ErrTooDeep) {
				t.Fatalf("%q, from %q: %v", some, batch.Text, err)
			}
		}
	})
}
