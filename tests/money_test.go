package tests

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/bojanz/currency"

	"onceover/tests/harness"
	"onceover/tests/senders"
)

// sumColumn adds up an export's amounts in dollars, over the rows that have a value in a column.
func sumColumn(t *testing.T, export harness.Reply, column, value string) string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(export.Body, "\ufeff"))).ReadAll()
	noError(t, err)
	at := map[string]int{}
	for i, name := range rows[0] {
		at[name] = i
	}
	sum, _ := currency.NewAmount("0.00", "USD")
	for _, row := range rows[1:] {
		if row[at[column]] == value && row[at["amount"]] != "" {
			amount, err := currency.NewAmount(row[at["amount"]], row[at["currency"]])
			noError(t, err)
			sum, err = sum.Add(amount)
			noError(t, err)
		}
	}
	return sum.Number()
}

func TestEveryDoorGivesTheSameMoneyAlsoAfterPruning(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin, token := in.Admin(), in.NewToken("books", "read")
	admin.Page("/money", "No money moved")
	addSource(in, admin, "stripe", senders.Secret)
	at, sent := time.Now().UTC().Add(-48*time.Hour).Truncate(24*time.Hour).Add(time.Hour), 0
	send := func(eventType, object string) {
		sent++
		request := senders.Request{Preset: "stripe", Body: fmt.Sprintf(`{"id":"evt_%d","type":%q,"created":%d,"livemode":true,"data":{"object":{"currency":"usd",%s}}}`,
			sent, eventType, at.Unix()+int64(120*sent), object)}
		deliver(t, in, request, senders.Secret).Exactly(answerNew)
		deliver(t, in, request, senders.Secret).Expect(http.StatusOK, "duplicate")
	}
	const charge = `"id":"ch_3Qa1MoneyMoney1","object":"charge","payment_intent":"pi_3Qa1MoneyMoney1","amount":12000,"receipt_email":"bea@example.com","metadata":{"order_id":"=88"}`
	refund := func(id, status string) string {
		return `"id":"` + id + `","object":"refund","charge":"ch_3Qa1MoneyMoney1","amount":3000,"status":"` + status + `"`
	}
	send("charge.succeeded", charge)
	send("payment_intent.succeeded", `"id":"pi_3Qa1MoneyMoney1","object":"payment_intent","amount":12000`)
	send("invoice.paid", `"id":"in_3Qa1Other111","object":"invoice","payment_intent":"pi_3Qa1Other111","amount_paid":550`)
	send("refund.created", refund("re_first", "succeeded"))
	send("refund.failed", refund("re_first", "failed"))
	send("refund.created", refund("re_second", "succeeded"))
	send("charge.refunded", charge+`,"amount_refunded":3000`)
	send("refund.created", refund("re_third", "pending"))
	in.AwaitIndex()

	const totals = `{"totals":[{"source":"stripe","kind":"paid","currency":"USD","amount":"125.50","count":2},` +
		`{"source":"stripe","kind":"refunded","currency":"USD","amount":"30.00","count":1}],` +
		`"left_out":[{"source":"stripe","kind":"refunded","count":1,"code":"pending","reason":"still pending"}]}`
	get := func(query string) harness.Reply { return in.With(token, http.MethodGet, "/api/v1/totals"+query, "") }
	expectSums := func() {
		t.Helper()
		get("?since=7d").Exactly(totals)
		admin.Page("/money", "$125.50", "$30.00", at.Format("Mon 2 Jan"), "Still pending").Without("$60.00")
		for _, export := range [][2]string{{"/money.csv", "kind"}, {"/events.csv", "money"}} {
			rows := admin.Page(export[0])
			if paid, refunded := sumColumn(t, rows, export[1], "paid"), sumColumn(t, rows, export[1], "refunded"); paid != "125.50" || refunded != "30.00" {
				t.Errorf("%s adds up to %s and %s:\n%s", export[0], paid, refunded, rows.Body)
			}
		}
	}
	expectSums()
	admin.Page("/money.csv", "'=88,bea@example.com,re_second")
	admin.Page("/events.csv", "refunded,30.00,USD,'=88,bea@example.com")
	get("?since=1h").Exactly(`{"totals":[]}`)
	get("?q=bea@example.com").Expect(http.StatusOK, `"120.00"`).Without("125.50")
	get("?sorce=stripe").Expect(http.StatusBadRequest, "sorce")
	connectMCP(t, in, token).call("totals", `{"since":"7d"}`, `"amount":"125.50"`, `"amount":"30.00"`)
	admin.Get("/money?from=2026-02-02&to=2026-01-01").Expect(http.StatusBadRequest, "swap them")
	admin.Page("/money?from="+at.AddDate(-1, 0, 0).Format(time.DateOnly), "By month", "$125.50")

	in.Stop()
	_, err := in.DB().Exec(`UPDATE events SET created_at = ?`, at.AddDate(0, 0, -5).Format("2006-01-02 15:04:05.000Z"))
	noError(t, err)
	in.Env = append(in.Env, "ONCEOVER_RETENTION_DAYS=1")
	in.Resume()
	in.AwaitInt(0, `SELECT count(*) FROM bodies`)
	expectSums()
}

func TestAStorySaysWhatIsMissingFromIt(t *testing.T) {
	t.Parallel()
	in := storyInbox(t)
	admin := in.Admin()
	storyOf := func(s *harness.Session, number int) harness.Reply {
		return s.Page(linkTo(t, s.Page(fmt.Sprint("/?q=order+", number)), "/stories/"))
	}

	t.Log("a customer was charged, and the shop's event was refused")
	order := senders.Order{Number: 8100, Item: "Mug", Amount: 1999, Currency: "USD"}
	deliver(t, in, senders.Shopify("orders/create", order, time.Now()), "another secret").Expect(http.StatusUnauthorized)
	deliver(t, in, senders.Stripe("charge.succeeded", order, time.Now()), senders.Secret).Exactly(answerNew)
	in.AwaitIndex()
	admin.Await(linkTo(t, admin.Page("/?q=order+8100", "the shop’s side is missing"), "/stories/"), "1 request refused").
		Expect(http.StatusOK, "No shop has reported this order", "Inbox was down", "story-head warn")
	deliver(t, in, senders.Shopify("orders/create", order, time.Now()), senders.Secret).Exactly(answerNew)
	in.AwaitIndex()
	storyOf(admin, 8100).Expect(http.StatusOK, "Paid $19.99", "story-head good").Without("missing")

	t.Log("the payment is hidden from a reader, and then erased")
	in.Create("users", fmt.Sprintf(`{"email":%q,"sources":[%q],"password":%[3]q,"passwordConfirm":%[3]q}`,
		viewerEmail, in.Text(`SELECT id FROM sources WHERE slug = 'shopify'`), viewerPassword))
	viewer := in.SignIn(viewerEmail, viewerPassword)
	storyOf(viewer, 8100).Expect(http.StatusOK, "sources that you cannot see").Without("no payment seen", "Stripe", "ch_3")
	storyOf(viewer, 6512).Expect(http.StatusOK, "no payment seen").Without("cannot see")
	admin.Submit("/events/" + in.Text(`SELECT id FROM events WHERE type = 'charge.succeeded' ORDER BY seq DESC`) + "/erase")
	storyOf(admin, 8100).Expect(http.StatusOK, "part of this story was erased").Without("no payment seen")

	t.Log("a dispute shows its order and its customer, and is found by them")
	admin.Await("/?attention=1", "Order <bdi>5512</bdi>").Expect(http.StatusOK, "ann@example.com")
	for _, typed := range []string{"ann@example.com", "Ann", "5512"} {
		admin.Page("/?attention=1&q="+typed, "1 matching event", "disputed")
	}

	t.Log("a stray match does not hide that no order has the number")
	admin.Page("/?q=6013", "No order or other story has the number", "Period covered", "#7013")
}
