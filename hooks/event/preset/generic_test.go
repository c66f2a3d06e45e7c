package preset_test

import (
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/event/preset"
)

func TestGenericID(t *testing.T) {
	s := newSource(t, "generic")
	for body, want := range map[string]string{
		`{"event_id":" Evt\u00e9 "}`:                                " Evté ",
		`{"event_id":12345678901234567891}`:                         "12345678901234567891",
		`{"event_id":1.50}`:                                         "1.50",
		`{"eventId":"a"}`:                                           "a",
		`{"Event-ID":"a","EVENTID":"a"}`:                            "a",
		`{"eventId":"b","event_id":"a"}`:                            "a",
		`{"event_id":"a","event\u005fid":"a"}`:                      "a",
		`{"event_id":null,"eventId":"a"}`:                           "a",
		`{"id":"order_1","data":{"event_id":"b"}}`:                  `from "header"`,
		"\xef\xbb\xbf" + `{"event_id":"a"}`:                         "a",
		"event_id=a+b&text=hello":                                   "a b",
		`{"event_id":"` + strings.Repeat("x", 512) + `"}`:           strings.Repeat("x", 512),
		"{" + strings.Repeat(`"k":0,`, 5000) + `"event_id":"last"}`: "last",
	} {
		event := s.event(t, s.signed(body, "Content-Type: "+formType, `Idempotency-Key: "from \"header\""`))
		equal(t, "id", event.ID, want)
		equal(t, "body", string(event.Body), body)
	}
}

func TestGenericRefusals(t *testing.T) {
	s := newSource(t, "generic")
	for _, c := range []struct {
		body          string
		status        int
		kind, mention string
	}{
		{`{"id":"order_1"}`, 400, preset.KindNoID, `"id" is not used`},
		{`{"event_id":" "}`, 400, preset.KindNoID, "no id"},
		{`{"event_id":true}`, 400, preset.KindNoID, "string or number"},
		{`{"event_id":["a"]}`, 400, preset.KindNoID, "string or number"},
		{`{"event_id":"a","event_id":"b"}`, 400, preset.KindNoID, "ambiguous"},
		{`{"eventId":"a","Event-ID":"b"}`, 400, preset.KindNoID, "ambiguous"},
		{`{"event_id":"a\u0000"}`, 400, preset.KindNoID, "NUL"},
		{`{"event_id":"a\ud800"}`, 400, preset.KindNoID, "UTF-8"},
		{"{\"event_id\":\"a\xff\"}", 400, preset.KindNoID, "UTF-8"},
		{`"text"`, 400, preset.KindUnreadable, "JSON object"},
		{`{"event_id":"a"`, 400, preset.KindUnreadable, "cut off"},
		{`[{"event_id":"a"},{}]`, 400, preset.KindNoID, "item 2"},
		{`[[{"event_id":"a"}]]`, 400, preset.KindUnreadable, "item 1"},
		{`{"event_id":"` + strings.Repeat("é", 257) + `"}`, 413, preset.KindLimit, "512"},
		{strings.Repeat("[", 201) + strings.Repeat("]", 201), 413, preset.KindLimit, "200"},
		{batchOf(10_001), 413, preset.KindLimit, "10,000"},
	} {
		s.refuse(t, s.signed(c.body), c.status, c.kind, c.mention)
	}
	s.refuse(t, s.signed(`{}`, "Idempotency-Key: a", "Idempotency-Key: b"), 400, preset.KindNoID, "ambiguous")
	s.refuse(t, s.signed(`[{}]`, "Idempotency-Key: a"), 400, preset.KindNoID, "item 1")
}

func batchOf(n int) string {
	return "[" + strings.Repeat(`{"event_id":"a","type":"cart.updated","sku":"A-1"},`, n-1) + `{"event_id":"z"}]`
}

func TestGenericBatch(t *testing.T) {
	s := newSource(t, "generic")
	result := s.accept(t, s.signed(`[ {"event_id": "a"} , {"event_id":2} ]`))
	equal(t, "batch", result.Batch, true)
	equal(t, "the first body", string(result.Events[0].Body), `{"event_id": "a"}`)
	equal(t, "the second id", result.Events[1].ID, "2")
	equal(t, "a full batch", len(s.accept(t, s.signed(batchOf(10_000))).Events), 10_000)
	equal(t, "an empty batch", len(s.accept(t, s.signed("[]")).Events), 0)
}

func TestGenericToken(t *testing.T) {
	s, body := sourceWith(t, "generic", "a+b"), `{"event_id":"a"}`
	s.accept(t, request(body, "Authorization: bEARER a+b"))
	s.refuse(t, request(body, "Authorization: Bearer A+B"), http.StatusUnauthorized, preset.KindToken, "wrong")
	s.refuse(t, request("not JSON"), http.StatusUnauthorized, preset.KindToken, "missing")
	for _, query := range []string{"?token=a+b", "?token=a%2Bb"} {
		r := request(body, "Authorization: Basic cHJveHk=")
		r.URL = parseURL(publicURL + query)
		s.accept(t, r)
	}
}

func TestEventsDoNotShareTextWithTheBody(t *testing.T) {
	s := newSource(t, "generic")
	r := s.signed(`{"event_id":"a","type":"b","text":"c"}`)
	event := s.event(t, r)
	clear(r.Body)
	equal(t, "id, type and summary", event.ID+event.Type+event.Summary, "abc")
}
