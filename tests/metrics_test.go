package tests

import (
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

func metricsGet(t *testing.T, in *harness.Inbox, path string, header ...string) harness.Reply {
	t.Helper()
	return harness.Must(t, harness.Do(nil, http.MethodGet, in.URL()+path, "", header...))
}

func TestMetricsNeedTheirTokenAndHoldNoSendersText(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_METRICS_TOKEN=scrape-me\n", forwardtest.Allow)
	destination := in.Create("destinations",
		`{"name":"Billing","url":"http://127.0.0.1/hush","paused":true,"source":"`+in.Text(`SELECT id FROM sources`)+`"}`)
	in.Post(`{"event_id":"zebra","type":"zebra.seen"}`)
	in.Post(`{"event_id":"zebra"}`)
	in.Send("/webhook/zebra", `{}`).Expect(http.StatusNotFound)
	in.AwaitInt(1, `SELECT count(*) FROM refusals`)

	for _, wrong := range []string{"", "Bearer ", "Bearer scrape", "Basic scrape-me", "scrape-me"} {
		metricsGet(t, in, "/metrics", "Authorization", wrong).Expect(http.StatusUnauthorized).Without("onceover_")
	}
	reply := metricsGet(t, in, "/metrics", "Authorization", "bearer  scrape-me").Expect(http.StatusOK,
		`onceover_answers_total{status="200"} 2`, `onceover_answers_total{status="404"} 1`, `onceover_answer_seconds_count 3`,
		`onceover_events_total{source="default"} 1`, `onceover_duplicates_total{source="default"} 1`, `onceover_refusals_total{source=""} 1`,
		`onceover_model_state{state="off"} 1`, "\nonceover_storage_fault 0", "\nonceover_disk_free_bytes ",
		`onceover_forwards_pending{destination="`+destination+`",name="Billing",slug="billing"} 1`).Without("zebra", "hush")
	for line := range strings.Lines(reply.Body) {
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "onceover_") && !strings.HasPrefix(line, "go_") {
			t.Errorf("a metric without the prefix: %s", line)
		}
	}
}

func TestHealthNeedsNoLoginAndMetricsAreOffByDefault(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	metricsGet(t, in, "/healthz").Exactly(`{"ok":true}`)
	metricsGet(t, in, "/metrics", "Authorization", "Bearer ").Expect(http.StatusNotFound)

	metricsGet(t, in, "/api/collections/events/records")
	harness.Eventually(t, "the activity log is written", func() bool { return metricsLogged(in).Has("/api/collections/events") })
	metricsLogged(in).Without("/healthz", "/metrics")
}

func metricsLogged(in *harness.Inbox) harness.Reply { return in.API(http.MethodGet, "/logs", "") }
