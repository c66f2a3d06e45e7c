package tests

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

const oddSize = 20 << 20

func filling(piece string) string { return strings.Repeat(piece, oddSize/len(piece)) }

// oddFields are members that fill a body nearly to the limit, and compress to almost nothing. Only a soak takes more than the first.
var oddFields = []struct {
	name string
	json func() string
}{
	{"not UTF-8", func() string { return `"name":"` + filling("\xff") + `"` }},
	{"secrets among bytes that are not UTF-8", func() string { return `"name":"` + filling("\xff\xff\xff\xff pw=1 \\n") + `"` }},
	{"many short texts that are not UTF-8", func() string { return `"a":[` + filling(`"{\"a\":\"`+strings.Repeat("\xff", 100)+`\"}",`) + `0]` }},
	{"wide", func() string { return filling(`"k":1,`) + `"k":1` }},
	{"a long list of secrets", func() string { return `"a":[` + filling(`{"pw":1},`) + `0]` }},
	{"deep", func() string {
		return `"a":` + strings.Repeat(`{"a":`, 190) + `[` + filling(`[1],`) + `0]` + strings.Repeat(`}`, 190)
	}},
	{"a long key", func() string {
		return `"` + filling("1")[:oddSize/2] + `":{` + filling(`"number":1,`)[:11*(oddSize/22)] + `"a":1}`
	}},
	{"a long key in a small body", func() string { return `"` + strings.Repeat("1", 4000) + `":[` + strings.Repeat(`1,`, 400_000) + `1]` }},
	{"a long number", func() string { return `"currency":"USD","amount":` + filling("1") }},
	{"text that grows when it is folded", func() string { return `"name":"` + filling("ﷺ") + `"` }},
	{"JSON in strings in strings", func() string {
		json := `["` + filling("word ") + `"]`
		for range 4 {
			json = `{"m":` + strconv.Quote(json) + `}`
		}
		return `"m":` + json
	}},
	{"full of references", func() string {
		var fields strings.Builder
		for i := 0; fields.Len() < oddSize; i++ {
			fmt.Fprintf(&fields, `"p%d":{"payment_id":"pay_%[1]d","email":"a%[1]d@example.com"},`, i)
		}
		return fields.String() + `"k":1`
	}},
}

func oddBody(fields string) string {
	return `{"event_id":"p","type":"payment.failed","order":"5512",` + fields + `}`
}

func expectOddEventShown(t *testing.T, in *harness.Inbox) {
	in.AwaitIndex()
	in.AwaitInt(1, `SELECT count(*) FROM attention JOIN events USING (seq) WHERE event_id = 'p' AND check_at != 1`)
	id := in.RecordID("p")
	for _, reader := range []*harness.Session{in.Admin(), in.SignIn(viewerEmail, viewerPassword)} {
		reader.Page("/events/"+id, "Order 5512")
		reader.Page("/?q=5512+failed&others=1")
		results := reader.Page("/?q=order+5512", "/events/"+id).Body
		_, story, _ := strings.Cut(results, `href="/stories/`)
		reader.Page("/stories/"+story[:strings.IndexByte(story, '"')], "/events/"+id)
	}
	in.Admin().Page("/summaries")
	in.Admin().Page("/wordings/new?source=default&type=payment.failed")
	peak, _ := harness.PeakMemory(in.PID())
	t.Logf("memory peaked at %d MB", peak/1e6)
}

func TestAnOddBodyNearTheLimitIsReadByEveryJobAndPageOnASmallHost(t *testing.T) {
	t.Parallel()
	for _, odd := range oddFields[:harness.Soak(1, len(oddFields))] {
		t.Run(odd.name, func(t *testing.T) {
			model := summarytest.New()
			t.Cleanup(model.Close)
			model.Always(summarytest.Text("A payment failed"))
			in := harness.Start(t, model.Env(harness.SmallHost)...)
			inviteViewer(t, in)
			var packed bytes.Buffer
			packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
			_, _ = packer.Write([]byte(oddBody(odd.json())))
			noError(t, packer.Close())

			in.Send("/webhook", packed.String(), "Content-Encoding", "gzip").Expect(http.StatusOK)

			in.AwaitInt(1, `SELECT count(*) FROM events WHERE summary = 'A payment failed'`)
			expectOddEventShown(t, in)
		})
	}
}

func TestAnOddBodyOfRelease1IsConvertedOnASmallHost(t *testing.T) {
	t.Parallel()
	for _, odd := range oddFields[:harness.Soak(1, len(oddFields))] {
		t.Run(odd.name, func(t *testing.T) {
			dir := release1With(t, 1)
			db, err := sql.Open("sqlite", dir+"/data.db")
			noError(t, err)
			_, err = db.Exec(`UPDATE bodies SET body = ? WHERE line = 'Parcel 1';
				UPDATE events SET event_id = 'p', type = 'payment.failed', summary = 'Parcel 123456' WHERE event_id = 'old1'`, []byte(oddBody(odd.json())))
			noError(t, err)
			noError(t, db.Close())
			in := harness.StartIn(t, dir, harness.SmallHost)

			in.AwaitInt(0, `SELECT below FROM conversion`)
			expectOddEventShown(t, in)
		})
	}
}
