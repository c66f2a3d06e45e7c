package tests

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

func TestAModelIsSetOnThePageTestedFirstAndKeepsItsKeyToItself(t *testing.T) {
	t.Parallel()
	first, second := summarytest.New(), summarytest.New()
	t.Cleanup(first.Close)
	t.Cleanup(second.Close)
	in := harness.Start(t, "ONCEOVER_MODEL_RPM=0")
	admin := in.Admin()
	save := func(endpoint string, more ...string) harness.Reply {
		return admin.Submit("/settings/model", append(more, "ONCEOVER_MODEL", "m", "OPENAI_BASE_URL", endpoint)...).Without(summarytest.Key)
	}
	const refused = http.StatusBadRequest

	save("localhost:11434").Expect(refused, "“Endpoint” must be an http or https URL")
	save(first.URL, "ONCEOVER_MODEL_DAILY_LIMIT", "many").Expect(refused, "“Calls a day” is not a valid whole number")
	first.Next(summarytest.WrongKey())
	save(first.URL, "OPENAI_API_KEY", summarytest.Key).Expect(refused, "Nothing was saved", "rejected the API key")
	in.Post(`{"event_id":"before"}`)
	in.ExpectInt(1, `SELECT skipped FROM source_totals`)

	save(first.URL, "OPENAI_API_KEY", " "+summarytest.Key+"\n", "ONCEOVER_MODEL_LANGUAGE", "Welsh", "ONCEOVER_MODEL_RPM", "1").
		Expect(http.StatusOK, "saved, and in force", "The variable <code>ONCEOVER_MODEL_RPM</code> decides this")
	in.Post(`[{"event_id":"a","type":"a"},{"event_id":"b","type":"b"}]`)
	in.AwaitInt(2, summaryDoneCount)
	if last := first.Requests()[3]; last.Authorization != "Bearer "+summarytest.Key || !strings.Contains(last.Body, "Welsh") {
		t.Errorf("the model got %+v", last)
	}

	save(second.URL).Expect(refused, "must be given again")
	admin.Submit("/settings/model/test", "OPENAI_BASE_URL", second.URL).Expect(refused, "must be given again")
	summaryExpectCalls(t, second, 0)

	// A variable wins, and takes no key along that was given for another endpoint.
	in.Stop()
	in.Env = append(in.Env, "OPENAI_BASE_URL="+second.URL)
	in.Resume()
	in.Post(`{"event_id":"c","type":"c"}`)
	in.AwaitInt(3, summaryDoneCount)
	if got := second.Requests()[0]; got.Authorization != "" || !strings.Contains(got.Body, "Welsh") {
		t.Errorf("the other endpoint got %+v", got)
	}
	if strings.Contains(in.Output(), summarytest.Key) {
		t.Error("the key is in the log")
	}
}

func TestRetentionAndAlertsChangeWithNoRestart(t *testing.T) {
	t.Parallel()
	var status, messages atomic.Int64
	channel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		messages.Add(1)
		w.WriteHeader(int(status.Load()))
	}))
	defer channel.Close()
	in := harness.Start(t)
	in.Post(`[{"event_id":"old"},{"event_id":"new"}]`)
	if _, err := in.DB().Exec(`UPDATE events SET created_at = '2020-01-01 00:00:00.000Z' WHERE event_id = 'old'`); err != nil {
		t.Fatal(err)
	}
	admin := in.Admin()
	admin.Submit("/settings/retention", "ONCEOVER_RETENTION_DAYS", "-3").Expect(http.StatusBadRequest, "“Days to keep bodies” must be")
	admin.Submit("/settings/retention", "ONCEOVER_RETENTION_DAYS", "30").Expect(http.StatusBadRequest, "would be pruned at once")
	in.ExpectInt(2, `SELECT count(*) FROM bodies`)
	admin.Submit("/settings/retention", "ONCEOVER_RETENTION_DAYS", "30", "prune", "30").Expect(http.StatusOK, "kept for 30 days")
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE removed = 'pruned' AND event_id = 'old'`)
	in.ExpectInt(1, `SELECT count(*) FROM bodies`)

	alerts := []string{"ONCEOVER_ALERT_URL", channel.URL + "/hush-hush", "ONCEOVER_ALERT_FORMAT", "discord"}
	status.Store(http.StatusNotFound)
	admin.Submit("/settings/alerts", alerts...).Expect(http.StatusBadRequest, "Nothing was saved", "404").Without("hush-hush")
	status.Store(http.StatusOK)
	admin.Submit("/settings/alerts", alerts...).Expect(http.StatusOK, "The alert channel is saved", "They go to 127.0.0.1").Without("hush-hush")
	if messages.Load() != 2 {
		t.Errorf("the channel got %d messages", messages.Load())
	}
}

func TestTryModelReportsWhatPassedTheChecks(t *testing.T) {
	t.Parallel()
	model := summarytest.New()
	t.Cleanup(model.Close)
	invented := summarytest.Text("Order 9876 was refunded")
	model.Next(invented, invented)
	command := harness.Command(model.Env(), "try-model", "--lines", "3", "--wordings", "2")
	command.Dir = t.TempDir()
	out, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "2 of 3 lines and 2 of 2 wordings passed the checks, in 6 calls") || !strings.Contains(string(out), "9876 is not in the event") {
		t.Errorf("%v: %s", err, out)
	}
	model.Always(summarytest.WrongKey())
	if out, err = harness.Command(model.Env(), "try-model").CombinedOutput(); err == nil || !strings.Contains(string(out), "rejected the API key") {
		t.Errorf("with a wrong key: %v: %s", err, out)
	}
}
