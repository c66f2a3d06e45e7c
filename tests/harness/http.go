package harness

import (
	"cmp"
	"html"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// Reply is an HTTP answer, read whole, or the error that came in its place.
type Reply struct {
	Status int
	Header http.Header
	Body   string
	Err    error
	// Request is the last one made, after any redirects.
	Request *http.Request

	t testing.TB
}

var plainClient = &http.Client{
	Timeout:       2 * time.Minute,
	Transport:     &http.Transport{MaxIdleConnsPerHost: 128},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Do makes one request, with headers as name, value pairs. A nil client keeps no
// cookies and follows no redirect. It is safe to call from any goroutine.
func Do(client *http.Client, method, url, body string, header ...string) Reply {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return Reply{Err: err}
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Add(header[i], header[i+1])
	}
	return send(cmp.Or(client, plainClient), request)
}

func send(client *http.Client, request *http.Request) Reply {
	response, err := client.Do(request)
	if err != nil {
		return Reply{Err: err}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(text), Err: err, Request: response.Request}
}

// Must fails the test when no answer came, and readies the reply for Expect.
func Must(t testing.TB, reply Reply) Reply {
	t.Helper()
	if reply.Err != nil {
		t.Fatal(reply.Err)
	}
	reply.t = t
	return reply
}

// Has reports whether the body holds the text, as it is or escaped for HTML.
func (r Reply) Has(text string) bool {
	return strings.Contains(r.Body, text) || strings.Contains(html.UnescapeString(r.Body), text)
}

// Expect fails the test unless the reply has this status and all of the texts.
func (r Reply) Expect(status int, texts ...string) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("got status %d, want %d: %.3000s", r.Status, status, r.Body)
	}
	for _, text := range texts {
		if !r.Has(text) {
			r.t.Fatalf("%q is missing from: %.20000s", text, r.Body)
		}
	}
	return r
}

// Without fails the test if the reply has any of the texts.
func (r Reply) Without(texts ...string) Reply {
	r.t.Helper()
	for _, text := range texts {
		if r.Has(text) {
			r.t.Fatalf("%q must not be in: %.20000s", text, r.Body)
		}
	}
	return r
}

// Exactly fails the test unless the reply is 200 with exactly this body.
func (r Reply) Exactly(body string) {
	r.t.Helper()
	if r.Status != http.StatusOK || r.Body != body {
		r.t.Fatalf("got %d %s, want 200 %s", r.Status, r.Body, body)
	}
}
