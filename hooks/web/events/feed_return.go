package events

import (
	"encoding/base64"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/web"
)

const (
	// feedCookie holds an account's id and its latest search, until the browser is closed.
	feedCookie = "onceover_feed"
	// maxRemembered bytes still fit in a cookie once they are encoded.
	maxRemembered = 2800
)

func isFeed(path string) bool { return path == "/" || strings.HasPrefix(path, "/?") }

func (p *Pages) rememberFeed(e *core.RequestEvent, path string) {
	if len(path) > maxRemembered {
		path = "/"
	}
	if !web.IsRefresh(e) {
		p.SetCookie(e, feedCookie, e.Auth.Id+"."+base64.RawURLEncoding.EncodeToString([]byte(path)), 0)
	}
}

// lastFeed returns the feed as the reader left it, however many pages and actions ago.
func (p *Pages) lastFeed(e *core.RequestEvent) string {
	if from := p.CameFrom(e); isFeed(from) {
		p.rememberFeed(e, from)
		return from
	}
	// Someone who came by a link from a ticket has no search to go back to.
	if site := e.Request.Header.Get("Sec-Fetch-Site"); site == "none" || site == "cross-site" {
		p.rememberFeed(e, "/")
		return "/"
	}
	if cookie, err := e.Request.Cookie(feedCookie); err == nil {
		encoded, own := strings.CutPrefix(cookie.Value, e.Auth.Id+".")
		if path, err := base64.RawURLEncoding.DecodeString(encoded); own && err == nil && isFeed(string(path)) {
			return string(path)
		}
	}
	return "/"
}
