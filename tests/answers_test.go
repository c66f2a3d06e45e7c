package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/preset/presettest"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

// answeringApp is a destination that answers for one source.
type answeringApp struct {
	*harness.Inbox
	t           *testing.T
	preset, id  string
	calls       atomic.Int64
	mu          sync.Mutex
	handler     http.HandlerFunc
	lastRequest *http.Request
}

func addAnsweringApp(t *testing.T, in *harness.Inbox, preset string, handler http.HandlerFunc) *answeringApp {
	a := &answeringApp{Inbox: in, t: t, preset: preset, handler: handler}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		a.calls.Add(1)
		a.mu.Lock()
		handler := a.handler
		a.lastRequest = r
		a.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	secret := senders.Secret
	if preset == "custom" {
		secret = ""
	}
	source := in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":%[1]q,"secret":%q}`, preset, secret))
	a.id = in.Create("destinations", fmt.Sprintf(`{"url":%q,"format":"original","source":%q,"answers":true}`, server.URL+"/app", source))
	return a
}

func (a *answeringApp) answerWith(handler http.HandlerFunc) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.handler = handler
}

func says(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		forwardtest.Status(status, body, header...)(w, r, forwardtest.Request{})
	}
}

func hangs(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// sendSigned posts as a preset's sender would. It is safe to call from any goroutine.
func sendSigned(address, preset, rest, body string, header ...string) harness.Reply {
	address += "/webhook/" + preset + rest
	signature := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if strings.HasPrefix(body, "{") {
		signature.Set("Content-Type", "application/json")
	}
	if preset != "custom" {
		presettest.Sign(preset, senders.Secret, address, signature, []byte(body), time.Now())
	}
	for name := range signature {
		header = append(header, name, signature.Get(name))
	}
	return harness.Do(nil, http.MethodPost, address, body, header...)
}

func (a *answeringApp) send(rest, body string, header ...string) harness.Reply {
	a.t.Helper()
	return harness.Must(a.t, sendSigned(a.URL(), a.preset, rest, body, header...))
}

func (a *answeringApp) expectCalls(want int64) {
	a.t.Helper()
	if got := a.calls.Load(); got != want {
		a.t.Fatalf("the app was called %d times, want %d", got, want)
	}
}

const (
	keyPress    = "CallSid=CA1&CallStatus=in-progress&Digits=1"
	twilioToken = "I-Twilio-Idempotency-Token"
	shippingAsk = `{"rate":{"destination":{"country":"NO"},"items":[{"grams":400}],"currency":"EUR"}}`
)

func TestASenderGetsTheAppsAnswerAndItsRetryTheSame(t *testing.T) {
	t.Parallel()
	in, arrived := harness.Start(t, forwardtest.Allow), make(chan struct{})
	const twiML = `<Response><Say>Your balance is 5ecret</Say></Response>`
	answer := says(http.StatusOK, twiML, "Content-Type", "text/xml", "Set-Cookie", "step=2; Path=/app; Domain=app.test", "X-Internal", "1")
	app := addAnsweringApp(t, in, "twilio", func(w http.ResponseWriter, r *http.Request) {
		<-arrived
		answer(w, r)
	})

	var copies sync.WaitGroup
	replies := make([]harness.Reply, 4)
	for i := range replies {
		copies.Go(func() {
			replies[i] = sendSigned(in.URL(), "twilio", "/menu", keyPress, twilioToken, "t1", "Cookie", "step=1")
		})
	}
	in.AwaitInt(3, `SELECT coalesce(sum(duplicate_count), 0) FROM events`)
	close(arrived)
	copies.Wait()
	in.Kill()
	in.Resume()
	for _, reply := range append(replies, app.send("/menu", keyPress, twilioToken, "t1")) {
		harness.Must(t, reply).Exactly(twiML)
		if h := reply.Header; h.Get("Content-Type") != "text/xml" || h.Get("Set-Cookie") != "step=2; Path=/" || h.Get("X-Internal") != "" {
			t.Errorf("the headers are %v", h)
		}
	}
	app.expectCalls(1)
	if r := app.lastRequest; r.URL.Path != "/app/menu" || r.Header.Get("Cookie") != "step=1" {
		t.Errorf("the app got %s with %v", r.URL, r.Header)
	}
	in.ExpectInt(1, `SELECT count(*) FROM forwards WHERE state = 'delivered' AND tries = 1`)

	t.Log("the caller presses the same key again")
	app.answerWith(says(http.StatusFound, "", "Location", "goodbye"))
	if reply := app.send("/menu", keyPress, twilioToken, "t2").Expect(http.StatusFound); reply.Header.Get("Location") != "goodbye" {
		t.Errorf("the redirect has %v", reply.Header)
	}
	app.expectCalls(2)

	t.Log("the answer is kept from viewers, and erased with its event")
	inviteViewer(t, in)
	page := "/events/" + in.Text(`SELECT id FROM events ORDER BY seq`)
	in.SignIn(viewerEmail, viewerPassword).Page(page).Without("5ecret")
	in.Admin().Page("/destinations/"+app.id, "It answers the sender", "The app has 13 s")
	in.Admin().Submit(page + "/erase")
	in.ExpectInt(0, `SELECT count(*) FROM questions WHERE body LIKE '%5ecret%'`)
	app.send("/menu", keyPress, twilioToken, "t1").Expect(http.StatusServiceUnavailable)
	app.expectCalls(2)
}

func TestAnAppThatIsSlowOrDownGetsASafeFallback(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, forwardtest.Allow)
	state := func(eventType, want string) {
		t.Helper()
		in.AwaitInt(1, `SELECT count(*) FROM forwards f JOIN events e USING (seq) WHERE type = ? AND state = ?`, eventType, want)
	}
	slack := addAnsweringApp(t, in, "slack", says(http.StatusInternalServerError, "a stack trace"))
	interaction := func(kind, more string) string { return "payload=" + url.QueryEscape(`{"type":"`+kind+`"`+more+`}`) }
	slack.send("", "command=%2Fdeploy&trigger_id=1").Expect(http.StatusOK, "ephemeral").Without("stack trace")
	slack.send("", "command=%2Fdeploy&trigger_id=1").Expect(http.StatusOK, "ephemeral")
	slack.expectCalls(1)
	state("slash_command", "stale")
	slack.send("", interaction("block_suggestion", `,"value":"a"`)).Exactly(`{"options":[]}`)
	slack.send("", interaction("view_submission", `,"trigger_id":"2"`)).Expect(http.StatusInternalServerError)
	slack.send("", `{"event_id":"Ev1","type":"event_callback","event":{"type":"message"}}`).Exactly(answerNew)
	slack.answerWith(says(http.StatusOK, `{"response_action":"errors"}`))
	state("message", "delivered")
	slack.send("", interaction("view_submission", `,"trigger_id":"2"`)).Exactly(`{"response_action":"errors"}`)
	slack.expectCalls(6)

	t.Log("an approval is never invented, and a late one is kept for a retry")
	late := make(chan struct{})
	stripe := addAnsweringApp(t, in, "stripe", func(w http.ResponseWriter, r *http.Request) {
		<-late
		says(http.StatusOK, `{"approved":true}`, "Stripe-Version", "2025-09-30")(w, r)
	})
	const authorisation = `{"id":"evt_1","type":"issuing_authorization.request"}`
	if reply := stripe.send("", authorisation).Expect(http.StatusServiceUnavailable).Without("approved"); reply.Header.Get("Onceover-Fallback") == "" {
		t.Errorf("the fallback has %v", reply.Header)
	}
	close(late)
	in.AwaitInt(1, `SELECT count(*) FROM forwards WHERE answer LIKE '%too late for the sender%'`)
	if reply := stripe.send("", authorisation).Expect(http.StatusOK, "approved"); reply.Header.Get("Stripe-Version") == "" {
		t.Errorf("the answer has %v", reply.Header)
	}
	stripe.expectCalls(1)

	t.Log("a refusal is an answer too")
	custom := addAnsweringApp(t, in, "custom", says(http.StatusUnprocessableEntity, "no such voucher"))
	for range 2 {
		custom.send("", `{"voucher":"x"}`).Expect(http.StatusUnprocessableEntity, "no such voucher")
	}
	custom.expectCalls(1)
	in.Admin().Submit("/destinations/" + custom.id + "/pause")
	custom.send("", `{"voucher":"y"}`).Expect(http.StatusServiceUnavailable)
	custom.expectCalls(1)
}

func TestARequestIsNotForwardedOnceItIsStale(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, forwardtest.Allow)
	shop := addAnsweringApp(t, in, "shopify", hangs)
	var waiting sync.WaitGroup
	for range 70 {
		waiting.Go(func() { sendSigned(in.URL(), "shopify", "", shippingAsk) })
	}
	in.AwaitInt(70, `SELECT count(*) FROM forwards`)
	harness.Eventually(t, "the app hangs", func() bool { return shop.calls.Load() >= 64 })
	in.Post(`{"event_id":"other"}`).Exactly(answerNew)
	in.Kill()
	waiting.Wait()
	shop.expectCalls(64)

	_, err := in.DB().Exec(`UPDATE forwards SET due = 1`)
	noError(t, err)
	shop.answerWith(says(http.StatusOK, `{"rates":[]}`))
	in.Resume()
	in.AwaitInt(70, `SELECT count(*) FROM forwards WHERE state = 'stale'`)
	shop.expectCalls(64)
	in.Admin().Page("/destinations/"+shop.id, "Not answered", "too stale to send now")
	shop.send("", shippingAsk).Exactly(`{"rates":[]}`)
}

func TestASourceOffersADestinationThatAnswers(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, forwardtest.Allow)
	admin := in.Admin()
	source := in.Create("sources", `{"slug":"twilio","preset":"twilio","secret":"`+senders.Secret+`"}`)
	harness.Must(t, sendSigned(in.URL(), "twilio", "", "CallSid=CA1&CallStatus=ringing&CallbackSource=call-progress-events")).Expect(http.StatusOK)
	admin.Page("/sources/" + source).Without("own answer")
	harness.Must(t, sendSigned(in.URL(), "twilio", "", keyPress)).Expect(http.StatusOK, "<Response/>")
	admin.Page(linkTo(t, admin.Page("/sources/"+source, "Its calls need your app’s own answer"), "/destinations/new"), `name="answers" value="1" checked`)

	form := []string{"url", "https://app.example.com", "source", source, "answers", "on"}
	admin.Submit("/destinations", form...).Expect(http.StatusBadRequest, "original request can answer")
	admin.Submit("/destinations", append(form, "format", "original", "in_order", "on")...).Expect(http.StatusBadRequest, "called at once")
	admin.Submit("/destinations", append(form, "format", "original")...).Expect(http.StatusOK)
	admin.Page("/sources/" + source).Without("own answer")
}

func TestDebouncingSurvivesAKillAndSaysWhatItSuperseded(t *testing.T) {
	t.Parallel()
	in, app := harness.Start(t, forwardtest.Allow), forwardtest.New(t)
	admin := in.Admin()
	update := func(n int) {
		in.Post(fmt.Sprintf(`{"event_id":"u%d","type":"ticket.updated","ticket_id":7}`, n))
	}
	update(0)
	in.AwaitIndex()
	admin.Page("/destinations/new", "Each ticket")
	form := []string{"url", app.URL, "secret", forwardtest.Secret, "source", in.Text(`SELECT id FROM sources`), "key_kind", "ticket", "debounce_seconds", "3600"}
	admin.Submit("/destinations/preview", form...).Expect(http.StatusOK, "1 different key")
	admin.Submit("/destinations", form...).Expect(http.StatusOK, "Each ticket", "of quiet")
	for n := 1; n <= 30; n++ {
		update(n)
		if n == 15 {
			in.Kill()
			in.Resume()
		}
	}
	in.AwaitInt(29, `SELECT count(*) FROM forwards WHERE state = 'superseded'`)
	admin.Page("/events/"+in.RecordID("u3"), "Superseded", "/events/"+in.RecordID("u30"))
	admin.Page("/events/"+in.RecordID("u30"), "Waiting for its key to go quiet")
	in.API(http.MethodPatch, destinationsAPI+"/"+in.Text(`SELECT id FROM destinations`), `{"debounce_seconds":1}`).Expect(http.StatusOK)
	in.AwaitInt(1, `SELECT count(*) FROM forwards WHERE state = 'delivered'`)
	if got := app.Requests(); len(got) != 1 || !strings.Contains(got[0].Body, `"u30"`) {
		t.Errorf("the app got %+v", got)
	}
}

func TestAStandbyGivesTheFallbackAndSaysSo(t *testing.T) {
	t.Parallel()
	env := append(newBucket(t).Env("inbox"), forwardtest.Allow)
	holder := awaitOpen(harness.Start(t, env...))
	shop := addAnsweringApp(t, holder, "shopify", says(http.StatusOK, `{"rates":[]}`))
	shop.send("", shippingAsk).Exactly(`{"rates":[]}`)
	standby := harness.StartIn(t, t.TempDir(), env...)
	harness.Eventually(t, "the standby knows that the app answers", func() bool {
		reply := sendSigned(standby.URL(), "shopify", "", shippingAsk)
		return reply.Status == http.StatusServiceUnavailable && strings.Contains(reply.Header.Get("Onceover-Fallback"), "cannot reach the app")
	})
	holder.AwaitInt(1, `SELECT count(*) > 0 FROM forwards WHERE tries = 0 AND stale_at > 0`)
	shop.expectCalls(1)
}
