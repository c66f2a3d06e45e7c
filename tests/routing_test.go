package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	stripewebhook "github.com/stripe/stripe-go/v85/webhook"
	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

func TestAnUnchangedStripeAppTakesItsEventsOnce(t *testing.T) {
	t.Parallel()
	const secret, body = "whsec_ofTheStripeEndpoint", "{\n  \"id\": \"evt_1\",\n  \"object\": \"event\",\n  \"type\": \"invoice.paid\"\n}"
	var taken atomic.Int64
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got, _ := io.ReadAll(r.Body)
		if err := stripewebhook.ValidatePayload(got, r.Header.Get("Stripe-Signature"), secret); err != nil || string(got) != body {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		taken.Add(1)
	}))
	defer app.Close()
	in := harness.Start(t, forwardtest.Allow)
	source := in.Create("sources", fmt.Sprintf(`{"slug":"stripe","preset":"stripe","secret":%q}`, secret))
	admin := in.Admin()
	admin.Submit("/destinations", "url", app.URL, "format", "original").Expect(http.StatusBadRequest, "choose its source")
	admin.Submit("/destinations", "url", app.URL, "format", "original", "source", source).Expect(http.StatusOK, "with the source’s secret").Without("whsec_")

	for range 2 {
		signed := stripewebhook.GenerateTestSignedPayload(&stripewebhook.UnsignedPayload{Payload: []byte(body), Secret: secret})
		in.Send("/webhook/stripe", body, "Stripe-Signature", signed.Header).Expect(http.StatusOK)
	}
	in.AwaitInt(1, forwardsDelivered)
	if taken.Load() != 1 {
		t.Fatalf("the app took %d requests", taken.Load())
	}
	page := in.Text(`SELECT '/destinations/' || destination || '/forwards/' || seq || '_0' FROM forwards, outboxes`)
	admin.Page(page, "Try 1", "Stripe-Signature: (hidden)", "invoice.paid").Without(secret)
}

func TestRoutingRecordRules(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	for fields, want := range map[string]string{
		`"when":".a >\n>"`:                    "line 2, column 1",
		`"body":"{a: nothing}"`:               "line 1, column 5",
		`"body":".","format":"slack"`:         "Only the standard format",
		`"headers":["a"]`:                     "an object of texts",
		`"headers":{"upgrade":"x"}`:           "sets Upgrade itself",
		`"headers":{"X-A":"a\r\nB: c"}`:       "line break",
		`"format":"email"`:                    "mailto:",
		`"start_at":"last week"`:              "date and time",
		`"start_at":"2999-01-01T00:00:00Z"`:   "in the future",
		`"concurrency":65`:                    "concurrency",
		`"types":["!"]`:                       "after the !",
		`"slug":"Two words"`:                  "The slug takes",
		`"format":"original","when":"true"`:   "choose its source",
		`"max_per_minute":-1,"in_order":true`: "max_per_minute",
	} {
		in.API(http.MethodPost, destinationsAPI, `{"url":"https://app.example",`+fields+`}`).Expect(http.StatusBadRequest, want)
	}

	first := in.Create("destinations", `{"name":"My App","url":"https://app.example","headers":{"x-key":"value-of-the-key"}}`)
	in.Create("destinations", `{"name":"my app!","url":"https://app.example"}`)
	if got := in.Text(`SELECT group_concat(slug ORDER BY slug) FROM destinations`); got != "my-app,my-app-2" {
		t.Errorf("slugs: %s", got)
	}
	read := in.API(http.MethodGet, destinationsAPI+"/"+first, "").Without("value-of-the-key")
	in.API(http.MethodPatch, destinationsAPI+"/"+first, read.Body).Expect(http.StatusOK)
	in.Admin().Page("/destinations/"+first+"/edit", "X-Key: (hidden)").Without("value-of-the-key")
	in.ExpectInt(1, `SELECT count(*) FROM destinations WHERE headers LIKE '%value-of-the-key%'`)

	// The secret that Onceover made is not the sender's.
	in.API(http.MethodPatch, destinationsAPI+"/"+first, fmt.Sprintf(`{"format":"original","source":%q}`, in.Text(`SELECT id FROM sources`))).Expect(http.StatusOK)
	in.ExpectInt(1, `SELECT count(*) FROM destinations WHERE secret = ''`)
}

func TestTheFormWritesAFilterPreviewsItAndCountsAStart(t *testing.T) {
	t.Parallel()
	receiver := forwardtest.New(t)
	in := harness.Start(t, forwardtest.Allow)
	for i, total := range []string{"12.00", "120.00", "99.99"} {
		in.Post(fmt.Sprintf(`{"event_id":"o%d","total":%q}`, i, total))
	}
	start := time.Now().UTC().Add(-time.Hour).Format("2006-01-02T15:04")
	form := []string{"url", receiver.URL, "secret", forwardtest.Secret, "source", in.Text(`SELECT id FROM sources`), "start_at", start,
		"field", "total", "comparison", "is more than", "value", "100", "field", "", "comparison", "is", "value", ""}
	admin := in.Admin()
	admin.Submit("/destinations/preview", form...).Expect(http.StatusOK, "Matches 1 of the last 3", "120.00", "1 stored event").Without(forwardtest.Secret)
	admin.Submit("/destinations", form...).Expect(http.StatusBadRequest, "1 stored event")
	in.ExpectInt(0, `SELECT count(*) FROM destinations`)

	admin.Submit("/destinations", append(form, "counted", start)...).Expect(http.StatusOK)
	path := "/destinations/" + in.Text(`SELECT id FROM destinations`)
	admin.Await(path, "1 of 1 delivered")
	if got := receiver.Requests(); len(got) != 1 || gjson.Get(got[0].Body, "event_id").Str != "o1" {
		t.Fatalf("got %+v", got)
	}
	admin.Page(path+"/edit", `value="total"`, "<option selected>is more than")
	admin.Page("/events/"+in.RecordID("o0"), "Its filter is not true for this event")
}

func TestABackfillOfASearchSurvivesAKillInOrder(t *testing.T) {
	t.Parallel()
	const events = 600
	receiver := forwardtest.New(t)
	in := harness.Start(t, forwardtest.Allow)
	in.Post(`{"event_id":"other","text":"unrelated"}`)
	for i := range events {
		in.Post(fmt.Sprintf(`{"event_id":"%d","text":"wanted"}`, i))
	}
	in.AwaitIndex()
	id := forwardDefault(in, receiver.URL)
	in.API(http.MethodPatch, destinationsAPI+"/"+id, `{"in_order":true}`).Expect(http.StatusOK)
	admin := in.Admin()
	admin.Page("/?q=wanted", "/resend?q=wanted")
	admin.Page("/resend?q=wanted", "Resend these 600 events?", "Keep the ids")
	upTo := in.Text(`SELECT seq FROM log_end`)
	reached := make(chan struct{})
	receiver.Answer(func(w http.ResponseWriter, r *http.Request, got forwardtest.Request) {
		if got.Try == 1 && gjson.Get(got.Body, "event_id").Str == "250" {
			close(reached)
			forwardtest.Hang(w, r, got)
		}
	})
	admin.Submit("/resend?q=wanted", "destination", id, "up_to", upTo, "keep_ids", "1").Expect(http.StatusOK, "oldest first")
	<-reached
	in.Kill()
	in.Resume()
	admin = in.Admin()
	admin.Await("/destinations/"+id, "600 of 600 delivered")

	for i, got := range receiver.Requests() {
		want := i
		if i > 250 {
			want-- // only the request that the kill cut off is repeated
		}
		if id := gjson.Get(got.Body, "event_id").Int(); id != int64(want) {
			t.Fatalf("request %d was event %d", i, id)
		}
	}
	listed, next := 0, []string{"", "/destinations/" + id + "/forwards?state=delivered"}
	for next != nil {
		page := admin.Page(strings.ReplaceAll(next[1], "&amp;", "&"))
		listed += strings.Count(page.Body, ">Details<")
		next = regexp.MustCompile(`rel="next" href="([^"]+)"`).FindStringSubmatch(page.Body)
	}
	if listed != events || receiver.IDs() != events {
		t.Fatalf("%d are listed, and %d arrived", listed, receiver.IDs())
	}
}

func TestRetrySaysHowManyAreWaiting(t *testing.T) {
	t.Parallel()
	receiver := forwardtest.New(t)
	receiver.Answer(forwardtest.Status(http.StatusInternalServerError, ""))
	in := harness.Start(t, forwardtest.Allow)
	path := "/destinations/" + forwardDefault(in, receiver.URL)
	for i := range 40 {
		in.Post(fmt.Sprintf(`{"event_id":"%d"}`, i))
	}
	in.AwaitInt(40, `SELECT pending FROM outboxes`)
	admin := in.Admin()
	admin.Await(path, "Resend now").Expect(http.StatusOK, "/forwards?state=waiting")
	admin.Submit(path+"/retry").Expect(http.StatusOK, "Resending 40 forwards")
	receiver.Answer(forwardtest.Status(http.StatusOK, ""))
	admin.Submit(path+"/test").Expect(http.StatusOK, "got through")
	in.AwaitInt(40, forwardsDelivered)
}

// A browser repeats the request that a page was the answer to.
func TestNoPageIsTheAnswerToAPostThatActs(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	for _, c := range []struct {
		path, once string
		form       []string
	}{
		{"/destinations", "whsec_", []string{"url", "https://app.example"}},
		{"/viewers", "/invitations/", []string{"email", "support@example.com"}},
		{"/replay", "duplicate", []string{"payload", `{"event_id":"r1"}`}},
	} {
		landed := admin.Submit(c.path, c.form...).Expect(http.StatusOK, c.once)
		if landed.Request.Method != http.MethodGet {
			t.Errorf("%s answers the post itself", c.path)
		}
		if c.path != "/replay" {
			admin.Page(landed.Request.URL.Path).Without(c.once)
		}
	}
}
