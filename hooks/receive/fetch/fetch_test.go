package fetch

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/guard"
	"onceover/hooks/platform/httpclient"
)

// host serves its own certificate on loopback, and counts requests.
type host struct {
	*httptest.Server
	requests atomic.Int64
	down     atomic.Bool
}

func newHost(t *testing.T) *host {
	h := &host{}
	h.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.requests.Add(1)
		switch {
		case h.down.Load():
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/a.pem", http.StatusFound)
		case r.URL.Path == "/large":
			_, _ = w.Write(make([]byte, 2*maxBytes))
		case strings.HasSuffix(r.URL.Path, ".pem"):
			_ = pem.Encode(w, &pem.Block{Type: "CERTIFICATE", Bytes: h.Certificate().Raw})
		}
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *host) client(allow ...netip.Prefix) *Client {
	client := Guarded(allow, httpclient.Proxy{})
	client.Transport.(*http.Transport).TLSClientConfig = h.Client().Transport.(*http.Transport).TLSClientConfig
	return New(client, &clock.Clock{})
}

var loopback = netip.MustParsePrefix("127.0.0.0/8")

func TestACertificateIsFetchedOnceAndOutlivesAFailure(t *testing.T) {
	h := newHost(t)
	c := h.client(loopback)
	get := func() {
		if certificate, err := c.Certificate(h.URL + "/a.pem"); err != nil || !certificate.Equal(h.Certificate()) {
			t.Errorf("got the error %v, or another certificate", err)
		}
	}
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(get)
	}
	callers.Wait()
	h.down.Store(true)
	c.clock.Advance(keepFor + time.Second)
	get()
	get()
	if got := h.requests.Load(); got != 2 {
		t.Errorf("got %d requests, want the first and one renewal", got)
	}
}

func TestAFetchIsBounded(t *testing.T) {
	h := newHost(t)
	c := h.client(loopback)
	for path, want := range map[string]string{"/moved": "answered 302", "/large": "over 64 KiB", "/empty": "not a PEM file"} {
		if _, err := c.Certificate(h.URL + path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	var err error
	for i := 0; err == nil && i < 1000; i++ {
		_, err = c.Certificate(fmt.Sprintf("%s/%d.pem", h.URL, i))
	}
	if err == nil || !strings.Contains(err.Error(), "too many") {
		t.Errorf("got %v, want the rate limit", err)
	}
	for i := range maxCached + 1 {
		c.clock.Advance(time.Second)
		if _, err := c.Certificate(fmt.Sprintf("%s/more-%d.pem", h.URL, i)); err != nil {
			t.Fatal(err)
		}
	}
	if c.cache.Len() != maxCached {
		t.Errorf("%d certificates are cached", c.cache.Len())
	}
}

func TestAPrivateAddressIsNotReachedAndNoErrorHoldsTheURL(t *testing.T) {
	h := newHost(t)
	err := h.client().Visit(h.URL + "/?Token=made-up")
	if _, blocked := errors.AsType[guard.BlockedError](err); !blocked || h.requests.Load() != 0 || strings.Contains(err.Error(), "made-up") {
		t.Errorf("got %v after %d requests", err, h.requests.Load())
	}
	if err := h.client(loopback).Visit(h.URL + "/?Token=made-up"); err != nil || h.requests.Load() != 1 {
		t.Errorf("got %v after %d requests", err, h.requests.Load())
	}
}
