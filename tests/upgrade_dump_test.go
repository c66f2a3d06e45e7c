package tests

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

// At a release that changes the schema, add its dump. It needs the program sqlite3:
//
//	ONCEOVER_TEST_DUMP=testdata/releases/4.sql go test ./tests -run TestWriteADump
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

	token := addSinceRelease2(t, in)

	addSinceRelease3(in)

	destination := forwardDefault(in, receiver.URL)
	in.Post(`{"event_id":"done","text":"café order","order":1234}`)
	in.Post(`{"event_id":"done","text":"café order","order":1235}`)
	admin.Submit("/replay", "event", in.RecordID("done"), "times", "1").Expect(http.StatusOK)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE summary_state = 'done' AND event_id = 'done'`)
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
	bodies := keepBodies(t, in)
	in.Kill()
	// These would expire, or name a port that is someone else's by the next run.
	upkeepExec(t, in, `UPDATE invitations SET expires_at = 4102444800000; UPDATE destinations SET url = 'http://127.0.0.1:1/'; DELETE FROM alerts`)

	dump, err := exec.Command("sqlite3", filepath.Join(in.Dir, "data.db"), ".dump").Output()
	if err != nil {
		t.Fatal(err)
	}
	head := "-- Made-up data, written by TestWriteADump. The waiting forward's id is " + receiver.Requests()[2].ID + ", and the token is " + token + ".\n"
	if err := os.WriteFile(path, []byte(head+string(dump)+bodies), 0o600); err != nil {
		t.Fatal(err)
	}
}

// addSinceRelease2 stores what expectSinceRelease2 looks for, and returns a reading token.
func addSinceRelease2(t *testing.T, in *harness.Inbox) string {
	t.Helper()
	shop := in.Create("sources", `{"slug":"shop","preset":"generic","skip_model":true}`)
	in.Create("wordings", `{"source":"`+shop+`","type":"cart.*","template":"A cart of {items} items"}`)
	in.Create("expectations", `{"name":"Shipped in time","types":["order.created"],"then_types":["order.shipped"],"within_minutes":60}`)
	in.Send("/webhook/shop?lang=de", gzipAs("", `{"event_id":"placed","type":"order.created","order_id":5512,"total":"42.50","currency":"EUR"}`),
		"Content-Encoding", "gzip", "X-Shop", "north").Exactly(answerNew)
	in.Send("/webhook/shop", `[{"event_id":"declined","type":"payment.failed","order_id":5512},{"event_id":"cart","type":"cart.left","items":3}]`).Expect(http.StatusOK)
	in.AwaitInt(2, `SELECT count(*) FROM attention`)
	in.Admin().Submit("/events/"+in.RecordID("declined")+"/notes", "note", "Sent a new link").Expect(http.StatusOK)
	return in.NewToken("laptop", "read", "--source", "shop", "--expires", "never")
}

// addSinceRelease3 stores what expectSinceRelease3 looks for.
func addSinceRelease3(in *harness.Inbox) {
	in.Create("sources", `{"slug":"till","preset":"generic","skip_model":true}`)
	in.Send("/webhook/till/north/7", `[{"event_id":"paid","type":"payment.succeeded","payment_id":"p1","order_id":7001,"amount":"80.00","currency":"EUR"},
		{"event_id":"refunded","type":"refund.succeeded","refund_id":"r1","order_id":7001,"amount":"12.50","currency":"EUR"}]`).Expect(http.StatusOK)
	in.AwaitIndex()
}

// keepBodies notes each body as it reads today, in a table that only dumps have.
func keepBodies(t *testing.T, in *harness.Inbox) string {
	t.Helper()
	admin, statements := in.Admin(), "CREATE TABLE sent_bodies (seq INTEGER PRIMARY KEY, body BLOB);\n"
	for id := range strings.FieldsSeq(in.Text(`SELECT group_concat(id, ' ') FROM events WHERE removed = ''`)) {
		statements += fmt.Sprintf("INSERT INTO sent_bodies VALUES (%d, X'%x');\n", in.Int(`SELECT seq FROM events WHERE id = ?`, id),
			admin.Page("/events/"+id+"/body").Body)
	}
	return statements
}
