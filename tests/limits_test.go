package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

func TestTheLargestBodyCanBeLowered(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_MAX_BODY=2 MiB")
	body := func(size int) string { return `{"event_id":"e"` + strings.Repeat(" ", size-16) + `}` }
	in.Post(body(2 << 20)).Exactly(answerNew)
	in.Send("/webhook", body(2<<20+1)).Expect(http.StatusRequestEntityTooLarge, "2.0 MiB")
	for _, value := range []string{"26MiB", "much", "0"} {
		if out, err := harness.Command([]string{"ONCEOVER_MAX_BODY=" + value}, "serve", "--dir", t.TempDir()).CombinedOutput(); err == nil || !strings.Contains(string(out), "ONCEOVER_MAX_BODY") {
			t.Errorf("%s: %v: %s", value, err, out)
		}
	}
}

func TestASourcesLimitCountsOnlyItsOwnSender(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	source := in.Create("sources", `{"slug":"shop","preset":"generic","secret":"token","max_per_minute":3}`)
	send := func(token string, n int) harness.Reply {
		return in.Send("/webhook/shop?token="+token, fmt.Sprintf(`{"event_id":%d}`, n))
	}
	for n := range 3 {
		send("wrong", n).Expect(http.StatusUnauthorized)
		send("token", n).Exactly(answerNew)
	}
	in.API(http.MethodPatch, "/collections/sources/records/"+source, `{"name":"Renamed"}`).Expect(http.StatusOK)
	if wait := send("token", 3).Expect(http.StatusTooManyRequests, "3 requests a minute").Header.Get("Retry-After"); wait == "" || wait == "0" {
		t.Errorf("Retry-After is %q", wait)
	}
	in.Post(`{"event_id":3}`).Exactly(answerNew)
	admin := in.Admin()
	admin.Page("/sources/"+source+"/edit", `value="3"`)
	admin.Submit("/sources/"+source, "slug", "shop", "max_per_minute", "").Expect(http.StatusOK)
	send("token", 3).Exactly(answerNew)
}

func TestAPostBesideTheWebhookRouteIsARefusal(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	for path, advice := range map[string]string{"/webhooks/shop": "Use /webhook/shop.", "/api/webhook": "Sources page", "/": "Sources page", "/hooks/hush-token": "Sources page"} {
		in.Send(path, `{"event_id":"w1"}`, "Content-Type", "application/json").Expect(http.StatusNotFound, `"ok":false`, advice).Without("hush")
	}
	in.Guest().Get("/webhooks/shop").Expect(http.StatusNotFound, "<html")
	in.AwaitInt(4, `SELECT coalesce(sum(refusals), 0) FROM source_totals WHERE source = ''`)
	in.Admin().Page("/sources", "An unknown URL", "Use /webhook/shop.")
}

func TestARetiredSecretEndsEvenIfTheFirstReloadFails(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	source := in.Create("sources", `{"slug":"shop","preset":"generic","secret":"old"}`)
	upkeepExec(t, in, `UPDATE sources SET quiet_minutes = 'unreadable' WHERE slug = 'default'`)
	in.API(http.MethodPatch, "/collections/sources/records/"+source, `{"secret":"new"}`).Expect(http.StatusOK)
	in.Send("/webhook/shop?token=old", `{"event_id":1}`).Expect(http.StatusOK)
	upkeepExec(t, in, `UPDATE sources SET quiet_minutes = 0`)
	harness.Eventually(t, "the old secret is refused", func() bool {
		return in.Send("/webhook/shop?token=old", `{"event_id":1}`).Status == http.StatusUnauthorized
	})
}

// aYearAgo moves all that an inbox has stored into the past, which to the inbox is a clock that is a year fast.
const aYearAgo = `
	UPDATE events SET created_at = strftime('%Y-%m-%d %H:%M:%fZ', created_at, '-365 days');
	UPDATE uptime SET started_at = started_at - 31536000000, seen_at = seen_at - 31536000000;
	UPDATE hourly_totals SET hour = hour - 8760`

func TestRetentionAsksBeforeItActsOnAClockThatJumped(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_RETENTION_DAYS=30")
	in.Post(`{"event_id":"recent"}`)
	in.Stop()
	upkeepExec(t, in, aYearAgo)
	in.Resume()
	admin := in.Admin()
	admin.Await("/status", "The clock has jumped")
	in.Kill()
	in.Resume() // a second start, with no jump of its own, confirms nothing
	admin.Await("/status", "Check the clock")
	in.AwaitInt(1, `SELECT count(*) FROM alerts WHERE key = 'clock'`)
	in.ExpectInt(1, `SELECT count(*) FROM bodies`)

	admin.Page("/status/clock", "Is today")
	admin.Submit("/status/clock").Expect(http.StatusOK).Without("Check the clock")
	in.AwaitInt(0, `SELECT count(*) FROM bodies`)
}

func TestWaitsThatAFastClockStoredEndWithIt(t *testing.T) {
	t.Parallel()
	model, receiver := summarytest.New(), forwardtest.New(t)
	t.Cleanup(model.Close)
	model.Always(summarytest.Text(""))
	receiver.Answer(forwardtest.Status(http.StatusServiceUnavailable, ""))
	in := harness.Start(t, model.Env(forwardtest.Allow)...)
	destination := forwardDefault(in, receiver.URL)
	in.Post(`{"event_id":"tried"}`)
	in.AwaitInt(1, `SELECT EXISTS (SELECT 1 FROM forwards WHERE failures > 0) AND EXISTS (SELECT 1 FROM summary_tries)`)
	in.Admin().Submit("/destinations/" + destination + "/pause")
	in.Post(`{"event_id":"untried"}`)
	in.AwaitInt(2, `SELECT pending FROM outboxes`)
	in.Stop()
	upkeepExec(t, in, `
		UPDATE destinations SET paused = FALSE;
		UPDATE forwards SET due = due + 86400000, tried_at = iif(tries, tried_at + 86400000, 0);
		UPDATE outboxes SET resume_at = tried_at + 86460000, tried_at = tried_at + 86400000;
		UPDATE summary_tries SET started_at = started_at + 86400000;
		UPDATE summary_queue SET due = unixepoch() * 1000 + 86400000 WHERE seq IN (SELECT seq FROM summary_tries)`)
	model.Always(summarytest.Text("A line"))
	receiver.Answer(forwardtest.Status(http.StatusOK, ""))
	in.Resume()
	in.AwaitInt(2, `SELECT delivered FROM outboxes`)
	in.AwaitInt(2, `SELECT count(*) FROM events WHERE summary_state = 'done'`)
}

func TestAFailedTestAndARefusedTypeAreNotGreen(t *testing.T) {
	t.Parallel()
	model, receiver := summarytest.New(), forwardtest.New(t)
	t.Cleanup(model.Close)
	in := harness.Start(t, model.Env(forwardtest.Allow)...)
	admin, page := in.Admin(), "/destinations/"+forwardDefault(in, receiver.URL)
	in.Post(`{"event_id":"first"}`)
	admin.Await(page, "Working")
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE summary_state = 'done'`)

	receiver.Answer(func(w http.ResponseWriter, _ *http.Request, got forwardtest.Request) {
		if strings.Contains(got.Body, "refund") || strings.Contains(got.Body, "onceover.test") {
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
	})
	admin.Submit(page+"/test").Expect(http.StatusOK, "The test failed", "Failing").Without("Working")
	model.Always(summarytest.Text(""))
	admin.Submit("/status/test-model").Expect(http.StatusOK, "empty answer").Without(">Ready<")
	model.Always(summarytest.Text("A line"))
	admin.Submit("/status/test-model").Expect(http.StatusOK, ">Ready<")

	in.Post(`{"event_id":"refund"}`)
	in.AwaitInt(1, `SELECT count(*) FROM forwards WHERE failures > 0`)
	in.Stop()
	upkeepExec(t, in, `UPDATE forwards SET state = 'failed', failures = 16 WHERE failures > 0`)
	in.Resume()
	in.Post(`{"event_id":"last"}`)
	admin.Await(page, "Refusing some").Without("Working")
	in.AwaitInt(1, `SELECT count(*) FROM alerts WHERE key LIKE 'destination:%'`)
	receiver.Answer(forwardtest.Status(http.StatusOK, ""))
	admin.Submit(page + "/retry")
	admin.Await(page, "Working")
	in.AwaitInt(0, `SELECT count(*) FROM alerts WHERE key LIKE 'destination:%'`)
}

func TestCountersDoNotFallOnADelete(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_METRICS_TOKEN=token", forwardtest.Allow)
	forwardDefault(in, forwardtest.New(t).URL)
	in.Post(`[{"event_id":"e"},{"event_id":"e"}]`)
	in.AwaitInt(1, `SELECT delivered FROM outboxes`)
	in.API(http.MethodDelete, "/collections/events/records/"+in.RecordID("e"), "").Expect(http.StatusNoContent)
	in.Guest().Get("/metrics", "Authorization", "Bearer token").
		Expect(http.StatusOK, `onceover_events_total{source="default"} 1`, `onceover_duplicates_total{source="default"} 1`)
	in.ExpectInt(1, `SELECT delivered FROM outboxes`)
}
