package tests

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/operate/jobs"
	"onceover/tests/harness"
)

func runSQL(t *testing.T, in *harness.Inbox, query string) {
	t.Helper()
	_, err := in.DB().Exec(query)
	noError(t, err)
}

// onSecondEvent makes a trigger that acts when a job writes the second event of the log to a table.
func onSecondEvent(table, action string) string {
	return `CREATE TRIGGER poison_` + table + ` BEFORE INSERT ON ` + table + ` WHEN new.seq = 2 BEGIN SELECT ` + action + `; END;`
}

func postThreeFailures(in *harness.Inbox) {
	in.Post(`[{"event_id":"a","type":"payment.failed","order":"1001"},{"event_id":"b","type":"payment.failed","order":"1002"},
		{"event_id":"c","type":"payment.failed","order":"1003"}]`)
}

func TestAJobThatKeepsFailingSaysSoEverywhereAndPassesOverNothing(t *testing.T) {
	t.Parallel()
	app, alerts := forwardtest.New(t), alertListen(t)
	in := harness.Start(t, forwardtest.Allow, alerts.env, "ONCEOVER_METRICS_TOKEN=m")
	forwardDefault(in, app.URL)
	admin := in.Admin()
	admin.Page("/status", "Background work").Without("Needs a look")
	runSQL(t, in, `CREATE TRIGGER broken BEFORE INSERT ON forwards BEGIN SELECT RAISE(ABORT, 'no more forwards'); END`)
	postThreeFailures(in)

	alerts.await("The background job “router” is failing")
	admin.Page("/status", "Needs a look", "no more forwards", "behind")
	metricsGet(t, in, "/metrics", "Authorization", "Bearer m").Expect(http.StatusOK,
		`onceover_job_troubled{name="router"} 1`, `onceover_job_troubled{name="search"} 0`, `onceover_job_lag_seconds{name="search"} 0`).
		Without(`onceover_job_lag_seconds{name="router"} 0`)

	runSQL(t, in, `DROP TRIGGER broken`)
	in.AwaitInt(3, forwardsDelivered)
	in.ExpectInt(0, `SELECT count(*) FROM dead_letters`)
}

func TestATableThatOnlySomeEventsNeedIsNotBlamedOnThem(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	runSQL(t, in, `CREATE TRIGGER broken BEFORE INSERT ON attention BEGIN SELECT RAISE(ABORT, 'no more entries'); END`)
	in.Post(`{"event_id":"a","type":"payment.failed","order":"1001"}`)
	in.Admin().Await("/status", "it fails on any event").Expect(http.StatusOK, "no more entries").Without("Dead letters")

	runSQL(t, in, `DROP TRIGGER broken`)
	in.AwaitInt(1, `SELECT count(*) FROM attention`)
	in.ExpectInt(0, `SELECT count(*) FROM dead_letters`)
}

func TestABodyThatCannotBeReadHoldsUpNoReaderOfTheLog(t *testing.T) {
	t.Parallel()
	app := forwardtest.New(t)
	in := harness.Start(t, forwardtest.Allow)
	forwardDefault(in, app.URL)
	runSQL(t, in, `CREATE TRIGGER spoil AFTER INSERT ON bodies WHEN new.seq = 2 BEGIN
		UPDATE bodies SET size = size + 1000 WHERE seq = 2; END`)
	postThreeFailures(in)
	in.AwaitInt(2, forwardsDelivered)
	in.ExpectInt(3, `SELECT count(*) FROM forwards`) // the router reads no body

	token := in.NewToken("reader", "read")
	next := func(reply harness.Reply) string { return "after=" + found(t, reply, `"next":"([^"]+)"`) }
	for range 2 {
		in.Stream(token, "").Without(`"events"`)
	}
	before := next(in.Stream(token, "").Expect(http.StatusOK, `"event_id":"a"`).Without(`"event_id":"c"`))
	after := next(in.Stream(token, before).Expect(http.StatusGone, `"reason":"unreadable"`))
	in.Stream(token, after).Expect(http.StatusOK, `"event_id":"c"`)
	admin := in.Admin()
	admin.Page("/status", "/events/"+in.RecordID("b"), "The job “stream” failed twice")

	runSQL(t, in, `UPDATE bodies SET size = size - 1000 WHERE seq = 2`)
	admin.Submit("/status/dead-letters/retry", "seq", "2")
	in.AwaitInt(0, `SELECT count(*) FROM dead_letters`)
	in.Stream(token, before).Expect(http.StatusOK, `"event_id":"b"`, `"event_id":"c"`)
}

func TestAnEventThatAJobFailsOnIsPassedOverUntilItIsRetried(t *testing.T) {
	t.Parallel()
	alerts := alertListen(t)
	in := harness.Start(t, alerts.env)
	runSQL(t, in, onSecondEvent("event_references", `RAISE(ABORT, 'no')`)+onSecondEvent("attention", `RAISE(ABORT, 'no')`))
	postThreeFailures(in)

	in.AwaitInt(2, `SELECT count(*) FROM attention`)
	in.ExpectInt(2, `SELECT count(*) FROM dead_letters WHERE seq = 2 AND job IN ('search', 'attention')`)
	alerts.await("Background work has passed over some events")
	admin := in.Admin()
	admin.Page("/status", "Dead letters", "/events/"+in.RecordID("b"), "The job “search” failed twice")
	admin.Page("/?q=order+1003", "/events/"+in.RecordID("c"))

	runSQL(t, in, `DROP TRIGGER poison_event_references; DROP TRIGGER poison_attention`)
	admin.Submit("/status/dead-letters/retry", "seq", "2").Expect(http.StatusOK, "Trying again")
	in.AwaitInt(3, `SELECT count(*) FROM attention`)
	in.AwaitInt(3, `SELECT count(DISTINCT seq) FROM event_references`)
	in.AwaitInt(0, `SELECT count(*) FROM dead_letters`)
	alerts.await("resolved")
	admin.Page("/audit", "Retried dead letters")
}

func TestAnEventOnWhichTheProcessDiesTwiceIsPassedOver(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"a","order":"1001"}`)
	in.AwaitIndex()
	runSQL(t, in, `CREATE VIEW endless AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n;`+
		onSecondEvent("event_references", `* FROM endless`))
	in.Post(`{"event_id":"b","order":"1002"}`)
	for _, strikes := range []string{"1", "2"} {
		harness.Eventually(t, "the indexer is at the event", func() bool {
			text, _ := os.ReadFile(filepath.Join(in.Dir, jobs.StrikesFile)) // it is written over
			return strings.Contains(string(text), `{"job":"search","item":2,"count":`+strikes)
		})
		in.Process.Kill() // which keeps the strikes
		in.Resume()
	}
	in.Post(`{"event_id":"c","order":"1003"}`)
	in.AwaitIndex()

	admin := in.Admin()
	admin.Page("/status", "both times that Onceover died")
	admin.Page("/?q=b", "/events/"+in.RecordID("b"))
	admin.Submit("/status/dead-letters/dismiss", "seq", "2").Expect(http.StatusOK, "Dismissed").Without("Dead letters")
}
