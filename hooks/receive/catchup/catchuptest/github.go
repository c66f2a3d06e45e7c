package catchuptest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The GitHub stand-in has its webhook in both.
const (
	Repository   = "acme/site"
	Organization = "acme"
)

// FirstDeliveryID has 19 digits, as GitHub's have. A float cannot tell it from its neighbors.
const FirstDeliveryID = 3_800_000_000_000_000_001

type github struct{ *Sender }

func newGitHub(s *Sender) api {
	s.Type = "issues.opened"
	s.account.Key, s.account.Secret, s.account.EndpointID = "github_pat_stand1n5ecret", "a long secret", "512345678"
	return github{s}
}

func (github) eventID(number int) string { return fmt.Sprintf("0b989ba4-242f-11e5-81e1-%012d", number) }

func (github) refusal(status int, message string) reply {
	return reply{status: status, body: object{"message": message}}
}

func deliveryID(a *attempt) string { return strconv.Itoa(FirstDeliveryID + a.serial - 1) }

func (github) payload(a *attempt) object {
	_, action, _ := strings.Cut(a.eventType, ".")
	return object{"action": action, "repository": object{"full_name": Repository}, "sender": object{"login": "octocat"},
		"issue": object{"id": FirstDeliveryID + a.number, "number": a.number, "title": "Fix <this> & that"}}
}

func (g github) request(a *attempt) (http.Header, []byte) {
	name, _, _ := strings.Cut(a.eventType, ".")
	header, body := http.Header{"Content-Type": {"application/json"}}, encode(g.payload(a))
	header.Set("X-GitHub-Delivery", a.id)
	header.Set("X-GitHub-Event", name)
	header.Set("X-GitHub-Hook-ID", g.account.EndpointID)
	if g.account.Form {
		header.Set("Content-Type", "application/x-www-form-urlencoded")
		body = []byte(url.Values{"payload": {string(body)}}.Encode())
	}
	return header, body
}

func (g github) routes() map[string]func(*http.Request) reply {
	routes := map[string]func(*http.Request) reply{}
	for _, hooks := range []string{"/repos/" + Repository + "/hooks", "/orgs/" + Organization + "/hooks"} {
		routes["GET "+hooks] = g.only("per_page page", g.hooks)
		routes["GET "+hooks+"/{hook}/deliveries"] = g.only("per_page cursor", g.deliveries)
		routes["GET "+hooks+"/{hook}/deliveries/{id}"] = g.delivery
		routes["POST "+hooks+"/{hook}/deliveries/{id}/attempts"] = g.delivery
	}
	return routes
}

func (g github) next(r *http.Request, name, value string) string {
	query := r.URL.Query()
	query.Set(name, value)
	return fmt.Sprintf(`<%s%s?%s>; rel="next"`, g.URL, r.URL.Path, query.Encode())
}

func (g github) hooks(r *http.Request) reply {
	hooks := g.endpoints(func(id, url string, disabled bool) object {
		return object{"id": json.Number(id), "name": "web", "active": !disabled, "events": []string{"issues"},
			"created_at": g.account.EndpointCreated.UTC().Format(time.RFC3339),
			"config":     object{"url": url, "content_type": "json", "secret": "********"}}
	})
	pages := slices.Collect(slices.Chunk(hooks, g.pageSize(r, "per_page", 30, 100)))
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	answer := reply{status: http.StatusOK, body: pages[page-1]}
	if page < len(pages) {
		answer.link = g.next(r, "page", strconv.Itoa(page+1))
	}
	return answer
}

func (github) row(a *attempt) object {
	name, action, _ := strings.Cut(a.eventType, ".")
	row := object{"id": json.Number(deliveryID(a)), "guid": a.id, "delivered_at": a.sentAt.UTC().Format(time.RFC3339),
		"redelivery": a.redelivery, "event": name, "action": action, "status": "OK", "status_code": http.StatusOK}
	if !a.accepted {
		row["status"], row["status_code"] = "failed to connect to host", http.StatusBadGateway
	}
	return row
}

func (g github) deliveries(r *http.Request) reply {
	cursor := func(a *attempt) string { return "v1_" + deliveryID(a) }
	page, more := pageOf(g.attempts, g.pageSize(r, "per_page", 30, 100), r.FormValue("cursor"), cursor,
		func(a *attempt) bool { return r.PathValue("hook") == g.account.EndpointID && g.listed(a.sentAt, 3) })
	rows := []object{}
	for _, a := range page {
		rows = append(rows, g.row(a))
	}
	answer := reply{status: http.StatusOK, body: rows}
	if more {
		answer.link = g.next(r, "cursor", cursor(page[len(page)-1]))
	}
	return answer
}

// delivery gives one, or with a POST makes it again.
func (g github) delivery(r *http.Request) reply {
	id, _ := strconv.Atoi(r.PathValue("id"))
	i := id - FirstDeliveryID
	if i < 0 || i >= len(g.attempts) || !g.listed(g.attempts[i].sentAt, 3) {
		return g.refusal(http.StatusNotFound, "Not Found")
	}
	a := g.attempts[i]
	if r.Method == http.MethodPost {
		return reply{status: http.StatusAccepted, body: object{}, redeliver: g.attempt(a.event, g.now(), true)}
	}
	header, _ := g.request(a)
	headers := object{"X-Hub-Signature": "sha1=" + strings.Repeat("0", 40), "X-Hub-Signature-256": "sha256=" + strings.Repeat("0", 64)}
	for name := range header {
		headers[name] = header.Get(name)
	}
	row := g.row(a)
	row["request"] = object{"headers": headers, "payload": g.payload(a)}
	return reply{status: http.StatusOK, body: row}
}
