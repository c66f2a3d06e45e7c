package tests

import (
	"net/http"
	"strings"
	"testing"

	"onceover/tests/harness"
)

// programAccess is part of routeAccess.
var programAccess = map[string]level{
	"GET /tokens": admins, "POST /tokens": admins, "GET /tokens/{id}/revoke": admins, "POST /tokens/{id}/revoke": admins,
	"GET /stream": programs, "GET /stream/original": programs, "GET /configuration": programs, "POST /configuration": programs,
	"GET /api/v1/totals": programs, "GET /api/v1/sources/{slug}/catch-up": programs, "POST /api/v1/sources/{slug}/catch-up": programs,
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
	"GET /configuration":                   {{path: "/configuration", shows: "payroll", admin: true}},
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
	fill := strings.NewReplacer("EVENT", in.RecordID("pay-1")).Replace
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
				return harness.Must(t, harness.Do(nil, method, in.URL()+p.path, fill(p.body), name, value,
					"Content-Type", "application/json", "Accept", "application/json, text/event-stream"))
			}
			call("Cookie", cookie).Expect(http.StatusUnauthorized)
			for i, reader := range readers {
				if reply := call("Authorization", "Bearer "+reader.token); reply.Has(p.shows) != (reader.sees && (reader.admin || !p.admin)) || reply.Status >= 500 {
					t.Errorf("%s %s %s, reader %d: got %d %s", method, p.path, p.body, i, reply.Status, reply.Body)
				}
			}
		}
	}
}
