package inbound

import (
	"slices"
	"strings"
)

// IsHopByHop reports whether a header, in canonical form, describes one connection or the proxies on it.
// Passed on, it would break the next connection or misstate the URL that was signed.
func IsHopByHop(name string) bool {
	return strings.HasPrefix(name, "X-Forwarded-") || strings.HasPrefix(name, "Proxy-") || IsOfTheConnection(name) ||
		slices.Contains([]string{"Accept-Encoding", "Forwarded", "Via", "X-Original-Url", "X-Real-Ip"}, name)
}

// IsOfTheConnection reports whether a header, in canonical form, is one that an HTTP client must set itself.
func IsOfTheConnection(name string) bool {
	return slices.Contains([]string{
		"Connection", "Content-Length", "Expect", "Host", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	}, name)
}
