package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/platform/chat/chattest"
	"onceover/tests/browser"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

// attentionAccess is part of routeAccess.
var attentionAccess = map[string]level{
	"POST /events/{id}/notes": supporters, "POST /events/{id}/handle": supporters, "POST /events/{id}/reopen": supporters,
	"GET /events/{id}/notes/{note}/delete": supporters, "POST /events/{id}/notes/{note}/delete": supporters,
	"GET /attention/handle": supporters, "POST /attention/handle": supporters,

	"GET /expectations": admins, "GET /expectations/new": admins, "POST /expectations": admins, "GET /expectations/{id}/edit": admins,
	"POST /expectations/{id}": admins, "GET /expectations/{id}/delete": admins, "POST /expectations/{id}/delete": admins,
	"GET /problems": admins, "POST /problems/{id}": admins, "GET /digest": admins, "POST /digest": admins, "POST /digest/send": admins,
}

// chatRoom stands in for a Slack webhook.
type chatRoom struct {
	url    string
	mu     sync.Mutex
	bodies string
}

func newChatRoom(t *testing.T) *chatRoom {
	room := &chatRoom{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		room.mu.Lock()
		defer room.mu.Unlock()
		room.bodies += gjson.GetBytes(body, "text").Str + "\n"
	}))
	t.Cleanup(server.Close)
	room.url = server.URL
	return room
}

func (r *chatRoom) has(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Contains(r.bodies, text)
}

// paidShop adds the sources shopify and stripe, and returns what sends to them and gives the event's page.
func paidShop(t *testing.T, in *harness.Inbox) func(eventType string, number int) string {
	for _, preset := range []string{"shopify", "stripe"} {
		in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":%[1]q,"secret":"whsec_shop"}`, preset))
	}
	return func(eventType string, number int) string {
		sender := senders.Stripe
		if strings.Contains(eventType, "/") {
			sender = senders.Shopify
		}
		request := sender(eventType, senders.Order{Number: number, Item: "Mug", Amount: 4250, Currency: "USD"}, time.Now())
		harness.Must(t, request.Send(in.URL(), "whsec_shop")).Expect(http.StatusOK)
		return "/events/" + in.Text(`SELECT id FROM events ORDER BY seq DESC LIMIT 1`)
	}
}

func TestAMissedExpectationIsListedAlertedAndSettled(t *testing.T) {
	t.Parallel()
	room := newChatRoom(t)
	in := harness.Start(t, "ONCEOVER_ALERT_URL="+room.url, "ONCEOVER_PUBLIC_URL="+alertPublicURL)
	send := paidShop(t, in)
	token := in.Token("_superusers", harness.AdminEmail, harness.AdminPassword)
	get := func(path string) harness.Reply { return in.Guest().Get(path, "Authorization", token) }
	stripe := in.Text(`SELECT id FROM sources WHERE slug = 'stripe'`)
	in.Create("expectations", `{"types":" Orders/Create ","then_types":["charge.succeeded"],"then_source":"`+stripe+`","within_minutes":60,"alert":true}`)
	in.API(http.MethodDelete, "/collections/sources/records/"+stripe, "").Expect(http.StatusBadRequest, "names this source")
	unpaid := send("orders/create", 5512)
	send("orders/create", 6512)
	send("charge.succeeded", 6512)
	in.AwaitInt(1, `SELECT count(*) FROM expectation_totals`)
	get(unpaid).Expect(http.StatusOK, "Expected: charge.succeeded within 1 hour of Orders/Create")
	get("/?attention=1").Expect(http.StatusOK, "Nothing needs attention")

	t.Log("the hour passes while the inbox is down")
	in.Kill()
	upkeepExec(t, in, `UPDATE events SET created_at = strftime('%Y-%m-%d %H:%M:%fZ', created_at, '-1 hour'); UPDATE attention SET check_at = check_at - 3600000`)
	in.Resume()
	harness.Eventually(t, "the alert arrives", func() bool {
		return room.has("Missed: charge.succeeded within 1 hour") && room.has(alertPublicURL+unpaid)
	})
	get("/?attention=1").Expect(http.StatusOK, unpaid, "Open · 1").Without("6512")
	get("/events.csv?attention=1").Expect(http.StatusOK, unpaid).Without("6512")
	get("/?attention=1&q=order+6512").Expect(http.StatusOK, "Nothing here matches")
	get("/?attention=maybe").Expect(http.StatusBadRequest, "can only be 1 or handled")
	get("/expectations").Expect(http.StatusOK, "1 in time", "1 missed and open")
	story := linkTo(t, get(unpaid), "/stories/")
	get(story).Expect(http.StatusOK, "story-head warn")

	paid := send("charge.succeeded", 5512)
	in.AwaitInt(0, `SELECT count(*) FROM attention WHERE state = 'open'`)
	get("/?attention=handled").Expect(http.StatusOK, unpaid, "Settled by a later event")
	get(unpaid).Expect(http.StatusOK, "Settled", paid)
	get(story).Expect(http.StatusOK, "story-head good")
}

func TestNotesAndMarksKeepToRolesAndSources(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, forwardtest.Allow)
	send := paidShop(t, in)
	person := func(name, role, sources string) *harness.Session {
		email := strings.ToLower(name) + "@example.com"
		in.Create("users", fmt.Sprintf(`{"email":%q,"name":%q,"role":%q,"sources":[%s],"password":%[5]q,"passwordConfirm":%[5]q}`, email, name, role, sources, viewerPassword))
		return in.SignIn(email, viewerPassword)
	}
	admin, desk, reader := in.Admin(), person("Desk", "support", ""), person("Reader", "viewer", "")
	limited := person("Limited", "support", in.Text(`SELECT json_quote(id) FROM sources WHERE slug = 'default'`))
	in.Create("destinations", `{"name":"Warehouse","url":"https://app.example.com","secret":"`+forwardtest.Secret+`","types":["orders/create"],"when":"error(\"no\")"}`)
	failed, givenUp := send("charge.failed", 5512), send("orders/create", 6512)
	in.Post(`{"event_id":"own","type":"import.failed","text":"The import stopped"}`)
	own := "/events/" + in.RecordID("own")
	in.AwaitInt(3, `SELECT count(*) FROM attention WHERE state = 'open'`)

	t.Log("each reader's list and count hold only what they may see")
	admin.Page("/?attention=1", "Open · 3", givenUp, "Its forward to Warehouse was given up.")
	reader.Page("/?attention=1", "Open · 2", failed, own).Without(givenUp, "Warehouse", "Mark handled")
	reader.Page(givenUp).Without("Warehouse", "Needs attention")
	reader.Page("/", "Problem")
	limited.Page("/?attention=1", "Open · 1", own, "Mark handled").Without(failed)
	limited.Page("/attention/handle", "Mark 1 event as handled?")

	t.Log("a note is text, without its secrets, under its author's name")
	desk.Submit(failed+"/notes", "note", " \r\n").Expect(http.StatusBadRequest, "Write the note first")
	desk.Submit(failed+"/notes", "note", strings.Repeat("é", 2001)).Expect(http.StatusBadRequest, "the limit is 2,000", "éé")
	desk.Submit(failed+"/notes", "note", "Rang <b>her</b>\r\nkey sk_live_0123456789abcdefghijklmn").Expect(http.StatusOK, "Your note is saved")
	reader.Page(failed, "Desk", "Rang &lt;b&gt;her&lt;/b&gt;\nkey").Without("0123456789abcdef", "Add a note")
	reader.Page(regexp.MustCompile(`/stories/[\w-]+`).FindString(reader.Page(failed).Body), "Problem", "Rang &lt;b&gt;her")
	note := failed + "/notes/" + in.Text(`SELECT id FROM notes`) + "/delete"
	limited.Get(note).Expect(http.StatusNotFound).Without("Rang")
	for _, action := range []string{failed + "/notes", failed + "/handle", failed + "/reopen", note, strings.Replace(note, failed, own, 1)} {
		limited.Submit(action, "note", "From outside").Expect(http.StatusNotFound)
	}

	t.Log("marking all marks only those")
	limited.Submit("/attention/handle", "note", "Ran it again").Expect(http.StatusOK, "1 event marked as handled", "Nothing needs attention")
	desk.Submit(own+"/handle").Expect(http.StatusOK, "Limited had already marked it handled")
	desk.Submit(own+"/notes/"+in.Text(`SELECT max(id) FROM notes`)+"/delete").Expect(http.StatusForbidden, "Only its author")
	desk.Submit(givenUp+"/handle").Expect(http.StatusOK, "nothing to mark")
	desk.Submit("/attention/handle?q=order+6512").Expect(http.StatusOK, "0 events marked")
	desk.Submit(failed+"/handle").Expect(http.StatusOK, "Handled by Desk")
	reader.Page("/?attention=handled", "Handled by Desk", "Handled by Limited", "Ran it again")
	admin.Page("/?attention=1", "Open · 1", givenUp)

	admin.Submit(failed+"/reopen").Expect(http.StatusOK, "It needs attention again")
	desk.Submit(note).Expect(http.StatusOK, "The note is deleted", "reopened it").Without("Rang")
	reader.Page("/?attention=1", "Open · 1", failed)
}

func TestTheDigestGoesToAChatOrByMail(t *testing.T) {
	t.Parallel()
	room, mail := newChatRoom(t), chattest.NewSMTP(t)
	in := harness.Start(t, forwardtest.Allow)
	send, admin := paidShop(t, in), in.Admin()
	chat := in.Create("destinations", `{"format":"slack","types":["!*"],"url":"`+room.url+`"}`)
	send("charge.succeeded", 5512)
	send("charge.failed", 6512)
	in.AwaitInt(1, `SELECT count(*) FROM attention`)
	// Whatever the hour in UTC, it is around noon in this zone.
	zone := fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)
	save := func(fields ...string) harness.Reply {
		return admin.Submit("/digest", append([]string{"at", "08:00", "zone", zone}, fields...)...)
	}
	save("zone", "Mars/Olympus").Expect(http.StatusBadRequest, "time zone is not known")
	save("at", "25:00").Expect(http.StatusBadRequest, "hours and minutes")
	save("to", "mail", "addresses", "nobody").Expect(http.StatusBadRequest, "address")
	admin.Submit("/digest/send").Expect(http.StatusOK, "It was not sent")

	save("to", chat).Expect(http.StatusOK, "Saved")
	admin.Page("/digest?day=today", "<h3>Needs attention now: 1</h3>", "<bdi>stripe: paid $42.50</bdi>")
	admin.Submit("/digest/send?day=today").Expect(http.StatusOK, "It is sent")
	if !room.has("stripe: paid $42.50") || !room.has("Needs attention now: 1") {
		t.Errorf("the room got %q", room.bodies)
	}

	t.Log("one that is due and cannot go is an alert, until it has gone")
	byMail := []string{"to", "mail", "addresses", "ann@example.com; ops+day@example.com"}
	save(byMail...).Expect(http.StatusOK, "No mail server is set up", "ann@example.com, ops+day@example.com")
	in.Stop()
	upkeepExec(t, in, `UPDATE digest SET set_at = set_at - 86400000`)
	in.Resume()
	admin.Await("/status", "The daily digest has not gone out")
	admin.Page("/digest", "The last digest has not gone out")
	in.API(http.MethodPatch, "/settings", fmt.Sprintf(`{"smtp":{"enabled":true,"host":%q,"port":%d}}`, mail.Host, mail.Port)).Expect(http.StatusOK)
	save(byMail...).Expect(http.StatusOK)
	if got := mail.Next(); len(got.To) != 2 || !strings.HasPrefix(got.Subject, "Onceover digest for") || strings.Contains(got.Subject, "events") || !strings.Contains(got.Text, "\n• ") {
		t.Errorf("got %+v", got)
	}
	in.AwaitInt(1, `SELECT sent_at > 0 AND failure = '' FROM digest`)
}

func TestSettingAnExpectationAndWorkingThroughTheList(t *testing.T) {
	t.Parallel()
	tab := browser.Open(t, "UTC", browser.Phone)
	in := harness.Start(t)
	send := paidShop(t, in)
	send("charge.failed", 5512)
	send("charge.failed", 6512)
	in.AwaitInt(2, `SELECT count(*) FROM attention`)
	signInWith(tab, in)
	tab.Follow("Need attention").Sees("Open · 2").Audit().Follow("Mark handled").Sees("Marked as handled", "Open · 1")
	tab.Follow("5512").Audit().Type("note", "Sent a new link").Follow("Mark handled").Sees("Handled by", "Sent a new link")
	tab.Follow("Events").Sees("Nothing needs attention")

	tab.Follow("Expectations").Follow("Add an expectation").Audit().Type("types", "orders/create").Type("then_types", "orders/*id").Enter().Sees("can only come last")
	tab.Type("then_types", "orders/payd").Enter().Sees("orders/payd within 1 hour of orders/create", "Check the spelling").Audit()
	tab.Follow("Edit").Type("then_types", "orders/paid").Type("within", "1.5").Enter().Sees("orders/paid within 90 minutes of orders/create")
	tab.Go(in.URL()+"/problems").Audit().Type("problem_types", "order.cancelled").Enter().Sees("Saved")
	in.ExpectInt(1, `SELECT count(*) FROM sources WHERE problem_types = '["order.cancelled"]'`)
	tab.Go(in.URL() + "/digest").Sees("Onceover digest for").Audit()
}
