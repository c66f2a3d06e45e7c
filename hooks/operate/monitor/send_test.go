package monitor

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"onceover/hooks/deliver/kind"
)

func TestMessagesKeepTheServicesGap(t *testing.T) {
	c := newChannel(t)
	c.service = kind.Teams.Name
	c.restart(c.url)
	c.update([]finding{trouble, {key: "other", bad: true, title: "More."}}, true)
	for i, step := range []struct {
		wait  time.Duration
		tries int
	}{{0, 1}, {round, 1}, {kind.Teams.Gap, 2}} {
		c.db.Clock.Advance(step.wait)
		c.send(t.Context())
		if len(c.state.Unsent) != 2-step.tries {
			t.Fatalf("after step %d, %d messages wait", i, len(c.state.Unsent))
		}
	}
}

func TestAMessageLinksToItsSubjectWhileThatExists(t *testing.T) {
	c := newChannel(t)
	c.public = &url.URL{Scheme: "https", Host: "inbox.example"}
	c.rounds(1, finding{key: "destination:d1", bad: true, title: "Failing."})
	c.rounds(1)
	c.expect("UTC) https://inbox.example/destinations/d1", "UTC) https://inbox.example/status")
}

func TestConfig(t *testing.T) {
	for _, c := range []struct{ url, format, refused string }{
		{"https://a.example/hush", "", ""},
		{"https://a.example/hush", "Discord", ""},
		{"mailto:hush@a.example,b@a.example", "", ""},
		{"mailto:hush@a.example", "email", ""},
		{"mailto:hush@a.example", "slack", "ONCEOVER_ALERT_FORMAT"},
		{"https://a.example/hush", "email", "ONCEOVER_ALERT_FORMAT"},
		{"https://a.example/hush", "irc", "ONCEOVER_ALERT_FORMAT"},
		{"mailto:hush", "", "ONCEOVER_ALERT_URL"},
		{"hush@a.example", "", "ONCEOVER_ALERT_URL"},
	} {
		u, _ := url.Parse(c.url)
		err := Config{u, c.format}.Check()
		if (err == nil) != (c.refused == "") || err != nil && (!strings.HasPrefix(err.Error(), c.refused) || strings.Contains(err.Error(), "hush")) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestAnAlertWaitsAsLongAsTheChannelAsks(t *testing.T) {
	c := newChannel(t)
	var tries atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) == 1 {
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	defer server.Close()
	to, _ := url.Parse(server.URL)
	c.restart(to)

	c.rounds(10, trouble)
	if status := c.status(); tries.Load() != 1 || status.Failure != "it answered 429 Too Many Requests" {
		t.Fatalf("%d tries within the wait: %+v", tries.Load(), status)
	}
	c.rounds(1, trouble)
	if status := c.status(); tries.Load() != 2 || status.Unsent != 0 {
		t.Fatalf("%d tries after the wait: %+v", tries.Load(), status)
	}
}
