package tests

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/tests/harness"
)

// twoSources adds shop and hr, each with one event, and returns their record ids.
func twoSources(in *harness.Inbox) (shop, hr string) {
	shop, hr = in.Create("sources", `{"slug":"shop","preset":"generic"}`), in.Create("sources", `{"slug":"hr","preset":"generic"}`)
	in.Send("/webhook/shop", `{"event_id":"s1","type":"order.paid","text":"Order 1042 paid","order_id":1042,"password":"hunter2-x9"}`).Expect(http.StatusOK)
	in.Send("/webhook/hr", `{"event_id":"h1","text":"a salary changed"}`).Expect(http.StatusOK)
	return shop, hr
}

func TestATokenIsShownOnceAndEndsWhenRevokedOrExpired(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	twoSources(in)
	admin := in.Admin()
	admin.Submit("/tokens", "name", " ", "scope", "read").Expect(http.StatusBadRequest, "a name of at most")
	made := admin.Submit("/tokens", "name", "Laptop", "scope", "read", "sources", "shop", "expires", "30d").Expect(http.StatusOK, "--source shop", "Never used")
	token := regexp.MustCompile(`onceover_[A-Z2-7]{26}`).FindString(made.Body)
	in.Stream(token, "").Expect(http.StatusOK, "s1").Without("h1")
	admin.Await("/tokens", "Last used").Expect(http.StatusOK, "Only shop", "in 30 days").Without(token)
	for _, name := range []string{"data.db", "data.db-wal", "auxiliary.db", "auxiliary.db-wal"} {
		if file, _ := os.ReadFile(filepath.Join(in.Dir, name)); strings.Contains(string(file)+in.Output(), token[9:]) {
			t.Errorf("the token is in %s or the log", name)
		}
	}

	waiting := make(chan harness.Reply)
	next := gjson.Get(in.Stream(token, "").Body, "next").Str
	go func() {
		waiting <- harness.Do(nil, http.MethodGet, in.URL()+"/stream?wait=60&after="+next, "", "Authorization", "bearer  "+token)
	}()
	commandExpect(t, nil, []string{"token", "create", "laptop", "--scope", "read", "--dir", in.Dir}, 1, "is in use")
	admin.Submit("/tokens/"+in.Text(`SELECT id FROM tokens`)+"/revoke").Expect(http.StatusOK, "Revoked Laptop")
	in.Send("/webhook/shop", `{"event_id":"s2"}`)
	harness.Must(t, <-waiting).Expect(http.StatusUnauthorized, "was revoked").Without("s2")

	token = in.NewToken("laptop", " Admin")
	commandExpect(t, nil, []string{"token", "list", "--dir", in.Dir}, 0, "revoked", "active", "shop")
	_, err := in.DB().Exec(`UPDATE tokens SET expires_at = 1000`)
	noError(t, err)
	in.With(token, http.MethodGet, "/api/collections/sources/records", "").Expect(http.StatusUnauthorized, "expired on 1970-01-01")
	in.Stream(token[:len(token)-1], "").Expect(http.StatusUnauthorized, "does not know the token")

	token = in.NewToken("ci", "read")
	commandExpect(t, nil, []string{"token", "revoke", "CI", "--dir", in.Dir}, 0, "Revoked ci")
	commandExpect(t, nil, []string{"token", "revoke", "ci", "--dir", in.Dir}, 1, "no active token")
	in.Stream(token, "").Expect(http.StatusUnauthorized)
	for problem, flags := range map[string][]string{"there are: default, shop, hr": {"--source", "shpo"}, "--source is empty": {"--source", ""},
		"in the future": {"--expires", "2020-01-01"}, "neither a period": {"--expires", "soon"}, "read or admin": {"--scope", "write"}} {
		commandExpect(t, nil, append([]string{"token", "create", "x", "--scope", "read", "--dir", in.Dir}, flags...), 1, problem)
	}
}

func TestWhatEachKindOfTokenMayDo(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	shop, hr := twoSources(in)
	ofHR := in.Create("destinations", `{"url":"https://hr.example.com/","paused":true,"source":"`+hr+`"}`)
	const get, post, patch = http.MethodGet, http.MethodPost, http.MethodPatch
	records := func(collection string) string { return "/api/collections/" + collection + "/records" }
	own, other := in.RecordID("s1"), in.RecordID("h1")

	admin := in.NewToken("admin", "admin")
	in.With(admin, post, records("sources"), `{"slug":"new","preset":"stripe","secret":"whsec_x"}`).Expect(http.StatusOK, "(hidden)")
	in.With(admin, get, records("events"), "").Expect(http.StatusOK, "s1", "h1")
	in.With(admin, get, "/events/"+own+"/body", "").Expect(http.StatusOK, "hunter2-x9")
	for _, path := range []string{"/tokens", "/api/collections/_superusers/auth-refresh", "/api/files/token",
		"/api/collections/_superusers/impersonate/" + in.Text(`SELECT id FROM _superusers`)} {
		in.With(admin, post, path, "{}").Expect(http.StatusForbidden, "A token cannot")
	}

	reader := in.NewToken("reader", "read")
	in.With(reader, get, records("events")+"?sort=-created_at", "").Expect(http.StatusOK, "s1", "h1")
	in.With(reader, get, "/events/"+own+"/body", "").Expect(http.StatusForbidden)
	in.With(reader, get, "/sources", "").Expect(http.StatusForbidden)
	in.With(reader, get, "/api/settings", "").Expect(http.StatusForbidden)
	for _, call := range [][2]string{{get, records("sources")}, {get, records("users")}, {get, records("events") + "?expand=source"},
		{patch, records("events") + "/" + own}, {http.MethodDelete, records("events") + "/" + own}, {post, records("destinations")}} {
		in.With(reader, call[0], call[1], `{"summary":"x"}`).Expect(http.StatusForbidden)
	}
	in.With(reader, get, records("events")+"?filter=source.preset='generic'", "").Expect(http.StatusBadRequest)
	in.With(in.NewToken("whole", "read", "--bodies"), get, "/events/"+own+"/body", "").Expect(http.StatusOK, "hunter2-x9")

	var limited string
	for _, scope := range []string{"read", "admin"} {
		limited = in.NewToken("limited "+scope, scope, "--source", "SHOP")
		for _, path := range []string{"/stream", "/", "/events.csv", records("events"), records("events") + "?filter=" + url.QueryEscape(`id != "" || type = "x" // all`)} {
			in.With(limited, get, path, "").Expect(http.StatusOK, "Order 1042").Without("salary")
		}
		for _, path := range []string{"/events/" + other, "/events/" + other + "/body", records("events") + "/" + other, "/stream?source=hr", "/stream/original?source=hr"} {
			in.With(limited, get, path, "").Expect(http.StatusNotFound).Without("salary")
		}
		for _, query := range []string{"filter=" + url.QueryEscape(`id != "") || (id != ""`), "filter=@collection.sources.slug?='hr'", "sort=source.secret"} {
			in.With(limited, get, records("events")+"?"+query, "").Expect(http.StatusBadRequest)
		}
		for _, path := range []string{records("users"), records("_superusers"), "/api/backups", "/status"} {
			in.With(limited, get, path, "").Expect(http.StatusForbidden)
		}
	}
	in.With(limited, get, records("sources"), "").Expect(http.StatusOK, `"totalItems":1,`, "shop")
	in.With(limited, patch, records("sources")+"/"+shop, `{"name":"The shop"}`).Expect(http.StatusOK)
	in.With(limited, patch, records("destinations")+"/"+ofHR, `{"source":"`+shop+`"}`).Expect(http.StatusNotFound)
	in.With(limited, post, records("destinations"), `{"url":"https://all.example.com/","paused":true}`).Expect(http.StatusForbidden)
	added := gjson.Get(in.With(limited, post, records("destinations"), `{"url":"https://shop.example.com/","paused":true,"source":"`+shop+`"}`).Expect(http.StatusOK).Body, "id").Str
	in.With(limited, patch, records("destinations")+"/"+added, `{"source":"`+hr+`"}`).Expect(http.StatusForbidden)

	orphan := in.NewToken("orphan", "read", "--source", "new")
	in.API(http.MethodDelete, "/collections/sources/records/"+in.Text(`SELECT id FROM sources WHERE slug = 'new'`), "").Expect(http.StatusNoContent)
	in.Stream(orphan, "").Expect(http.StatusForbidden, "have all been deleted")
	in.With(orphan, get, "/events.csv", "").Without("salary", "Order 1042")
}
