package catchuptest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	stripego "github.com/stripe/stripe-go/v85"
)

type stripe struct{ *Sender }

func newStripe(s *Sender) api {
	s.Type = "charge.succeeded"
	s.account.Key, s.account.Secret, s.account.EndpointID = "rk_live_stand1n5ecret", "whsec_standin", "we_1Mr5jULkdIwHu7ix"
	s.account.Types = []string{"charge.succeeded", "charge.refunded"}
	s.account.Version, s.account.AccountVersion = stripego.APIVersion, stripego.APIVersion
	return stripe{s}
}

func (stripe) eventID(number int) string { return fmt.Sprintf("evt_1NG8Du%014d", number) }

func (stripe) refusal(status int, message string) reply {
	return reply{status: status, body: object{"error": object{"type": "invalid_request_error", "message": message}}}
}

func (stripe) event(e *event, version string) object {
	pending := 1
	if e.delivered {
		pending = 0
	}
	return object{"id": e.id, "object": "event", "type": e.eventType, "created": e.at.Unix(), "livemode": true,
		"api_version": version, "pending_webhooks": pending, "data": object{"object": object{
			"id": fmt.Sprint("ch_", e.number), "object": "charge", "amount": 1000 + e.number, "currency": "eur", "paid": true,
		}}}
}

func (s stripe) request(a *attempt) (http.Header, []byte) {
	return http.Header{"Content-Type": {"application/json; charset=utf-8"}},
		encode(s.event(a.event, cmp.Or(s.account.Version, s.account.AccountVersion)))
}

func (s stripe) routes() map[string]func(*http.Request) reply {
	return map[string]func(*http.Request) reply{
		"GET /v1/webhook_endpoints":  s.only("limit starting_after", s.webhookEndpoints),
		"GET /v1/events":             s.only("limit starting_after created[gte types", s.list),
		"GET /v1/events/{id}":        s.one,
		"POST /v1/events/{id}/retry": s.one,
	}
}

func stripeList(r *http.Request, rows []object, more bool) reply {
	return reply{status: http.StatusOK, body: object{"object": "list", "url": r.URL.Path, "has_more": more,
		"data": append([]object{}, rows...)}}
}

func (s stripe) webhookEndpoints(r *http.Request) reply {
	all := s.endpoints(func(id, url string, disabled bool) object {
		return object{"id": id, "object": "webhook_endpoint", "url": url, "application": nil,
			"status":  map[bool]string{false: "enabled", true: "disabled"}[disabled],
			"created": s.account.EndpointCreated.Unix(), "enabled_events": s.account.Types, "api_version": s.account.Version}
	})
	slices.Reverse(all)
	page, more := pageOf(all, s.pageSize(r, "limit", 10, 100), r.FormValue("starting_after"),
		func(e object) string { return fmt.Sprint(e["id"]) }, func(object) bool { return true })
	return stripeList(r, page, more)
}

// list has the events of the whole account, whatever the endpoint takes.
func (s stripe) list(r *http.Request) reply {
	var types []string
	for name, values := range r.URL.Query() {
		if strings.HasPrefix(name, "types[") {
			types = append(types, values...)
		}
	}
	if len(types) > 20 || slices.Contains(types, "*") {
		return s.refusal(http.StatusBadRequest, "Invalid types: give up to 20 specific event names")
	}
	from, _ := strconv.ParseInt(r.FormValue("created[gte]"), 10, 64)
	page, more := pageOf(s.events, s.pageSize(r, "limit", 10, 100), r.FormValue("starting_after"),
		func(e *event) string { return e.id },
		func(e *event) bool {
			return s.listed(e.at, 30) && e.at.Unix() >= from && (types == nil || slices.Contains(types, e.eventType))
		})
	var rows []object
	for _, e := range page {
		rows = append(rows, s.event(e, s.account.AccountVersion))
	}
	return stripeList(r, rows, more)
}

// one gives an event, and with a POST also sends it again.
func (s stripe) one(r *http.Request) reply {
	i := slices.IndexFunc(s.events, func(e *event) bool { return e.id == r.PathValue("id") })
	if i < 0 || !s.listed(s.events[i].at, 30) {
		return s.refusal(http.StatusNotFound, "No such event")
	}
	answer := reply{status: http.StatusOK, body: s.event(s.events[i], s.account.AccountVersion)}
	if r.Method == http.MethodPost {
		if r.PostFormValue("webhook_endpoint") != s.account.EndpointID || s.account.Disabled {
			return s.refusal(http.StatusBadRequest, "No such webhook endpoint")
		}
		answer.redeliver = s.attempt(s.events[i], s.now(), true)
	}
	return answer
}
