package tests

import (
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/browser"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func TestWalkthroughOfADeveloperOnAFreeHost(t *testing.T) {
	t.Parallel()
	t.Log("starts with only PORT and the admin's credentials")
	dir, port := t.TempDir(), freePort(t)
	first := harness.Launch(t, harness.Command([]string{"PORT=" + port,
		"ONCEOVER_ADMIN_EMAIL=" + harness.AdminEmail, "ONCEOVER_ADMIN_PASSWORD=" + harness.AdminPassword}, "serve", "--dir", dir))
	harness.Must(t, harness.Do(nil, http.MethodGet, "http://127.0.0.1:"+port+"/healthz", "")).Expect(http.StatusOK)
	first.Stop()
	in := harness.StartIn(t, dir)
	admin := in.Admin()

	t.Log("copies the curl line from the empty feed, and sends it twice")
	feed := admin.Page("/", "No events yet", "curl "+in.URL()+"/webhook", "only from the server’s own machine")
	body := found(t, feed, `-d &#39;(.+?)&#39;`)
	in.Send("/webhook", body, "Content-Type", formType).Exactly(answerNew)
	in.Send("/webhook", body, "Content-Type", formType).Exactly(answerDuplicate)
	if rows := strings.Count(admin.Page("/", "user added item to cart", "Received 2 times").Body, `<li id="event-`); rows != 1 {
		t.Errorf("%d rows", rows)
	}
	admin.Page("/status", "without a lasting disk", "A host that sleeps")

	t.Log("adds three senders, one with a wrong secret, and corrects it")
	stripe, charge := addSource(in, admin, "stripe", "whsec_mistyped"), aCharge()
	addSource(in, admin, "github", senders.Secret)
	addSource(in, admin, "shopify", senders.Secret)
	for range 5 {
		deliver(t, in, charge, senders.Secret).Expect(http.StatusUnauthorized)
	}
	in.AwaitInt(5, `SELECT count(*) FROM refusals`)
	admin.Page(stripe, "The last request was refused.", "Stripe-Signature", "5 times", "answered 401")
	admin.Submit(stripe+"/secret", "secret", senders.Secret, "overlap", "0").Expect(http.StatusOK, "Changed since").Without("The last request was refused.")
	deliver(t, in, charge, senders.Secret).Exactly(answerNew)
	admin.Page(stripe, "Receiving").Without("The last request was refused.", senders.Secret)

	t.Log("sets a model, tests it, and previews what leaves the server")
	model := summarytest.New()
	t.Cleanup(model.Close)
	in.Stop()
	in.Env = append(in.Env, model.Env("ONCEOVER_MODEL_CONCURRENCY=1")...)
	in.Resume()
	for want, reply := range map[string]summarytest.Reply{"OPENAI_API_KEY": summarytest.WrongKey(), "ONCEOVER_MODEL": summarytest.UnknownModel(), "empty": summarytest.Text("")} {
		model.Always(reply)
		if said := found(t, admin.Submit("/status/test-model").Without(summarytest.Key), `role="alert".*?<p>(.*?)</p>`); !strings.Contains(said, want) {
			t.Errorf("%q is missing from: %s", want, said)
		}
	}
	model.Always(summarytest.Text("All is well"))
	admin.Submit("/status/test-model").Expect(http.StatusOK, "All is well", "Ready")

	t.Log("sends 100 events to a model that does not answer in time")
	quota := make(chan struct{})
	model.Always(summarytest.DailyQuota().When(quota))
	in.Post(`{"event_id":"private","order":4711,"email":"buyer@example.com"}`)
	harness.Eventually(t, "the model is called", func() bool { return model.Calls("4711") > 0 })
	sent := model.Requests()[len(model.Requests())-1].Event()
	admin.Page("/events/"+in.RecordID("private"), "Exactly what is sent to the model", sent)
	if strings.Contains(sent, "buyer@") {
		t.Errorf("the prompt is not masked: %s", sent)
	}
	for i := range 100 {
		in.Post(fmt.Sprintf(`{"event_id":"slow-%d","type":"order.paid","order_id":%d}`, i, 5000+i)).Exactly(answerNew)
	}
	admin.Page("/", "Order paid", "5099", "Summary waiting")

	t.Log("hits the daily quota")
	close(quota)
	admin.Await("/", "Events are safe. Summaries resume at")
	in.ExpectInt(0, `SELECT count(*) FROM events WHERE summary_state = 'failed'`)

	t.Log("redeploys during a model call")
	calls := model.Calls("")
	model.Always(summarytest.Hang())
	model.Next(summarytest.Text("The quota is back"))
	admin.Submit("/status/test-model").Expect(http.StatusOK, "The quota is back")
	summaryAwaitCalls(t, model, calls+2)
	in.Stop() // a stop that takes 4.5 s exits with an error, which fails this
	model.Script(summarytest.Echo)
	in.Resume()
	in.AwaitInt(101, `SELECT count(*) FROM events WHERE summary_state = 'done'`)
	in.Post(body).Exactly(answerDuplicate)
}

func TestTheMainJobInTheBrowser(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_ADMIN_EMAIL=", "ONCEOVER_ADMIN_PASSWORD=")
	tab := browser.Open(t, "America/New_York", browser.Desktop)
	setUp := regexp.MustCompile(`http\S+/pbinstall/\S+`)
	harness.Eventually(t, "the set-up link is printed", func() bool { return setUp.MatchString(in.Output()) })
	tab.Go(setUp.FindString(in.Output())).Await("Password").Type("email", harness.AdminEmail).
		Type("password", harness.AdminPassword).Enter()
	tab.Await("Times are in America/New York").Sees("No events yet")

	tab.Follow("Try it in the browser").Follow("Send").Sees(answerNew, answerDuplicate, "sent 2 times, stored once.").Audit()
	tab.Follow("user added item to cart").Sees("Received 2 times, recorded once.")

	tab.Go(in.URL()+"/sources").Follow("Add a source").Follow("Shopify").Type("secret", senders.Secret).Enter().Sees("Waiting for the first event")
	deliver(t, in, senders.Shopify("orders/paid", senders.Order{Number: 7, Amount: 500, Currency: "EUR"}, time.Now()), senders.Secret).Exactly(answerNew)
	tab.Await("Receiving").Follow("See its events").Sees("Order #7 paid: €5.00").SeesNo("cart")

	tab.ExpectNoAnswer()
	in.Stop()
	tab.Await("this page is out of date")
}
