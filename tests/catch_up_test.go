package tests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/receive/catchup/catchuptest"
	"onceover/tests/harness"
)

// frontOf returns an address that outlasts an inbox's restarts.
func frontOf(t *testing.T, inbox func() string) string {
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target, _ := url.Parse(inbox()) // the harness makes it
			r.SetURL(target)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(front.Close)
	return front.URL
}

// behindOneAddress starts an inbox whose public URL is such an address.
func behindOneAddress(t *testing.T, env ...string) (in *harness.Inbox, public string) {
	var started atomic.Pointer[harness.Inbox]
	public = frontOf(t, func() string { return started.Load().URL() })
	started.Store(harness.Start(t, append(env, forwardtest.Allow, "ONCEOVER_PUBLIC_URL="+public)...))
	return started.Load(), public
}

func TestEventsOfAnOutageAndOfARestoreReachTheAppWithNobodyTouchingAnything(t *testing.T) {
	t.Parallel()
	in, public := behindOneAddress(t)
	app := forwardtest.New(t)
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q}`, app.URL, forwardtest.Secret))
	var senders []*catchuptest.Sender
	for _, name := range catchuptest.Presets {
		sender := catchuptest.New(t, name, public+"/webhook/"+name, time.Now)
		sender.Change(func(a *catchuptest.Account) { a.ReadOnly = name == "paddle" }) // so its events are fetched
		in.Create("sources", sender.Source())
		senders = append(senders, sender)
	}
	sent := map[string]bool{}
	send := func(count int) {
		for i := range count {
			sender := senders[i%len(senders)]
			sent[sender.Preset+" "+sender.Send(1)[0]] = true
		}
	}
	offline := func(is bool) {
		for _, sender := range senders {
			sender.Change(func(a *catchuptest.Account) { a.Offline = is }) // another test may take the old port
		}
	}
	awaitAll := func() {
		in.AwaitInt(len(sent), `SELECT count(*) FROM events`)
		in.AwaitInt(len(sent), `SELECT coalesce(sum(delivered), 0) FROM outboxes`)
	}

	offline(true)
	in.Stop()
	send(1000)
	offline(false)
	in.Resume()
	awaitAll()

	backupMake(in, "before.zip")
	send(200)
	awaitAll()
	in.API(http.MethodPost, "/backups/before.zip/restore", "").Expect(http.StatusNoContent)
	harness.Eventually(t, "the process starts over", func() bool { return strings.Count(in.Output(), "Onceover is ready") == 2 })
	in.Follow()
	awaitAll()

	ids := map[string]string{}
	for _, got := range app.Requests() {
		event := gjson.Get(got.Body, "source").Str + " " + gjson.Get(got.Body, "event_id").Str
		if first, seen := ids[event]; !sent[event] || seen && first != got.ID {
			t.Fatalf("the app got %s as %s, and before as %q", event, got.ID, first)
		}
		ids[event] = got.ID
	}
	if len(ids) != 1200 || app.IDs() != 1200 || len(app.Requests()) < 1400 {
		t.Errorf("the app saw %d events under %d ids, in %d requests", len(ids), app.IDs(), len(app.Requests()))
	}
	in.ExpectInt(0, `SELECT sum(duplicate_count) FROM events`)
	in.ExpectConsistent()
}

func TestCatchUpIsSetUpByPastingAKeyAndSaysWhatItKnows(t *testing.T) {
	t.Parallel()
	alerts := alertListen(t)
	in := harness.Start(t, forwardtest.Allow, alerts.env)
	stripe := catchuptest.New(t, "stripe", in.URL()+"/webhook/stripe", time.Now)
	key := stripe.Account().Key
	source := in.Create("sources", fmt.Sprintf(`{"slug":"stripe","preset":"stripe","secret":%q}`, stripe.Account().Secret))
	stripe.Change(func(a *catchuptest.Account) { a.Offline, a.ReadOnly = true, true })
	var older []string
	for range 3 {
		older = append(older, stripe.SendAt(stripe.Type, time.Now().AddDate(0, 0, -5)))
	}
	stripe.Change(func(a *catchuptest.Account) { a.Offline = false })

	admin, page := in.Admin(), "/sources/"+source+"/catch-up"
	admin.Page(page, "restricted key with Read for Events")
	admin.Submit(page+"/key", "api_key", "rk_live_mistyped", "api_url", stripe.URL).
		Expect(http.StatusBadRequest, "Nothing was saved").Without("rk_live_mistyped")
	admin.Submit(page+"/key", "api_key", " "+key+"\n", "api_url", stripe.URL).
		Expect(http.StatusOK, "The key works", stripe.Account().EndpointID)
	admin.Await("/sources/"+source, "checked against Stripe")
	in.ExpectInt(0, `SELECT count(*) FROM events`) // they are older than the source

	env := []string{"ONCEOVER_URL=" + in.URL(), "ONCEOVER_TOKEN=" + in.NewToken("script", "admin")}
	commandExpect(t, env, []string{"catch-up", "stripe", "--since", "60d", "--dry-run"}, 0, "3 events are missing", "Not checked")
	in.ExpectInt(0, `SELECT count(*) FROM events`)
	commandExpect(t, env, []string{"catch-up", "stripe", "--since", "7d", "--json"}, 0, `"count":3`, `"started":true`)
	admin.Await("/sources/"+source, "3 recovered")
	admin.Page("/events/"+in.RecordID(older[0]), "fetched from Stripe")
	in.AwaitIndex()
	admin.Page("/?q=9999", "Complete up to", "checked against Stripe")
	if answer := stripe.Retry(older[0]); answer != answerDuplicate {
		t.Errorf("the sender's late retry got %s", answer)
	}

	in.API(http.MethodPatch, "/collections/sources/records/"+source, `{"options":{"catch_up":{"api_url":"https://elsewhere.example.com"}}}`).
		Expect(http.StatusBadRequest, "Give it again")
	stripe.Change(func(a *catchuptest.Account) { a.Disabled = true })
	admin.Submit(page)
	alerts.await("has disabled the webhook")
	stripe.Change(func(a *catchuptest.Account) { a.Key = "rk_live_another" })
	admin.Submit(page)
	alerts.await("refuses the API key")

	exported, _ := commandExpect(t, env, []string{"export", in.URL()}, 0, "api_key")
	for _, text := range []string{exported, in.Output(), admin.Page(page).Body, admin.Page("/audit").Body, admin.Page("/status").Body,
		in.API(http.MethodGet, "/collections/sources/records", "").Body, metricsLogged(in).Body} {
		if strings.Contains(text, key) {
			t.Errorf("the key is in %.300s", text)
		}
	}
}
