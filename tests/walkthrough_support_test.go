package tests

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/browser"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

// deliverAndHangUp sends a request and is gone before its answer can be written.
func deliverAndHangUp(t *testing.T, in *harness.Inbox, request senders.Request) {
	t.Helper()
	// Holding the write lock keeps the answer back.
	lock, err := in.DB().Begin()
	if err == nil {
		_, err = lock.Exec(`DELETE FROM write_probe`)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Rollback() //nolint:errcheck // it changed nothing
	conn, err := net.Dial("tcp", in.Addr)
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: inbox\r\nContent-Length: %d\r\n", request.Path(), len(request.Body))
	for header := request.Signed(senders.Secret); len(header) > 0; header = header[2:] {
		fmt.Fprintf(conn, "%s: %s\r\n", header[0], header[1])
	}
	fmt.Fprint(conn, "\r\n"+request.Body)
	conn.Close()
	in.Guest().Get("/healthz") // by its answer, the inbox has seen the other connection end
}

// supportInbox holds order 1234 created, paid (three deliveries) and refunded (out
// of order), order 91234, a test event, one outage and one refusal.
func supportInbox(t *testing.T, happened time.Time) *harness.Inbox {
	model := summarytest.New()
	t.Cleanup(model.Close)
	model.Always(summarytest.Text("The customer got their money back"))
	in := harness.Start(t, model.Env()...)
	admin := in.Admin()
	addSource(in, admin, "stripe", senders.Secret, "name", "Stripe")
	addSource(in, admin, "shopify", senders.Secret, "name", "Shopify")

	order := senders.Order{Number: 1234, Item: "Wool socks", Amount: 1999, Currency: "USD"}
	paid := senders.Stripe("charge.succeeded", order, happened)
	deliver(t, in, senders.Shopify("orders/create", order, happened.Add(-time.Minute)), senders.Secret).Exactly(answerNew)
	deliver(t, in, senders.Stripe("charge.refunded", order, happened.Add(time.Hour)), senders.Secret).Exactly(answerNew)
	deliverAndHangUp(t, in, paid)
	in.AwaitInt(1, `SELECT count(*) FROM deliveries WHERE hung_up`)
	deliver(t, in, paid, senders.Secret).Exactly(answerDuplicate)
	deliver(t, in, paid, senders.Secret).Exactly(answerDuplicate)
	deliver(t, in, paid, "a wrong secret").Expect(http.StatusUnauthorized)
	in.AwaitInt(1, `SELECT count(*) FROM refusals`)
	in.Kill()
	in.Resume()
	deliver(t, in, senders.Stripe("charge.succeeded", senders.Order{Number: 91234, Amount: 1999, Currency: "JPY", Test: true}, happened), senders.Secret)
	in.Post(`{"event_id":12345678901234567890,"text":"=1+1","order_id":1234}`)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE summary_state = 'done'`)
	awaitIndex(in)
	return in
}

func TestWalkthroughOfASupportColleague(t *testing.T) {
	t.Parallel()
	phone := browser.Open(t, "Asia/Tokyo", browser.Phone)
	in := supportInbox(t, time.Date(2026, 3, 2, 10, 15, 0, 0, time.UTC))

	t.Log("opens an invitation, sets a password, and lands on a feed with no JSON")
	phone.Go(in.URL()+invitationPath(t, in.Admin(), viewerEmail)).Audit().Type("password", viewerPassword).Enter()
	phone.Sees("Latest events", "Duplicates stopped 2", "Times are in Asia/Tokyo").SeesNo("{", `"`, "Sources", "curl").Audit()

	t.Log("finds the order's events from every sender, however it is typed")
	for _, typed := range []string{"1234", "#1234", "order 1234"} {
		phone.Type("q", typed).Enter().Sees("Order #1234 placed", "Charge of $19.99 succeeded", "Charge refunded", "money back", "days earlier").SeesNo("91234")
	}

	t.Log("reads when it happened and arrived in their own zone, and why it repeated")
	arrived, err := time.Parse("2006-01-02 15:04:05.000Z", in.Text(`SELECT created_at FROM events WHERE duplicate_count = 2`))
	if err != nil {
		t.Fatal(err)
	}
	phone.Follow("Charge of $19.99 succeeded").Sees("Amount $19.99", "Happened 2 Mar 2026, 19:15:00 JST",
		"Arrived "+arrived.Add(9*time.Hour).Format("2 Jan 2006, 15:04:05")+" JST",
		"Received 3 times, recorded once. The sender hung up before our first answer and tried again",
		"First delivery", "Delivery 2", "Delivery 3", "Order 1234 Paid $19.99 on 2 Mar", "Built-in summary").SeesNo("{", "Test event", "Replay as a duplicate", "Forwards")
	phone.Click("The raw request").Sees(`"amount": 1999`).Audit()

	t.Log("copies a permanent link")
	link := browser.Eval[string](phone, `document.querySelector(".copy code").textContent`)
	phone.Click("Copy")
	harness.Eventually(t, "the button answers", func() bool {
		return strings.Contains(phone.Text(), "Copied") || strings.Contains(phone.Text(), "Selected")
	})
	phone.Go(link).Sees("Received 3 times, recorded once.")

	t.Log("tells the model's words from the facts, and a test event from a real one")
	phone.SeesNo("money back").Go(in.URL()+"/?q=1234").Follow("money back").Sees("Model’s words", "Written by the model", "Facts from the sender =1+1")
	phone.Go(in.URL()+"/?q=91234").Follow("succeeded for order 91234").Sees("¥1,999", "Test event", "It did not happen for real")

	t.Log("searches for an order that never came")
	phone.Go(in.URL()).Type("q", "order 5555").Enter().
		Sees("Nothing found for “order 5555”", "Period covered", "it ended without warning", "1 request refused").Audit()

	t.Log("exports the results")
	phone.Type("q", "1234").Enter()
	export := browser.Eval[string](phone, `fetch(document.querySelector("a[href*='.csv']").href).then(answer => answer.text())`)
	if !strings.Contains(export, "\r\n'12345678901234567890,") || strings.Count(export, "\n") != 5 || !strings.Contains(export, "19:15:00+09:00") {
		t.Errorf("the export is:\n%s", export)
	}

	t.Log("is refused the rest")
	for _, path := range []string{"/sources", "/status", "/replay", strings.TrimPrefix(link, in.URL()) + "/erase"} {
		phone.Go(in.URL() + path).Sees("You cannot do that here")
	}
	phone.Audit()
	token := in.Token("users", viewerEmail, viewerPassword)
	in.Guest().Get("/api/collections/sources/records", "Authorization", token).Expect(http.StatusForbidden)
	harness.Must(t, harness.Do(nil, http.MethodDelete, in.URL()+"/api/collections/events/records/"+link[len(link)-32:], "", "Authorization", token)).
		Expect(http.StatusForbidden)
}

func signInWith(tab *browser.Tab, in *harness.Inbox) {
	tab.Go(in.URL()).Type("email", harness.AdminEmail).Type("password", harness.AdminPassword).Enter().Sees("Sign out")
}

func TestNewsAppearsWithoutMovingWhatIsBeingRead(t *testing.T) {
	t.Parallel()
	in, model := summaryInbox(t)
	tab := browser.Open(t, "UTC", browser.Desktop)
	release := make(chan struct{})
	model.Script(func(r summarytest.Request) summarytest.Reply { return summarytest.Echo(r).When(release) })
	signInWith(tab, in)
	tab.Sees("No events yet").Type("q", "half typed")

	in.Post(numberedBatch(40))
	tab.Await("parcel 39 shipped").Sees("Waiting summaries 40")
	const position = `document.querySelectorAll("#events li")[15].getBoundingClientRect().top + " " + document.querySelectorAll("#events li")[15].id`
	browser.Eval[bool](tab, `scrollTo(0, 1000), true`)
	before := browser.Eval[string](tab, position)

	in.Post(`{"event_id":"late","text":"a late arrival"}`)
	close(release)
	tab.Await("Waiting summaries 0").Await("Model: parcel 0 shipped").Sees("1 new event", "a late arrival")
	if after := browser.Eval[string](tab, position); after != before {
		t.Errorf("the row being read moved from %s to %s", before, after)
	}
	if typed := browser.Eval[string](tab, `document.activeElement.value`); typed != "half typed" {
		t.Errorf("the search box holds %q", typed)
	}

	browser.Eval[bool](tab, `scrollTo(0, 0), true`)
	tab.Do(chromedp.WaitNotPresent(".arrived"))
	if first := browser.Eval[string](tab, `document.querySelector("#events li").innerText`); !strings.Contains(first, "a late arrival") {
		t.Errorf("the first row is %q", first)
	}
}

func TestEveryAdminPageIsAccessibleAndFits(t *testing.T) {
	t.Parallel()
	in, peers := backupStart(t)
	tab := browser.Open(t, "Europe/Berlin", browser.Phone)
	tab.Go(in.URL()).Audit()
	signInWith(tab, in)
	tab.Audit()
	long := strings.Repeat("unbroken", 30)
	in.Post(`{"event_id":"` + long + `","type":"` + long + `","text":"` + long + `"}`)
	in.Post(`{"event_id":"` + long + `","text":"other"}`)
	in.Send("/webhook", "").Expect(http.StatusBadRequest)
	in.AwaitInt(1, `SELECT count(*) FROM refusals`)
	summaryAwaitCalls(t, peers.model, 1)
	event, source, destination := "/events/"+in.RecordID(long), "/sources/"+in.Text(`SELECT id FROM sources`), "/destinations/"+in.Text(`SELECT id FROM destinations`)
	for i, path := range []string{event, "/replay", source, "/sources", "/status", "/sources/new", "/sources/new?preset=custom", event + "/resend",
		destination, "/destinations", "/viewers", "/destinations/new", event + "/erase", "/backups"} {
		tab.Resize([]int64{browser.Phone, browser.Desktop}[i%2])
		tab.Go(in.URL() + path).Audit()
	}
}
