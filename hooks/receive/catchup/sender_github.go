package catchup

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"onceover/hooks/store"
)

func init() {
	register("github", Sender{
		KeyLabel: "Access token", NeedsOwner: true,
		Permission: "Make a fine-grained token for this one repository or organization, with Webhooks: Read and write. With Read-only, events are fetched and not redelivered.",
		Window:     3 * 24 * time.Hour, Every: 5 * time.Minute,
		// GitHub allows 900 points a minute, of which a POST costs 5, and asks for a second between POSTs.
		domain: "github.com", readGap: 200 * time.Millisecond, writeGap: time.Second,
		api: github{},
	})
}

// github lists a row for each attempt. Ids are read as text, since 19 digits do not fit a float.
type github struct{}

func (github) address(string) string { return "https://api.github.com" }

func (github) checkKey(string) error { return nil }

func (github) hooks(c *client) string {
	if c.options.Organization != "" {
		return "/orgs/" + c.options.Organization + "/hooks"
	}
	return "/repos/" + c.options.Repository + "/hooks"
}

func (g github) deliveries(c *client, e store.Endpoint) string {
	return g.hooks(c) + "/" + url.PathEscape(e.ID) + "/deliveries"
}

func (g github) endpoints(ctx context.Context, c *client) ([]store.Endpoint, error) {
	return allEndpoints(func(cursor string) (list []store.Endpoint, next string, err error) {
		var hooks []struct {
			ID        json.Number `json:"id"`
			Active    bool        `json:"active"`
			CreatedAt time.Time   `json:"created_at"`
			Config    struct {
				URL string `json:"url"`
			} `json:"config"`
		}
		header, err := c.get(ctx, g.hooks(c), query("per_page", "100", "page", cursor), &hooks)
		for _, h := range hooks {
			list = append(list, store.Endpoint{
				ID: h.ID.String(), URL: h.Config.URL, Disabled: !h.Active, CreatedAt: h.CreatedAt,
			})
		}
		return list, nextInLink(header, "page"), err
	})
}

func (g github) list(ctx context.Context, c *client, e store.Endpoint, from time.Time, cursor string) (page, error) {
	var attempts []struct {
		ID          json.Number `json:"id"`
		GUID        string      `json:"guid"`
		DeliveredAt time.Time   `json:"delivered_at"`
		Event       string      `json:"event"`
		Action      string      `json:"action"`
	}
	header, err := c.get(ctx, g.deliveries(c, e), query("per_page", "100", "cursor", cursor), &attempts)
	if err == nil && attempts == nil {
		err = errUnreadable
	}
	p := page{next: nextInLink(header, "cursor")}
	for _, a := range attempts {
		p.events = append(p.events, listed{id: a.GUID, ref: a.ID.String(), at: a.DeliveredAt, tried: true,
			eventType: strings.TrimSuffix(a.Event+"."+a.Action, ".")})
	}
	// The list has no filter for the time, and is only nearly in its order.
	if n := len(attempts); n > 0 && attempts[n-1].DeliveredAt.Before(from.Add(-time.Minute)) {
		p.next = ""
	}
	return p, err
}

func (g github) redeliver(ctx context.Context, c *client, e store.Endpoint, ref string) error {
	return c.post(ctx, g.deliveries(c, e)+"/"+url.PathEscape(ref)+"/attempts", nil)
}

func (g github) fetch(
	ctx context.Context, c *client, e store.Endpoint, ref string, _ json.RawMessage,
) (fetched, error) {
	var delivery struct {
		GUID    string `json:"guid"`
		Event   string `json:"event"`
		Request struct {
			Headers map[string]string `json:"headers"`
			Payload json.RawMessage   `json:"payload"`
		} `json:"request"`
	}
	if _, err := c.get(ctx, g.deliveries(c, e)+"/"+url.PathEscape(ref), nil, &delivery); err != nil {
		return fetched{}, err
	}
	got := fetched{header: jsonHeader(), body: delivery.Request.Payload}
	if len(got.body) == 0 || got.body[0] != '{' {
		return fetched{}, &trouble{kind: declined, message: "The delivery no longer has its payload."}
	}
	for name, value := range delivery.Request.Headers {
		if githubHeader.MatchString(name) && !strings.ContainsAny(value, "\r\n") {
			got.header.Set(name, value)
		}
	}
	got.header.Set("X-GitHub-Delivery", delivery.GUID)
	got.header.Set("X-GitHub-Event", delivery.Event)
	if got.header.Get("Content-Type") == formType {
		got.body = []byte("payload=" + url.QueryEscape(string(got.body)))
	}
	return got, nil
}

var (
	githubHeader = regexp.MustCompile(`(?i)^(content-type|user-agent|x-github-[\w-]+|x-hub-signature)$`)
	nextLink     = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="?next"?`)
)

// nextInLink takes one parameter from the link to the next page. The link itself is never followed.
func nextInLink(header http.Header, parameter string) string {
	link := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
	if link == nil {
		return ""
	}
	_, rawQuery, _ := strings.Cut(link[1], "?")
	values, _ := url.ParseQuery(rawQuery) // it keeps the parameters that it can read
	if !values.Has(parameter) {
		return noCursor
	}
	return values.Get(parameter)
}
