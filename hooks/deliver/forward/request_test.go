package forward_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/inbound"
	"onceover/hooks/store"
)

func TestPayloads(t *testing.T) {
	f := newFixture(t)
	_, receiver := f.add(nil)
	const exact = `{"z":1.50, "a":9007199254740993,"e":1e400,"s":"caf\u00e9 <b>"}`
	for i, c := range []struct{ contentType, body, payload, base64 string }{
		{"text/plain", "\xef\xbb\xbf" + exact + "\r\n", exact, ""},
		{"application/json", "{\"s\":\"caf\xe9\"}", "{\"s\":\"caf\uFFFD\"}", ""},
		{"application/x-www-form-urlencoded", "To=%2B15550100&Body=hi+there", `{"To":"+15550100","Body":"hi there"}`, ""},
		{"text/xml", "<a/>", `{"a":""}`, "PGEvPg=="},
		{"text/plain", "tea", "null", "dGVh"},
		{"", "", "null", ""},
	} {
		arrival := f.db.Arrival(fmt.Sprint(`"id"`, i))
		arrival.ContentType, arrival.Events[0].Body = c.contentType, []byte(c.body)
		f.db.Add(arrival)
		f.after(0)
		got := receiver.Requests()[i].Body
		equal(t, "valid: "+got, true, gjson.Valid(got) && utf8.ValidString(got))
		equal(t, "payload", c.payload, gjson.Get(got, "payload").Raw)
		equal(t, "body_base64", c.base64, gjson.Get(got, "body_base64").Str)
	}
}

func TestSlackTextStaysText(t *testing.T) {
	f := newFixture(t)
	_, receiver := f.add(fields{"format": " Slack"})
	f.event("e1", func(in *inbound.Event) {
		in.Summary, in.Test = `<!channel> & <https://example.com|"pay"> @here a@all.example`, true
	})
	f.after(0)
	got := receiver.Requests()[0].Body
	contains(t, gjson.Get(got, "text").Str, "[test] &lt;!channel&gt; &amp; &lt;https://example.com|")
	equal(t, "rings", false, strings.Contains(got, "@here"))
	contains(t, got, "https://inbox.example/events/")
}

func TestEveryKindOfSecretVerifies(t *testing.T) {
	f := newFixture(t)
	for _, secret := range []string{"plain words, é", "abcd", ""} {
		id, _ := f.add(fields{"secret": secret + "\n"})
		if secret == "" {
			secret = f.destination(id).Secret
			contains(t, secret, "whsec_")
		}
		receiver := forwardtest.WithSecret(t, secret)
		f.edit(id, fields{"url": receiver.URL, "secret": "", "paused": true})
		answer, err := f.Test(t.Context(), id)
		f.must(err)
		equal(t, "answer", "Answered 200 OK.", answer.Text)
		contains(t, receiver.Requests()[0].Body, `"type":"onceover.test"`)
	}
}

func TestAnswers(t *testing.T) {
	f := newFixture(t)
	elsewhere := forwardtest.New(t)
	id, receiver := f.add(nil)
	f.edit(id, fields{"url": strings.Replace(receiver.URL, "//", "//ZZprivateZZ:sesame@", 1) + "/services/T01/B01/XXprivateXX?key=YYprivateYY"})
	equal(t, "title", "127-0-0-1", f.destination(id).Title())
	for _, c := range []struct {
		script      forwardtest.Script
		text, reply string
	}{
		{forwardtest.Status(http.StatusTemporaryRedirect, "", "Location", elsewhere.URL), "Redirects are not followed", ""},
		{forwardtest.Status(http.StatusFound, "", "Location", "/XXprivateXX/%zz"), "The request failed", ""},
		{forwardtest.Drop, "closed before an answer", ""},
		{forwardtest.Status(http.StatusOK, "", "Filler", strings.Repeat("x", 1<<20)), "The request failed", ""},
		{func(w http.ResponseWriter, r *http.Request, _ forwardtest.Request) {
			user, password, _ := r.BasicAuth()
			http.Error(w, "Cannot POST "+r.URL.Path+" "+r.URL.Query().Get("key")+" "+user+" "+password+" "+forwardtest.Secret+" "+r.Header.Get("Authorization"), http.StatusNotFound)
		}, "Answered 404 Not Found.", "Cannot POST … … … … … Basic …"},
		{func(w http.ResponseWriter, _ *http.Request, _ forwardtest.Request) {
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat("x", 4096))
			}
		}, "Answered 200 OK.", strings.Repeat("x", 199) + "…"},
	} {
		receiver.Answer(c.script)
		start := time.Now()
		answer, err := f.Test(t.Context(), id)
		f.must(err)
		contains(t, answer.Text, c.text)
		equal(t, "reply", c.reply, answer.Reply)
		equal(t, "a secret in "+answer.Text, false, strings.Contains(answer.Text, "private"))
		equal(t, "read until the timeout", false, time.Since(start) >= f.config.Timeout)
	}
	equal(t, "requests that were redirected", 0, len(elsewhere.Requests()))
}

func TestAHangTimesOut(t *testing.T) {
	f := newFixture(t)
	f.config.Timeout = 50 * time.Millisecond
	f.restart()
	_, receiver := f.add(nil)
	receiver.Answer(forwardtest.Hang)
	event := f.event("e1")
	f.after(0)
	equal(t, "answer", "No answer within 50ms.", f.only(event).Answer.Text)
	equal(t, "state", store.ForwardPending, f.only(event).State)
}

func TestALargeMessageIsWrittenWithoutACopyAndStillVerifies(t *testing.T) {
	f := newFixture(t)
	_, receiver := f.add(nil)
	text := strings.Repeat("tea ", 300_000)
	xml := "<a>" + text + "</a>"
	arrival := f.db.Arrival("xml")
	arrival.ContentType, arrival.Events[0].Body = "text/xml", []byte(xml)
	f.db.Add(arrival)
	f.after(0)
	got := receiver.Requests()[0].Body
	equal(t, "the payload is whole", true, strings.TrimSpace(gjson.Get(got, "payload.a").Str) == strings.TrimSpace(text))
	equal(t, "the bytes are whole", true, gjson.Get(got, "body_base64").Str == base64.StdEncoding.EncodeToString([]byte(xml)))

	event := f.event("json", body(`{"a":"`+text+`"}`))
	f.after(0)
	tries, err := f.Tries(t.Context(), f.only(event))
	f.must(err)
	contains(t, tries[0].Request.Body, `"json"`)
	equal(t, "the page says that it is cut", true, tries[0].Request.Cut)
}
