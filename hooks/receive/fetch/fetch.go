// Package fetch makes the few outbound requests that checking a sender needs:
// for its certificate, and to confirm a subscription.
package fetch

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/guard"
	"onceover/hooks/platform/httpclient"
)

const (
	// timeout leaves most of a sender's own patience for storing the event.
	timeout  = 5 * time.Second
	maxBytes = 64 << 10
	// A certificate is fetched again after keepFor, and serves on while that fails.
	keepFor   = 24 * time.Hour
	maxCached = 64
	// Strangers can name certificates, so fetches are limited: a burst, then one a second.
	burst = 10
)

// Client is a [preset.Fetcher]. It follows no redirect, and is safe for concurrent use.
type Client struct {
	http    *http.Client
	clock   *clock.Clock
	limiter *rate.Limiter
	flights singleflight.Group

	cache *lru.Cache[string, cached]
}

type cached struct {
	certificate *x509.Certificate
	until       time.Time
}

// Guarded returns the HTTP client for [New]. It connects only to public addresses and to those allowed.
func Guarded(allow guard.Allowed, proxy httpclient.Proxy) *http.Client {
	return httpclient.Guarded(allow, httpclient.Options{Timeout: timeout, NoKeepAlive: true, Proxy: proxy})
}

// New returns a client with an empty cache.
func New(client *http.Client, clock *clock.Clock) *Client {
	cache, _ := lru.New[string, cached](maxCached) // fails only for a size under 1
	return &Client{http: client, clock: clock, limiter: rate.NewLimiter(1, burst), cache: cache}
}

// Certificate returns the first certificate in the PEM file at a URL. Callers that ask at once share one fetch.
func (c *Client) Certificate(address string) (*x509.Certificate, error) {
	certificate, err, _ := c.flights.Do(address, func() (any, error) {
		known, ok := c.cache.Get(address)
		now := c.clock.Now()
		if ok && now.Before(known.until) {
			return known.certificate, nil
		}
		fresh, err := c.fetchCertificate(address, now)
		switch {
		case err == nil:
			known = cached{fresh, now.Add(keepFor)}
		case ok:
			known.until = now.Add(time.Minute)
		default:
			return nil, err
		}
		c.cache.Add(address, known)
		return known.certificate, nil
	})
	if err != nil {
		return nil, err
	}
	return certificate.(*x509.Certificate), nil
}

func (c *Client) fetchCertificate(address string, now time.Time) (*x509.Certificate, error) {
	if !c.limiter.AllowN(now, 1) {
		return nil, errors.New("too many unknown certificates were asked for just now")
	}
	body, err := c.get(address)
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(body)
	if block == nil {
		return nil, errors.New("the answer is not a PEM file")
	}
	return x509.ParseCertificate(block.Bytes)
}

// Visit sends a GET and expects a 2xx.
func (c *Client) Visit(address string) error {
	_, err := c.get(address)
	return err
}

func (c *Client) get(address string) ([]byte, error) {
	response, err := c.http.Get(address)
	if err != nil {
		return nil, httpclient.Cause(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("the host answered %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if len(body) > maxBytes {
		return nil, fmt.Errorf("the answer is over %d KiB", maxBytes>>10)
	}
	return body, err
}
