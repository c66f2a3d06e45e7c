// Package forwardtest is a destination for tests. It verifies every request
// with the Standard Webhooks library, and misbehaves on demand.
package forwardtest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Secret is the secret that a receiver expects unless it is given another.
const Secret = "whsec_b25jZW92ZXIgdGVzdCBzZWNyZXQgMDAx"

// Allow is the variable that lets an inbox reach a receiver.
const Allow = "ONCEOVER_FORWARD_ALLOW=127.0.0.1/32"

// Request is one verified request.
type Request struct {
	ID     string // its webhook-id
	Try    int    // 1 for the first request with this id
	Header http.Header
	Body   string
	At     time.Time
}

// Script answers a request that has been verified and recorded.
type Script func(w http.ResponseWriter, r *http.Request, got Request)

// Status answers with a status and a body, and headers as name, value pairs.
func Status(status int, body string, header ...string) Script {
	return func(w http.ResponseWriter, _ *http.Request, _ Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // the caller may have stopped reading
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ Request) { <-r.Context().Done() }

// Drop closes the connection with no answer.
func Drop(http.ResponseWriter, *http.Request, Request) { panic(http.ErrAbortHandler) }

// Receiver listens on loopback, and answers 200 until it is given a script.
type Receiver struct {
	URL string

	mu       sync.Mutex
	script   Script
	requests []Request
	tries    map[string]int
}

// New starts a receiver that expects Secret. A request that does not verify fails the test.
func New(t testing.TB) *Receiver { return WithSecret(t, Secret) }

// WithSecret starts a receiver that expects a whsec_ secret or plain text.
func WithSecret(t testing.TB, secret string) *Receiver {
	t.Helper()
	verifier, err := standardwebhooks.NewWebhookRaw([]byte(secret))
	if strings.HasPrefix(secret, "whsec_") {
		verifier, err = standardwebhooks.NewWebhook(secret)
	}
	if err != nil {
		t.Fatal(err)
	}
	receiver := &Receiver{script: Status(http.StatusOK, ""), tries: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the inbox was killed halfway
		}
		if err := verifier.Verify(body, r.Header); err != nil {
			t.Errorf("a forward does not verify: %v", err)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		got, script := receiver.record(r.Header, body)
		script(w, r, got)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	receiver.URL = server.URL
	return receiver
}

func (r *Receiver) record(header http.Header, body []byte) (Request, Script) {
	r.mu.Lock()
	defer r.mu.Unlock()
	id := header.Get("Webhook-Id")
	r.tries[id]++
	got := Request{ID: id, Try: r.tries[id], Header: header, Body: string(body), At: time.Now()}
	r.requests = append(r.requests, got)
	return got, r.script
}

// Answer sets how requests are answered from now on.
func (r *Receiver) Answer(script Script) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.script = script
}

// Requests returns every request so far, however it was answered.
func (r *Receiver) Requests() []Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// IDs counts the different ids so far.
func (r *Receiver) IDs() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.tries)
}
