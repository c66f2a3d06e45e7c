// Package httpclient makes every HTTP client of the program.
package httpclient

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"onceover/hooks/platform/guard"
)

const maxResponseHeader = 64 << 10

// Options says how a client differs from the usual one, which has no time limit beyond connecting.
type Options struct {
	Timeout        time.Duration // for a whole request, with its answer's body
	HeaderTimeout  time.Duration // from the end of a request to the start of its answer
	ConnectTimeout time.Duration // 30 s when 0, and 10 s more for TLS
	IdleTimeout    time.Duration // 90 s when 0
	IdlePerHost    int           // 2 when 0

	Proxy         Proxy
	NoKeepAlive   bool
	NoCompression bool
	// FollowRedirects is off by default: a redirect turns a POST into a GET, or takes its body elsewhere.
	FollowRedirects bool
}

// New returns a client for an address that the operator chose. It reaches any. With no proxy among the options,
// it takes the environment's.
func New(options Options) *http.Client {
	transport := options.transport(net.Dialer{}, unguarded)
	if transport.Proxy == nil {
		transport.Proxy = http.ProxyFromEnvironment
	}
	transport.ForceAttemptHTTP2 = true
	return options.client(transport)
}

// Guarded returns a client that connects only to public addresses and to those allowed. It ignores the
// environment's proxy.
func Guarded(allow guard.Allowed, options Options) *http.Client {
	return options.client(options.transport(net.Dialer{Control: guard.Control(allow)}, guardedBy(allow)))
}

func (o Options) transport(dialer net.Dialer, check func(ctx context.Context, host string) error) *http.Transport {
	dialer.Timeout = cmp.Or(o.ConnectTimeout, 30*time.Second)
	transport := &http.Transport{
		DialContext:            dialer.DialContext,
		TLSHandshakeTimeout:    cmp.Or(o.ConnectTimeout, 10*time.Second),
		ResponseHeaderTimeout:  o.HeaderTimeout,
		IdleConnTimeout:        cmp.Or(o.IdleTimeout, 90*time.Second),
		MaxIdleConnsPerHost:    o.IdlePerHost,
		MaxResponseHeaderBytes: maxResponseHeader,
		DisableKeepAlives:      o.NoKeepAlive,
		DisableCompression:     o.NoCompression,
	}
	o.Proxy.apply(transport, dialer, check)
	return transport
}

func (o Options) client(transport *http.Transport) *http.Client {
	client := &http.Client{Transport: transport, Timeout: o.Timeout}
	if !o.FollowRedirects {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	return client
}

// Cause takes away the part of a request's error that repeats the URL, which may hold a secret.
func Cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
