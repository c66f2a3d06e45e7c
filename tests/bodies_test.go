package tests

import (
	"bytes"
	"compress/gzip"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

func gzipAs(name, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Name = name
	_, _ = w.Write([]byte(text))
	w.Close()
	return out.String()
}

func formPart(boundary, disposition, content string) string {
	return "--" + boundary + "\r\nContent-Disposition: form-data; " + disposition + "\r\n\r\n" + content + "\r\n"
}

func TestEveryReaderSeesEachKindOfBodyAsCleanJSON(t *testing.T) {
	t.Parallel()
	model, receiver := summarytest.New(), forwardtest.New(t)
	t.Cleanup(model.Close)
	in := harness.Start(t, model.Env(forwardtest.Allow)...)
	forwardDefault(in, receiver.URL)
	clean := func(id string) string {
		return `{"event_id":"` + id + `","title":"Crème","card":{"number":"hush"}}`
	}
	cases := map[string]struct {
		body, contentType, encoding, query string
		titleAt                            string // in the forward
		withBytes                          bool
	}{
		"gzip":   {body: gzipAs("", clean("gzip")), encoding: "gzip", titleAt: "payload.title", withBytes: true},
		"latin":  {body: strings.Replace(clean("latin"), "è", "\xe8", 1), contentType: "application/json; charset=iso-8859-1", titleAt: "payload.title"},
		"xml":    {body: `<e event_id="xml"><title>Crème</title><card number="hush"/></e>`, titleAt: "payload.e.title", withBytes: true},
		"twice":  {body: fmt.Sprintf("%q", clean("twice")), titleAt: "payload.@fromstr.title"},
		"field":  {body: "raw=" + url.QueryEscape(clean("field")), contentType: "application/x-www-form-urlencoded", titleAt: "payload.raw.@fromstr.title"},
		"query":  {query: "?event_id=query&title=Cr%C3%A8me&token=hush", titleAt: "payload.title"},
		"upload": {body: formPart("b", "name=payload", clean("upload")) + formPart("b", "name=f; filename=a.txt", "tea") + "--b--", contentType: "multipart/form-data; boundary=b", titleAt: "payload.title", withBytes: true},
	}
	for _, c := range cases {
		in.Send("/webhook"+c.query, c.body, "Content-Type", c.contentType, "Content-Encoding", c.encoding).Exactly(answerNew)
	}
	in.AwaitInt(len(cases), `SELECT count(*) FROM events WHERE summary_state = 'done'`)
	in.AwaitInt(len(cases), `SELECT delivered FROM outboxes`)
	in.AwaitIndex()

	viewer := inviteViewer(t, in)
	found := viewer.Page("/?q=creme")
	viewer.Page("/?q=hush", "Nothing found")
	viewer.Page("/") // or the way back to the feed would show the search
	for id, c := range cases {
		found.Expect(http.StatusOK, in.RecordID(id))
		viewer.Page("/events/"+in.RecordID(id), "Event received: Crème").Without("hush")
		if c.body != "" {
			viewer.Get("/events/" + in.RecordID(id) + "/body").Expect(http.StatusForbidden)
		}
		in.ExpectBody(id, c.body)
	}
	for _, request := range model.Requests() {
		if prompt := request.Event(); strings.Contains(prompt, "hush") || !request.IsWording() && !strings.Contains(prompt, `title":"Crème"`) {
			t.Errorf("the model was sent %s", prompt)
		}
	}
	for _, request := range receiver.Requests() {
		c := cases[gjson.Get(request.Body, "event_id").Str]
		sent, _ := base64.StdEncoding.DecodeString(gjson.Get(request.Body, "body_base64").Str)
		if gjson.Get(request.Body, c.titleAt).Str != "Crème" || c.withBytes != (len(sent) > 0) || c.withBytes && string(sent) != c.body {
			t.Errorf("the destination got %s", request.Body)
		}
	}

	in.Send("/webhook", gzipAs("", strings.Replace(clean("gzip"), "Crème", "Scone", 1)), "Content-Encoding", "gzip").Expect(http.StatusOK)
	viewer.Page("/events/"+in.RecordID("gzip"), "What differed", "Scone", "compressed with gzip")
	in.Admin().Submit("/replay", "event", in.RecordID("query"), "times", "1").Expect(http.StatusOK)
	in.ExpectInt(1, `SELECT duplicate_count - differing_count FROM events WHERE event_id = 'query'`)
}

func TestARetryThatIsPackedAnewIsADuplicate(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("sources", `{"slug":"signed","preset":"custom","secret":"tea","options":{"check":"hmac","header":"X-Sig"}}`)
	send := func(query, body string, header ...string) {
		t.Helper()
		mac := hmac.New(sha256.New, []byte("tea"))
		mac.Write([]byte(body))
		in.Send("/webhook/signed"+query, body, append(header, "X-Sig", fmt.Sprintf("%x", mac.Sum(nil)))...).Expect(http.StatusOK)
	}
	for _, try := range []string{"first", "second"} {
		send("", gzipAs(try, `{"a":1}`), "Content-Encoding", "gzip")
		send("", formPart(try, "name=a", "1")+formPart(try, `name=f; filename="../a \"b\".txt"`, "tea")+formPart(try, "name=g; filename=c.png", "\x89\x00")+"--"+try+"--",
			"Content-Type", "multipart/form-data; boundary="+try)
		send("?button=1&signature="+try, "")
		send("?button=2", "")
		send("", "", "X-Door", "open", "X-Request-Id", try)
	}
	in.ExpectInt(5, `SELECT count(*) FROM events WHERE duplicate_count = 1 AND differing_count = 0 AND flag = ''`)

	event, viewer := "/events/"+in.Text(`SELECT id FROM events ORDER BY seq LIMIT 1 OFFSET 1`), inviteViewer(t, in)
	viewer.Page(event, "/body?file=1", "c.png").Without("file=2")
	file := viewer.Get(event + "/body?file=1")
	file.Exactly("tea")
	if file.Header.Get("Content-Disposition") != `attachment; filename="a__b_.txt"` {
		t.Errorf("the file came as %q", file.Header.Get("Content-Disposition"))
	}
	viewer.Get(event + "/body?file=2").Expect(http.StatusForbidden)
	viewer.Get(event + "/body?file=3").Expect(http.StatusNotFound)
	in.Admin().Get(event + "/body?file=2").Exactly("\x89\x00")
}

func TestCompressedLinesAreABatchWhoseItemsAreErasedAlone(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Send("/webhook", gzipAs("", `{"event_id":"a","text":"oboe"}`+"\n"+`{"event_id":"b","text":"tuba"}`+"\n"), "Content-Encoding", "gzip").
		Exactly(`{"ok":true,"accepted":2,"duplicates":0}`)
	admin := in.Admin()
	admin.Submit("/events/"+in.RecordID("a")+"/erase").Expect(http.StatusOK, "The content is erased.")
	admin.Page("/events/"+in.RecordID("b"), "tuba", "a batch of 2 events").Without("oboe")
	in.ExpectConsistent()
}

func TestABodyThatUnpacksPastTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_MAX_BODY=2MiB")
	in.Create("sources", `{"slug":"raw","preset":"custom"}`)
	event := func(size int) string { return gzipAs("", `{"event_id":"e","a":"`+strings.Repeat("a", size)+`"}`) }
	large := event(2 << 20)
	for _, path := range []string{"/webhook", "/webhook/raw"} {
		in.Send(path, large, "Content-Encoding", "gzip").Expect(http.StatusRequestEntityTooLarge, "unpacks to more than the limit of 2.0 MiB")
	}
	in.ExpectInt(0, `SELECT count(*) FROM events`)
	// The budget holds two of these, so each must give its room back.
	for range 4 {
		in.Send("/webhook", event(2<<20-100), "Content-Encoding", "gzip").Expect(http.StatusOK)
	}
}

func TestARetryOfWhatRelease1KeptUnderAHashIsADuplicate(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("sources", `{"slug":"raw","preset":"custom","options":{"id_paths":["id"]}}`)
	body := gzipAs("", `{"id":"e1","type":"a"}`)
	in.Send("/webhook/raw", body, "Content-Encoding", "gzip").Exactly(answerNew)
	in.Stop()
	upkeepExec(t, in, fmt.Sprintf(`UPDATE events SET event_id = 'sha256:%x'`, sha256.Sum256([]byte("\x00"+body))))
	in.Resume()
	in.Send("/webhook/raw", body, "Content-Encoding", "gzip").Expect(http.StatusOK)
	in.ExpectInt(1, `SELECT sum(duplicate_count) FROM events`)
}
