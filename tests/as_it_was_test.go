package tests

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/preset"
	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

// wireApp keeps each request's bytes, since net/http would change the case of its headers.
type wireApp struct {
	URL string

	mu       sync.Mutex
	requests []string
}

func newWireApp(t *testing.T) *wireApp {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	t.Cleanup(func() { listener.Close() })
	app := &wireApp{URL: "http://" + listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go app.serve(conn)
		}
	}()
	return app
}

func (a *wireApp) serve(conn net.Conn) {
	defer conn.Close()
	var raw bytes.Buffer
	r, err := http.ReadRequest(bufio.NewReader(io.TeeReader(conn, &raw)))
	if err != nil {
		return
	}
	_, _ = io.Copy(io.Discard, r.Body)
	a.mu.Lock()
	a.requests = append(a.requests, raw.String())
	a.mu.Unlock()
	_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
}

// await waits for a request with this line, which must have all of the headers.
func (a *wireApp) await(t *testing.T, line string, headers ...string) {
	t.Helper()
	var got string
	harness.Eventually(t, "the app has "+line, func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, request := range a.requests {
			if strings.HasPrefix(request, line+" HTTP/1.1\r\n") {
				got = request
			}
		}
		return got != ""
	})
	for _, header := range headers {
		if !strings.Contains(got, "\r\n"+header) {
			t.Errorf("%q is missing from\n%s", header, got)
		}
	}
}

// inFrontOf adds a source with an original destination, and returns their ids.
func inFrontOf(in *harness.Inbox, source, address, more string) (sourceID string) {
	sourceID = in.Create("sources", source)
	in.Create("destinations", fmt.Sprintf(`{"format":"original","source":%q,"url":%q%s}`, sourceID, address, more))
	return sourceID
}

func TestTheAppGetsTheRequestAsItWas(t *testing.T) {
	t.Parallel()
	const (
		secret = "the sender's secret"
		ping   = `{"zen":"Half measures."}`
		query  = "?key=PROJ-41&token=job-73&pin=905511&page=2"
	)
	app, developer, broker := newWireApp(t), newWireApp(t), "ONCEOVER_NATS_URL="+relaytest.Start(t).URL()
	in := harness.Start(t, forwardtest.Allow, broker)
	admin, reader := in.Admin(), in.NewToken("reader", "read")
	source := inFrontOf(in, `{"slug":"ci","preset":"github","secret":"a mistyped one"}`, app.URL+"/build", "")
	signed := func(id string) []string {
		return append(relayGitHubHeaders(secret, id, ping), "X-GitHub-Hook-ID", "7", "X-Authorization-Digest", "HMACSHA256")
	}

	in.Send("/webhook/ci/held"+query, ping, signed("held")...).Expect(http.StatusUnauthorized)
	in.AwaitInt(1, heldCount)
	admin.Page(lastHeld(in, "/sources/"+source), "/held", "page=2").Without("PROJ-41", "job-73")
	admin.Submit("/sources/"+source+"/secret", "secret", secret).Expect(http.StatusOK)
	admin.Submit("/sources/"+source+"/held/check").Expect(http.StatusOK, "1 request passed")
	app.await(t, "POST /build/held"+query)

	in.Send("/webhook/CI/a%2Fb/c/"+query, ping, signed("direct")...).Exactly(`{"ok":true}`)
	spelled := []string{"X-GitHub-Event: ping", "X-GitHub-Delivery: direct", "X-GitHub-Hook-ID: 7"}
	app.await(t, "POST /build/a%2Fb/c/"+query, append(spelled, "X-Authorization-Digest: HMACSHA256")...)
	admin.Page("/events/"+in.RecordID("direct"), "/a%2Fb/c/", "page=2").Without("PROJ-41", "job-73", "905511")
	in.With(reader, http.MethodGet, "/stream/original?source=ci&since=1h", "").
		Expect(http.StatusOK, `"path":"/a%2Fb/c/"`).Without("PROJ-41", "job-73", "905511")
	admin.Submit("/replay", "event", in.RecordID("direct"), "times", "1")
	in.AwaitInt(1, `SELECT duplicate_count FROM events WHERE event_id = 'direct'`)

	in.Send("/webhook/ci/../%2e%2e/..%2F/admin", ping, signed("climbing")...).Exactly(`{"ok":true}`)
	app.await(t, "POST /build/admin")

	edge := relayStartEdge(t, broker)
	harness.Eventually(t, "the edge knows the secret", func() bool {
		return edge.do(http.MethodPost, "/webhook/ci/by/edge"+query, ping, signed("relayed")...).Body == relayQueued
	})
	app.await(t, "POST /build/by/edge"+query)

	harness.Listen(t, []string{"ONCEOVER_TOKEN=" + in.NewToken("developer", "read", "--bodies")},
		in.URL(), "--source", "ci", "--to", developer.URL+"/dev", "--since", "1h", "--state", t.TempDir()+"/state")
	developer.await(t, "POST /dev/a%2Fb/c/"+query, spelled...)
	in.ExpectInt(4, `SELECT count(*) FROM events`)
}

func TestSubPathsAndParametersTellEventsApart(t *testing.T) {
	t.Parallel()
	const token = "the-token-of-the-source"
	app := newWireApp(t)
	in := harness.Start(t, forwardtest.Allow)
	inFrontOf(in, `{"slug":"home","preset":"custom","secret":"`+token+`"}`, app.URL, "")
	bearer := []string{"Authorization", "Bearer " + token}
	for _, answer := range []string{`{"ok":true}`, `{"ok":true,"duplicate":true}`} {
		for _, path := range []string{"", "/one", "/two?token=job-73", "/bot" + token + "/three"} {
			in.Send("/webhook/home"+path, `{"state":"open"}`, bearer...).Exactly(answer)
		}
		for _, key := range []string{"DOOR-11", "DOOR-12"} {
			in.Send("/webhook/home?token="+token+"&key="+key, "").Exactly(answer)
		}
	}
	in.Send("/webhook/home/", `{"state":"open"}`, bearer...).Exactly(`{"ok":true,"duplicate":true}`)
	app.await(t, "POST /two?token=job-73", "Authorization: Bearer "+token)
	app.await(t, "POST /bot"+token+"/three")
	app.await(t, "POST /?token="+token+"&key=DOOR-12")

	in.Create("sources", `{"slug":"books","preset":"xero","secret":"the webhooks key"}`)
	refused := in.Send("/webhook/books", `{"events":[]}`, "X-Xero-Signature", "d3Jvbmc=").Expect(http.StatusUnauthorized)
	if refused.Body != "" {
		t.Errorf("Xero's refusal has the body %q", refused.Body)
	}
	in.Create("sources", `{"slug":"pay","preset":"adyen","secret":"00112233445566778899aabbccddeeff"}`)
	sendAs(t, in, "pay", "adyen", "00112233445566778899aabbccddeeff", `{"notificationItems":[{"NotificationRequestItem":`+
		`{"eventCode":"RECURRING_CONTRACT","pspReference":"STORED0000000077","success":"true"}}]}`).Exactly("[accepted]")

	in.AwaitIndex()
	secrets := []string{"DOOR-1", "STORED0000000077", token}
	viewer := inviteViewer(t, in)
	viewer.Page("/").Without(secrets...)
	for seq := range 7 {
		viewer.Page("/events/" + in.Text(`SELECT id FROM events WHERE seq = ?`, seq+1)).Without(secrets...)
	}
	reader := in.NewToken("reader", "read")
	in.Stream(reader, "since=1h").Expect(http.StatusOK, "RECURRING_CONTRACT").Without(secrets...)
	in.With(reader, http.MethodGet, "/stream/original?source=home&since=1h", "").Expect(http.StatusOK).Without(secrets...)
	in.ExpectInt(0, `SELECT count(*) FROM event_references WHERE about LIKE '%STORED%'`)
}

// sendAs posts a body as a preset's sender would, with headers as name, value pairs.
func sendAs(t *testing.T, in *harness.Inbox, path, name, secret, body string, header ...string) harness.Reply {
	t.Helper()
	return harness.Must(t, postSigned(in.URL()+"/webhook/"+path, name, secret, body, header...))
}

// postSigned is safe to call from any goroutine.
func postSigned(address, name, secret, body string, header ...string) harness.Reply {
	kind, _ := preset.Find(name)
	r := preset.Request{Method: http.MethodPost, Header: http.Header{}, Body: []byte(body), Now: time.Now()}
	r.URL, _ = url.Parse(address)
	r.Header.Set("Content-Type", "application/json")
	if !strings.HasPrefix(body, "{") {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for pair := range slices.Chunk(header, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	r, err := kind.Sign(r, preset.Options{}, secret)
	if err != nil {
		panic(err)
	}
	header = nil
	for name := range r.Header {
		header = append(header, name, r.Header.Get(name))
	}
	return harness.Do(nil, r.Method, r.URL.String(), string(r.Body), header...)
}
