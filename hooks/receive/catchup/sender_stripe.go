package catchup

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"onceover/hooks/store"
)

func init() {
	register("stripe", Sender{
		KeyLabel:   "Restricted key",
		Permission: "Under Developers, API keys, create a restricted key with Read for Events and for Webhook Endpoints, in the same mode as the webhook.",
		// The smallest account may read 10,000 times a month. Checks at this rate take under 3,000.
		Window: 30 * 24 * time.Hour, Every: 30 * time.Minute,
		domain: "stripe.com", readGap: 200 * time.Millisecond, writeGap: 200 * time.Millisecond,
		listsAccount: true,
		api:          stripe{},
	})
}

const (
	// stripeTypeFilter is how many types the list can be asked for.
	stripeTypeFilter = 20
	stripeRetries    = 3 * 24 * time.Hour
)

// stripeSelected are the types that an endpoint for "*" does not get.
var stripeSelected = []string{"issuing_authorization.request", "reporting.report_type.updated"}

var stripeThin = regexp.MustCompile(`^v\d+\.`)

type stripe struct{}

type stripeList struct {
	Data    []json.RawMessage `json:"data"`
	HasMore bool              `json:"has_more"`
}

type stripeEvent struct {
	ID              string `json:"id"`
	Type            string `json:"type"`
	Created         int64  `json:"created"`
	APIVersion      string `json:"api_version"`
	PendingWebhooks int    `json:"pending_webhooks"`
}

type stripeEndpoint struct {
	ID            string   `json:"id"`
	URL           string   `json:"url"`
	Status        string   `json:"status"`
	Created       int64    `json:"created"`
	EnabledEvents []string `json:"enabled_events"`
	APIVersion    string   `json:"api_version"`
	Application   string   `json:"application"`
}

func (stripe) address(string) string { return "https://api.stripe.com" }

func (stripe) checkKey(key string) error {
	if strings.HasPrefix(key, "whsec_") || strings.HasPrefix(key, "pk_") {
		return errors.New("this is a signing secret or a publishable key; paste a restricted key, which starts with rk_")
	}
	return nil
}

// readStripeList reads one page. An answer without a list must not pass for an empty one.
func readStripeList[T any](ctx context.Context, c *client, path string, q url.Values) (stripeList, []T, error) {
	var list stripeList
	q.Set("limit", "100")
	if _, err := c.get(ctx, path, q, &list); err != nil {
		return list, nil, err
	}
	if list.Data == nil || list.HasMore && len(list.Data) == 0 {
		return list, nil, errUnreadable
	}
	rows, err := decodeRows[T](list.Data)
	return list, rows, err
}

func (stripe) endpoints(ctx context.Context, c *client) ([]store.Endpoint, error) {
	return allEndpoints(func(cursor string) (found []store.Endpoint, next string, err error) {
		list, rows, err := readStripeList[stripeEndpoint](ctx, c, "/v1/webhook_endpoints", query("starting_after", cursor))
		for _, row := range rows {
			e := store.Endpoint{ID: row.ID, URL: row.URL, Disabled: row.Status == "disabled",
				CreatedAt: time.Unix(row.Created, 0), Types: row.EnabledEvents, Version: row.APIVersion}
			if row.Application != "" {
				e.Unsupported = "It is for connected accounts, whose events are not in this account's list."
			}
			if slices.ContainsFunc(e.Types, stripeThin.MatchString) {
				e.Unsupported = "It takes thin events, which are not in Stripe's list of events."
			}
			found = append(found, e)
			if list.HasMore {
				next = row.ID
			}
		}
		return found, next, err
	})
}

func (stripe) list(ctx context.Context, c *client, e store.Endpoint, from time.Time, cursor string) (page, error) {
	q := query("created[gte]", strconv.FormatInt(from.Unix(), 10), "starting_after", cursor)
	all := slices.Contains(e.Types, "*")
	if !all && len(e.Types) <= stripeTypeFilter {
		q["types[]"] = e.Types
	}
	list, events, err := readStripeList[stripeEvent](ctx, c, "/v1/events", q)
	var p page
	for i, event := range events {
		if slices.Contains(e.Types, event.Type) || all && !slices.Contains(stripeSelected, event.Type) {
			p.events = append(p.events, listed{id: event.ID, ref: event.ID, eventType: event.Type,
				at: time.Unix(event.Created, 0), tried: event.PendingWebhooks == 0, row: list.Data[i]})
		}
		if list.HasMore {
			p.next = event.ID
		}
	}
	return p, err
}

// redeliver uses the route of Stripe's own command line, which its API reference leaves out.
func (stripe) redeliver(ctx context.Context, c *client, e store.Endpoint, ref string) error {
	return c.post(ctx, "/v1/events/"+url.PathEscape(ref)+"/retry", query("webhook_endpoint", e.ID))
}

// fetch gives the event in the account's API version at its time, whatever the endpoint's is.
func (stripe) fetch(
	ctx context.Context, c *client, e store.Endpoint, ref string, row json.RawMessage,
) (fetched, error) {
	if row == nil {
		if _, err := c.get(ctx, "/v1/events/"+url.PathEscape(ref), nil, &row); err != nil {
			return fetched{}, err
		}
	}
	var event stripeEvent
	if json.Unmarshal(row, &event) != nil {
		return fetched{}, errUnreadable
	}
	got := fetched{header: jsonHeader(), body: row}
	if e.Version != "" && stripeRelease(e.Version) != stripeRelease(event.APIVersion) {
		got.otherVersion = event.APIVersion
	}
	if event.PendingWebhooks > 0 && !e.Disabled {
		got.retriesUntil = time.Unix(event.Created, 0).Add(stripeRetries)
	}
	return got, nil
}

// stripeRelease is what Stripe's libraries compare: the name in 2026-03-25.dahlia, or all of a version without one.
func stripeRelease(version string) string {
	if _, name, named := strings.Cut(version, "."); named && name != "preview" {
		return name
	}
	return version
}
