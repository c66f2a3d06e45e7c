package inbound

import (
	"net/http"
	"net/url"
	"strings"
)

// BaseURL is the public URL or, with none, the address that r was sent to.
func BaseURL(public *url.URL, r *http.Request) url.URL {
	if public != nil {
		return *public
	}
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		return url.URL{Scheme: "https", Host: r.Host}
	}
	return url.URL{Scheme: "http", Host: r.Host}
}

// SetPath gives a URL a path that is escaped already, and keeps those escapes.
func SetPath(u *url.URL, escaped string) {
	u.Path, u.RawPath = escaped, ""
	if plain, err := url.PathUnescape(escaped); err == nil {
		u.Path, u.RawPath = plain, escaped
	}
}

// AppendPath adds a sub-path to a URL's own path. The result always lies under that: a segment which any server
// could read as ".." is resolved here, and within the sub-path alone.
func AppendPath(u *url.URL, subPath string) {
	if subPath == "" {
		return
	}
	path := []string{strings.TrimSuffix(u.EscapedPath(), "/")}
	for segment := range strings.SplitSeq(subPath, "/") {
		switch {
		case segment == "" || segment == ".":
		case mayClimb(segment):
			path = path[:max(1, len(path)-1)]
		default:
			path = append(path, segment)
		}
	}
	if strings.HasSuffix(subPath, "/") {
		path = append(path, "")
	}
	SetPath(u, strings.Join(path, "/"))
}

// Servers and proxies unescape a path once or more, and some then split it at a backslash, end it at a semicolon,
// a ? or a NUL, or trim its spaces.
var climbingEscapes = strings.NewReplacer("%25", "%", "%2e", ".", "%2f", "/", "%5c", "/", `\`, "/",
	"%3b", "/", ";", "/", "%3f", "/", "%23", "/", "%00", "/", "%20", "", "%09", "", "%0a", "", "%0d", "",
	"%32", "2", "%35", "5", "%45", "e", "%65", "e", "%46", "f", "%66", "f", "%43", "c", "%63", "c")

func mayClimb(segment string) bool {
	const rounds = 4
	segment = strings.ToLower(segment)
	for range rounds {
		plainer := climbingEscapes.Replace(segment)
		if plainer == segment {
			return strings.Contains("/"+segment+"/", "/../")
		}
		segment = plainer
	}
	return true // no honest path is escaped so often
}
