package preset_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	w.Close()
	return out.String()
}

// sentAs is a request to an open source.
type sentAs struct{ body, contentType, encoding, query string }

func (s sentAs) to(t *testing.T, name string, options preset.Options) preset.Result {
	t.Helper()
	p, _ := preset.Find(name)
	header := http.Header{"Content-Type": {s.contentType}, "Content-Encoding": {s.encoding}}
	result, refusal := p.Receive(preset.Request{Method: http.MethodPost, URL: &url.URL{RawQuery: s.query}, Header: header, Body: []byte(s.body)}, preset.Settings{Options: options})
	if refusal != nil {
		t.Fatalf("%s refused %q: %s", name, s.body, refusal.Message)
	}
	return result
}

const urlEncoded = "application/x-www-form-urlencoded"

func TestEachFormatGivesTheEventOfCleanJSON(t *testing.T) {
	const clean = `{"event_id":"e1","type":"tea.sent","title":"Thé vert","password":"hush"}`
	const xml = `<event_id>e1</event_id><type>tea.sent</type><title>Thé vert</title><password>hush</password>`
	for _, c := range []struct {
		sentAs
		inside string // where custom's paths start
	}{
		{sentAs{body: clean}, ""},
		{sentAs{body: gzipped(clean), encoding: "GZIP"}, ""},
		{sentAs{body: strings.Replace(clean, "é", "\xe9", 1), contentType: "text/plain;charset=latin1"}, ""},
		{sentAs{body: clean + "\n" + clean}, ""},
		{sentAs{body: fmt.Sprintf("%q", clean)}, ""},
		{sentAs{body: "<e>" + xml + "</e>"}, "e."},
		{sentAs{body: "<s:Envelope><s:Header/><s:Body><e>" + xml + "</e></s:Body></s:Envelope>"}, "Envelope.Body.e."},
		{sentAs{body: "raw=" + url.QueryEscape(clean), contentType: urlEncoded}, "raw."},
		{sentAs{query: "event_id=e1&type=tea.sent&title=Th%C3%A9+vert&password=hush"}, ""},
	} {
		for name, options := range map[string]preset.Options{"generic": {}, "custom": {IDPaths: []string{c.inside + "event_id"}}} {
			e := c.to(t, name, options).Events[0]
			equal(t, name+" "+c.body, e.ID+"|"+e.Type+"|"+e.Summary+"|"+e.Flag, "e1|tea.sent|Tea sent: Thé vert|")
		}
	}
}

func TestAHashIsStillTheOneThatRelease1Made(t *testing.T) {
	for _, c := range []struct{ body, typePath, hashedType, wantType string }{
		{`{"type":"a"}`, "", "a", "a"},
		{`{"scope":"store/cart/created"}`, "", "", "store/cart/created"},
		{`{"scope":"read write"}`, "", "", ""},
		{`{"alert_name":"Disk full"}`, "", "", "Disk full"},
		{`{"alert_name":"Disk full"}`, "kind", "", ""},
		{`{"event":{"type":"a"}}`, "", "", "a"},
		{`"{\"type\":\"a\"}"`, "", "", "a"},
		{`<e><kind>a</kind></e>`, "e.kind", "", "a"},
		{"{\"type\":\"a\"}\n{}", "", "", ""},
	} {
		e := sentAs{body: c.body}.to(t, "custom", preset.Options{TypePath: c.typePath}).Events[0]
		equal(t, c.body, e.ID+" "+e.Type, fmt.Sprintf("sha256:%x %s", sha256.Sum256([]byte(c.hashedType+"\x00"+c.body)), c.wantType))
	}
	id := func(s sentAs) string { return s.to(t, "custom", preset.Options{}).Events[0].ID }
	equal(t, "compressed", id(sentAs{body: gzipped(`{"type":"a"}`), encoding: "gzip"}), id(sentAs{body: `{"type":"a"}`}))
	equal(t, "only a token", sentAs{query: "token=a"}.to(t, "custom", preset.Options{}).Events[0].SharedID, id(sentAs{}))
}

func TestAnEnvelopeSaysWhatItIsFilledWith(t *testing.T) {
	const array, lines = `[{"event_id":"a"},{"event_id":"b"}]`, "\ufeff{\"event_id\":\"a\"}\n{\"event_id\":\"b\"}\n"
	for _, c := range []struct {
		sentAs
		form              inbound.Form
		contentType, text string
	}{
		{sentAs{body: array, contentType: "text/plain"}, inbound.Exact, "text/plain", array},
		{sentAs{body: lines, contentType: "application/jsonl"}, inbound.Exact, "application/jsonl", lines},
		{sentAs{body: gzipped(lines), contentType: "application/jsonl", encoding: "gzip"}, inbound.Unpacked, "application/jsonl", lines},
		{sentAs{body: lines[3:], contentType: "text/plain; charset=latin1"}, inbound.Decoded, "application/x-ndjson", lines[3:]},
		{sentAs{body: "list=" + array, contentType: urlEncoded}, inbound.Decoded, "application/json", `{"list":` + array + `}`},
		{sentAs{body: `<all><e event_id="a"/><e event_id="b"/></all>`}, inbound.Decoded, "application/json", `{"all":{"e":` + array + `}}`},
	} {
		result := c.to(t, "generic", preset.Options{})
		e := result.Envelope
		filled := e.Fill(func(i int) []byte { return result.Events[i].Body })
		equal(t, c.body, fmt.Sprint(e.Form(), e.ContentType(c.sentAs.contentType), string(filled)), fmt.Sprint(c.form, c.contentType, c.text))
	}
}
