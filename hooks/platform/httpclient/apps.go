package httpclient

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

// keptPeers is how many differently trusted apps keep their connections.
const keptPeers = 256

// Apps makes requests to other people's programs, each as it needs them. It is safe for concurrent use.
type Apps struct {
	base    *http.Client
	clients *lru.Cache[peer, *http.Client]
}

// peer is what sets one app's connections apart from another's.
type peer struct {
	trust
	once bool // a connection is made for each request
}

// NewApps takes a client of [New] or [Guarded].
func NewApps(base *http.Client) *Apps {
	closeIdle := func(_ peer, client *http.Client) { client.CloseIdleConnections() }
	clients, _ := lru.NewWithEvict(keptPeers, closeIdle) // fails only for a size under 1
	return &Apps{base: base, clients: clients}
}

// IsHost reports whether a text can be a Host header.
func IsHost(text string) bool {
	u, err := url.Parse("//" + text)
	return err == nil && u.Host == text && u.Hostname() != ""
}

// WithHost returns a URL as its app sees it under a Host header, which may be empty. A signature that covers the
// URL must be made for that one.
func WithHost(u *url.URL, host string) *url.URL {
	seen := *u
	if host != "" {
		seen.Host = host
	}
	return &seen
}

// Do sends a request to the host of another URL, so that its own is only named in the Host header. ca is PEM to
// trust, or empty. A body needs GetBody.
//
// An app may close an idle connection just as a request leaves on it. The request then goes once more, on a new one.
func (a *Apps) Do(r *http.Request, to *url.URL, ca string) (*http.Response, error) {
	var reused, answered atomic.Bool
	first := r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GetConn:              func(string) { reused.Store(false) },
		GotConn:              func(info httptrace.GotConnInfo) { reused.Store(info.Reused) },
		GotFirstResponseByte: func() { answered.Store(true) },
	}))
	first.Host = r.URL.Host
	first.URL = WithHost(r.URL, to.Host)
	// With GetBody, net/http would repeat a request that crashes the app on each idle connection in turn.
	first.GetBody = nil

	p := peer{trust: trustFor(to, r.URL, ca)}
	response, err := a.client(p).Do(first)
	network, isNetwork := errors.AsType[net.Error](err)
	if err == nil || !reused.Load() || answered.Load() || r.Context().Err() != nil || isNetwork && network.Timeout() {
		return response, Cause(err)
	}
	again := first.WithContext(r.Context())
	if r.GetBody != nil {
		if again.Body, err = r.GetBody(); err != nil {
			return nil, err
		}
	}
	p.once = true
	response, err = a.client(p).Do(again)
	return response, Cause(err)
}

func (a *Apps) client(p peer) *http.Client {
	if p == (peer{}) {
		return a.base
	}
	if known, ok := a.clients.Get(p); ok {
		return known
	}
	transport := a.base.Transport.(*http.Transport).Clone()
	transport.DisableKeepAlives = transport.DisableKeepAlives || p.once
	if p.trust != (trust{}) {
		transport.TLSClientConfig = p.config()
		transport.ForceAttemptHTTP2 = false
		transport.TLSNextProto = nil
	}
	client := *a.base
	client.Transport = transport
	if known, ok, _ := a.clients.PeekOrAdd(p, &client); ok {
		return known
	}
	return &client
}

// CloseIdleConnections closes those to every app.
func (a *Apps) CloseIdleConnections() {
	a.base.CloseIdleConnections()
	a.clients.Purge()
}
