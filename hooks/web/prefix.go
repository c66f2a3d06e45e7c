package web

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/pocketbase/pocketbase/core"
)

// Routes, views and redirects name paths from the root, and know nothing of a path
// in the public URL. That prefix is taken off each request, and put on each answer, here.

// StripPrefix takes the public URL's path off the requests that have it. Those
// without it pass too: a health check's, or those of a proxy that strips it.
func StripPrefix(public *url.URL, next http.Handler) http.Handler {
	if public == nil || public.Path == "" {
		return next
	}
	stripped := http.StripPrefix(public.Path, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w = prefixedRedirects{w, public.Path}
		switch {
		case r.URL.Path == public.Path:
			http.Redirect(w, r, (&url.URL{Path: "/", RawQuery: r.URL.RawQuery}).String(), http.StatusTemporaryRedirect)
		case strings.HasPrefix(r.URL.Path, public.Path+"/"):
			stripped.ServeHTTP(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

type prefixedRedirects struct {
	http.ResponseWriter
	prefix string
}

func (w prefixedRedirects) WriteHeader(status int) {
	if to := w.Header().Get("Location"); strings.HasPrefix(to, "/") && !strings.HasPrefix(to, "//") {
		w.Header().Set("Location", w.prefix+to)
	}
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController flush and set deadlines.
func (w prefixedRedirects) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// rootLink matches the start of an attribute that holds a path from the root.
// A sender's text cannot match, since templ escapes its quotation marks.
var rootLink = regexp.MustCompile(`( (?:href|src|action|formaction|hx-get|hx-post|data-url)=")/`)

// underPrefix puts a prefix before the links of a rendered page.
func underPrefix(prefix string, page []byte) []byte {
	if prefix == "" {
		return page
	}
	return rootLink.ReplaceAll(page, []byte("${1}"+prefix+"/"))
}

// CameFrom returns the path and query of the page of ours that led to this request, or "".
func (s *Site) CameFrom(e *core.RequestEvent) string {
	from, err := url.Parse(e.Request.Referer())
	address := s.Address(e)
	if err != nil || from.Host != e.Request.Host && from.Host != address.Host {
		return ""
	}
	if path, ok := strings.CutPrefix(from.RequestURI(), address.Path); ok && (path == "/" || IsLocal(path)) {
		return path
	}
	return ""
}

// localPath matches what a browser cannot read as another site's address.
var localPath = regexp.MustCompile(`^/[a-z_?][!-\[\]-~]*$`)

// IsLocal reports whether it is safe to redirect to a path that came with a request.
func IsLocal(path string) bool { return localPath.MatchString(path) && !strings.Contains(path, "/..") }
