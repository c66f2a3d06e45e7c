package tests

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

// storedEvent is what a release promised to keep of an event.
type storedEvent struct {
	id, eventID, source, eventType, summary, state, createdAt string
	duplicates                                                int64
	body                                                      sql.Null[[]byte]
}

// Each file in testdata/releases is a data folder as a released version left it. Never edit one.
func TestEveryReleasesDataOpensWhole(t *testing.T) {
	t.Parallel()
	dumps, err := filepath.Glob("testdata/releases/*.sql")
	if err != nil || len(dumps) == 0 {
		t.Fatalf("no dumps: %v", err)
	}
	for _, path := range dumps {
		t.Run(filepath.Base(path), func(t *testing.T) {
			dump, dir := readDump(t, path), t.TempDir()
			events := loadDump(t, dir, dump)
			in := harness.StartIn(t, dir)
			in.ExpectConsistent()
			expectEvents(t, in, events)
			expectHistory(t, in)
			if _, token, ok := strings.Cut(dump, "the token is "); ok {
				expectSinceRelease2(in, token[:strings.Index(token, ".\n")])
			}
			if strings.Contains(dump, "CREATE TABLE movements") {
				expectSinceRelease3(in)
			}
			expectWorkGoesOn(t, in, regexp.MustCompile(`msg_\w+`).FindString(dump))
			in.ExpectConsistent()
		})
	}
}

func readDump(t *testing.T, path string) string {
	t.Helper()
	dump, err := os.ReadFile(path)
	noError(t, err)
	return string(dump)
}

func loadDump(t *testing.T, dir, dump string) (events []storedEvent) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, "data.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(dump); err != nil {
		t.Fatal(err)
	}
	bodies := "bodies" // which release 1 did not compress
	if strings.Contains(dump, "sent_bodies") {
		bodies = "sent_bodies"
	}
	rows, err := db.Query(`SELECT id, event_id, source, type, summary, summary_state, created_at, duplicate_count, body FROM events LEFT JOIN ` + bodies + ` USING (seq)`)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var e storedEvent
		if err := rows.Scan(&e.id, &e.eventID, &e.source, &e.eventType, &e.summary, &e.state, &e.createdAt, &e.duplicates, &e.body); err != nil {
			t.Fatal(err)
		}
		events = append(events, e)
	}
	if rows.Err() != nil || len(events) < 8 {
		t.Fatalf("read %d events: %v", len(events), rows.Err())
	}
	return events
}

func expectEvents(t *testing.T, in *harness.Inbox, events []storedEvent) {
	t.Helper()
	admin := in.Admin()
	for _, e := range events {
		record := in.API(http.MethodGet, "/collections/events/records/"+e.id, "").Expect(http.StatusOK).Body
		got := fmt.Sprint(gjson.GetMany(record, "event_id", "source", "type", "summary", "summary_state", "created_at", "duplicate_count"))
		if want := fmt.Sprint([]string{e.eventID, e.source, e.eventType, e.summary, e.state, e.createdAt, fmt.Sprint(e.duplicates)}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		admin.Page("/events/"+e.id, e.summary)
		if body := admin.Get("/events/" + e.id + "/body"); e.body.Valid {
			body.Exactly(string(e.body.V))
		} else {
			body.Expect(http.StatusGone)
		}
	}
}

func expectHistory(t *testing.T, in *harness.Inbox) {
	t.Helper()
	admin, viewer := in.Admin(), in.SignIn(viewerEmail, viewerPassword)
	in.AwaitInt(0, `SELECT below FROM conversion`)
	viewer.Page("/?q=CAFE+1234", "Model: café order")
	admin.Page("/events/"+in.RecordID("done"), "Received 3 times", "What differed", "Replay by", summarytest.Model, "Delivered")
	admin.Page("/sources", "answered 401")
	admin.Page("/viewers", "invited@example.com")
	for _, id := range []string{"done", "pruned", "erased"} {
		in.Post(`{"event_id":"` + id + `"}`).Exactly(answerDuplicate)
	}
	// The old secret still verifies, and an unchanged retry is not taken for other content.
	deliver(t, in, upgradeCharge, senders.Secret).Exactly(answerDuplicate)
	in.ExpectInt(0, `SELECT differing_count FROM events WHERE event_id = 'evt_signed'`)
}

func expectSinceRelease2(in *harness.Inbox, token string) {
	admin := in.Admin()
	admin.Page("/?q=order+5512", "2 matching events", "€42.50")
	admin.Page("/events/"+in.RecordID("placed"), "lang=de", "north")
	admin.Page("/events/"+in.RecordID("declined"), "Sent a new link")
	admin.Page("/?attention=1", "Payment failed")
	admin.Page("/expectations", "Shipped in time")
	admin.Page("/audit", "Made the token")
	in.Send("/webhook/shop", `{"event_id":"later","type":"cart.left","items":4}`).Exactly(answerNew)
	in.Stream(token, "").Expect(http.StatusOK, "A cart of 3 items", "A cart of 4 items").Without("evt_signed")
}

func expectSinceRelease3(in *harness.Inbox) {
	in.API(http.MethodGet, "/v1/totals?source=till", "").Expect(http.StatusOK, `"80.00"`, `"12.50"`)
	in.Admin().Page("/events/"+in.RecordID("paid"), "/north/7")
}

func expectWorkGoesOn(t *testing.T, in *harness.Inbox, webhookID string) {
	t.Helper()
	model, receiver := summarytest.New(), forwardtest.New(t)
	t.Cleanup(model.Close)
	in.Stop()
	in.Env = append(in.Env, model.Env(forwardtest.Allow)...)
	in.Resume()
	in.API(http.MethodPatch, "/collections/destinations/records/"+in.Text(`SELECT id FROM destinations`),
		fmt.Sprintf(`{"url":%q,"paused":false}`, receiver.URL)).Expect(http.StatusOK)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE event_id = 'pending' AND summary_state = 'done'`)
	harness.Eventually(t, "the waiting forward arrives under its old id", func() bool {
		return slices.ContainsFunc(receiver.Requests(), func(r forwardtest.Request) bool { return r.ID == webhookID })
	})
}

var upgradeCharge = senders.Request{Preset: "stripe",
	Body: `{"id":"evt_signed","type":"charge.succeeded","created":1772446500,"livemode":false,"data":{"object":{"amount":1999,"currency":"usd"}}}`}
