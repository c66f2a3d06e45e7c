package httpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"onceover/hooks/platform/guard"
)

// ProxyVariable names the outgoing proxy. HTTPS_PROXY does not, since many hosts set that for other purposes.
const ProxyVariable = "ONCEOVER_FORWARD_PROXY"

// Proxy is the way out for requests to addresses that the operator did not choose. The zero value is no proxy.
type Proxy struct {
	Address string `env:"ONCEOVER_FORWARD_PROXY"`
	// Direct lists the hosts that are reached without it. A name also covers those under it.
	Direct string `env:"ONCEOVER_FORWARD_NO_PROXY"`
}

// Check returns an error that does not repeat the address, which may hold a password.
func (p Proxy) Check() error {
	if p.Address != "" && p.url() == nil {
		return errors.New(ProxyVariable + " must be an http:// or socks5:// URL with a host and no path, such as http://user:password@proxy.example.com:3128")
	}
	return nil
}

// url returns the proxy's URL with its port, or nil for one that is not valid.
func (p Proxy) url() *url.URL {
	address := p.Address
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" {
		return nil
	}
	port, known := map[string]string{"http": "80", "socks5": "1080", "socks5h": "1080"}[u.Scheme]
	if !known {
		return nil
	}
	u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	return u
}

func (p Proxy) isDirect(host string) bool {
	names := strings.Fields(strings.ReplaceAll(strings.ToLower(p.Direct), ",", " "))
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.HasSuffix("."+strings.ToLower(host), "."+strings.Trim(name, "*.[]"))
	})
}

// ProxyError says that a request got no further than the proxy.
type ProxyError struct{ reason string }

func (e ProxyError) Error() string { return "the proxy in " + ProxyVariable + " " + e.reason }

// apply sends a transport's requests through the proxy, if there is one. Its dialer then no longer sees the
// destination's address, so check is given the host first. The proxy itself may have any address.
func (p Proxy) apply(transport *http.Transport, dialer net.Dialer, check func(context.Context, string) error) {
	if p.Address == "" {
		return
	}
	proxy := p.url()
	transport.Proxy = func(r *http.Request) (*url.URL, error) {
		if proxy == nil {
			return nil, p.Check()
		}
		if err := check(r.Context(), r.URL.Hostname()); err != nil || p.isDirect(r.URL.Hostname()) {
			return nil, err
		}
		// Such a proxy would connect to the header's host, which has passed no check.
		if proxy.Scheme == "http" && r.URL.Scheme == "http" && r.Host != "" && r.Host != r.URL.Host {
			return nil, ProxyError{"cannot pass on a Host header without https; add " + r.URL.Hostname() +
				" to ONCEOVER_FORWARD_NO_PROXY"}
		}
		return proxy, nil
	}
	transport.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, r *http.Response) error {
		if r.StatusCode != http.StatusOK {
			return ProxyError{fmt.Sprintf("answered %d %s", r.StatusCode, http.StatusText(r.StatusCode))}
		}
		return nil
	}
	direct := transport.DialContext
	dialer.Control = nil
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != proxy.Host {
			return direct(ctx, network, address)
		}
		connection, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, ProxyError{"cannot be reached: " + err.Error()}
		}
		return connection, nil
	}
}

func guardedBy(allow guard.Allowed) func(context.Context, string) error {
	control := guard.Control(allow)
	return func(ctx context.Context, host string) error {
		addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		for _, address := range addresses {
			err = cmp.Or(err, control("tcp", net.JoinHostPort(address.String(), "0"), nil))
		}
		return err
	}
}

func unguarded(context.Context, string) error { return nil }
