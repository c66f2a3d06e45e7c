package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/tests/harness"
)

// probe is a request about the source "payroll", and what gives that source away in the answer.
// In both, EVENT stands for the record id of its event, and STORY and CUSTOMER for the pages that it links to.
type probe struct{ path, shows string }

// scopeProbes has an entry for each route that needs no admin. Someone who sees every
// source must get each probe's text, and someone limited to other sources must not.
// A route that tells nothing of any source has no probes.
var scopeProbes = map[string][]probe{
	"GET /{$}": {
		{"/", "Salary run"}, {"/", "Payroll"}, {"/", "<dd>17</dd>"}, {"/", "17 duplicates"},
		{"/?q=5512", "Salary run"}, {"/?q=pay-1", "Salary run"}, {"/?source=payroll", "Salary run"},
		{"/?q=order+5512", "3 matching events"}, {"/?q=clerk@example.com", "is a customer"}, {"/?q=-mug", "Salary run"},
		{"/?type=order.*", "Salary run"}, {"/?repeated=1", "Salary run"}, {"/?period=24h&state=skipped", "Salary run"},
	},
	"GET /unsent": nil,
	"GET /money":  {{"/money", "$77.70"}, {"/money", "Payroll"}}, "GET /money.csv": {{"/money.csv", "77.70"}},
	"GET /events.csv":  {{"/events.csv", "pay-1"}, {"/events.csv?q=5512", "pay-1"}, {"/events.csv?source=payroll", "pay-1"}},
	"GET /events/{id}": {{"/events/EVENT", "Salary run"}},
	// TestNotesAndMarksKeepToRolesAndSources makes the entries and notes that these need.
	"GET /attention/handle": nil, "POST /attention/handle": nil, "POST /events/{id}/notes": nil, "POST /events/{id}/handle": nil,
	"POST /events/{id}/reopen": nil, "GET /events/{id}/notes/{note}/delete": nil, "POST /events/{id}/notes/{note}/delete": nil,

	"GET /events/{id}/body": {{"/events/EVENT/body", "Salary run"}, {"/events/EVENT/body?delivery=18", "Corrected run"}},

	"GET /stories/{id}":   {{"STORY", "Salary run"}, {"STORY", "Payroll"}, {"STORY", "3 events"}},
	"GET /customers/{id}": {{"CUSTOMER", "Order 5512"}, {"CUSTOMER", "clerk@example.com"}},
	"POST /searches":      nil, "POST /searches/{id}/delete": nil,
}

// limitedInbox has the sources shop, default and payroll. It returns the tokens of
// two people in support, of whom the second does not see payroll.
func limitedInbox(t *testing.T) (in *harness.Inbox, everything, limited string) {
	in = harness.Start(t)
	shop := in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	in.Create("sources", `{"slug":"payroll","name":"Payroll","preset":"generic"}`)
	const event = `{"event_id":%q,"type":"order.paid","order_id":5512,"text":%q}`
	const payslip = `{"event_id":"pay-1","type":"order.paid","order_id":5512,"email":"clerk@example.com","total":"77.70","currency":"USD","text":%q}`
	in.Post(fmt.Sprintf(event, "own-1", "A plain note"))
	in.Send("/webhook/shop", fmt.Sprintf(event, "shop-1", "A blue mug")).Expect(http.StatusOK)
	for range 17 {
		in.Send("/webhook/payroll", fmt.Sprintf(payslip, "Salary run")).Expect(http.StatusOK)
	}
	in.Send("/webhook/payroll", fmt.Sprintf(payslip, "Corrected run")).Expect(http.StatusOK)
	in.AwaitIndex()
	add := func(email, sources string) string {
		in.Create("users", fmt.Sprintf(`{"email":%q,"role":"support","sources":[%s],"password":%[3]q,"passwordConfirm":%[3]q}`, email, sources, viewerPassword))
		return in.Token("users", email, viewerPassword)
	}
	return in, add("all@example.com", ""), add("some@example.com", fmt.Sprintf("%q,%q", shop, in.Text(`SELECT id FROM sources WHERE slug = 'default'`)))
}

func TestAViewerSeesOnlyTheirSourcesOnEveryRoute(t *testing.T) {
	t.Parallel()
	in, everything, limited := limitedInbox(t)
	page := in.Guest().Get("/events/"+in.RecordID("pay-1"), "Authorization", everything)
	fill := strings.NewReplacer("EVENT", in.RecordID("pay-1"), "STORY", linkTo(t, page, "/stories/"), "CUSTOMER", linkTo(t, page, "/customers/")).Replace
	check := func(method string, p probe, header func(token string) []string) {
		t.Helper()
		for _, token := range []string{limited, everything} {
			reply := harness.Must(t, harness.Do(nil, method, in.URL()+fill(p.path), "", header(token)...))
			if shown := reply.Has(fill(p.shows)) || strings.Contains(reply.Header.Get("Location"), fill(p.shows)); shown != (token == everything) || reply.Status >= 500 {
				t.Errorf("%s %s, limited: %t: got %d, and %q shown: %t", method, p.path, token == limited, reply.Status, p.shows, shown)
			}
		}
	}
	for route, least := range routeAccess {
		probes, listed := scopeProbes[route]
		if !listed && (least == viewers || least == supporters) {
			t.Errorf("list %s in scopeProbes", route)
		}
		method, _, _ := strings.Cut(route, " ")
		for _, p := range probes {
			check(method, p, func(token string) []string { return []string{"Cookie", "onceover_session=" + token} })
		}
	}
	const api = "/api/collections/events/records"
	for _, p := range []probe{{api, "pay-1"}, {api, `"totalItems":3`}, {api + "?filter=event_id='pay-1'", "pay-1"}, {api + "/EVENT", "pay-1"}} {
		check(http.MethodGet, p, func(token string) []string { return []string{"Authorization", token} })
	}

	own := func(path string) harness.Reply { return in.Guest().Get(path, "Authorization", limited) }
	for _, path := range []string{"/", "/?q=5512", "/events.csv", api} {
		own(path).Expect(http.StatusOK, "A blue mug", "A plain note")
	}
	own(api).Expect(http.StatusOK, `"totalItems":2`)
	own("/events/"+in.RecordID("shop-1")).Expect(http.StatusOK, "A blue mug").Without("Salary run", "Payroll")
	own("/?source=payroll").Expect(http.StatusBadRequest, "no source named")
}

func TestNothingWidensWhatAViewerSeesByAccident(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"a","text":"only for the team"}`)
	first, second := in.Create("sources", `{"slug":"first","preset":"generic"}`), in.Create("sources", `{"slug":"second","preset":"generic"}`)
	account := "/collections/users/records/" + in.Create("users",
		fmt.Sprintf(`{"email":%q,"sources":[%q,%q],"password":%[4]q,"passwordConfirm":%[4]q}`, viewerEmail, first, second, viewerPassword))
	in.API(http.MethodGet, account, "").Expect(http.StatusOK, `"role":"viewer"`)
	viewer := in.SignIn(viewerEmail, viewerPassword)

	in.API(http.MethodDelete, "/collections/sources/records/"+first, "").Expect(http.StatusNoContent)
	in.API(http.MethodDelete, "/collections/sources/records/"+second, "").Expect(http.StatusBadRequest, viewerEmail, "sees only this source")

	// An admin who lets viewers edit their own account has not let them choose what they see.
	in.API(http.MethodPatch, "/collections/users", `{"updateRule":"id = @request.auth.id"}`).Expect(http.StatusOK)
	harness.Must(t, harness.Do(nil, http.MethodPatch, in.URL()+"/api"+account, `{"sources":[],"sources-":["`+second+`"],"role":"support"}`,
		"Authorization", in.Token("users", viewerEmail, viewerPassword), "Content-Type", "application/json")).Expect(http.StatusOK)
	in.ExpectInt(1, `SELECT role = 'viewer' FROM users`)
	viewer.Page("/").Without("only for the team")

	events := dashboardOpen(t, in, "/collections/events")
	for rule, value := range map[string]any{"listRule": `source.slug = "first"`, "viewRule": nil, "updateRule": ""} {
		if reply := events.save(rule, value).Expect(http.StatusBadRequest); !strings.Contains(gjson.Get(reply.Body, "data."+rule+".message").Str, "People") {
			t.Errorf("%s: %s", rule, reply.Body)
		}
	}
	in.API(http.MethodPatch, account, `{"sources":[]}`).Expect(http.StatusOK)
	viewer.Page("/", "only for the team")
}
