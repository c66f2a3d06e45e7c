package tests

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"onceover/tests/harness"
)

const (
	answerNew       = `{"ok":true}`
	answerDuplicate = `{"ok":true,"duplicate":true}`
)

func TestAnEventSentTwiceIsStoredOnce(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	const body = `{"event_id":"evt_1","text":"user added item to cart"}`
	in.Post(body).Exactly(answerNew)
	in.Post(body).Exactly(answerDuplicate)
	in.Post(`{"event_id":"evt_1","text":"something else"}`).Exactly(answerDuplicate)

	in.ExpectInt(1, `SELECT count(*) FROM events WHERE summary = 'user added item to cart' AND summary_state = 'skipped'
		AND duplicate_count = 2 AND differing_count = 1 AND length(id) = 32`)
	in.ExpectBody(in.Text(`SELECT event_id FROM events`), body)
	in.ExpectConsistent()
}

func TestIntakeReadsRequestsAsPeopleSendThem(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	const form = "application/x-www-form-urlencoded"
	for _, c := range []struct {
		name, path, body, id string
		header               []string
	}{
		{"curl's default content type", "/webhook", `{"event_id":"a"}`, "a", []string{"Content-Type", form}},
		{"no content type, trailing slash", "/webhook/", `{"event_id":"b"}`, "b", nil},
		{"by slug, in capitals", "/webhook/Default/", `{"event_id":"c"}`, "c", nil},
		{"byte-order mark and CRLF", "/webhook", "\ufeff{\r\n\"event_id\": \"d\"\r\n}\r\n", "d", nil},
		{"a number's exact digits", "/webhook", `{"event_id":12345678901234567890123}`, "12345678901234567890123", nil},
		{"another spelling", "/webhook", `{"Event-ID":"e"}`, "e", nil},
		{"letter case makes another id", "/webhook", `{"event_id":"E"}`, "E", nil},
		{"Idempotency-Key", "/webhook", `{"id":"order_1"}`, "f", []string{"Idempotency-Key", `"f"`}},
		{"a form", "/webhook", `event_id=g&text=hello+there`, "g", []string{"Content-Type", form}},
	} {
		t.Log(c.name)
		in.Send(c.path, c.body, c.header...).Exactly(answerNew)
		in.ExpectBody(c.id, c.body)
	}
}

func TestRefusalsNameTheCauseAndStoreNothing(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	cases := []struct {
		path, body string
		status     int
		cause      string
	}{
		{"/webhook", ``, 400, "empty"},
		{"/webhook", `{"event_id":"a",`, 400, "JSON"},
		{"/webhook", `{"id":"order_1"}`, 400, "event_id"},
		{"/webhook", `[{"event_id":"a"},{"text":"no id"}]`, 400, "event_id"},
		{"/webhook", `{"event_id":"` + strings.Repeat("x", 513) + `"}`, 413, "512"},
		{"/webhook", `{"event_id":"a","x":` + strings.Repeat("[", 201) + strings.Repeat("]", 201) + `}`, 413, "200"},
		{"/webhook", `[` + strings.Repeat(`{"event_id":"a"},`, 10_000) + `{"event_id":"a"}]`, 413, "10,000"},
		{"/webhook/nobody", `{"event_id":"a"}`, 404, "nobody"},
	}
	for _, c := range cases {
		in.Send(c.path, c.body).Expect(c.status, `{"ok":false,"error":"`, c.cause)
	}
	in.ExpectInt(0, `SELECT count(*) FROM events`)
	in.AwaitInt(len(cases), `SELECT coalesce(sum(refusals), 0) FROM source_totals`)
}

func TestABatchIsCountedPerEvent(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`[{"event_id":"a"}, { "event_id": "b" },{"event_id":"a"}]`).Exactly(`{"ok":true,"accepted":2,"duplicates":1}`)
	in.Post(`[]`).Exactly(`{"ok":true,"accepted":0,"duplicates":0}`)
	in.ExpectBody("b", `{ "event_id": "b" }`)

	items := make([]string, 10_000)
	for i := range items {
		items[i] = fmt.Sprintf(`{"event_id":%d}`, i)
	}
	in.Post("[" + strings.Join(items, ",") + "]").Exactly(`{"ok":true,"accepted":10000,"duplicates":0}`)
	in.ExpectConsistent()
}

func TestTheTokenIsCheckedBeforeTheID(t *testing.T) {
	t.Parallel()
	const token = "tok-5ecret"
	in := harness.Start(t, "ONCEOVER_WEBHOOK_TOKEN="+token+"\n")
	in.Send("/webhook", `{"event_id":"a"}`).Expect(http.StatusUnauthorized, `"ok":false`)
	in.Send("/webhook?token=wrong-"+token, `{"event_id":"a"}`).Expect(http.StatusUnauthorized)
	in.Send("/webhook", `{"event_id":"a"}`, "Authorization", "Bearer "+token).Exactly(answerNew)
	in.Send("/webhook?token="+token, `{"event_id":"a"}`).Exactly(answerDuplicate)

	in.API(http.MethodGet, "/collections/sources/records", "").Expect(http.StatusOK).Without(token)
	in.Stop()
	in.ExpectInt(0, `SELECT count(*) FROM refusals WHERE instr(message, ?)`, token)
	if strings.Contains(in.Output(), token) {
		t.Error("the token is in the log")
	}
}

func TestCopiesThatLandTogether(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	var fresh, duplicates atomic.Int64
	var senders sync.WaitGroup
	for range 50 {
		senders.Go(func() {
			switch reply := harness.Do(nil, http.MethodPost, in.URL()+"/webhook", `{"event_id":"e2"}`); reply.Body {
			case answerNew:
				fresh.Add(1)
			case answerDuplicate:
				duplicates.Add(1)
			default:
				t.Errorf("got %+v", reply)
			}
		})
	}
	senders.Wait()
	if fresh.Load() != 1 || duplicates.Load() != 49 {
		t.Errorf("%d new and %d duplicates", fresh.Load(), duplicates.Load())
	}
	in.ExpectInt(49, `SELECT duplicate_count FROM events`)
	in.ExpectInt(50, `SELECT max(number) FROM deliveries`)
	in.ExpectInt(20, `SELECT count(*) FROM deliveries WHERE number > 1`)
}

func TestADuplicateIsKnownAfterARestart(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"e3"}`).Exactly(answerNew)
	in.Stop()
	in.Resume()
	in.Post(`{"event_id":"e3"}`).Exactly(answerDuplicate)
}

func TestALargeBodyIsKeptWholeAndAnOversizedOneRefused(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	pad := func(id string, size int) string {
		head := `{"event_id":"` + id + `","note":"`
		return head + strings.Repeat("x", size-len(head)-2) + `"}`
	}
	in.Post(pad("largest", 25<<20)).Exactly(answerNew)
	in.ExpectInt(25<<20, `SELECT size FROM bodies`)

	over := pad("over", 25<<20+1)
	for name, request := range map[string]string{
		"announced": fmt.Sprintf("Content-Length: %d\r\n\r\n", len(over)),
		"chunked":   fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(over), over),
	} {
		conn := rawPost(t, in, request)
		if status, body := readAnswer(t, conn); status != http.StatusRequestEntityTooLarge || !strings.Contains(body, "25 MiB") {
			t.Errorf("%s: got %d %s", name, status, body)
		}
	}
	in.AwaitInt(2, `SELECT count(*) FROM refusals WHERE status = 413`)
}

// rawPost opens a connection and writes a request to /webhook from its second header on.
func rawPost(t *testing.T, in *harness.Inbox, rest string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", in.Addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if _, err := io.WriteString(conn, "POST /webhook HTTP/1.1\r\nHost: inbox\r\n"+rest); err != nil {
		t.Fatal(err)
	}
	return conn
}

func readAnswer(t *testing.T, conn net.Conn) (int, string) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(body)
}
