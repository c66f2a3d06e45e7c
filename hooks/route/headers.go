package route

import (
	"slices"
	"strings"
)

// IDHeader carries a forward's stable id in the original format.
const IDHeader = "Onceover-Id"

// IsHopByHop reports whether a header, in canonical form, describes one connection or the proxies on it.
// Passed on, it would break the next connection or misstate the URL that was signed.
func IsHopByHop(name string) bool {
	return strings.HasPrefix(name, "X-Forwarded-") || strings.HasPrefix(name, "Proxy-") || ofTheConnection(name) ||
		slices.Contains([]string{"Accept-Encoding", "Forwarded", "Via", "X-Original-Url", "X-Real-Ip"}, name)
}

// Reserved reports whether a header, in canonical form, is one that a destination cannot set.
func Reserved(name string) bool {
	return ofTheConnection(name) || slices.Contains([]string{IDHeader, "Idempotency-Key", "Webhook-Id", "Webhook-Signature", "Webhook-Timestamp"}, name)
}

func ofTheConnection(name string) bool {
	return slices.Contains([]string{"Connection", "Content-Length", "Expect", "Host", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}, name)
}
