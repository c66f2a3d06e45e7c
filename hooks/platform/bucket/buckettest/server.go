// Package buckettest is an S3 server on loopback, for tests and the benchmark. It is gofakes3 behind a switch that
// makes its answers slow, failed or lost.
package buckettest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"onceover/hooks/platform/bucket"
)

const name, keyID, secret = "inbox", "test-key", "test-secret"

// Fault is what goes wrong with one call.
type Fault int

// The faults.
const (
	None   Fault = iota
	Fail         // 503, with nothing done
	Lose         // it is done, and the connection is cut before the answer
	Forbid       // 403
	Ignore       // the conditions of a write are ignored
	Reject       // a write with a condition gets 501
)

// Server has one empty bucket.
type Server struct {
	// Calls counts the requests.
	Calls atomic.Int64

	http  *httptest.Server
	delay atomic.Int64
	fault atomic.Pointer[func(*http.Request) Fault]
}

// New starts a server that keeps its objects in memory.
func New() *Server { return On(s3mem.New()) }

// On starts a server on any of gofakes3's backends.
func On(backend gofakes3.Backend) *Server {
	_ = backend.CreateBucket(name) // it may be there from an earlier run
	s, next := &Server{}, gofakes3.New(backend).Server()
	s.Always(None)
	s.http = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, next) }))
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	s.Calls.Add(1)
	// A real server stores nothing of an upload that was cut short.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	time.Sleep(time.Duration(s.delay.Load()))
	switch (*s.fault.Load())(r) {
	case Fail:
		http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
		return
	case Forbid:
		http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
		return
	case Lose:
		next.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	case Ignore:
		r.Header.Del("If-Match")
		r.Header.Del("If-None-Match")
	case Reject:
		if r.Header.Get("If-Match")+r.Header.Get("If-None-Match") != "" {
			http.Error(w, "<Error><Code>NotImplemented</Code></Error>", http.StatusNotImplemented)
			return
		}
	}
	next.ServeHTTP(w, r)
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

// Delay puts the server so far away.
func (s *Server) Delay(d time.Duration) { s.delay.Store(int64(d)) }

// Misbehave has choose pick the fault of each call from now on. It runs in many goroutines, and may block.
func (s *Server) Misbehave(choose func(*http.Request) Fault) { s.fault.Store(&choose) }

// Always gives every call one fault.
func (s *Server) Always(fault Fault) { s.Misbehave(func(*http.Request) Fault { return fault }) }

// URL is the replica's URL for a path.
func (s *Server) URL(path string) string {
	return "s3://" + name + "/" + path + "?region=test&endpoint=" + s.http.URL
}

// Env is the variables that point an inbox at a path.
func (s *Server) Env(path string) []string {
	return []string{"ONCEOVER_REPLICA_URL=" + s.URL(path), "AWS_ACCESS_KEY_ID=" + keyID, "AWS_SECRET_ACCESS_KEY=" + secret}
}

// Bucket returns a client for a path.
func (s *Server) Bucket(path string) *bucket.Bucket {
	config, err := bucket.ParseURL(s.URL(path))
	if err != nil {
		panic(err)
	}
	config.KeyID, config.Secret = keyID, secret
	return bucket.New(config)
}
