package tests

import (
	"bufio"
	"database/sql"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"onceover/tests/harness"
)

// openToGuests matches PocketBase's routes that signing in, or the dashboard's links, need.
var openToGuests = regexp.MustCompile(`/(auth-methods|auth-with-.*|request-(otp|password-reset|verification)|confirm-.*|oauth2-redirect|realtime|health)$|^GET /api/(backups|files)/{`)

// announce sends the head of a request whose body is of some size, and returns the status that comes without the body.
func announce(t *testing.T, in *harness.Inbox, route, session string, size int) int {
	t.Helper()
	conn, err := net.Dial("tcp", in.Addr)
	noError(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: inbox\r\nAuthorization: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", route, session, size)
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // the connection is closed
	noError(t, err)
	return reply.StatusCode
}

func TestNoRouteOfPocketBaseReadsALargeBodyOfAGuestOrAViewer(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.API(http.MethodPatch, "/settings", `{"batch":{"enabled":true,"maxRequests":5}}`).Expect(http.StatusOK)
	inviteViewer(t, in)
	viewer := in.Token("users", viewerEmail, viewerPassword)
	router, err := apis.NewRouter(core.NewBaseApp(core.BaseAppConfig{}))
	noError(t, err)
	routes := routesOf(reflect.ValueOf(router.RouterGroup), "")
	if len(routes) < 50 {
		t.Fatalf("found only %q", routes)
	}
	for _, route := range append(routes, "GET /login", "GET /_/", "POST /mcp") {
		filled := regexp.MustCompile(`{[^}]+}`).ReplaceAllString(strings.Replace(route, "{collection}", "events", 1), "none")
		want := []int{http.StatusUnauthorized, http.StatusForbidden}
		if openToGuests.MatchString(route) || !slices.Contains(routes, route) {
			want = []int{http.StatusRequestEntityTooLarge}
		}
		if got := announce(t, in, filled, "", 300<<10); !slices.Contains(want, got) {
			t.Errorf("%s gives a guest %d, want %v", route, got, want)
		}
		if got := announce(t, in, filled, viewer, 300<<10); got != http.StatusRequestEntityTooLarge {
			t.Errorf("%s gives a viewer %d", route, got)
		}
	}
	in.Guest().Get("/api/collections/events/records").Expect(http.StatusForbidden, "Sign in")
	in.Guest().Get("/api/health?" + strings.Repeat("a", 9000)).Expect(http.StatusRequestURITooLong)
	if got := announce(t, in, "GET /login", strings.Repeat("a", 30<<10), 0); got != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("a long header gives %d", got)
	}
	large := `{"event_id":"a","text":"` + strings.Repeat("a", 100<<10) + `"}`
	in.Send("/webhooks", large).Expect(http.StatusNotFound, "only under /webhook")
	in.API(http.MethodPatch, "/settings", large).Expect(http.StatusOK)
}

// realtime is one of PocketBase's realtime connections, opened with no header as a browser does.
type realtime struct {
	id    string
	lines *bufio.Scanner
}

func openRealtime(t *testing.T, in *harness.Inbox) realtime {
	t.Helper()
	reply, err := http.Get(in.URL() + "/api/realtime")
	noError(t, err)
	t.Cleanup(func() { reply.Body.Close() })
	r := realtime{lines: bufio.NewScanner(reply.Body)}
	r.id = gjson.Get(r.next(), "clientId").Str
	return r
}

// next returns the next message's data, or "" once the connection has ended.
func (r realtime) next() string {
	for r.lines.Scan() {
		if data, ok := strings.CutPrefix(r.lines.Text(), "data:"); ok {
			return data
		}
	}
	return ""
}

func (r realtime) subscribe(in *harness.Inbox, session, topic string) harness.Reply {
	return in.Send("/api/realtime", fmt.Sprintf(`{"clientId":%q,"subscriptions":[%q]}`, r.id, topic), "Content-Type", "application/json", "Authorization", session)
}

func TestRealtimeGivesAGuestOnlyAProvidersAnswerAndEndsWithTheSession(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	guest := openRealtime(t, in)
	guest.subscribe(in, "", "events/*").Expect(http.StatusForbidden)
	guest.subscribe(in, "", "@oauth2").Expect(http.StatusNoContent)
	in.Guest().Get("/api/oauth2-redirect?code=granted&state=" + guest.id)
	if got := guest.next(); !strings.Contains(got, "granted") {
		t.Errorf("the provider's answer came as %q", got)
	}

	in.Post(`{"event_id":"a"}`)
	inviteViewer(t, in)
	session, viewer := in.Token("users", viewerEmail, viewerPassword), openRealtime(t, in)
	viewer.subscribe(in, session, "events/*").Expect(http.StatusNoContent)
	edit := func(summary string) string {
		in.API(http.MethodPatch, "/collections/events/records/"+in.RecordID("a"), `{"summary":"`+summary+`"}`).Expect(http.StatusOK)
		return viewer.next()
	}
	if got := edit("before"); !strings.Contains(got, "before") {
		t.Errorf("a viewer was told %q", got)
	}
	in.Send("/logout", "", "Cookie", "onceover_session="+session).Expect(http.StatusSeeOther)
	if got := edit("after"); got != "" {
		t.Errorf("after signing out they were told %q", got)
	}
}

func TestAViewerWhoHoldsRequestsOpenDelaysOnlyThemselves(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	greedy, other := in.NewToken("greedy", "read"), in.NewToken("other", "read")
	const list = "/api/collections/events/records"
	refused := make(chan bool, 70)
	var held []net.Conn
	for range cap(refused) {
		conn, err := net.Dial("tcp", in.Addr)
		noError(t, err)
		defer conn.Close()
		held = append(held, conn)
		fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: inbox\r\nAuthorization: %s\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{", list, greedy)
		go func() {
			status, _ := bufio.NewReader(conn).ReadString('\n')
			refused <- strings.Contains(status, "429")
		}()
	}
	harness.Eventually(t, "those past the 64th are answered", func() bool { return len(refused) == 6 })
	if !<-refused {
		t.Error("one was answered, but not with 429")
	}
	in.With(other, http.MethodGet, list, "").Expect(http.StatusOK)
	for _, conn := range held {
		conn.Close()
	}
	harness.Eventually(t, "their places are free again", func() bool { return in.With(greedy, http.MethodGet, list, "").Status == http.StatusOK })
}

func TestGuestsCannotGrowTheActivityLog(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	long := strings.Repeat("a", 3000)
	for range harness.Soak(300, 12_000) {
		in.Guest().Get("/api/collections/"+long+"/records", "User-Agent", long)
	}
	in.API(http.MethodGet, "/crons", "").Expect(http.StatusOK)
	in.Stop() // which writes the log
	logs, err := sql.Open("sqlite", filepath.Join(in.Dir, "auxiliary.db"))
	noError(t, err)
	defer logs.Close()
	var rows, size, admins int
	noError(t, logs.QueryRow(`SELECT count(*), sum(length(message) + length(data)), sum(message = 'GET /api/crons') FROM _logs`).Scan(&rows, &size, &admins))
	if rows < 200 || rows > 210 || size > 300<<10 || admins != 1 {
		t.Errorf("the log has %d rows of %d bytes, and %d of the admin's request", rows, size, admins)
	}
}
