package intake

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestWhatCountsAsTheSameMachine(t *testing.T) {
	t.Parallel()
	const here = "127.0.0.1:1"
	for _, c := range []struct{ peer, header, why string }{
		{here, "User-Agent: curl/8", ""},
		{"[::1]:1", "", ""},
		{"[::ffff:127.0.0.1]:1", "", ""},
		{here, "Origin: http://localhost:3000", ""},
		{here, "Origin: http://app.localhost", ""},
		{here, "Origin: http://[::1]:3000", ""},
		{"203.0.113.9:1", "", "another machine"},
		{"203.0.113.9:1", "X-Forwarded-For: 127.0.0.1", "another machine"},
		{"172.17.0.1:1", "", "published port"},
		{"@", "", "another machine"},
		{here, "X-Forwarded-For: 127.0.0.1", "proxy"},
		{here, "X-Forwarded-Proto: ", "proxy"},
		{here, "Forwarded: for=_hidden", "proxy"},
		{here, "Via: 1.1 Caddy", "proxy"},
		{here, "X-Real-IP: 203.0.113.9", "proxy"},
		{here, "CF-Connecting-IP: 203.0.113.9", "proxy"},
		{here, "True-Client-IP: 203.0.113.9", "proxy"},
		{here, "Tailscale-Funnel-Request: ?1", "proxy"},
		{here, "Origin: https://elsewhere.example", "another site"},
		{here, "Origin: http://localhost.elsewhere.example", "another site"},
		{here, "Origin: http://notlocalhost", "another site"},
		{here, "Origin: http://example.com", "another site"}, // the request's own Host, as after DNS rebinding
		{here, "Origin: null", "another site"},
		{here, "Sec-Fetch-Site: cross-site", "another site"},
	} {
		r := httptest.NewRequest(http.MethodPost, route, nil)
		r.RemoteAddr = c.peer
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			r.Header.Set(name, value)
		}
		if why := new(Handler).whyNotLocal(r); (why == "") != (c.why == "") || !strings.Contains(why, c.why) {
			t.Errorf("%+v: got %q", c, why)
		}
	}
}

func TestOnlyALocalRequestPassesWhenAClosedSourceChecksAgain(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	holder := n.holding(`max_per_minute = 1`)
	n.postAsStranger(`{"event_id":"far"}`)
	if first, second := n.post(route, `{"event_id":"a"}`), n.post(route, `{"event_id":"b"}`); first.Code != http.StatusOK || second.Code != http.StatusTooManyRequests {
		t.Fatalf("after a stranger, local requests got %d and %d", first.Code, second.Code)
	}
	n.Must(holder.Flush())
	outcome, err := holder.CheckAllAgain(t.Context(), n.Source(n.DefaultSource))
	if err != nil || outcome.Passed != 1 || outcome.Refused != 1 {
		t.Fatalf("got %+v, %v", outcome, err)
	}
	n.ExpectRows(0, "events WHERE event_id = 'far'")
}
