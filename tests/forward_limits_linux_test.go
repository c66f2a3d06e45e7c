package tests

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

// startCappedForwarder starts an inbox that has 256 MB of writable memory, as has each of its children.
func startCappedForwarder(t *testing.T) *harness.Inbox {
	in := harness.Start(t, forwardtest.Allow)
	in.Stop()
	// A build with cgo, unlike a release, would count 8 MB of stack for each thread.
	command := harness.Command(in.Env, "serve", "--http", in.Addr, "--dir", in.Dir)
	harness.SkipWithRaceDetector(t)
	capped := exec.Command("sh", append([]string{"-c", `ulimit -s 256 && ulimit -d 250000 && exec "$@"`, "sh"}, command.Args...)...)
	capped.Env = command.Env
	in.Process = harness.Launch(t, capped)
	return in
}

func addDestinationWith(in *harness.Inbox, url, more string) string {
	return in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q,"source":%q,%s}`,
		url, forwardtest.Secret, in.Text(`SELECT id FROM sources`), more))
}

// awaitForwarded waits until nothing is owed, and fails at once if the inbox runs out of memory.
func awaitForwarded(t *testing.T, in *harness.Inbox) {
	t.Helper()
	harness.Eventually(t, "nothing is owed", func() bool {
		if in.Exited() || strings.Contains(in.Output(), "out of memory") {
			t.Fatalf("the inbox ran out of memory: %.3000s", in.Output())
		}
		return in.Int(`SELECT count(*) FROM outboxes WHERE pending > 0 OR routed < (SELECT max(seq) FROM events)`) == 0
	})
}

func TestAReshapingThatAsksForGigabytesFailsOnlyItsEvent(t *testing.T) {
	t.Parallel()
	in, receiver := startCappedForwarder(t), forwardtest.New(t)
	const stars = `{stars: ("★" * .payload.rating)}`
	id := addDestinationWith(in, receiver.URL, fmt.Sprintf(`"body":%q`, stars))
	in.Post(`{"event_id":"odd","rating":700000000}`)
	in.Post(`{"event_id":"usual","rating":3}`)
	awaitForwarded(t, in)
	if got := receiver.Requests(); len(got) != 1 || got[0].Body != `{"stars":"★★★"}` {
		t.Errorf("got %+v", got)
	}
	admin := in.Admin()
	admin.Page("/destinations/"+id, "The reshaping failed on this event.", "it needed more memory than")
	admin.Submit("/destinations/preview", "id", id, "source", in.Text(`SELECT id FROM sources`), "body", stars).
		Expect(http.StatusOK, "It would fail on 1 event", "it needed more memory than")
}

func TestAFilterOnAWideEventGivesItsAnswerOrFailsOnlyThatEvent(t *testing.T) {
	t.Parallel()
	in, receiver := startCappedForwarder(t), forwardtest.New(t)
	addDestinationWith(in, receiver.URL, `"when":".payload.total > 100","body":"{event_id}"`)
	addDestinationWith(in, receiver.URL, `"when":".payload.total > 200"`)
	greedy := addDestinationWith(in, receiver.URL, `"when":".payload.items | length > 1"`)
	in.Post(`{"event_id":"wide","items":[` + strings.Repeat(`{"a":1},`, 19_700_000/8) + `{}],"total":150}`)
	awaitForwarded(t, in)
	if got := receiver.Requests(); len(got) != 1 || got[0].Body != `{"event_id":"wide"}` {
		t.Errorf("got %d requests", len(got))
	}
	in.ExpectInt(1, `SELECT sum(failed) FROM outboxes`)
	in.Admin().Page("/destinations/"+greedy, "The filter failed on this event.", "it needed more memory than")
}

// TestOddEventsLeaveForwardingMoving sends 25 MB of each shape to several kinds of destination.
func TestOddEventsLeaveForwardingMoving(t *testing.T) {
	t.Parallel()
	size := harness.Soak(0, 25_000_000)
	if size == 0 {
		t.Skip("it runs when soaking")
	}
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	const json, form = "application/json", "application/x-www-form-urlencoded"
	shapes := []struct {
		name, contentType string
		body              func() string
		packed            bool
	}{
		{"wide", json, func() string { return `{"event_id":"e","a":[` + fill(`{"a":1},`) + `0]}` }, false},
		{"one key many times", json, func() string { return `{"event_id":"e",` + fill(`"total":1,`) + `"b":0}` }, false},
		{"deep", json, func() string {
			return `{"event_id":"e","a":[` + fill(strings.Repeat("[", 190)+strings.Repeat("]", 190)+",") + `0]}`
		}, false},
		{"long", json, func() string { return `{"event_id":"e","type":"` + fill("*@<") + `"}` }, false},
		{"not UTF-8", json, func() string { return `{"event_id":"e","name":"` + fill("a\xff") + `"}` }, false},
		{"not UTF-8 and compressed", json, func() string { return `{"event_id":"e","name":"` + fill("a\xff") + `"}` }, true},
		{"Latin-1", json + "; charset=iso-8859-1", func() string { return `{"event_id":"e","name":"` + fill("a caf\xe9 and a tea, ") + `"}` }, false},
		{"a file", "multipart/form-data; boundary=b", func() string {
			return "--b\r\nContent-Disposition: form-data; name=event_id\r\n\r\ne\r\n" +
				"--b\r\nContent-Disposition: form-data; name=f; filename=f\r\n\r\n" + fill("\xfe") + "\r\n--b--\r\n"
		}, false},
		{"a form", form, func() string { return "event_id=e&a=" + fill("%22") }, false},
		{"XML", "text/xml", func() string { return "<r><event_id>e</event_id><a>" + fill("tea ") + "</a></r>" }, false},
	}
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	t.Cleanup(app.Close)
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			in := startCappedForwarder(t)
			standard := addDestinationWith(in, app.URL, `"format":"standard"`)
			for _, more := range []string{`"format":"original"`, `"format":"discord"`, `"format":"slack","when":".payload.total != 2"`, `"body":".payload"`} {
				addDestinationWith(in, app.URL, more)
			}
			body, header := shape.body(), []string{"Content-Type", shape.contentType}
			if shape.packed {
				var packed bytes.Buffer
				writer := gzip.NewWriter(&packed)
				_, _ = io.WriteString(writer, body)
				_ = writer.Close()
				body, header = packed.String(), append(header, "Content-Encoding", "gzip")
			}
			in.Send("/webhook", body, header...).Expect(http.StatusOK)
			awaitForwarded(t, in)
			in.ExpectInt(4, `SELECT sum(delivered) FROM outboxes WHERE id <= 4`) // the reshaping may run out of memory
			admin := in.Admin()
			admin.Page("/destinations/"+standard+"/forwards/"+in.Text(`SELECT max(seq) || '_0' FROM events`), "Delivered")
			admin.Submit("/destinations/preview", "id", standard, "source", in.Text(`SELECT id FROM sources`)).Expect(http.StatusOK, "Matches 1 of")
			admin.Page("/digest?day=today", "1 event")
		})
	}
}
