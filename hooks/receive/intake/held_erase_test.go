package intake

import (
	"bytes"
	"compress/gzip"
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"onceover/hooks/event/redact"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = packer.Write([]byte(text))
	_ = packer.Close()
	return packed.String()
}

// holding changes the default source, and gives the node a holder that saves only when it is flushed.
func (n *node) holding(change string) *Holder {
	n.Run(`UPDATE sources SET ` + change)
	rows, err := n.Sources(context.Background())
	n.Must(err)
	n.Must(n.handler.Sources.Replace(rows))
	n.handler.Held, err = NewHolder(n.Store, n.committer)
	n.Must(err)
	return n.handler.Held
}

// postAsStranger has no token, and comes from another machine.
func (n *node) postAsStranger(body string, header ...string) {
	r := httptest.NewRequest(http.MethodPost, route, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	n.handler.Before(nil).ServeHTTP(httptest.NewRecorder(), r)
}

func TestErasingFindsAHeldCopyHoweverItCame(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	holder := n.holding(`secret = 'token'`)
	const kind, form = "Content-Type", "application/x-www-form-urlencoded"
	// Each is held twice: about the event e1, and about e2.
	holdCopies := func(id string) (held int) {
		body := `{"event_id":"` + id + `","name":"Zoë Private"}`
		padding := strings.Repeat(" ", 1000) // without which gzip would keep so short a text as it is
		if strings.Contains(gzipped(body+padding), "Private") {
			t.Fatal("the text was not compressed")
		}
		for _, c := range [][]string{
			{body},
			{gzipped(body + padding), "Content-Encoding", "gzip"},
			{gzipped(`[{"event_id":"other"},` + body + `]` + padding), "Content-Encoding", "gzip"},
			{gzipped(body + body + padding), "Content-Encoding", "gzip"}, // which cannot be read
			{`{"event_id":"` + id + `","name":"Another text"}`},
			{`[{"no":"id"}, { "name": "Zo\u00eb Private", "event_id": "` + id + `" }]`},
			{strings.Replace(body, "ë", "\xeb", 1), kind, "application/json; charset=iso-8859-1"},
			{"\xff\xfe" + strings.Join(strings.Split(`{"eventId":"`+id+`"}`, ""), "\x00") + "\x00"},
			{"event_id=" + id + "&name=Zo%C3%AB+Private", kind, form},
			{"payload=" + url.QueryEscape(body), kind, form},
			{"<e><event_id>" + id + "</event_id><name>Zoë Private</name></e>"},
			{`{"name":"Zoë Private"}`, "Idempotency-Key", id},
		} {
			n.postAsStranger(c[0], c[1:]...)
			held++
		}
		n.Must(holder.Flush())
		return held
	}
	copies := holdCopies("e1")
	others := holdCopies("e2")
	n.ExpectRows(copies+others, "held_requests")
	n.post(route+"?token=token", `{"event_id":"e1","name":"Zoë Private"}`)

	n.Must(n.Erase(1, redact.WithoutItem))

	left, err := n.HeldIDs(t.Context(), n.DefaultSource)
	if err != nil || len(left) != others || left[0] != int64(copies+1) {
		t.Errorf("the copies were 1 to %d, and %v are left: %v", copies, left, err)
	}
}

func TestAHeldRequestCountsByWhatItUnpacksTo(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	holder := n.holding(`secret = 'token'`)
	n.postAsStranger(gzipped(strings.Repeat(" ", MaxHeldBody+1)), "Content-Encoding", "gzip")
	n.Must(holder.Flush())
	n.ExpectRows(0, "held_requests")
	n.ExpectRows(1, "source_totals WHERE last_unheld_at > 0")

	largest := gzipped(strings.Repeat(" ", MaxHeldBody))
	for range 12 {
		n.postAsStranger(largest, "Content-Encoding", "gzip")
	}
	n.Must(holder.Flush())
	n.ExpectRows(7, "held_requests") // similar requests share 8 MiB, their heads included
}
