package intake

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// whyNotLocal says why a request does not count as one from the same machine, and is "" for one that does.
func (h *Handler) whyNotLocal(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // one that cannot be read is not loopback
	switch {
	case h.PublicURL != nil:
		return "With a public URL set, no request counts as one."
	case !peer.Addr().IsLoopback():
		return "This one came from another machine, or through a container's published port."
	case cameThroughProxy(r.Header):
		return "This one came through a proxy."
	case cameFromAnotherSite(r.Header):
		return "This one was sent by a web page of another site."
	}
	return ""
}

// The headers that proxies, tunnels and CDNs add.
var (
	proxyHeaders  = []string{"Forwarded", "Via", "X-Forwarded", "X-Scheme", "Cdn-Loop", "X-Varnish", "X-Amzn-Trace-Id"}
	proxyPrefixes = []string{
		"Forwarded-", "X-Forwarded-", "X-Original-", "X-Real-", "Proxy-", "X-Envoy-", "X-Arr-", "X-Azure-",
		"Cf-", "Fly-", "Ngrok-", "Tailscale-",
	}
)

func cameThroughProxy(header http.Header) bool {
	for name := range header {
		starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		namesClient := strings.HasSuffix(name, "-Ip") // True-Client-IP and its like
		if namesClient || slices.Contains(proxyHeaders, name) || slices.ContainsFunc(proxyPrefixes, starts) {
			return true
		}
	}
	return false
}

// cameFromAnotherSite reports whether a browser on this machine sent the request for a page from elsewhere.
// Origin is not compared with Host, since any site can make its own name resolve to 127.0.0.1.
func cameFromAnotherSite(header http.Header) bool {
	origin := header.Get("Origin")
	if origin == "" {
		return header.Get("Sec-Fetch-Site") == "cross-site" // an image or a link, which has no Origin
	}
	page, err := url.Parse(origin)
	if err != nil {
		return true
	}
	address, _ := netip.ParseAddr(page.Hostname()) // a name is not loopback
	return !address.IsLoopback() && !strings.HasSuffix("."+page.Hostname(), ".localhost")
}

// closedSource refuses a request to a source that is [source.Source.Closed].
func closedSource(s *source.Source, why string) *preset.Refusal {
	advice := "Give it a token, or open it, on its page under Sources."
	if s.Slug == store.DefaultSlug {
		advice = "Give it a token with ONCEOVER_WEBHOOK_TOKEN, or open it on its page under Sources."
	}
	return &preset.Refusal{Status: http.StatusUnauthorized, Kind: preset.KindNoSecret,
		Message: s.Path() + " has no secret, so it takes only requests from the same machine. " + why + " " + advice}
}
