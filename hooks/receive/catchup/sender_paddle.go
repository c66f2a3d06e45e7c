package catchup

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"onceover/hooks/store"
)

func init() {
	register("paddle", Sender{
		KeyLabel:   "API key",
		Permission: "Under Developer tools, Authentication, create a key with Read for Notifications and for Notification settings. Add Write for Notifications to have events replayed and not fetched.",
		Window:     90 * 24 * time.Hour, Every: 10 * time.Minute,
		// Past 240 calls a minute Paddle blocks the address, and with it an app on the same host.
		domain: "paddle.com", readGap: 500 * time.Millisecond, writeGap: 500 * time.Millisecond,
		api: paddle{},
	})
}

type paddle struct{}

type paddleList struct {
	Data []json.RawMessage `json:"data"`
	Meta struct {
		Pagination struct {
			HasMore bool `json:"has_more"`
		} `json:"pagination"`
	} `json:"meta"`
}

type paddleNotification struct {
	ID         string          `json:"id"`
	Type       string          `json:"type"`
	Status     string          `json:"status"`
	Origin     string          `json:"origin"`
	OccurredAt time.Time       `json:"occurred_at"`
	Payload    json.RawMessage `json:"payload"`
}

// paddleSetting leaves out the signing secret, which the answer also holds.
type paddleSetting struct {
	ID          string `json:"id"`
	Type        string `json:"type"`
	Destination string `json:"destination"`
	Active      bool   `json:"active"`
}

func (paddle) address(key string) string {
	if strings.HasPrefix(key, "pdl_sdbx_") {
		return "https://sandbox-api.paddle.com"
	}
	return "https://api.paddle.com"
}

func (paddle) checkKey(key string) error {
	if strings.HasPrefix(key, "pdl_ntfset_") {
		return errors.New("this is the destination's secret key; paste an API key, which starts with pdl_live_ or pdl_sdbx_")
	}
	return nil
}

// readPaddleList reads one page. An answer without a list must not pass for an empty one.
func readPaddleList[T any](ctx context.Context, c *client, path string, q url.Values) (paddleList, []T, error) {
	var list paddleList
	q.Set("per_page", "200")
	if _, err := c.get(ctx, path, q, &list); err != nil {
		return list, nil, err
	}
	if list.Data == nil || list.Meta.Pagination.HasMore && len(list.Data) == 0 {
		return list, nil, errUnreadable
	}
	rows, err := decodeRows[T](list.Data)
	return list, rows, err
}

func (paddle) endpoints(ctx context.Context, c *client) ([]store.Endpoint, error) {
	return allEndpoints(func(cursor string) (found []store.Endpoint, next string, err error) {
		list, rows, err := readPaddleList[paddleSetting](ctx, c, "/notification-settings", query("after", cursor))
		for _, row := range rows {
			if row.Type != "email" {
				found = append(found, store.Endpoint{ID: row.ID, URL: row.Destination, Disabled: !row.Active})
			}
			if list.Meta.Pagination.HasMore {
				next = row.ID
			}
		}
		return found, next, err
	})
}

func (paddle) list(ctx context.Context, c *client, e store.Endpoint, from time.Time, cursor string) (page, error) {
	q := query("notification_setting_id", e.ID, "from", from.UTC().Format(time.RFC3339), "order_by", "id[DESC]",
		"after", cursor)
	list, notifications, err := readPaddleList[paddleNotification](ctx, c, "/notifications", q)
	var p page
	for i, n := range notifications {
		var event struct {
			ID string `json:"event_id"`
		}
		if json.Unmarshal(n.Payload, &event) != nil {
			return page{}, errUnreadable
		}
		// A replay is a second notification of one event, and cannot be replayed itself.
		if n.Origin != "replay" {
			p.events = append(p.events, listed{id: event.ID, ref: n.ID, eventType: n.Type, at: n.OccurredAt,
				tried: n.Status != "not_attempted", row: list.Data[i]})
		}
		if list.Meta.Pagination.HasMore {
			p.next = n.ID
		}
	}
	return p, err
}

// redeliver is declined while Paddle still retries the notification itself.
func (paddle) redeliver(ctx context.Context, c *client, _ store.Endpoint, ref string) error {
	return c.post(ctx, "/notifications/"+url.PathEscape(ref)+"/replay", nil)
}

func (paddle) fetch(
	ctx context.Context, c *client, _ store.Endpoint, ref string, row json.RawMessage,
) (fetched, error) {
	var answer struct {
		Data paddleNotification `json:"data"`
	}
	if row == nil || json.Unmarshal(row, &answer.Data) != nil {
		if _, err := c.get(ctx, "/notifications/"+url.PathEscape(ref), nil, &answer); err != nil {
			return fetched{}, err
		}
	}
	return fetched{header: jsonHeader(), body: answer.Data.Payload}, nil
}
