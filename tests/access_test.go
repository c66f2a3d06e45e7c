package tests

import (
	"errors"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pocketbase/pocketbase"
	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"onceover/hooks"
	"onceover/hooks/platform/sqlite"
	_ "onceover/pb_migrations"
	"onceover/tests/harness"
)

type level int

const (
	anyone level = iota
	viewers
	supporters
	admins
	nobody
	programs // they take a token, and no cookie
)

// routeAccess lists every route that Onceover adds, with who may use it.
var routeAccess = together(attentionAccess, peopleAccess, programAccess, summaryAccess, sourceAccess, destinationAccess, map[string]level{
	"GET /healthz": anyone, "GET /metrics": anyone, "GET /static/{path...}": anyone, " /": anyone,
	"GET /_/extensions.js": anyone, "GET /_/extensions/onceover/{path...}": anyone,

	"GET /{$}": viewers, "GET /events.csv": viewers, "GET /events/{id}": viewers, "GET /events/{id}/body": viewers,
	"GET /money": viewers, "GET /money.csv": viewers,
	"GET /stories/{id}": viewers, "GET /customers/{id}": viewers, "POST /searches": viewers, "POST /searches/{id}/delete": viewers,

	"POST /events/{id}/summarise": admins, "GET /events/{id}/resend": admins, "POST /events/{id}/resend": admins,
	"GET /events/{id}/erase": admins, "POST /events/{id}/erase": admins, "GET /replay": admins, "POST /replay": admins,

	"GET /personal-data": admins, "POST /personal-data/export": admins, "POST /personal-data/erase": admins,

	"GET /status/clock": admins, "POST /status/clock": admins, "GET /status": admins, "POST /status/test-model": admins, "GET /status/summarise/{state}": admins,
	"POST /status/summarise/{state}": admins, "POST /status/summarise/{state}/stop": admins, "POST /status/set-aside/retry": admins,
	"POST /status/dead-letters/retry": admins, "POST /status/dead-letters/dismiss": admins,
	"GET /status/set-aside/{id}": admins, "GET /status/set-aside/{id}/delete": admins, "POST /status/set-aside/{id}/delete": admins,

	"GET /backups": admins, "POST /backups": admins, "POST /backups/schedule": admins, "GET /backups/{name}/download": admins,
	"GET /backups/{name}/restore": admins, "POST /backups/{name}/restore": admins, "GET /backups/{name}/delete": admins, "POST /backups/{name}/delete": admins,
	"GET /backups/replaced/{id}/restore": admins, "POST /backups/replaced/{id}/restore": admins,
	"GET /backups/replaced/{id}/discard": admins, "POST /backups/replaced/{id}/discard": admins,
})

func together(parts ...map[string]level) map[string]level {
	all := map[string]level{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// collectionAccess lists every collection, with who may read it. Only admins write.
var collectionAccess = map[string]level{
	"events": viewers, "expectations": admins, "sources": admins, "destinations": admins, "users": admins, "_superusers": admins,
	"wordings": admins,
	// PocketBase's own. An account sees only its own rows of these, and the test's have none.
	"_authOrigins": nobody, "_externalAuths": nobody, "_mfas": nobody, "_otps": nobody,
}

func TestWhoMayUseEachRouteAndCollection(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"a","text":"only for the team"}`)
	in.API(http.MethodPatch, "/collections/sources/records/"+in.Text(`SELECT id FROM sources`), `{"secret":"tok-5ecret"}`).Expect(http.StatusOK)
	in.Create("destinations", `{"url":"http://127.0.0.1:1/hook","paused":true}`)
	in.Create("wordings", `{"source":"`+in.Text(`SELECT id FROM sources`)+`","type":"other","template":"{text}"}`)
	in.Create("expectations", `{"types":["a"],"then_types":["b"],"within_minutes":1}`)
	inviteViewer(t, in)
	in.Create("users", `{"email":"desk@example.com","role":"support","password":"`+viewerPassword+`","passwordConfirm":"`+viewerPassword+`"}`)
	tokens := map[level]string{anyone: "", viewers: in.Token("users", viewerEmail, viewerPassword),
		supporters: in.Token("users", "desk@example.com", viewerPassword), admins: in.Token("_superusers", harness.AdminEmail, harness.AdminPassword)}

	t.Run("routes", func(t *testing.T) {
		if served, listed := servedRoutes(t), slices.Sorted(maps.Keys(routeAccess)); !slices.Equal(served, listed) {
			t.Fatalf("list every route in routeAccess:\nserved %q\nlisted %q", served, listed)
		}
		wildcard := regexp.MustCompile(`{[^}]+}`)
		for route, least := range routeAccess {
			if least == programs {
				continue // see TestProgramsRoutesNeedATokenAndKeepToItsSources
			}
			method, pattern, _ := strings.Cut(route, " ")
			// Only the event is real, so that an admin's request changes nothing.
			path := wildcard.ReplaceAllString(strings.TrimSuffix(pattern, "{$}"), "none")
			if least == viewers || least == supporters {
				path = strings.Replace(path, "none", in.RecordID("a"), 1)
			} else if method == "" {
				path = "/none"
			}
			for who, token := range tokens {
				if path == "/logout" {
					token = "" // it would end the session
				}
				reply := harness.Must(t, harness.Do(nil, method, in.URL()+path, "", "Cookie", "onceover_session="+token))
				sentToLogin := strings.HasPrefix(reply.Header.Get("Location"), "/login") && path != "/logout"
				isReal := !strings.HasPrefix(path, "/stories") && !strings.HasPrefix(path, "/customers") && !strings.HasPrefix(path, "/searches")
				if sentToLogin != (who == anyone && least > who) || (reply.Status == http.StatusForbidden) != (who != anyone && least > who) ||
					reply.Status >= 500 || (who >= least && least == viewers && isReal && reply.Status != http.StatusOK) {
					t.Errorf("%s at level %d: got %d to %q", route, who, reply.Status, reply.Header.Get("Location"))
				}
				if reply.Has("tok-5ecret") || (who == anyone && reply.Has("only for the team")) {
					t.Errorf("%s at level %d shows too much", route, who)
				}
			}
		}
	})

	t.Run("collections", func(t *testing.T) {
		for _, name := range gjson.Get(in.API(http.MethodGet, "/collections?perPage=200", "").Body, "items.#.name").Array() {
			least, listed := collectionAccess[name.Str]
			if !listed {
				t.Fatalf("list the collection %s in collectionAccess", name.Str)
			}
			records := in.URL() + "/api/collections/" + name.Str + "/records"
			record := records + "/" + in.Text(`SELECT coalesce(min(id), 'none') FROM `+name.Str+` WHERE ?`, least != nobody)
			for who, token := range tokens {
				call := func(method, url string) harness.Reply {
					return harness.Must(t, harness.Do(nil, method, url, `{}`, "Authorization", token, "Content-Type", "application/json"))
				}
				list, view := call(http.MethodGet, records+"?expand=source"), call(http.MethodGet, record)
				if (least != nobody || who != admins) && ((gjson.Get(list.Body, "items.#").Int() > 0) != (who >= least) || (view.Status == http.StatusOK) != (who >= least)) {
					t.Errorf("%s at level %d: list %s, view %s", name.Str, who, list.Body, view.Body)
				}
				if list.Has("tok-5ecret") || (who != admins && list.Has(`"slug"`)) {
					t.Errorf("%s at level %d shows too much: %s", name.Str, who, list.Body)
				}
				for _, write := range [][2]string{{http.MethodPost, records}, {http.MethodPatch, record}, {http.MethodDelete, record}} {
					if who != admins && !slices.Contains([]int{http.StatusForbidden, http.StatusNotFound}, call(write[0], write[1]).Status) {
						t.Errorf("%s %s at level %d is not refused", write[0], name.Str, who)
					}
				}
			}
		}
		asViewer := func(path string) harness.Reply { return in.Guest().Get("/api"+path, "Authorization", tokens[viewers]) }
		asViewer("/collections/events/records?filter=source.secret~'tok'").Without("only for the team")
		for _, path := range []string{"/settings", "/backups", "/logs", "/crons", "/collections"} {
			asViewer(path).Expect(http.StatusForbidden)
		}
	})
}

// servedRoutes wires an inbox up to the point of serving, and returns the routes that it added.
func servedRoutes(t *testing.T) (added []string) {
	t.Helper()
	app := pocketbase.NewWithConfig(pocketbase.Config{DefaultDataDir: t.TempDir(), DBConnect: sqlite.Connect})
	config, err := hooks.LoadConfig()
	if err != nil {
		t.Fatal(err)
	}
	hooks.Register(app, config)
	if err := errors.Join(app.Bootstrap(), app.RunAllMigrations()); err != nil {
		t.Fatal(err)
	}
	defer app.ClearBootstrap() //nolint:errcheck // the folder is thrown away
	router, err := apis.NewRouter(app)
	if err != nil {
		t.Fatal(err)
	}
	stock, enough := routesOf(reflect.ValueOf(router.RouterGroup), ""), errors.New("enough")
	err = app.OnServe().Trigger(&core.ServeEvent{App: app, Router: router, Server: &http.Server{Addr: "127.0.0.1:0"}}, func(e *core.ServeEvent) error {
		added = slices.DeleteFunc(routesOf(reflect.ValueOf(router.RouterGroup), ""), func(r string) bool { return slices.Contains(stock, r) })
		return errors.Join(enough, e.Listener.Close())
	})
	if !errors.Is(err, enough) {
		t.Fatal(err)
	}
	slices.Sort(added)
	return added
}

// routesOf reads a router's tree by reflection, since PocketBase does not list it.
func routesOf(node reflect.Value, prefix string) (routes []string) {
	node = node.Elem()
	if method := node.FieldByName("Method"); method.IsValid() {
		return []string{method.String() + " " + prefix + node.FieldByName("Path").String()}
	}
	for _, child := range node.FieldByName("children").Seq2() {
		routes = append(routes, routesOf(child.Elem(), prefix+node.FieldByName("Prefix").String())...)
	}
	return routes
}
