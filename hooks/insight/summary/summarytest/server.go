// Package summarytest is a scripted OpenAI-compatible server on loopback, for
// tests and the demo. It is not a model: it says what it is told to.
package summarytest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// The model's name and key that Env sets.
const (
	Model = "scripted-model"
	Key   = "scripted-key-0123456789"
)

// Request is one call that the server got.
type Request struct {
	Number        int // from 1
	Authorization string
	Body          string
}

// Get returns a value of the request's JSON by its gjson path.
func (r Request) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// Event returns the message that holds the event, which is JSON.
func (r Request) Event() string { return r.Get(`messages.#(role=="user").content`).Str }

// Hint returns the event's built-in line, as it was sent.
func (r Request) Hint() string { return gjson.Get(r.Event(), "built_in_line").Str }

// IsTest reports whether this is the fixed test prompt and not an event.
func (r Request) IsTest() bool { return gjson.Get(r.Event(), "fields.test_prompt").Bool() }

// IsWording reports whether a type's template is asked for and not an event's line.
func (r Request) IsWording() bool { return gjson.Get(r.Event(), "paths").Exists() }

// Server records calls and answers them as scripted. The script may be changed
// at any time, from any goroutine.
type Server struct {
	// URL is the value for OPENAI_BASE_URL.
	URL string

	server *httptest.Server
	closed chan struct{}
	close  sync.Once

	mu       sync.Mutex
	requests []Request
	next     []Reply
	script   func(Request) Reply
}

// New starts a server that answers with Echo. The caller must Close it.
func New() *Server {
	s := &Server{script: Echo, closed: make(chan struct{})}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.serve)
	s.server = httptest.NewServer(routes)
	s.URL = s.server.URL + "/v1"
	return s
}

// Close ends the calls that are being held, and stops the server.
func (s *Server) Close() {
	s.close.Do(func() {
		close(s.closed)
		s.server.Close()
	})
}

// Env returns the variables that point an inbox here, with no limits on calls
// and short waits after failures, followed by more.
func (s *Server) Env(more ...string) []string {
	return append([]string{
		"ONCEOVER_MODEL=" + Model, "OPENAI_BASE_URL=" + s.URL, "OPENAI_API_KEY=" + Key,
		"ONCEOVER_MODEL_RPM=0", "ONCEOVER_MODEL_DAILY_LIMIT=0", "ONCEOVER_MODEL_BACKOFF=10ms",
	}, more...)
}

// Script answers each call with what script returns. It may run concurrently.
func (s *Server) Script(script func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Always answers every call alike.
func (s *Server) Always(reply Reply) { s.Script(func(Request) Reply { return reply }) }

// Next answers the next calls with these replies, one each, ahead of the script.
func (s *Server) Next(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = append(s.next, replies...)
}

// Requests returns the calls so far, including those not yet answered.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Calls counts the calls so far whose event holds the text; "" counts them all.
func (s *Server) Calls(text string) int {
	n := 0
	for _, request := range s.Requests() {
		if text == "" || strings.Contains(request.Event(), text) {
			n++
		}
	}
	return n
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	s.mu.Lock()
	request := Request{Number: len(s.requests) + 1, Authorization: r.Header.Get("Authorization"), Body: string(body)}
	s.requests = append(s.requests, request)
	script := s.script
	if len(s.next) > 0 {
		reply := s.next[0]
		script, s.next = func(Request) Reply { return reply }, s.next[1:]
	}
	s.mu.Unlock()
	script(request).write(w, r, s.closed)
}
