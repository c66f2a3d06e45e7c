package inbound

import (
	"net/http"
	"net/url"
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
