package intake

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/store"
)

// splitPath returns the source's slug and the sub-path in an escaped path under /webhook, and false for any other.
func splitPath(path string) (slug, subPath string, ok bool) {
	if len(path) < len(route) || !strings.EqualFold(path[:len(route)], route) {
		return "", "", false
	}
	rest := path[len(route):]
	if rest != "" && rest[0] != '/' {
		return "", "", false
	}
	slug, rest, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
	if strings.Trim(rest, "/") != "" {
		subPath = "/" + rest
	}
	if plain, err := url.PathUnescape(slug); err == nil {
		slug = plain
	}
	return cmp.Or(slug, store.DefaultSlug), subPath, true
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
	slug, _, ok := splitPath(path)
	return ok && h.Sources.BySlug(slug) != nil
}
