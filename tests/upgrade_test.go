package tests

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/forward/forwardtest"
	"onceover/hooks/summary/summarytest"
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
	rows, err := db.Query(`SELECT id, event_id, source, type, summary, summary_state, created_at, duplicate_count, body FROM events LEFT JOIN bodies USING (seq)`)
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

// At a release that changes the schema, add its dump. It needs the program sqlite3:
//
//	ONCEOVER_TEST_DUMP=testdata/releases/2.sql go test ./tests -run TestWriteADump
func TestWriteADump(t *testing.T) {
	path := os.Getenv("ONCEOVER_TEST_DUMP")
	if path == "" {
		t.Skip("ONCEOVER_TEST_DUMP is not set")
	}
	in := harness.Start(t)
	in.Post(`[{"event_id":"pruned","text":"long ago"},{"event_id":"erased","text":"private"},{"event_id":"skipped","type":"cart.left"}]`)
	awaitIndex(in)
	in.Stop()
	upkeepExec(t, in, `UPDATE events SET created_at = '2020-01-01 00:00:00.000Z' WHERE event_id = 'pruned'`)
	model, receiver := summarytest.New(), forwardtest.New(t)
	t.Cleanup(model.Close)
	in.Env = append(in.Env, model.Env(forwardtest.Allow, "ONCEOVER_RETENTION_DAYS=30")...)
	in.Resume()
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE removed = 'pruned'`)

	admin := in.Admin()
	admin.Submit("/events/" + in.RecordID("erased") + "/erase").Expect(http.StatusOK)
	inviteViewer(t, in)
	invitationPath(t, admin, "invited@example.com")
	admin.Submit(addSource(in, admin, "stripe", senders.Secret, "skip_model", "1")+"/secret", "secret", "whsec_newer", "overlap", "876000h").Expect(http.StatusOK)
	deliver(t, in, upgradeCharge, senders.Secret).Exactly(answerNew)
	deliver(t, in, senders.Request{Preset: "stripe", Body: "not JSON \xff"}, "whsec_newer").Exactly(answerNew)
	deliver(t, in, upgradeCharge, "wrong").Expect(http.StatusUnauthorized)

	destination := forwardDefault(in, receiver.URL)
	in.Post(`{"event_id":"done","text":"café order","order":1234}`)
	in.Post(`{"event_id":"done","text":"café order","order":1235}`)
	admin.Submit("/replay", "event", in.RecordID("done"), "times", "1").Expect(http.StatusOK)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE summary_state = 'done'`)
	model.Always(summarytest.Finish("", "content_filter"))
	in.Post(`{"event_id":"failed"}`)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE summary_state = 'failed'`)
	in.AwaitInt(2, `SELECT delivered FROM outboxes`)

	model.Always(summarytest.Hang())
	receiver.Answer(forwardtest.Hang)
	in.Post(`{"event_id":"pending"}`)
	harness.Eventually(t, "its forward is under way", func() bool { return receiver.IDs() == 3 })
	admin.Submit("/destinations/" + destination + "/pause").Expect(http.StatusOK)
	awaitIndex(in)
	in.Kill()
	// These would expire, or name a port that is someone else's by the next run.
	upkeepExec(t, in, `UPDATE invitations SET expires_at = 4102444800000; UPDATE destinations SET url = 'http://127.0.0.1:1/'; DELETE FROM alerts`)

	dump, err := exec.Command("sqlite3", filepath.Join(in.Dir, "data.db"), ".dump").Output()
	if err != nil {
		t.Fatal(err)
	}
	head := "-- Made-up data, written by TestWriteADump. The waiting forward's id is " + receiver.Requests()[2].ID + ".\n"
	if err := os.WriteFile(path, append([]byte(head), dump...), 0o600); err != nil {
		t.Fatal(err)
	}
}
