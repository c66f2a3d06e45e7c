package web

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/static"
	"onceover/views"
)

// Waiting is why an instance has no pages yet.
type Waiting struct {
	StandingBy bool
	// Problem is why it cannot take events either, or empty.
	Problem string
}

// NotOpen answers for an instance whose database is not open. Its page reloads by itself.
func NotOpen(public *url.URL, state func() Waiting) http.Handler {
	files := http.StripPrefix("/static/", http.FileServerFS(static.Files))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/static/") && !strings.HasSuffix(r.URL.Path, "/") {
			files.ServeHTTP(w, r)
			return
		}
		title, text := state().words()
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Retry-After", "2")
		var html bytes.Buffer
		if !strings.Contains(r.Header.Get("Accept"), "text/html") ||
			views.NotOpen(title, text).Render(views.WithReader(r.Context(), views.Reader{}), &html) != nil {
			http.Error(w, title+". "+text, http.StatusServiceUnavailable)
			return
		}
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Content-Security-Policy", contentPolicy)
		if r.Method == http.MethodGet {
			header.Set("Refresh", "2")
		}
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = w.Write(underPrefix(inbound.BaseURL(public, r).Path, html.Bytes())) // the reader has gone
	})
}

func (w Waiting) words() (title, text string) {
	title, text = "Onceover is starting", "Events are being accepted, and will show as soon as it is ready."
	if w.StandingBy {
		title = "This is a standby"
		text = "Another instance has the inbox, or had it until it died. This one accepts events, and takes over " +
			"once that one stops or its lease runs out."
	}
	if w.Problem != "" {
		text = w.Problem + " Senders get 503."
	}
	return title, text
}
