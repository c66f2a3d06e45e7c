package tests

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/tests/harness"
)

// programAccess is part of routeAccess.
var programAccess = map[string]level{
	"GET /tokens": admins, "POST /tokens": admins, "GET /tokens/{id}/revoke": admins, "POST /tokens/{id}/revoke": admins,
	"GET /stream": programs, "GET /stream/original": programs, "GET /configuration": programs, "POST /configuration": programs,
	"GET /api/v1/totals": programs, "GET /api/v1/sources/{slug}/catch-up": programs, "POST /api/v1/sources/{slug}/catch-up": programs,
	"GET /api/v1/events": programs, "GET /api/v1/events/{id}": programs, "GET /api/v1/status": programs, "GET /api/v1/outages": programs,
	"GET /api/v1/destinations/{slug}/forwards": programs, "POST /api/v1/retries": programs, "POST /api/v1/skips": programs,
	"POST /api/v1/resends": programs, "GET /api/v1/resends/{id}": programs, "DELETE /api/v1/resends/{id}": programs,
	"POST /api/v1/erasures": programs, "POST /api/v1/exports": programs, "GET /api/v1/sources/{slug}/held": programs,
	"POST /api/v1/sources/{slug}/held/check": programs, "POST /api/v1/sources/{slug}/held/delete": programs,
	"POST /mcp": programs, "GET /mcp": anyone, "POST /mcp/{$}": programs, "GET /mcp/{$}": anyone, "GET /openapi.json": anyone,
}

// programProbe is a [probe] with a body, which only a token can make if admin is set.
type programProbe struct {
	path, body, shows string
	admin             bool
}

func toolProbe(tool, arguments, shows string) programProbe {
	return programProbe{path: "/mcp", shows: shows,
		body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`}
}

// programProbes is scopeProbes for the routes that programs use.
var programProbes = map[string][]programProbe{
	"GET /stream":                          {{path: "/stream", shows: "Salary run"}, {path: "/stream?source=payroll", shows: "Salary run"}, {path: "/stream?source=none", shows: "payroll"}},
	"GET /stream/original":                 {{path: "/stream/original?source=payroll", shows: "Salary run"}},
	"GET /api/v1/totals":                   {{path: "/api/v1/totals", shows: "77.70"}, {path: "/api/v1/totals?q=5512", shows: "77.70"}},
	"GET /api/v1/sources/{slug}/catch-up":  {{path: "/api/v1/sources/payroll/catch-up", shows: "recovered"}},
	"POST /api/v1/sources/{slug}/catch-up": {{path: "/api/v1/sources/payroll/catch-up", shows: `"status":409`, admin: true}},
	"GET /api/v1/events":                   {{path: "/api/v1/events", shows: "Salary run"}, {path: "/api/v1/events?q=5512", shows: "Salary run"}},
	"GET /api/v1/events/{id}": {{path: "/api/v1/events/pay-1", shows: "Salary run"}, {path: "/api/v1/events/EVENT", shows: "Salary run"},
		{path: "/api/v1/events/shop-1", shows: "ledger", admin: true}},
	"GET /api/v1/status":  {{path: "/api/v1/status", shows: "payroll"}, {path: "/api/v1/status", shows: "ledger", admin: true}},
	"GET /api/v1/outages": {{path: "/api/v1/outages"}},
	"GET /api/v1/destinations/{slug}/forwards": {{path: "/api/v1/destinations/ledger/forwards", shows: `"forwards"`, admin: true},
		{path: "/api/v1/destinations/none/forwards", shows: "ledger", admin: true}},
	"POST /api/v1/retries":        {{path: "/api/v1/retries", body: `{"destination":"ledger","dry_run":true}`, shows: "count", admin: true}},
	"POST /api/v1/skips":          {{path: "/api/v1/skips", body: `{"destination":"ledger","dry_run":true}`, shows: "count", admin: true}},
	"POST /api/v1/resends":        {{path: "/api/v1/resends", body: `{"destination":"ledger","dry_run":true}`, shows: "count", admin: true}},
	"GET /api/v1/resends/{id}":    {{path: "/api/v1/resends/RESEND", shows: "ledger", admin: true}},
	"DELETE /api/v1/resends/{id}": {{path: "/api/v1/resends/RESEND", shows: "ledger", admin: true}},
	"POST /api/v1/erasures": {{path: "/api/v1/erasures", body: `{"person":"clerk@example.com","dry_run":true}`, shows: "Salary run", admin: true},
		{path: "/api/v1/erasures", body: `{"filter":{"q":"5512"},"dry_run":true}`, shows: "Salary run", admin: true}},
	"POST /api/v1/exports":                    {{path: "/api/v1/exports", body: `{"person":"clerk@example.com"}`, shows: "EVENT", admin: true}},
	"GET /api/v1/sources/{slug}/held":         {{path: "/api/v1/sources/payroll/held", shows: `"held"`, admin: true}},
	"POST /api/v1/sources/{slug}/held/check":  {{path: "/api/v1/sources/payroll/held/check", shows: "passed", admin: true}},
	"POST /api/v1/sources/{slug}/held/delete": {{path: "/api/v1/sources/payroll/held/delete", shows: "count", admin: true}},
	"GET /configuration":                      {{path: "/configuration", shows: "payroll", admin: true}},
	"POST /mcp": {
		toolProbe("search_events", `{}`, "Salary run"), toolProbe("search_events", `{"query":"pay-1"}`, "Salary run"),
		toolProbe("search_events", `{"source":"none"}`, "payroll"), toolProbe("search_events", `{"query":"5512"}`, "Salary run"),
		toolProbe("get_event", `{"event":"EVENT","payload":true}`, "Salary run"), toolProbe("get_event", `{"event":"pay-1"}`, "Salary run"),
		toolProbe("get_story", `{"about":"order 5512"}`, "Salary run"), toolProbe("get_story", `{"about":"pay-1"}`, "Salary run"),
		toolProbe("list_attention", `{"source":"none"}`, "payroll"), toolProbe("get_status", `{}`, "payroll"),
		toolProbe("totals", `{}`, "77.70"),
	},
	"POST /mcp/{$}": {{path: "/mcp/", body: toolProbe("search_events", `{}`, "").body, shows: "Salary run"}},
	"POST /configuration": {
		{path: "/configuration", body: `{"yaml":"sources: []","dry_run":true}`, shows: "payroll", admin: true},
		{path: "/configuration", body: `{"yaml":"sources: [{slug: payroll, preset: generic, name: Changed}]","dry_run":true}`, shows: `"update"`, admin: true},
		{path: "/configuration", body: `{"yaml":"destinations: [{slug: a, url: 'https://a.example.com', source: payroll}]","dry_run":true}`, shows: `"create"`, admin: true},
		{path: "/configuration", body: `{"yaml":"destinations: [{slug: all, url: 'https://a.example.com'}]","dry_run":true}`, shows: `"create"`, admin: true},
	},
}

func TestProgramsRoutesNeedATokenAndKeepToItsSources(t *testing.T) {
	t.Parallel()
	in, everything, limited := limitedInbox(t)
	in.Create("destinations", `{"slug":"ledger","url":"https://ledger.example.com","paused":true,"source":"`+in.Text(`SELECT id FROM sources WHERE slug = 'payroll'`)+`"}`)
	resend := in.With(in.NewToken("e", "admin"), http.MethodPost, "/api/v1/resends", `{"destination":"ledger"}`).Expect(http.StatusOK)
	fill := strings.NewReplacer("EVENT", in.RecordID("pay-1"), "RESEND", gjson.Get(resend.Body, "id").Str).Replace
	readers := []struct {
		token       string
		sees, admin bool
	}{
		{everything, true, false}, {limited, false, false},
		{in.NewToken("a", "read"), true, false}, {in.NewToken("b", "read", "--source", "shop,default"), false, false},
		{in.NewToken("c", "admin"), true, true}, {in.NewToken("d", "admin", "--source", "shop"), false, true},
	}
	cookie := "onceover_session=" + in.Token("_superusers", harness.AdminEmail, harness.AdminPassword)
	for route, least := range routeAccess {
		if least == programs && len(programProbes[route]) == 0 {
			t.Errorf("list %s in programProbes", route)
		}
		method, _, _ := strings.Cut(route, " ")
		for _, p := range programProbes[route] {
			call := func(name, value string) harness.Reply {
				return harness.Must(t, harness.Do(nil, method, in.URL()+fill(p.path), fill(p.body), name, value,
					"Content-Type", "application/json", "Accept", "application/json, text/event-stream"))
			}
			call("Cookie", cookie).Expect(http.StatusUnauthorized)
			for i, reader := range readers {
				if reply := call("Authorization", "Bearer "+reader.token); p.shows != "" && reply.Has(fill(p.shows)) != (reader.sees && (reader.admin || !p.admin)) || reply.Status >= 500 {
					t.Errorf("%s %s %s, reader %d: got %d %s", method, p.path, p.body, i, reply.Status, reply.Body)
				}
			}
		}
	}
}
