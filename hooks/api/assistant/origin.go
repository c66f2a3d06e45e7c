package assistant

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/core"
)

// CheckOrigin is the middleware that refuses a request which another site's page made a browser send,
// as the protocol demands. Assistants that are not in a browser send no Origin.
func (s *Service) CheckOrigin(e *core.RequestEvent) error {
	origin := e.Request.Header.Get("Origin")
	if origin == "" || s.isOwnOrigin(origin, e.Request.Host) {
		return e.Next()
	}
	return e.ForbiddenError("A page on another site may not call this MCP server. If the page is this inbox's own, set ONCEOVER_PUBLIC_URL.", nil)
}

// isOwnOrigin trusts the request's host only if it is no DNS name: a site can point its own name at this server.
func (s *Service) isOwnOrigin(origin, host string) bool {
	if public := s.inbox.PublicURL; public != nil && strings.EqualFold(origin, public.Scheme+"://"+public.Host) {
		return true
	}
	page, err := url.Parse(origin)
	if err != nil || page.Host != host {
		return false
	}
	_, err = netip.ParseAddr(page.Hostname())
	return err == nil || page.Hostname() == "localhost"
}
