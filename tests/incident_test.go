package tests

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

// terminal is an inbox with a source and a destination, and an admin's shell.
type terminal struct {
	*harness.Inbox
	t     *testing.T
	app   *forwardtest.Receiver
	token string
}

func newTerminal(t *testing.T, env ...string) terminal {
	in, app := harness.Start(t, append(env, forwardtest.Allow)...), forwardtest.New(t)
	harness.Eventually(t, "the database is open", func() bool {
		return strings.Contains(in.Output(), "msg=started") || strings.Contains(in.Output(), `"msg":"started"`)
	})
	shop := in.Create("sources", `{"slug":"shop","preset":"generic","secret":"s"}`)
	in.Create("destinations", fmt.Sprintf(`{"slug":"app","url":%q,"secret":%q,"source":%q}`, app.URL, forwardtest.Secret, shop))
	return terminal{in, t, app, in.NewToken("on-call", "admin")}
}

func (s terminal) send(format string, args ...any) {
	s.t.Helper()
	s.Send("/webhook/shop?token=s", fmt.Sprintf(format, args...)).Expect(http.StatusOK)
}

func (s terminal) exits(code int, line string, texts ...string) string {
	s.t.Helper()
	output, got := s.Run(s.token, line)
	if got != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(output, text) }) {
		s.t.Fatalf("%s\nexited with %d, want %d and %q:\n%s", line, got, code, texts, output)
	}
	return output
}

func TestTheManualsThreeCommandsResendExactlyTheChosenMinutes(t *testing.T) {
	t.Parallel()
	s := newTerminal(t)
	var times []string // the manual's, each with the real one that stands for it
	for i := range 101 {
		if manuals, isEdge := map[int]string{20: "2026-03-31 14:05", 80: "2026-03-31 14:20"}[i]; isEdge {
			next := time.Now().Truncate(time.Second).Add(time.Second)
			harness.Eventually(t, "the next second", func() bool { return time.Now().After(next) })
			times = append(times, manuals, next.UTC().Format(time.DateTime))
		}
		s.send(`[{"event_id":"paid-%d","type":"invoice.paid"},{"event_id":"sent-%[1]d","type":"invoice.sent"}]`, i)
	}
	s.AwaitInt(202, `SELECT count(*) FROM forwards WHERE state = 'delivered'`)

	manual, err := os.ReadFile("../docs/guides/incidents.md")
	noError(t, err)
	commands := regexp.MustCompile(`(?m)^onceover events .*invoice.paid.*$`).FindAllString(strings.NewReplacer(times...).Replace(string(manual)), -1)
	if len(commands) != 3 {
		t.Fatalf("the manual has %q", commands)
	}
	s.exits(0, commands[0], "paid-20", "paid-79")
	s.exits(0, commands[1], "60 events")
	if got := len(s.app.Requests()); got != 202 {
		t.Fatalf("a dry run sent %d", got-202)
	}
	s.exits(0, commands[2], "Done: 60 delivered.")

	var got, want []string
	for i, request := range s.app.Requests()[202:] {
		got, want = append(got, gjson.Get(request.Body, "event_id").Str), append(want, fmt.Sprint("paid-", 20+i))
	}
	slices.Sort(got)
	if len(got) != 60 || !slices.Equal(got, want) || s.app.IDs() != 262 {
		t.Errorf("the app got %v, and %d ids in all", got, s.app.IDs())
	}
	s.Admin().Page("/audit", "on-call")
}

func TestACommandWaitsForADeliveryAndAKeyActsOnce(t *testing.T) {
	t.Parallel()
	s := newTerminal(t, "ONCEOVER_LOG_FORMAT=json")
	s.app.Answer(forwardtest.Status(http.StatusInternalServerError, "No such customer"))
	s.send(`[{"event_id":"smoke","type":"a"},{"event_id":"other","type":"b"}]`)
	s.AwaitInt(2, `SELECT count(*) FROM forwards WHERE failures > 0`)
	s.exits(1, "onceover events wait smoke --destination app --timeout 1s", "not delivered", "500")
	s.exits(1, "onceover events wait smoke --destination none", "no such destination")
	s.exits(0, "onceover events list --reply 'such CUSTOMER' --status 5xx --type a", "smoke")
	s.exits(0, "onceover events show smoke", "No such customer")
	s.exits(1, "onceover forwards skip app --type b </dev/null", "skips 1 event", "nothing was done")
	s.exits(0, "echo y | onceover forwards skip app --type b", "Skipped 1 event")
	s.app.Answer(forwardtest.Status(http.StatusOK, ""))
	s.exits(0, "onceover forwards retry app && onceover events wait smoke --destination app", "Delivered to app")
	s.exits(1, "onceover events wait other --destination app")
	s.exits(0, "onceover status && onceover totals && onceover outages && onceover held list shop && onceover forwards list app", "being stored")
	if listed := s.exits(0, "onceover events list --json"); gjson.Get(listed, "events.#").Int() != 2 {
		t.Errorf("got %s", listed)
	}

	s.With(s.token, http.MethodGet, "/api/v1/events?typ=a", "").Expect(http.StatusBadRequest, "typ")
	s.With(s.token, http.MethodPost, "/api/v1/resends", `{"destination":"app","dryrun":true}`).Expect(http.StatusBadRequest, "dryrun")
	s.Stream(s.token, "type=b").Expect(http.StatusOK, "other").Without("smoke")

	failures := 0
	for line := range strings.Lines(s.Output()) {
		var entry struct{ Msg, Destination string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Errorf("not JSON: %s", line)
		}
		if entry.Msg == "a forward failed" && entry.Destination == "app" {
			failures++
		}
	}
	if failures != 2 {
		t.Errorf("%d first failures are logged", failures)
	}

	resend := func(body string) harness.Reply {
		return s.Send("/api/v1/resends", body, "Authorization", "Bearer "+s.token, "Idempotency-Key", "deploy-7")
	}
	first := resend(`{"destination":"app"}`).Expect(http.StatusOK, `"count":2`)
	s.Kill()
	s.Resume()
	resend(`{"destination": "app"}`).Exactly(first.Body)
	resend(`{"destination":"app","keep_ids":true}`).Expect(http.StatusConflict)
	s.ExpectInt(1, `SELECT count(*) FROM backfills`)
}

func TestOnePersonIsExportedAndErasedAndNobodyElse(t *testing.T) {
	t.Parallel()
	s := newTerminal(t)
	s.app.Answer(forwardtest.Status(http.StatusOK, "Thanks, Ada Quillfeather"))
	const ada = "ada.q@example.com"
	s.send(`{"event_id":"order","type":"order.created","order_id":7001,"customer":{"id":"cus_ada","email":%q}}`, ada)
	s.send(`{"event_id":"parcel","type":"order.shipped","order_id":7001,"to":{"name":"Ada Quillfeather","street":"9 Larkspur Row"}}`)
	s.send(`{"event_id":"profile","type":"customer.updated","customer_id":"cus_ada","street":"9 Larkspur Row"}`)
	s.send(`{"event_id":"ticket","type":"ticket.opened","text":"Please write to ADA.Q@example.com."}`)
	s.send(`{"event_id":"gift","type":"order.note","order_id":7001,"customer":{"id":"cus_bob","email":"bob@example.com"}}`)
	s.AwaitInt(5, `SELECT count(*) FROM forwards WHERE state = 'delivered'`)
	s.app.Answer(forwardtest.Status(http.StatusOK, ""))
	s.send(`{"event_id":"bobs","type":"order.created","order_id":7002,"customer":{"id":"cus_bob","email":"bob@example.com"}}`)
	s.send(`{"event_id":"namesake","type":"order.created","order_id":7003,"customer":{"email":"nevada.q@example.com"}}`)
	s.Send("/webhook/shop?token=wrong", `{"event_id":"refused","email":"`+ada+`"}`).Expect(http.StatusUnauthorized)
	admin := s.Admin()
	admin.Submit("/events/"+s.RecordID("bobs")+"/notes", "note", "A friend of "+ada).Expect(http.StatusOK)
	s.AwaitInt(1, `SELECT count(*) FROM held_requests`)
	s.AwaitIndex()

	found := s.With(s.token, http.MethodPost, "/api/v1/erasures", `{"person":" Ada.Q@example.com ","dry_run":true}`).Expect(http.StatusOK).Body
	idsIn := func(path string) (ids []string) {
		for _, id := range gjson.Get(found, path+".#.id").Array() {
			ids = append(ids, s.Text(`SELECT event_id FROM events WHERE id = ?`, id.Str))
		}
		return ids
	}
	taken, unsure := idsIn("events"), idsIn("unsure")
	if all := slices.Concat(taken, unsure); slices.Contains(taken, "gift") || slices.Contains(all, "namesake") || slices.Contains(all, "bobs") ||
		!slices.Contains(all, "parcel") || !slices.Contains(taken, "order") || !slices.Contains(taken, "profile") || !slices.Contains(taken, "ticket") {
		t.Fatalf("takes %v, and is unsure of %v", taken, unsure)
	}
	admin.Page("/personal-data?person="+ada, s.RecordID("parcel"), s.RecordID("ticket"), "Mentions them")

	archive, include := t.TempDir()+"/ada.zip", " --include "+s.RecordID("parcel")
	s.exits(0, "onceover events export "+archive+" --person "+ada+include)
	files, err := zip.OpenReader(archive)
	noError(t, err)
	defer files.Close()
	var exported strings.Builder
	for _, file := range files.File {
		content, err := file.Open()
		noError(t, err)
		_, err = io.Copy(&exported, content)
		noError(t, err)
	}
	if text := exported.String(); strings.Count(text, "Larkspur") < 2 || !strings.Contains(text, "refused") || strings.Contains(text, "bob@") {
		t.Errorf("the export has %s", text)
	}

	s.exits(1, "onceover events erase --person "+ada+" </dev/null", "Mentions them", "nothing was done")
	receipt := s.exits(0, "onceover events erase --yes --json --person "+ada+include, `"count":4`, `"held_requests":1`, `"notes":1`)
	s.ExpectInt(3, `SELECT count(*) FROM events WHERE removed = '' AND event_id IN ('gift', 'bobs', 'namesake')`)
	s.ExpectInt(0, `SELECT count(*) FROM notes WHERE text LIKE '%ada.q%'`)
	s.ExpectInt(0, `SELECT count(*) FROM held_requests`)
	for _, text := range []string{receipt, admin.Page("/audit").Body, s.exits(0, "onceover events show parcel; onceover events list --search larkspur")} {
		if regexp.MustCompile(`(?i)\bada\.q@|larkspur row|quillfeather`).MatchString(text) {
			t.Errorf("she is still in %s", text)
		}
	}
	s.ExpectConsistent()
}

func TestSendsOwnExamplesWorkAndListenTakesSeveralSources(t *testing.T) {
	t.Parallel()
	s := newTerminal(t)
	for _, preset := range []string{"github", "shopify"} {
		s.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":%[1]q,"secret":"s3cret"}`, preset))
	}
	s.Create("sources", `{"slug":"stripe","preset":"stripe","secret":"whsec_example"}`)
	since := time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
	_, examples, _ := strings.Cut(s.exits(0, "onceover send --help"), "Examples:\n")
	examples, _, _ = strings.Cut(examples, "\n\n")
	examples = strings.NewReplacer("http://localhost:3000/webhook", s.URL()+"/webhook/stripe", "http://localhost:3000", s.URL()+"/webhook").Replace(examples)
	s.exits(0, `set -e; echo '{"ref":"refs/heads/main"}' > push.json; `+examples+`
		echo '{"action":"created"}' > star.json
		onceover send github star.created --body star.json --secret s3cret --to $ONCEOVER_URL/webhook/github
		onceover send shopify themes/publish --body star.json --secret s3cret --to $ONCEOVER_URL/webhook/shopify`)
	s.ExpectInt(5, `SELECT count(*) FROM events WHERE type IN ('invoice.paid', 'orders/paid', 'push', 'star.created', 'themes/publish')`)

	// A second inbox stands in for the app.
	app, home := harness.Start(t), t.TempDir()
	app.Create("sources", `{"slug":"a","preset":"custom","options":{"type_header":"X-GitHub-Event"}}`)
	app.Create("sources", `{"slug":"b","preset":"custom","options":{"type_header":"X-Shopify-Topic"}}`)
	listener, _ := harness.Listen(t, []string{"ONCEOVER_TOKEN=" + s.token, "HOME=" + home, "XDG_CONFIG_HOME=" + home},
		s.URL(), "--source", "github=/webhook/a,shopify=/webhook/b", "--type", "star.*,themes/*", "--since", since, "--to", app.URL())
	listener.Await("star.created")
	listener.Await("themes/publish")
	if got := app.Text(`SELECT group_concat(slug || ' ' || type, ', ' ORDER BY slug) FROM events JOIN sources s ON s.id = source`); got != "a star, b themes/publish" {
		t.Errorf("the app got %s", got)
	}
}
