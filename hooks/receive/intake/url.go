package intake

import (
	"net/http"
	"net/url"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/store"
)

// slugOf returns the source's slug in a path under /webhook, and false for any other path.
func slugOf(path string) (string, bool) {
	if len(path) < len(route) || !strings.EqualFold(path[:len(route)], route) {
		return "", false
	}
	rest := path[len(route):]
	if rest != "" && rest[0] != '/' {
		return "", false
	}
	if slug := strings.Trim(rest, "/"); slug != "" {
		return slug, true
	}
	return store.DefaultSlug, true
}

// senderURL is the URL as the sender wrote it, which some senders sign.
func (h *Handler) senderURL(r *http.Request) *url.URL {
	u := *r.URL
	base := inbound.BaseURL(h.PublicURL, r)
	u.Scheme, u.Host = base.Scheme, base.Host
	u.Path = base.Path + u.Path
	if u.RawPath != "" {
		u.RawPath = base.Path + u.RawPath
	}
	return &u
}

// Knows reports whether a path is that of a source which is loaded.
func (h *Handler) Knows(path string) bool {
	slug, ok := slugOf(path)
	return ok && h.Sources.BySlug(slug) != nil
}
