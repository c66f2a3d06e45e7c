package catchuptest

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// paddleRetries is how long Paddle retries a notification, and so refuses to replay it.
const paddleRetries = 3 * 24 * time.Hour

type paddle struct{ *Sender }

func newPaddle(s *Sender) api {
	s.Type = "customer.created"
	s.account.Key, s.account.Secret = "pdl_live_apikey_stand1n5ecret", "pdl_ntfset_01gkpjp8bkm3tm53kdgkx6sms7_standin"
	s.account.EndpointID = "ntfset_01gkpjp8bkm3tm53kdgkx6sms7"
	return paddle{s}
}

func (paddle) eventID(number int) string { return fmt.Sprintf("evt_01h%023d", number) }

func notificationID(a *attempt) string { return fmt.Sprintf("ntf_01h%023d", a.serial) }

func (paddle) refusal(status int, message string) reply {
	code := map[int]string{http.StatusForbidden: "forbidden", http.StatusNotFound: "not_found"}[status]
	return paddleError(status, code, message)
}

func paddleError(status int, code, detail string) reply {
	return reply{status: status, body: object{"error": object{"type": "request_error", "code": code, "detail": detail}}}
}

func (paddle) payload(a *attempt) object {
	return object{"event_id": a.id, "event_type": a.eventType, "occurred_at": a.at.UTC(), "notification_id": notificationID(a),
		"data": object{"id": fmt.Sprintf("ctm_01h%023d", a.number), "email": fmt.Sprintf("c%d@example.com", a.number), "status": "active"}}
}

func (p paddle) request(a *attempt) (http.Header, []byte) {
	return http.Header{"Content-Type": {"application/json"}}, encode(p.payload(a))
}

func (p paddle) routes() map[string]func(*http.Request) reply {
	return map[string]func(*http.Request) reply{
		"GET /notification-settings":      p.only("after per_page", p.settings),
		"GET /notifications":              p.only("after per_page order_by notification_setting_id from", p.list),
		"GET /notifications/{id}":         p.one,
		"POST /notifications/{id}/replay": p.one,
	}
}

// page names a next one even at the end, as Paddle does.
func (p paddle) page(r *http.Request, rows []object, more bool) reply {
	next := r.URL.Query()
	if len(rows) > 0 {
		next.Set("after", fmt.Sprint(rows[len(rows)-1]["id"]))
	}
	return reply{status: http.StatusOK, body: object{"data": append([]object{}, rows...), "meta": object{
		"pagination": object{"has_more": more, "next": p.URL + r.URL.Path + "?" + next.Encode()}}}}
}

func (p paddle) settings(r *http.Request) reply {
	all := p.endpoints(func(id, url string, disabled bool) object {
		return object{"id": id, "type": "url", "destination": url, "active": !disabled, "api_version": 1,
			"subscribed_events": []object{{"name": p.Type}}, "endpoint_secret_key": p.account.Secret}
	})
	slices.Reverse(all)
	rows, more := pageOf(all, p.pageSize(r, "per_page", 200, 200), r.FormValue("after"),
		func(e object) string { return fmt.Sprint(e["id"]) }, func(object) bool { return true })
	return p.page(r, rows, more)
}

func (p paddle) notification(a *attempt) object {
	status := "needs_retry"
	if a.accepted {
		status = "delivered"
	} else if p.now().Sub(a.sentAt) > paddleRetries {
		status = "failed"
	}
	return object{"id": notificationID(a), "type": a.eventType, "status": status, "payload": p.payload(a),
		"occurred_at": a.sentAt.UTC(), "origin": map[bool]string{false: "event", true: "replay"}[a.redelivery],
		"times_attempted": 1, "notification_setting_id": p.account.EndpointID}
}

func (p paddle) list(r *http.Request) reply {
	from, err := time.Parse(time.RFC3339, r.FormValue("from"))
	if order := r.FormValue("order_by"); err != nil && r.FormValue("from") != "" || order != "" && order != "id[DESC]" {
		return paddleError(http.StatusBadRequest, "bad_request", "Invalid request.")
	}
	setting := r.FormValue("notification_setting_id")
	page, more := pageOf(p.attempts, p.pageSize(r, "per_page", 50, 200), r.FormValue("after"), notificationID,
		func(a *attempt) bool {
			return p.listed(a.sentAt, 90) && !a.sentAt.Before(from) && (setting == "" || setting == p.account.EndpointID)
		})
	var rows []object
	for _, a := range page {
		rows = append(rows, p.notification(a))
	}
	return p.page(r, rows, more)
}

// one gives a notification, or with a POST replays it as a new one.
func (p paddle) one(r *http.Request) reply {
	i := slices.IndexFunc(p.attempts, func(a *attempt) bool { return notificationID(a) == r.PathValue("id") })
	if i < 0 || !p.listed(p.attempts[i].sentAt, 90) {
		return p.refusal(http.StatusNotFound, "Not found.")
	}
	a := p.attempts[i]
	switch notification := p.notification(a); {
	case r.Method == http.MethodGet:
		return reply{status: http.StatusOK, body: object{"data": notification}}
	case a.redelivery:
		return paddleError(http.StatusBadRequest, "notification_replay_invalid_origin_type", "It is a replay.")
	case notification["status"] == "needs_retry":
		return paddleError(http.StatusBadRequest, "notification_cannot_replay", "It is still being delivered.")
	}
	replay := p.attempt(a.event, p.now(), true)
	return reply{status: http.StatusAccepted, body: object{"data": object{"notification_id": notificationID(replay)}}, redeliver: replay}
}
